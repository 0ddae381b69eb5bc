//! The one cost model: what an instruction costs in space and in time.
//!
//! The figures are the target's. Space is counted in machine instructions, and time in cycles.

use weft_ir::{Block, Function, Op, Promises, Value};
use weft_target::costs::{Choice, Operation};

fn operation(func: &Function, value: Value) -> Operation {
    let op = func.op(value);
    let by_constant = op.arity() == Some(2) && func.is_constant(func.operand(value, 1));
    Operation { op, ty: func.ty(value), by_constant }
}

/// Whether the instruction usually vanishes into the name of a register or into an address mode.
pub fn is_free(func: &Function, value: Value) -> bool {
    size(func, value) == 0
}

pub fn size(func: &Function, value: Value) -> u32 {
    let own = (func.target.costs.size)(operation(func, value));
    match func.op(value) {
        Op::Call => own + func.operands(value).len() as u32,
        Op::Switch => own + func.cases(value).len() as u32,
        _ => own,
    }
}

pub fn block_size(func: &Function, block: Block) -> u32 {
    func.instructions(block).map(|value| size(func, value)).sum()
}

pub fn inlined_size(func: &Function, value: Value) -> u32 {
    use Op::*;
    match func.op(value) {
        Jump | Return | Unreachable | Trunc | PtrToInt | IntToPtr | Project | EndLifetime | Try | EndTry => 0,
        Expect | IsConstant | ObjectSize | Subobject | PackLength => 0,
        Call => {
            let copied: u32 = func.call_signature(value).by_value.iter().map(|it| it.size.min(256) / 8).sum();
            1 + func.operands(value).len() as u32 + copied
        }
        Asm | MemCopy | MemMove | MemSet => 1 + func.operands(value).len() as u32,
        Switch => 2 + func.cases(value).len() as u32,
        _ => 1,
    }
}

pub fn function_size(func: &Function) -> u32 {
    func.all_instructions().map(|value| inlined_size(func, value)).sum()
}

/// The stack that the function's slots take, if none shares its room.
pub fn frame_bytes(func: &Function) -> u64 {
    func.slots.values().fold(0, |sum, slot| sum.saturating_add(slot.size))
}

/// The time saved by not running the instruction.
pub fn cycles(func: &Function, value: Value) -> u32 {
    (func.target.costs.latency)(operation(func, value))
}

/// The time that it takes to choose between two values without a branch. None if the machine cannot.
pub fn select_cycles(func: &Function, condition: Value, if_true: Value, if_false: Value) -> Option<f32> {
    if if_true == if_false || func.op(if_true) == Op::Undef || func.op(if_false) == Op::Undef {
        return Some(0.0);
    }
    (func.target.costs.select)(func.ty(if_true), choice(func, condition, [if_true, if_false]))
}

fn choice(func: &Function, condition: Value, alternatives: [Value; 2]) -> Choice {
    let by = func.op(condition);
    if by.arity() == Some(2) {
        let (left, right) = func.operand_pair(condition);
        if alternatives == [left, right] || alternatives == [right, left] {
            return Choice::Compared { by, signals: func.promises(condition).contains(Promises::SIGNALS) };
        }
    }

    if alternatives.iter().all(|&value| matches!(func.as_bits(value), Some(0 | 1))) {
        return Choice::Truth;
    }
    let constants = alternatives.iter().filter(|&&value| func.is_constant(value)).count();
    Choice::Other { constants: constants as u32 }
}

/// A size as far as it earns steps for a search that finds nothing: all of it up to `full`, and then by its root. Each
/// success earns more, so only a function in which there is little to find is searched more thinly.
pub fn tapered(size: u64, full: u64) -> u64 {
    if size <= full { size } else { (size * full).isqrt() }
}
