//! Linear-function test replacement: makes `while (n-- > 0)` test the new count, so that the old one need not be kept
//! in a register beside it.
//!
//! ```text
//! head(%n):                              head(%n):
//!     %next = add nsw %n, -1       =>        %next = add nsw %n, -1
//!     %more = slt 0, %n                      %more = slt -1, %next
//!     br %more, head(%next), done            br %more, head(%next), done
//! ```
//!
//! Runs after the last simplification, whose normal form is the other one. Cost: O(1) for each block.

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Builder, Function, Op, Promises, Terminator, Value};
use weft_range::induction::InductionVariable;

/// A latch's test, restated for the value that it passes back.
struct LaterTest {
    latch: Block,
    op: Op,
    next: Value,
    bound: i64,
    bound_is_first: bool,
}

pub fn test_after_step(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut tests: Vec<LaterTest> = func.blocks().filter_map(|latch| later_test(func, latch)).collect();
    tests.retain(|_| cx.spend("exit tests moved"));

    for test in &tests {
        let end = func.end_of(test.latch);
        let bound = func.int(func.ty(test.next), test.bound);
        let (left, right) = if test.bound_is_first { (bound, test.next) } else { (test.next, bound) };
        let condition = Builder::before(func, end).binary(test.op, left, right);
        func.set_operand(end, 0, condition);
    }
    Changed::Instructions.only_if(!tests.is_empty())
}

/// For a block that tests a counter against a constant, and goes back to the counter's block.
fn later_test(func: &Function, latch: Block) -> Option<LaterTest> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(latch) else { return None };
    let op = func.op(condition);
    if !matches!(op, Op::Eq | Op::Ne | Op::SLt) {
        return None;
    }

    let (left, right) = func.operand_pair(condition);
    let bound_is_first = func.is_constant(left);
    let (counter, bound) = if bound_is_first { (right, left) } else { (left, right) };
    if func.op(counter) != Op::Param || !func.ty(counter).is_int() {
        return None;
    }

    let header = func.block_of(counter)?;
    let back_edge = [if_true, if_false].into_iter().find(|&edge| func.target(edge) == header)?;
    let InductionVariable { next, step, .. } =
        InductionVariable::of(func, counter, [back_edge], |step| func.is_constant(step))?;
    let bound = func.as_i64(bound)?.checked_add(func.as_i64(step)?)?;

    // Adding the step to both sides keeps their order only if neither wraps.
    let bound_fits = func.ty(next).signed(bound as u128) == bound.into();
    if op == Op::SLt && !(bound_fits && func.promises(next).contains(Promises::NSW)) {
        return None;
    }
    Some(LaterTest { latch, op, next, bound, bound_is_first })
}
