//! Reads a comparison with a constant as the interval in which it holds, so that tests of one value can be combined.

use weft_ir::{Function, Op, Value};
use weft_range::{Interval, Side};

/// Whether a value lies in an interval.
#[derive(Clone, Copy)]
pub struct BoundsTest {
    pub subject: Value,
    pub interval: Interval,
}

impl BoundsTest {
    /// The test that holds when the condition is `truth`. None unless it compares an integer with a constant, and may
    /// give that answer.
    pub fn of(func: &Function, condition: Value, truth: bool) -> Option<BoundsTest> {
        let op = func.op(condition);
        if !op.is_int_comparison() {
            return None;
        }
        let (left, right) = func.operand_pair(condition);
        let (mut subject, bound, side) = match (func.as_i64(left), func.as_i64(right)) {
            (None, Some(bound)) => (left, bound, Side::Right),
            (Some(bound), None) => (right, bound, Side::Left),
            _ => return None,
        };
        let ty = func.ty(subject);
        if !ty.is_int() {
            return None;
        }

        let when_true = Interval::satisfying(op, ty, bound as u64 & ty.mask() as u64, side)?;
        let mut interval = if truth { when_true } else { when_true.complement()? };
        if func.op(subject) == Op::Add
            && let Some(addend) = func.as_i64(func.operand(subject, 1))
        {
            subject = func.operand(subject, 0);
            interval = interval.minus(addend as u64);
        }
        Some(BoundsTest { subject, interval })
    }
}
