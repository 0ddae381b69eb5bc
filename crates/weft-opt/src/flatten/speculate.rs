//! Speculation: running a block's arithmetic whether or not the block is reached.

use crate::limits::flatten::GUARD_DISTANCE;
use weft_ir::{Block, Class, Function, Position, Promises, Value, is_nan};

/// Whether the instruction, which lies behind `branch`, may run ahead of it.
pub fn may_speculate(func: &Function, value: Value, branch: Value) -> bool {
    let is_covered = || fresh_guard(func, branch).is_some_and(|guard| raises_no_more_than(func, value, guard));
    func.op(value).class() == Class::Pure && (!func.may_raise(value) || is_covered())
}

/// The branch's condition, if nothing can have cleared the exceptions that it raised.
fn fresh_guard(func: &Function, branch: Value) -> Option<Value> {
    let earlier = std::iter::successors(func.previous(branch), |&value| func.previous(value)).take(GUARD_DISTANCE);
    let mut since_cleared = earlier.take_while(|&value| !func.may_touch_float_environment(value));
    since_cleared.find(|&value| value == func.operand(branch, 0))
}

/// Whether a comparison can meet only NaNs for which `guard` has raised the exception, as in `0 < x && x < 1`.
fn raises_no_more_than(func: &Function, test: Value, guard: Value) -> bool {
    let signals = |value| func.promises(value).contains(Promises::SIGNALS);
    let is_covered = |operand| match func.as_bits(operand) {
        Some(bits) => !is_nan(func.ty(operand), bits),
        None => func.operands(guard).any(|compared| compared == operand),
    };
    func.op(test).is_float_comparison()
        && func.op(guard).is_float_comparison()
        && (signals(guard) || !signals(test))
        && func.operands(test).all(is_covered)
}

/// Moves all but the block's terminator before `next`, without the promises that held only in the block.
pub fn speculate(func: &mut Function, block: Block, next: Value) {
    while let Some(value) = func.first(block).filter(|&value| !func.op(value).is_terminator()) {
        func.set_promises(value, func.promises(value) & Promises::SIGNALS);
        func.displace(value, Position::Before(next));
    }
}
