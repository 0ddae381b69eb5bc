//! The intrinsics whose result the target's table tells, by a computation or by a formula. Any other stops the program.

use weft_ir::{Builder, Function, Instruction, Lanes, Signature, Value, evaluate, evaluate_lanes};

use crate::bits::{Bits, cell_mask};
use crate::frame::Frame;
use crate::stop::Reason;

pub fn execute(frame: &Frame<'_>, instruction: Instruction) -> Result<Bits, Reason> {
    let intrinsic = frame.func.intrinsic(instruction);
    let operands = frame.operands();
    let numbers: Vec<u128> = operands.iter().map(|operand| operand.value).collect();

    let Some(result) = intrinsic.compute(&numbers).or_else(|| by_formula(frame, instruction, &numbers)) else {
        return Err(Reason::unsupported(format!("the intrinsic '{}'", intrinsic.name())));
    };
    let is_definite = operands.iter().all(|operand| operand.open == 0);
    Ok(Bits { open: if is_definite { 0 } else { cell_mask(instruction.ty) }, ..Bits::fixed(result) })
}

/// Writes out the formula on constants, in a function of its own, and evaluates that.
fn by_formula(frame: &Frame<'_>, instruction: Instruction, numbers: &[u128]) -> Option<u128> {
    let intrinsic = frame.func.intrinsic(instruction);
    let mut scratch = Function::new(frame.func.target, frame.func.symbol, Signature::default());
    let mut arguments = Vec::new();
    for (parameter, number) in intrinsic.parameters().iter().zip(numbers) {
        arguments.push(scratch.constant_from_bytes(parameter.ty.ir_type(), &number.to_le_bytes()));
    }
    scratch.formula_for(intrinsic, &arguments)?;

    let entry = scratch.entry();
    let result =
        Builder::at_end(&mut scratch, entry, frame.func.location(frame.at)).use_intrinsic(intrinsic, &arguments);
    let bytes = evaluated(&scratch, result)?.to_bytes();
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte)))
}

fn evaluated(func: &Function, value: Value) -> Option<Lanes> {
    if func.is_constant(value) {
        return func.as_lanes(value);
    }
    let instruction = func.instruction(value);
    let operands: Vec<Lanes> = func.operands(value).map(|operand| evaluated(func, operand)).collect::<Option<_>>()?;
    if instruction.op.is_vector_operation() {
        return evaluate_lanes(func, instruction, &operands).ok();
    }

    let scalars: Vec<u128> = operands.iter().map(|operand| operand.lane(0)).collect();
    let bits = evaluate(instruction, operands[0].ty(), &scalars).value()?;
    Some(Lanes::new(instruction.ty, [bits]))
}
