//! Small questions about the expressions of a body.

use std::mem::discriminant;

use smallvec::{SmallVec, smallvec};
use weft_base::Loc;

use super::body::Body;
use super::expr::{ExprFlags, ExprId, ExprKind, Origin};
use crate::types::{FieldId, Type, Types};
use crate::unit::{GlobalId, Unit};

impl Body {
    /// Whether two expressions are written alike, and nest no deeper than this.
    pub fn are_alike(&self, types: &Types, a: ExprId, b: ExprId, depth: u32) -> bool {
        if depth == 0 || types.kind(self[a].ty) != types.kind(self[b].ty) || !same_operator(self[a].kind, self[b].kind)
        {
            return false;
        }
        let first = self.operands(a);
        let second = self.operands(b);
        first.len() == second.len() && first.iter().zip(second).all(|(&x, y)| self.are_alike(types, x, y, depth - 1))
    }

    #[inline]
    pub fn type_of(&self, id: ExprId) -> Type {
        self[id].ty
    }

    #[inline]
    pub fn loc_of(&self, id: ExprId) -> Loc {
        self[id].loc
    }

    /// Whether the expression has any of these flags.
    #[inline]
    pub fn flagged(&self, id: ExprId, flags: ExprFlags) -> bool {
        self[id].flags.intersects(flags)
    }

    /// The value of a constant node.
    #[inline]
    pub fn bits_of(&self, id: ExprId) -> Option<u128> {
        if let ExprKind::Constant(bits) = self[id].kind { Some(bits.get()) } else { None }
    }

    pub fn origin(&self, id: ExprId) -> Option<Origin> {
        if !matches!(self[id].kind, ExprKind::Constant(_) | ExprKind::String(_)) {
            return None;
        }
        let position = self.origins.binary_search_by_key(&id, |&(node, _)| node).ok()?;
        Some(self.origins[position].1)
    }

    /// The operands of a node from left to right, without those in statements and initializers.
    pub fn operands(&self, id: ExprId) -> SmallVec<[ExprId; 4]> {
        use ExprKind::*;
        match self[id].kind {
            Deref(only) | Temporary(only) | Load(only) | AddressOf(only) | Convert(only) | Reinterpret(only) => {
                smallvec![only]
            }
            Splat(only) | Member { base: only, .. } | Part { base: only, .. } | Unary { operand: only, .. } => {
                smallvec![only]
            }
            Binary { left, right, .. }
            | Compare { left, right, .. }
            | Logical { left, right, .. }
            | Comma { left, right }
            | PointerDifference { left, right }
            | Complex { real: left, imaginary: right }
            | PointerAdd { pointer: left, index: right, .. }
            | Assign { target: left, value: right }
            | Update { target: left, value: right, .. } => smallvec![left, right],
            Conditional { condition, then, otherwise } => smallvec![condition, then, otherwise],
            Call { callee, arguments } => [callee].iter().chain(&self[arguments]).copied().collect(),
            Builtin { arguments, .. } => self[arguments].into(),
            _ => SmallVec::new(),
        }
    }

    /// The place that is left when members and halves are stripped.
    pub fn whole_object(&self, mut place: ExprId) -> ExprId {
        while let ExprKind::Member { base, .. } | ExprKind::Part { base, .. } = self[place].kind {
            place = base;
        }
        place
    }

    pub fn is_lvalue(&self, id: ExprId) -> bool {
        self[id].kind.is_place() && !matches!(self[self.whole_object(id)].kind, ExprKind::Temporary(_))
    }

    /// The function that a pointer is known to point to.
    pub fn direct_callee(&self, callee: ExprId) -> Option<GlobalId> {
        let ExprKind::AddressOf(place) = self[callee].kind else { return None };
        if let ExprKind::Global(global) = self[place].kind { Some(global) } else { None }
    }

    /// The global that an expression names, through any number of `*` and `&`.
    #[inline]
    pub fn named_global(&self, mut id: ExprId) -> Option<GlobalId> {
        loop {
            match self[id].kind {
                ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => id = inner,
                ExprKind::Global(global) => return Some(global),
                _ => return None,
            }
        }
    }

    /// The bit-field that a place is, or that a value comes straight from.
    pub fn bit_field_of(&self, mut id: ExprId, types: &Types) -> Option<FieldId> {
        loop {
            id = match self[id].kind {
                _ if self.flagged(id, ExprFlags::CAST) => return None,
                ExprKind::Member { field, .. } if types.fields[field].bits.is_some() => return Some(field),
                ExprKind::Load(inner)
                | ExprKind::Assign { target: inner, .. }
                | ExprKind::Update { target: inner, .. }
                | ExprKind::Comma { right: inner, .. } => inner,
                _ => return None,
            };
        }
    }

    /// The bytes before the first zero, if a value is a pointer to the start of a narrow string literal.
    pub fn literal_text<'u>(&self, mut value: ExprId, unit: &'u Unit) -> Option<&'u [u8]> {
        loop {
            match self[value].kind {
                ExprKind::Convert(inner) | ExprKind::AddressOf(inner) => value = inner,
                ExprKind::String(id) if unit.strings[id].unit == 1 => {
                    return unit.strings[id].bytes.split(|&byte| byte == 0).next();
                }
                _ => return None,
            }
        }
    }
}

/// Whether two nodes are the same but for their operands.
fn same_operator(a: ExprKind, b: ExprKind) -> bool {
    use ExprKind::*;
    match (a, b) {
        (Local(x), Local(y)) => x == y,
        (Global(x), Global(y)) => x == y,
        (String(x), String(y)) => x == y,
        (Constant(x), Constant(y)) => x == y,
        (Member { field: x, .. }, Member { field: y, .. }) => x == y,
        (Unary { op: x, .. }, Unary { op: y, .. }) => x == y,
        (Binary { op: x, .. }, Binary { op: y, .. }) => x == y,
        (Compare { op: x, .. }, Compare { op: y, .. }) => x == y,
        (Logical { is_and: x, .. }, Logical { is_and: y, .. })
        | (Part { imaginary: x, .. }, Part { imaginary: y, .. })
        | (PointerAdd { subtract: x, .. }, PointerAdd { subtract: y, .. }) => x == y,
        (Update { op: x, yields_old: old_x, .. }, Update { op: y, yields_old: old_y, .. }) => x == y && old_x == old_y,
        (Deref(_) | Load(_) | AddressOf(_) | Convert(_) | PointerDifference { .. }, _)
        | (Assign { .. } | Conditional { .. } | Comma { .. } | Call { .. }, _) => discriminant(&a) == discriminant(&b),
        _ => false,
    }
}
