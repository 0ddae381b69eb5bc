//! Makes `while (n-- > 0)` test the new count, so that the old one need not be kept beside it.
//!
//! Runs after the last simplification, whose normal form is the other one. Cost: O(1) for each block.

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Builder, Function, Op, Promises, Terminator, Value};

pub fn test_after_step(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut tests: Vec<_> = func.blocks().filter_map(|latch| Some((latch, later_test(func, latch)?))).collect();
    tests.retain(|_| cx.spend("exit tests moved"));
    for &(latch, Test { op, next, bound, bound_is_first }) in &tests {
        let (end, bound) = (func.end_of(latch), func.int(func.ty(next), bound));
        let (left, right) = if bound_is_first { (bound, next) } else { (next, bound) };
        let condition = Builder::before(func, end).binary(op, left, right);
        func.set_operand(end, 0, condition);
    }
    Changed::Instructions.only_if(!tests.is_empty())
}

#[derive(Clone, Copy)]
struct Test {
    op: Op,
    next: Value,
    bound: i64,
    bound_is_first: bool,
}

/// The block's test of a counter against a constant, restated for the value that it passes back.
fn later_test(func: &Function, latch: Block) -> Option<Test> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(latch) else { return None };
    let op = Some(func.op(condition)).filter(|op| matches!(op, Op::Eq | Op::Ne | Op::SLt))?;
    let (left, right) = func.operand_pair(condition);
    let bound_is_first = func.is_constant(left);
    let (counter, bound) = if bound_is_first { (right, left) } else { (left, right) };
    let header = func.block_of(counter).filter(|_| func.op(counter) == Op::Param)?;
    let back_edge = [if_true, if_false].into_iter().find(|&edge| func.target(edge) == header)?;
    let next = func.argument_for(back_edge, counter);
    (func.op(next) == Op::Add && func.operand(next, 0) == counter).then_some(())?;
    let bound = func.as_i64(bound)?.checked_add(func.as_i64(func.operand(next, 1))?)?;
    let keeps_order =
        func.promises(next).contains(Promises::NSW) && func.ty(next).signed(bound as u128) == bound.into();
    (op != Op::SLt || keeps_order).then_some(Test { op, next, bound, bound_is_first })
}
