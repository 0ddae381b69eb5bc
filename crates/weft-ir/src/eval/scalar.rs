//! Operations on scalars, whose operands and results are bit patterns zero-extended to 128 bits.

use super::outcome::Outcome;
use super::vector::Scalar;
use super::{float, int};
use crate::function::Instruction;
use weft_ops::{Op, Type};

/// Applies an arithmetic instruction to operands, of which the first has the type `operand_type`.
///
/// It knows nothing of an operation on vectors, so a pass that follows constant scalars stops there.
pub fn evaluate(instruction: Instruction, operand_type: Type, operands: &[u128]) -> Outcome {
    let Instruction { op, ty, .. } = instruction;
    let a = operands.first().copied().unwrap_or(0);
    let b = operands.get(1).copied().unwrap_or(0);
    match op {
        Op::Select => Outcome::Value(if a != 0 { b } else { operands[2] }),
        Op::Bitcast => Outcome::Value(a),
        Op::ThreadAddress | Op::Intrinsic | weft_ops::vector_operations!() => Outcome::Unspecified,
        _ if ty.is_float() || operand_type.is_float() => float::evaluate(op, ty, operand_type, a, b),
        _ => match int::evaluate(op, instruction.promises(), operand_type, a, b) {
            Ok(bits) => Outcome::Value(bits & ty.mask()),
            Err(reason) => Outcome::Undefined(reason),
        },
    }
}

impl Scalar for u128 {
    /// Anything but a value.
    type Error = Outcome;

    fn constant(bits: u128) -> u128 {
        bits
    }

    fn compute(instruction: Instruction, operand_type: Type, operands: &[u128]) -> Result<u128, Outcome> {
        let outcome = evaluate(instruction, operand_type, operands);
        outcome.value().ok_or(outcome)
    }
}
