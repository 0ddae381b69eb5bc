//! Questions about how an expression is written, which several warnings share.

use super::lint::Lint;
use crate::tree::{ExprFlags, ExprId, ExprKind, Origin, UnaryOp};
use crate::types::{EnumId, TypeKind};
use crate::unit::Global;

/// How many operators deep any one question looks. This keeps the checks linear.
pub(super) const DEPTH: u32 = 10;

impl Lint<'_> {
    /// The node as it was before folding.
    pub(super) fn unfolded(&self, id: ExprId) -> ExprKind {
        match self.body.origin(id) {
            Some(Origin::Operation(operation)) => operation,
            _ => self.body[id].kind,
        }
    }

    /// The same, if it is written without parentheses or a cast.
    pub(super) fn bare(&self, id: ExprId) -> Option<ExprKind> {
        if self.body.flagged(id, ExprFlags::PARENTHESIZED | ExprFlags::CAST) { None } else { Some(self.unfolded(id)) }
    }

    pub(super) fn is_cast(&self, id: ExprId) -> bool {
        self.body.flagged(id, ExprFlags::CAST)
    }

    pub(super) fn has_effects(&self, id: ExprId) -> bool {
        self.body.flagged(id, ExprFlags::EFFECTS)
    }

    /// Where a constant came from, unless a cast hides that.
    pub(super) fn origin(&self, id: ExprId) -> Option<Origin> {
        if self.is_cast(id) { None } else { self.body.origin(id) }
    }

    pub(super) fn without_conversions(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.body[id].kind {
            id = inner;
        }
        id
    }

    pub(super) fn without_pointer_casts(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.body[id].kind
            && self.pointee_of(inner).is_some()
        {
            id = inner;
        }
        id
    }

    /// Whether this is a comparison or a logical operator.
    pub(super) fn is_test(&self, id: ExprId) -> bool {
        is_test(self.body[id].kind)
    }

    /// Whether this is a test, or has the type `_Bool`.
    pub(super) fn is_boolean(&self, id: ExprId) -> bool {
        self.kind_of(id) == TypeKind::Bool || self.is_test(id) && !self.is_cast(id)
    }

    /// The enumeration that a value has as its type, or that it is an enumerator of.
    pub(super) fn enumeration_of(&self, id: ExprId) -> Option<EnumId> {
        let enumeration = match (self.origin(id), self.kind_of(id)) {
            (Some(Origin::Enumerator(enumeration)), _) | (_, TypeKind::Enum(enumeration)) => enumeration,
            _ => return None,
        };
        let definition = &self.unit.types.enums[enumeration];
        definition.underlying.map(|_| definition.original)
    }

    /// The array that has decayed to this pointer.
    pub(super) fn decayed_array(&self, id: ExprId) -> Option<ExprId> {
        let ExprKind::AddressOf(place) = self.body[id].kind else { return None };
        let TypeKind::Array { element, .. } = self.kind_of(place) else { return None };
        let pointee = self.pointee_of(id)?;
        if self.unit.types.kind(pointee) == self.unit.types.kind(element) { Some(place) } else { None }
    }

    /// The array that a place is an element of.
    pub(super) fn array_around(&self, place: ExprId) -> Option<ExprId> {
        let ExprKind::Deref(element) = self.body[place].kind else { return None };
        let ExprKind::PointerAdd { pointer, .. } = self.body[element].kind else { return None };
        self.decayed_array(pointer).filter(|_| self.body.flagged(element, ExprFlags::SUBSCRIPT))
    }

    /// The function that a value is a direct call of.
    pub(super) fn called_function(&self, id: ExprId) -> Option<&Global> {
        let ExprKind::Call { callee, .. } = self.body[id].kind else { return None };
        Some(&self.unit.globals[self.body.direct_callee(callee)?])
    }

    /// Whether two expressions are written alike and have no effects, so that they have the same value.
    pub(super) fn same_value(&self, a: ExprId, b: ExprId) -> bool {
        !self.has_effects(a) && self.are_alike(a, b, DEPTH)
    }

    pub(super) fn are_alike(&self, a: ExprId, b: ExprId, depth: u32) -> bool {
        self.body.are_alike(&self.unit.types, a, b, depth)
    }

    /// Whether `predicate` holds for some node near the top of an expression.
    pub(super) fn contains(&self, id: ExprId, depth: u32, predicate: &impl Fn(ExprId) -> bool) -> bool {
        predicate(id) || depth > 0 && self.body.operands(id).iter().any(|&it| self.contains(it, depth - 1, predicate))
    }
}

pub(super) fn is_test(kind: ExprKind) -> bool {
    matches!(kind, ExprKind::Compare { .. } | ExprKind::Logical { .. } | ExprKind::Unary { op: UnaryOp::Not, .. })
}
