//! Addresses that are tested although they cannot be null, and addresses that are compared in place of contents.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::tree::{CompareOp, ExprFlags, ExprId, ExprKind};
use crate::types::Class;
use crate::unit::{Definition, GlobalFlags};

impl Lint<'_> {
    pub(super) fn check_compared_addresses(&mut self, op: CompareOp, operands: [ExprId; 2], loc: Loc) {
        let is_named_array = |id: ExprId| {
            let array = self.decayed_array(id).filter(|_| !self.is_cast(id));
            array.is_some_and(|array| matches!(self.body[array].kind, ExprKind::Local(_) | ExprKind::Global(_)))
        };
        if self.wants(Warning::ArrayCompare) && operands.into_iter().all(is_named_array) {
            self.warn(Warning::ArrayCompare, loc, "comparison between two arrays");
            self.note(loc, "use '&a[0]' and '&b[0]' to compare the addresses");
        }
        if !self.wants(Warning::Address) {
            return;
        }

        let [left, right] = operands;
        for (pointer, other) in [(left, right), (right, left)] {
            if op.is_equality() && self.body.bits_of(other) == Some(0) {
                return self.check_null_test(pointer, op == CompareOp::Ne, loc);
            }
            if self.is_bare_string(pointer) {
                return self.warn(
                    Warning::Address,
                    loc,
                    "comparison with string literal results in unspecified behavior",
                );
            }
        }
    }

    fn is_bare_string(&self, id: ExprId) -> bool {
        let place = self.decayed_array(id).filter(|_| !self.is_cast(id));
        place.is_some_and(|place| {
            matches!(self.bare(place), Some(ExprKind::String(_))) && self.body.origin(place).is_none()
        })
    }

    /// For a pointer that is a condition.
    pub(super) fn check_tested_address(&mut self, pointer: ExprId, loc: Loc) {
        if self.is_in_macro(self.body.loc_of(pointer)) {
            return;
        }
        if let ExprKind::AddressOf(place) = self.body[pointer].kind
            && !self.is_cast(pointer)
            && self.decayed_array(pointer).is_none()
            && let Some(name) = self.name_of_present(place)
        {
            self.warn(Warning::Address, loc, format!("the address of {name} will always evaluate as 'true'"));
        } else {
            self.check_null_test(pointer, true, loc);
        }
    }

    fn check_null_test(&mut self, pointer: ExprId, outcome: bool, loc: Loc) {
        let pointer = self.without_pointer_casts(pointer);
        let subject = match self.body[pointer].kind {
            ExprKind::AddressOf(place) => self.never_null_place(place),
            ExprKind::PointerAdd { .. } => self.never_null_sum(pointer),
            _ => None,
        };
        if let Some(subject) = subject.filter(|_| !self.is_in_macro(loc)) {
            let message =
                format!("the comparison will always evaluate as '{outcome}', for {subject} will never be NULL");
            self.warn(Warning::Address, loc, message);
        }
    }

    fn never_null_place(&self, mut place: ExprId) -> Option<String> {
        while let Some(array) = self.array_around(place) {
            place = array;
        }
        let name = match self.body[place].kind {
            // The traditional spelling of `offsetof` is a constant.
            ExprKind::Member { .. } if self.lies_at_constant(place) => return None,
            ExprKind::Member { field, .. } => self.quote(self.unit.types.fields[field].name),
            ExprKind::Deref(sum) if self.body.flagged(sum, ExprFlags::SUBSCRIPT) => return self.never_null_sum(sum),
            _ => self.name_of_present(place)?,
        };
        Some(format!("the address of {name}"))
    }

    fn lies_at_constant(&self, place: ExprId) -> bool {
        matches!(self.body[self.body.whole_object(place)].kind, ExprKind::Deref(it) if self.body.bits_of(it).is_some())
    }

    fn never_null_sum(&self, sum: ExprId) -> Option<String> {
        let ExprKind::PointerAdd { pointer, index, .. } = self.body[sum].kind else { return None };
        let is_exempt = self.body.bits_of(index) == Some(0)
            || self.body.bits_of(pointer).is_some()
            || self.unit.types.class(self.pointee_of(sum)?) == Class::Void;
        if is_exempt { None } else { Some("a pointer with an offset".to_owned()) }
    }

    /// The name of a variable or a function that must exist, which a weak one need not.
    fn name_of_present(&self, place: ExprId) -> Option<String> {
        let name = match self.body[place].kind {
            ExprKind::Local(local) => self.body[local].name?,
            ExprKind::Global(global) => {
                let global = &self.unit.globals[global];
                let is_defined = matches!(global.definition, Definition::Function | Definition::Data(_));
                global.name.filter(|_| is_defined || !global.flags.contains(GlobalFlags::WEAK))?
            }
            _ => return None,
        };
        Some(self.quote(name))
    }
}
