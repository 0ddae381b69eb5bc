//! The types that have a name before the program begins.

use weft_base::Loc;
use weft_ir as ir;
use weft_target::{ConventionId, VaList, VaRecord};

use super::checker::Checker;
use super::parts::scopes::Entity;
use crate::types::{ArrayLength, IntKind, MemberDeclaration, RecordStyle, Type, TypeKind};

impl Checker<'_> {
    fn declare_va_lists(&mut self) {
        for (id, convention) in self.core.unit.types.target.conventions() {
            let list = match convention.va_list {
                VaList::Record(record) => {
                    let object = self.define_va_record(record);
                    self.va_lists.push(object);
                    self.core.unit.types.array(object, ArrayLength::Fixed(1))
                }
                VaList::Pointer => {
                    let pointer = self.core.unit.types.pointer(Type::CHAR);
                    let object = self.core.unit.types.vary(pointer, |variant| variant.va_list_of = Some(id));
                    self.va_lists.push(object);
                    object
                }
            };

            self.predefine_typedef(&format!("__builtin_{}_va_list", convention.short_name), list);
            if id == ConventionId::USUAL {
                self.predefine_typedef("__builtin_va_list", list);
            }
        }
    }

    fn predefine_typedef(&mut self, name: &str, ty: Type) {
        let name = self.core.pp.names.intern(name);
        self.scopes.bind(name, Entity::Typedef(ty), Loc::NONE);
    }

    fn define_va_record(&mut self, record: &VaRecord) -> Type {
        let mut members = Vec::new();
        for &(name, ty) in record.members {
            let name = Some(self.core.pp.names.intern(name));
            let ty = if ty == ir::Type::PTR { Type::VOID_POINTER } else { Type::UINT };
            members.push(MemberDeclaration {
                name,
                ty,
                width: None,
                align: None,
                packed: false,
                is_embedded: false,
                expected_align: None,
                loc: Loc::NONE,
            });
        }

        let tag = self.core.pp.names.intern(record.tag);
        let ty = self.core.unit.types.declare_record(Some(tag), false, Loc::NONE);
        if let TypeKind::Record(id) = self.core.unit.types.kind(ty) {
            self.core.unit.types.define_record(id, &members, RecordStyle::default());
        }
        ty
    }

    /// Declares the types that GCC predefines.
    pub fn declare_builtin_types(&mut self) {
        self.declare_va_lists();
        for (name, ty) in [("__int128_t", Type::int(IntKind::Int128)), ("__uint128_t", Type::int(IntKind::UInt128))] {
            self.predefine_typedef(name, ty);
        }
        for &(name, format) in self.core.options.target.platform.float_names {
            let ty = self.core.unit.types.float_with_format(format).expect("a target names only formats that it has");
            self.predefine_typedef(name, ty);
        }
    }
}
