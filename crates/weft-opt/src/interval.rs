//! A comparison with a constant, as the interval in which it holds.

use weft_ir::{Function, Op, Value};

/// The `span + 1` numbers from `low` upward, wrapping round.
#[derive(Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: u128,
    pub span: u128,
}

/// A condition on one value.
#[derive(Clone, Copy)]
pub struct Test {
    pub subject: Value,
    pub holds_in: Interval,
}

impl Interval {
    pub fn all(mask: u128) -> Interval {
        Interval { low: 0, span: mask }
    }

    /// None if that would be empty.
    pub fn complement(self, mask: u128) -> Option<Interval> {
        (self.span < mask).then(|| Interval { low: (self.low + self.span + 1) & mask, span: mask - self.span - 1 })
    }

    /// Whether a number from `other` lies in this interval, if that is the same for them all.
    pub fn verdict_on(self, other: Interval, mask: u128) -> Option<bool> {
        let start = other.low.wrapping_sub(self.low) & mask;
        let is_inside = start + other.span <= self.span;
        (is_inside || start > self.span && start + other.span <= mask).then_some(is_inside)
    }

    /// None unless `other` starts within or just after this one, and a gap remains.
    pub fn extended_by(self, other: Interval, mask: u128) -> Option<Interval> {
        let start = other.low.wrapping_sub(self.low) & mask;
        let span = self.span.max(start + other.span);
        (start <= self.span + 1 && span < mask).then_some(Interval { low: self.low, span })
    }
}

/// When `condition` equals `truth`, if it compares an integer or a pointer with a constant.
pub fn as_test(func: &Function, condition: Value, truth: bool) -> Option<Test> {
    let op = Some(func.op(condition)).filter(|op| op.is_int_comparison())?;
    test_of(func, op, func.operand_pair(condition), truth)
}

/// When the comparison `op` gives `truth`, if one side is a constant and it ever does.
pub fn test_of(func: &Function, op: Op, (left, right): (Value, Value), truth: bool) -> Option<Test> {
    let ty = Some(func.ty(left)).filter(|ty| ty.bits() <= 64)?;
    let (mut subject, op, bound, truth) = match (func.as_bits(left), func.as_bits(right)) {
        (None, Some(bound)) => (left, op, bound, truth),
        (Some(bound), None) => (right, op.negated_and_swapped()?, bound, !truth),
        _ => return None,
    };
    let (mask, least) = (ty.mask(), if matches!(op, Op::SLt | Op::SLe) { ty.sign_bit() } else { 0 });
    let mut interval = match op {
        Op::Eq | Op::Ne => Interval { low: bound, span: 0 },
        Op::SLe | Op::ULe => Interval { low: least, span: bound ^ least },
        _ if bound == least => return (!truth).then_some(Test { subject, holds_in: Interval::all(mask) }),
        _ => Interval { low: least, span: (bound ^ least) - 1 },
    };
    if truth == (op == Op::Ne) {
        interval = interval.complement(mask)?;
    }
    if func.op(subject) == Op::Add
        && let Some(added) = func.as_bits(func.operand(subject, 1))
    {
        (subject, interval.low) = (func.operand(subject, 0), interval.low.wrapping_sub(added) & mask);
    }
    Some(Test { subject, holds_in: interval })
}
