//! The one cost model: what an instruction costs in space and in time.
//!
//! The figures are the target's. Space is counted in machine instructions, and time in cycles.

use weft_ir::{Block, Function, Op, Promises, Type, Value};
use weft_target::costs::{Choice, Operation};

#[inline]
fn operation(func: &Function, value: Value) -> Operation {
    let op = func.op(value);
    let gains_by_constant = matches!(op, Op::PtrAdd | Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem);
    let by_constant = gains_by_constant && func.is_constant(func.operand(value, 1));
    Operation { op, ty: func.ty(value), by_constant }
}

/// The machine instructions that an instruction of the IR becomes.
#[inline]
pub fn size(func: &Function, value: Value) -> u32 {
    let scalar = (func.target.costs.size)(func.features, operation(func, value));
    match func.op(value) {
        Op::Expect | Op::IsConstant | Op::ObjectSize | Op::Subobject | Op::PackLength => 0,
        // Each operand has to be put where it is expected.
        Op::Call => scalar + func.operands(value).len() as u32 + by_value_copies(func, value),
        Op::Asm => scalar + func.operands(value).len() as u32,
        Op::Switch => scalar + func.cases(value).len() as u32,
        _ => vector_instructions(func, value).unwrap_or(scalar),
    }
}

/// The instructions that copy a call's arguments to the stack.
fn by_value_copies(func: &Function, call: Value) -> u32 {
    let costs = &func.target.costs;
    let sizes = func.call_signature(call).by_value.iter().map(|argument| argument.size);
    sizes.map(|bytes| bytes.min(costs.largest_inline_copy) / costs.bytes_per_copy_instruction).sum()
}

/// For an instruction that computes with vectors or moves one, the machine instructions for all of its width.
#[inline]
fn vector_instructions(func: &Function, value: Value) -> Option<u32> {
    let moved = match func.op(value) {
        Op::Load | Op::Select => func.ty(value),
        Op::Store => func.ty(func.operand(value, 1)),
        op if op.is_vector_operation() => return Some(vector_operation_size(func, value)),
        _ => return None,
    };
    if moved.is_vector() { Some(vector_registers(func, moved)) } else { None }
}

#[inline(never)]
fn vector_operation_size(func: &Function, value: Value) -> u32 {
    let op = func.instruction(value).written_op();
    let mut types = func.operands(value).chain([value]).map(|value| func.ty(value)).filter(|ty| ty.is_vector());
    let Some(operand) = types.next() else { return 1 };
    let result = if func.ty(value).is_vector() { func.ty(value) } else { operand };

    let by_lanes = func.target.costs.instructions_by_lane * operand.lane_count();
    func.target.vectors.instructions(func.features, op, operand, result).unwrap_or(by_lanes)
}

/// The registers that a vector takes.
pub fn vector_registers(func: &Function, ty: Type) -> u32 {
    ty.bytes().div_ceil((func.target.vectors.register_bytes)(func.features))
}

pub fn block_size(func: &Function, block: Block) -> u32 {
    func.instructions(block).map(|value| size(func, value)).sum()
}

pub fn function_size(func: &Function) -> u32 {
    func.all_instructions().map(|value| size(func, value)).sum()
}

/// The stack that the function's slots take, if none shares its room.
pub fn frame_bytes(func: &Function) -> u64 {
    func.slots.values().fold(0, |sum, slot| sum.saturating_add(slot.size))
}

/// The time saved by not running the instruction.
pub fn cycles(func: &Function, value: Value) -> u32 {
    let scalar = (func.target.costs.latency)(func.features, operation(func, value));
    match vector_instructions(func, value) {
        Some(0) => 0,
        // The machine instructions of one vector operation are taken to start a cycle apart.
        Some(instructions) => scalar + instructions - 1,
        None => scalar,
    }
}

/// The time that it takes to choose between two values without a branch. None if the machine cannot.
pub fn select_cycles(func: &Function, condition: Value, if_true: Value, if_false: Value) -> Option<f32> {
    if if_true == if_false || func.op(if_true) == Op::Undef || func.op(if_false) == Op::Undef {
        return Some(0.0);
    }
    (func.target.costs.select)(func.features, func.ty(if_true), choice(func, condition, [if_true, if_false]))
}

fn choice(func: &Function, condition: Value, alternatives: [Value; 2]) -> Choice {
    let by = func.op(condition);
    if by.arity() == Some(2) {
        let (left, right) = func.operand_pair(condition);
        if alternatives == [left, right] || alternatives == [right, left] {
            // `simplify` makes such an ordering strict.
            if by == Op::FLe && func.may_reorder_float_extremes() {
                return Choice::Compared { by: Op::FLt, signals: true };
            }
            return Choice::Compared { by, signals: func.promises(condition).contains(Promises::SIGNALS) };
        }
    }

    if alternatives.iter().all(|&value| matches!(func.as_bits(value), Some(0 | 1))) {
        return Choice::Truth;
    }
    // Clearing a register takes no time.
    let takes_time = |value: Value| func.is_constant(value) && func.as_bits(value) != Some(0);
    let constants = alternatives.into_iter().filter(|&value| takes_time(value)).count();
    Choice::Other { constants: constants as u32 }
}

/// A size as far as it earns steps for a search that finds nothing: all of it up to `full`, and then by its root. Each
/// success earns more, so only a function in which there is little to find is searched more thinly.
pub fn tapered(size: u64, full: u64) -> u64 {
    if size <= full { size } else { (size * full).isqrt() }
}
