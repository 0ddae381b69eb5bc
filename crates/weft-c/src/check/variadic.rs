//! The `va_list` of each calling convention, and the built-in functions on it.

use weft_base::Loc;
use weft_ir as ir;
use weft_pp::Warning;
use weft_target::{ConventionId, VaList, VaRecord};

use super::parts::scopes::Entity;
use super::state::Checker;
use crate::builtin::Builtin;
use crate::tree::{ExprId, ExprKind};
use crate::types::{ArrayLength, Class, MemberDeclaration, RecordStyle, Type, TypeKind};

impl Checker<'_> {
    pub fn declare_va_lists(&mut self) {
        for (id, convention) in self.unit.types.target.conventions() {
            let list = match convention.va_list {
                VaList::Record(record) => {
                    let object = self.define_va_record(record);
                    self.va_list_objects.push(object);
                    self.unit.types.array(object, ArrayLength::Fixed(1))
                }
                VaList::Pointer => {
                    let pointer = self.unit.types.pointer(Type::CHAR);
                    let object = self.unit.types.vary(pointer, |variant| variant.va_list_of = Some(id));
                    self.va_list_objects.push(object);
                    object
                }
            };

            self.predefine_typedef(&format!("__builtin_{}_va_list", convention.short_name), list);
            if id == ConventionId::USUAL {
                self.predefine_typedef("__builtin_va_list", list);
            }
        }
    }

    pub fn predefine_typedef(&mut self, name: &str, ty: Type) {
        let name = self.pp.names.intern(name);
        self.scopes.bind(name, Entity::Typedef(ty), Loc::NONE);
    }

    fn define_va_record(&mut self, record: &VaRecord) -> Type {
        let mut members = Vec::new();
        for &(name, ty) in record.members {
            let name = Some(self.pp.names.intern(name));
            let ty = if ty == ir::Type::PTR { Type::VOID_POINTER } else { Type::UINT };
            members.push(MemberDeclaration { name, ty, width: None, align: None, packed: false, loc: Loc::NONE });
        }

        let tag = self.pp.names.intern(record.tag);
        let ty = self.unit.types.declare_record(Some(tag), false, Loc::NONE);
        if let TypeKind::Record(id) = self.unit.types.kind(ty) {
            self.unit.types.define_record(id, &members, RecordStyle::default());
        }
        ty
    }

    /// The type of a parameter that is declared as the convention's `va_list`.
    pub fn va_list_parameter(&mut self, convention: ConventionId) -> Type {
        let object = self.va_list_objects[convention.index()];
        match self.unit.types.target.convention(convention).va_list {
            VaList::Record(_) => self.unit.types.pointer(object),
            VaList::Pointer => object,
        }
    }

    /// The convention whose `va_list` has this type as a value.
    fn convention_of_list(&self, ty: Type) -> Option<ConventionId> {
        let types = &self.unit.types;
        if let Some(convention) = types.variant(ty).va_list_of {
            return Some(convention);
        }
        let object = types.pointee(ty)?.unqualified();
        types.record(object)?;
        let mut conventions = types.target.conventions().map(|(id, _)| id);
        conventions.find(|id| types.compatible(object, self.va_list_objects[id.index()]))
    }

    /// The address of the list that a value comes from. An array has decayed to it already.
    pub fn va_list_address(&mut self, list: ExprId, convention: ConventionId) -> ExprId {
        let VaList::Pointer = self.unit.types.target.convention(convention).va_list else { return list };
        let loc = self.body.loc_of(list);
        match self.body[list].kind {
            ExprKind::Load(object) => self.address_of(object, loc),
            _ => {
                let copy = self.as_place(list);
                self.address_as(copy, self.body.type_of(list), loc)
            }
        }
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Type, loc: Loc) -> ExprId {
        let list = self.value(list);
        let ty = ty.unqualified();
        if self.body.type_of(list).is_error() || ty.is_error() {
            return self.body.broken(loc);
        }
        let Some(convention) = self.convention_of_list(self.body.type_of(list)) else {
            return self.invalid(loc, "first argument to 'va_arg' not of type 'va_list'");
        };

        let types = &self.unit.types;
        if !types.is_complete(ty) || matches!(types.class(ty), Class::Function | Class::Array) {
            let message =
                format!("second argument to 'va_arg' is of incomplete, array or function type {}", self.show(ty));
            return self.invalid(loc, message);
        }

        let passed = types.promoted_argument(ty);
        if types.size(passed) != types.size(ty) {
            let message = format!("{} is promoted to {} when passed through '...'", self.show(ty), self.show(passed));
            self.warn(Warning::Unnamed, loc, message);
        }

        let list = self.va_list_address(list, convention);
        let fetched = self.operation(Builtin::VaArg(convention), &[list], passed, loc);
        self.convert(fetched, ty)
    }
}
