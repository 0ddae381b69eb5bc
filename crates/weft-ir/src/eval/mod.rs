//! What each arithmetic operation computes: the one definition behind folding, the interpreter and the tests.
//!
//! Operands and results are bit patterns, zero-extended to 128 bits. Pointers are 64-bit numbers.

mod float;
mod int;
mod outcome;

pub use float::{float_from_f64, float_to_f64, is_nan};
pub use outcome::Outcome;

use crate::function::Instruction;
use crate::lanes::{LaneKind, LaneOperation};
use weft_ops::Op;
use weft_ops::Type;

/// Applies an arithmetic instruction to operands, of which the first has the type `operand_type`.
pub fn evaluate(instruction: Instruction, operand_type: Type, operands: &[u128]) -> Outcome {
    let Instruction { op, ty, .. } = instruction;
    let (a, b) = (operands.first().copied().unwrap_or(0), operands.get(1).copied().unwrap_or(0));
    match op {
        Op::Select => Outcome::Value(if a != 0 { b } else { operands[2] }),
        Op::Bitcast => Outcome::Value(a),
        Op::Pair => Outcome::Value(b << 64 | a),
        Op::Lanes => on_vectors(instruction.lane_operation(), a, b),
        Op::ThreadAddress => Outcome::Unspecified,
        _ if ty.is_float() || operand_type.is_float() => float::evaluate(op, ty, operand_type, a, b),
        _ => match int::evaluate(op, instruction.promises(), operand_type, a, b) {
            Ok(bits) => Outcome::Value(bits & ty.mask()),
            Err(reason) => Outcome::Undefined(reason),
        },
    }
}

fn on_vectors(operation: LaneOperation, left: u128, right: u128) -> Outcome {
    let lane = operation.lane();
    let (bits, count) = (lane.bits(), 128 / lane.bits());
    let at = |vector: u128, index: u32| vector >> (index * bits) & lane.mask();
    let pack = |width: u32, part: &dyn Fn(u32) -> u128| {
        Outcome::Value((0..128 / width).map(|index| (part(index) & Type::int(width).mask()) << (index * width)).sum())
    };
    let product = |index| lane.signed(at(left, index)) * lane.signed(at(right, index));
    match operation.kind() {
        LaneKind::Each(op) => each_lane(op, lane, left, right),
        LaneKind::WeaveLow => pack(bits, &|index| at([left, right][index as usize % 2], index / 2)),
        LaneKind::WeaveHigh => pack(bits, &|index| at([left, right][index as usize % 2], (count + index) / 2)),
        LaneKind::Narrow => pack(bits / 2, &|index| at([left, right][(index / count) as usize], index % count)),
        LaneKind::SumProducts => pack(2 * bits, &|index| (product(2 * index) + product(2 * index + 1)) as u128),
        LaneKind::SumDistances => pack(64, &|half| {
            (half * count / 2..(half + 1) * count / 2).map(|index| at(left, index).abs_diff(at(right, index))).sum()
        }),
    }
}

fn each_lane(op: Op, lane: Type, left: u128, right: u128) -> Outcome {
    let (count, last) = (u128::from(right as u64), u128::from(lane.bits() - 1));
    let ty = match op {
        Op::SIntToFloat => Type::F32,
        Op::FloatToSInt => Type::I32,
        _ if op.is_test() => Type::I1,
        _ => lane,
    };
    let scalar = Instruction::new(op, ty);
    let mut result = 0;
    for at in (0..128).step_by(lane.bits() as usize) {
        let operands = match op {
            Op::Shl | Op::LShr if count > last => continue,
            Op::Shl | Op::LShr | Op::AShr => [left >> at & lane.mask(), count.min(last)],
            _ => [left >> at & lane.mask(), right >> at & lane.mask()],
        };
        match evaluate(scalar, lane, &operands) {
            Outcome::Value(bits) => result |= (if op.is_test() { bits * lane.mask() } else { bits }) << at,
            other => return other,
        }
    }
    Outcome::Value(result)
}
