//! The intrinsics whose result the target's table tells, by a computation or by a formula. Any other stops the program.

use weft_ir::{Builder, Function, Instruction, Lanes, Signature, Value, evaluate, evaluate_lanes};
use weft_target::intrinsics::Parts;

use crate::bits::{Bits, Values, cell_mask};
use crate::frame::Frame;
use crate::stop::Reason;

/// Gives the cells of the result.
pub fn execute(frame: &Frame<'_>, instruction: Instruction) -> Result<Values, Reason> {
    let intrinsic = frame.func.intrinsic(instruction);
    let operands: Vec<&[Bits]> = frame.func.operands(frame.at).map(|operand| frame.cells(operand)).collect();
    let numbers: Vec<Parts> = operands.iter().map(|cells| cells.iter().map(|cell| cell.value).collect()).collect();

    let Some(result) = intrinsic.compute(&numbers).or_else(|| by_formula(frame, instruction, &numbers)) else {
        return Err(Reason::unsupported(format!("the intrinsic '{}'", intrinsic.name())));
    };
    let is_definite = operands.iter().copied().flatten().all(|cell| cell.open == 0);
    let open = if is_definite { 0 } else { cell_mask(instruction.ty) };
    Ok(result.into_iter().map(|part| Bits { open, ..Bits::fixed(part) }).collect())
}

/// Writes out the formula on constants, in a function of its own, and evaluates that.
fn by_formula(frame: &Frame<'_>, instruction: Instruction, numbers: &[Parts]) -> Option<Parts> {
    let intrinsic = frame.func.intrinsic(instruction);
    let mut scratch = Function::new(frame.func.target, frame.func.symbol, Signature::default());
    let mut arguments = Vec::new();
    for (parameter, parts) in intrinsic.parameters().iter().zip(numbers) {
        arguments.push(scratch.constant_from_parts(parameter.ty.ir_type(), parts));
    }
    scratch.formula_for(intrinsic, &arguments)?;

    let entry = scratch.entry();
    let result =
        Builder::at_end(&mut scratch, entry, frame.func.location(frame.at)).use_intrinsic(intrinsic, &arguments);
    let lanes = evaluated(&scratch, result)?;
    let constant = scratch.constant_of(&lanes);
    scratch.as_parts(constant)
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
