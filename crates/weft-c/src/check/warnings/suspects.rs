//! Signs that a function deserves the range warnings, where no flag asks for them in every function.
//!
//! Some of those are on by default, and `-Wformat` brings others. They take too long to be tried on everything, so the
//! constructs here mark their function. A mark proves nothing: the range warnings decide.

use weft_pp::Warning;

use super::lint::Lint;
use crate::contract::bit;
use crate::tree::{ExprId, ExprKind};
use crate::types::Class;
use crate::unit::GlobalId;

impl Lint<'_> {
    pub fn is_suspect_result(&self, value: ExprId) -> bool {
        self.addressed_place(value).is_some_and(|mut place| {
            loop {
                place = match self.body[self.body.whole_object(place)].kind {
                    ExprKind::Local(_) | ExprKind::CompoundLiteral { .. } => return true,
                    ExprKind::Deref(pointer) if let Some(array) = self.addressed_place(pointer) => array,
                    _ => return false,
                };
            }
        })
    }

    pub fn is_suspect_call(&self, callee: GlobalId, arguments: &[ExprId]) -> bool {
        let global = &self.unit.globals[callee];
        if self.wants(Warning::NonNull) {
            let non_null = global.contract.as_ref().map_or(0, |contract| contract.non_null);
            let is_refused = |index| global.library.is_some() || non_null & bit(index) != 0;
            if arguments.iter().enumerate().any(|(index, &id)| is_refused(index) && self.is_null_pointer(id)) {
                return true;
            }
        }

        let is_huge = |&id: &ExprId| self.body.bits_of(id).is_some_and(|bits| bits > i64::MAX as u128);
        match (global.library, arguments) {
            (Some("sprintf" | "snprintf"), _) => {
                self.wants(Warning::FormatOverflow) || self.wants(Warning::FormatTruncation)
            }
            (Some("free"), &[pointer]) => {
                let is_moved = matches!(self.body[self.without_casts(pointer)].kind, ExprKind::PointerAdd { .. });
                is_moved || self.addressed_place(pointer).is_some()
            }
            (Some("malloc" | "calloc" | "realloc"), _) => arguments.iter().any(is_huge),
            (Some("strcpy" | "stpcpy" | "strcat"), &[to, from]) => {
                self.body.literal_text(from, self.unit).is_some_and(|text| self.is_smaller(to, text.len() as u128 + 1))
            }
            (Some("memcpy" | "memmove" | "memset" | "memcmp" | "strncpy"), &[first, second, length]) => self
                .body
                .bits_of(length)
                .is_some_and(|bytes| self.is_smaller(first, bytes) || self.is_smaller(second, bytes)),
            _ => false,
        }
    }

    fn is_null_pointer(&self, id: ExprId) -> bool {
        self.body.bits_of(id) == Some(0) && self.unit.types.class(self.body.type_of(id)) == Class::Pointer
    }

    fn without_casts(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.body[id].kind {
            id = inner;
        }
        id
    }

    /// The place whose address a pointer visibly is, or is derived from.
    fn addressed_place(&self, mut id: ExprId) -> Option<ExprId> {
        loop {
            match self.body[id].kind {
                ExprKind::Convert(pointer) | ExprKind::PointerAdd { pointer, .. } => id = pointer,
                ExprKind::AddressOf(place) => return Some(place),
                _ => return None,
            }
        }
    }

    /// Whether a pointer leads to a variable or an array of fewer bytes.
    fn is_smaller(&self, pointer: ExprId, bytes: u128) -> bool {
        let Some(place) = self.addressed_place(pointer) else { return false };
        let ty = self.body.type_of(place);
        let is_variable = matches!(self.body[place].kind, ExprKind::Local(_) | ExprKind::Global(_));
        (is_variable || self.unit.types.class(ty) == Class::Array)
            && self.unit.types.size(ty).is_some_and(|size| u128::from(size) < bytes)
    }
}
