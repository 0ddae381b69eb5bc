//! Integer operations whose value does not depend on an unknown operand, such as `0 * x` and `x - x`.
//!
//! GCC folds these before it asks whether an initializer is constant, and macros rely on that.

use super::fold::{Folder, holds};
use crate::tree::{BinaryOp, Body, CompareOp, ExprFlags, ExprId, ExprKind};
use crate::types::Types;

/// The value of such an operation. `known` gives the values of the operands that have one.
pub fn identity(body: &Body, types: &Types, id: ExprId, known: impl Fn(ExprId) -> Option<u128>) -> Option<u128> {
    let integer = |id| types.integer(body.type_of(id));
    let ones = integer(id).filter(|_| !body.flagged(id, ExprFlags::EFFECTS))?.wrap(u128::MAX);
    match body[id].kind {
        ExprKind::Binary { op, left, right } => match (op, known(left), known(right)) {
            (BinaryOp::Mul | BinaryOp::And, None, Some(0)) | (BinaryOp::Rem, None, Some(1)) => Some(0),
            (BinaryOp::Mul | BinaryOp::And | BinaryOp::Shl | BinaryOp::Shr, Some(0), None) => Some(0),
            (BinaryOp::Or, Some(bits), None) | (BinaryOp::Or, None, Some(bits)) if bits == ones => Some(ones),
            (BinaryOp::Sub | BinaryOp::Xor, ..) if are_same(body, left, right) => Some(0),
            _ => None,
        },
        ExprKind::Compare { op, left, right } => match (op, integer(left)?.signed, known(left), known(right)) {
            _ if are_same(body, left, right) => Some(holds(op, Some(std::cmp::Ordering::Equal)).into()),
            (CompareOp::Ge, false, None, Some(0)) | (CompareOp::Le, false, Some(0), None) => Some(1),
            (CompareOp::Lt, false, None, Some(0)) | (CompareOp::Gt, false, Some(0), None) => Some(0),
            _ => None,
        },
        ExprKind::Logical { is_and, right, .. } => {
            let truth = Folder::forced(types).is_nonzero(known(right)?, body.type_of(right));
            if truth == is_and { None } else { Some(truth.into()) }
        }
        ExprKind::Conditional { then, otherwise, .. } => known(then).filter(|&bits| known(otherwise) == Some(bits)),
        _ => None,
    }
}

/// Whether two expressions read the same variable in the same way.
fn are_same(body: &Body, mut a: ExprId, mut b: ExprId) -> bool {
    while body.type_of(a) == body.type_of(b) {
        (a, b) = match (body[a].kind, body[b].kind) {
            (ExprKind::Load(a), ExprKind::Load(b)) | (ExprKind::Convert(a), ExprKind::Convert(b)) => (a, b),
            (ExprKind::Member { base: a, field: x }, ExprKind::Member { base: b, field: y }) if x == y => (a, b),
            (ExprKind::Global(a), ExprKind::Global(b)) => return a == b,
            (ExprKind::Local(a), ExprKind::Local(b)) => return a == b,
            _ => break,
        };
    }
    false
}
