//! Which conditions GCC leaves for run time.

use super::pairs;
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, Body, CompareOp, ExprId, ExprKind};
use crate::types::{LocalId, Types};

/// How many operators deep a condition is searched for something that is not constant.
const DEPTH: u32 = 12;

/// Whether no folding can decide a value. It is false if that is unclear.
pub(super) fn varies(body: &Body, types: &Types, id: ExprId) -> bool {
    Search { body, types }.varies(id, DEPTH)
}

struct Search<'a> {
    body: &'a Body,
    types: &'a Types,
}

impl Search<'_> {
    fn varies(&self, id: ExprId, depth: u32) -> bool {
        let body = self.body;
        let inner = |operand| depth > 0 && self.varies(operand, depth - 1);
        let is_nonzero = |id: ExprId| body.bits_of(id).is_some_and(|bits| bits != 0);
        match body[id].kind {
            ExprKind::Load(place) => !self.may_be_constant(place),
            ExprKind::Call { .. } | ExprKind::Update { .. } | ExprKind::PointerDifference { .. } => true,
            ExprKind::PointerAdd { index, .. } => inner(index) || body.bits_of(index).is_some(),
            ExprKind::Builtin { builtin: Builtin::Expect, arguments } => inner(body[arguments][0]),
            ExprKind::Convert(operand)
            | ExprKind::Unary { operand, .. }
            | ExprKind::Assign { value: operand, .. }
            | ExprKind::Comma { right: operand, .. }
            | ExprKind::Statements { value: Some(operand), .. } => inner(operand),
            ExprKind::Conditional { condition, then, otherwise } => {
                inner(condition) && (inner(then) || inner(otherwise))
            }
            ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. }
                if self.variable_in(left).is_some_and(|variable| self.variable_in(right) == Some(variable)) =>
            {
                false
            }
            ExprKind::Logical { is_and, left, right } if pairs::is_decided(body, self.types, is_and, left, right) => {
                false
            }
            ExprKind::Binary { op: BinaryOp::Or, left, right } | ExprKind::Logical { is_and: false, left, right } => {
                let is_open = |id: ExprId| body.bits_of(id) == Some(0) || inner(id);
                is_open(right) && is_open(left)
            }
            ExprKind::Binary { left, right, .. } | ExprKind::Logical { left, right, .. } => {
                (is_nonzero(right) || inner(right)) && (is_nonzero(left) || inner(left))
            }
            ExprKind::Compare { op, left, right } => match (body.bits_of(left), body.bits_of(right)) {
                (_, Some(bits)) => self.is_open_comparison(op, left, bits) && inner(left),
                (Some(bits), _) => self.is_open_comparison(op.swapped(), right, bits) && inner(right),
                _ => inner(left) && inner(right),
            },
            _ => false,
        }
    }

    /// The local variable that a value is, but for conversions and a constant that is added.
    fn variable_in(&self, mut id: ExprId) -> Option<LocalId> {
        for _ in 0..DEPTH {
            id = match self.body[id].kind {
                ExprKind::Local(local) => return Some(local),
                ExprKind::Load(inner) | ExprKind::Convert(inner) => inner,
                ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right }
                    if self.body.bits_of(right).is_some() =>
                {
                    left
                }
                _ => break,
            };
        }
        None
    }

    fn may_be_constant(&self, place: ExprId) -> bool {
        match self.body[place].kind {
            ExprKind::Local(local) => self.body[local].ty.is_const() && !self.body.parameters.contains(&local),
            ExprKind::Global(_) => self.body[place].ty.is_const(),
            _ => false,
        }
    }

    /// Whether neither the type of `value` nor a mask decides how it compares with a constant.
    fn is_open_comparison(&self, op: CompareOp, mut value: ExprId, constant: u128) -> bool {
        while let ExprKind::Convert(inner) = self.body[value].kind {
            value = inner;
        }
        if let ExprKind::Binary { op: BinaryOp::And, right, .. } = self.body[value].kind {
            return op.is_equality() && self.body.bits_of(right).is_none_or(|mask| mask & constant == constant);
        }
        let Some(range) = self.types.integer(self.body.type_of(value)) else { return true };
        let constant = constant as i128;
        let highest = range.max().min(i128::MAX as u128) as i128;
        match op {
            CompareOp::Eq | CompareOp::Ne => range.min() <= constant && constant <= highest,
            CompareOp::Lt | CompareOp::Ge => range.min() < constant && constant <= highest,
            CompareOp::Le | CompareOp::Gt => range.min() <= constant && constant < highest,
        }
    }
}
