//! `va_arg`, and the address of a `va_list`.

use weft_base::Loc;
use weft_pp::Warning;
use weft_target::{ConventionId, VaList};

use super::layer::Builtins;
use crate::builtin::Builtin;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, Type};

impl Builtins<'_, '_> {
    /// The address of the list that a value comes from. An array has decayed to it already.
    pub fn va_list_address(&mut self, list: ExprId, convention: ConventionId) -> ExprId {
        let loc = self.core.body.loc_of(list);
        let address = match self.core.unit.types.target.convention(convention).va_list {
            VaList::Pointer => self.address_of_pointer_list(list, loc),
            VaList::Record(_) => list,
        };
        if !self.core.unit.types.pointee_address_space(self.core.body.type_of(address)).is_empty() {
            return self.core.invalid(loc, "a 'va_list' in a named address space is not supported");
        }
        address
    }

    fn address_of_pointer_list(&mut self, list: ExprId, loc: Loc) -> ExprId {
        match self.core.body[list].kind {
            ExprKind::Load(object) => self.expressions().address_of(object, loc),
            _ => {
                let copy = self.expressions().as_place(list);
                let ty = self.core.body.type_of(list);
                self.expressions().address_as(copy, ty, loc)
            }
        }
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Type, loc: Loc) -> ExprId {
        let list = self.expressions().value(list);
        let ty = ty.unqualified();
        if self.core.body.type_of(list).is_error() || ty.is_error() {
            return self.core.body.broken(loc);
        }
        let Some(convention) = self.va_lists.convention_of(&self.core.unit.types, self.core.body.type_of(list)) else {
            return self.core.invalid(loc, "first argument to 'va_arg' not of type 'va_list'");
        };

        let types = &self.core.unit.types;
        if !types.is_complete(ty) || matches!(types.class(ty), Class::Function | Class::Array) {
            let message =
                format!("second argument to 'va_arg' is of incomplete, array or function type {}", self.core.show(ty));
            return self.core.invalid(loc, message);
        }

        let passed = types.promoted_argument(ty);
        if types.size(passed) != types.size(ty) {
            let message =
                format!("{} is promoted to {} when passed through '...'", self.core.show(ty), self.core.show(passed));
            self.core.warn(Warning::Unnamed, loc, message);
        }

        let list = self.va_list_address(list, convention);
        let fetched = self.core.body.operation(Builtin::VaArg(convention), &[list], passed, loc);
        self.expressions().convert(fetched, ty)
    }
}
