//! Objects that are read or written as another type: `*(int *)&some_float`.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{ExprId, ExprKind};
use crate::types::{IntKind, Type, TypeKind};

/// How many members, at all depths, are searched for a type. Beyond them it counts as found.
const MOST_MEMBERS: u32 = 200;

impl Lint<'_> {
    #[inline]
    pub fn check_dereference(&mut self, pointer: ExprId) {
        if self.wants(Warning::StrictAliasing) {
            self.check_dereferenced_cast(pointer);
        }
    }

    fn check_dereferenced_cast(&mut self, mut pointer: ExprId) {
        if let ExprKind::PointerAdd { pointer: base, index, .. } = self.body[pointer].kind
            && self.body.bits_of(index) == Some(0)
        {
            pointer = base;
        }
        if let ExprKind::Convert(inner) = self.body[pointer].kind
            && let Some(target) = self.pointee_of(pointer)
            && self.pp.diagnostics.strictness(Warning::StrictAliasing) > 2
        {
            self.check_punning(inner, target, self.body.loc_of(pointer));
        }
    }

    /// For an `address` that is cast to a pointer to `target`.
    pub(super) fn check_punning(&mut self, address: ExprId, target: Type, loc: Loc) {
        let ExprKind::AddressOf(place) = self.body[self.without_pointer_casts(address)].kind else { return };
        let is_object =
            matches!(self.body[place].kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Member { .. })
                || self.array_around(place).is_some();
        let own = self.body.type_of(place);
        let mut budget = MOST_MEMBERS;
        if is_object
            && self.options.optimize
            && !self.options.no_strict_aliasing
            && !self.may_hold(own, target, &mut budget)
            && !self.may_hold(target, own, &mut budget)
        {
            let message = "dereferencing type-punned pointer will break strict-aliasing rules";
            self.warn(Warning::StrictAliasing, loc, message);
        }
    }

    /// Whether an object of type `outer` may be, or contain, one of type `inner`.
    fn may_hold(&self, outer: Type, inner: Type, budget: &mut u32) -> bool {
        let types = &self.unit.types;
        if *budget == 0 || types.may_alias(outer) {
            return true;
        }
        *budget -= 1;

        let inner = types.underlying(types.innermost(inner));
        match (types.kind(types.underlying(types.innermost(outer))), types.kind(inner)) {
            (a, b) if a == b => true,
            (TypeKind::Void | TypeKind::Function(_) | TypeKind::Error, _) => true,
            (TypeKind::Int(kind), _) if kind <= IntKind::UChar => true,
            (TypeKind::Int(a), TypeKind::Int(b)) => a.unsigned() == b.unsigned(),
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.pointers_may_alias(a, b),
            (TypeKind::Complex(element) | TypeKind::Vector { element, .. }, _) => self.may_hold(element, inner, budget),
            (TypeKind::Record(id), _) => {
                let record = &types.records[id];
                !record.complete || record.fields().any(|field| self.may_hold(types.fields[field].ty, inner, budget))
            }
            _ => false,
        }
    }

    fn pointers_may_alias(&self, a: Type, b: Type) -> bool {
        let types = &self.unit.types;
        match (types.kind(types.innermost(a)), types.kind(types.innermost(b))) {
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.pointers_may_alias(a, b),
            (TypeKind::Int(a), TypeKind::Int(b)) => a.unsigned() == b.unsigned(),
            (TypeKind::Void | TypeKind::Function(_) | TypeKind::Enum(_), _) => true,
            (_, TypeKind::Void | TypeKind::Enum(_)) => true,
            (a, b) => a == b,
        }
    }
}
