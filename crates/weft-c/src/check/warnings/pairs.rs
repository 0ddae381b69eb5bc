//! Two tests of one thing that decide a condition between them, as in `n < 5 && n > 9` or `a < b || a >= b`.

use super::shape::DEPTH;
use crate::tree::{Body, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::Types;

/// `subject op bound`. With `other`, it is `subject - other` that is compared.
struct Test {
    subject: ExprId,
    other: Option<ExprId>,
    op: CompareOp,
    bound: i128,
    is_negated: bool,
}

impl Test {
    fn of(body: &Body, mut id: ExprId) -> Test {
        let mut is_negated = false;
        while let ExprKind::Unary { op: UnaryOp::Not, operand } = body[id].kind {
            is_negated = !is_negated;
            id = operand;
        }

        let truth = Test { subject: id, other: None, op: CompareOp::Ne, bound: 0, is_negated };
        let ExprKind::Compare { op, left, right } = body[id].kind else { return truth };
        match (body.bits_of(left), body.bits_of(right)) {
            (_, Some(bits)) => Test { subject: left, op, bound: bits as i128, ..truth },
            (Some(bits), _) => Test { subject: right, op: op.swapped(), bound: bits as i128, ..truth },
            _ => Test { subject: left, other: Some(right), op, ..truth },
        }
    }

    /// The same test with its two variables exchanged.
    fn swapped(&self) -> Option<Test> {
        Some(Test { subject: self.other?, other: Some(self.subject), op: self.op.swapped(), ..*self })
    }

    fn holds_for(&self, value: i128) -> bool {
        let holds = match self.op {
            CompareOp::Eq => value == self.bound,
            CompareOp::Ne => value != self.bound,
            CompareOp::Lt => value < self.bound,
            CompareOp::Le => value <= self.bound,
            CompareOp::Gt => value > self.bound,
            CompareOp::Ge => value >= self.bound,
        };
        holds != self.is_negated
    }
}

/// Whether `left && right`, or else `left || right`, has the same result whatever its operands test.
pub(super) fn is_decided(body: &Body, types: &Types, is_and: bool, left: ExprId, right: ExprId) -> bool {
    let is_same = |a, b| body.are_alike(types, without_conversions(body, a), without_conversions(body, b), DEPTH);
    let first = Test::of(body, left);
    let is_related = |second: &Test| {
        is_same(first.subject, second.subject)
            && match (first.other, second.other) {
                (Some(a), Some(b)) => is_same(a, b),
                (a, b) => a == b,
            }
    };
    let second = Test::of(body, right);
    let Some(second) = second.swapped().into_iter().chain([second]).find(is_related) else { return false };

    let result = |value| {
        if is_and {
            first.holds_for(value) && second.holds_for(value)
        } else {
            first.holds_for(value) || second.holds_for(value)
        }
    };
    // The result can change only next to a bound.
    let around = |bound: i128| [bound.saturating_sub(1), bound, bound.saturating_add(1)];
    around(first.bound).into_iter().chain(around(second.bound)).all(|value| result(value) == result(first.bound))
}

fn without_conversions(body: &Body, mut id: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) = body[id].kind {
        id = inner;
    }
    id
}
