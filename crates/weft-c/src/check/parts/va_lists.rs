//! The `va_list` of each calling convention.

use weft_target::{ConventionId, VaList};

use crate::types::{Type, Types};

#[derive(Default)]
pub struct VaLists {
    /// By calling convention: the structure that a `va_list` is an array of, or the pointer that it is.
    objects: Vec<Type>,
}

impl VaLists {
    /// Adds the structure or the pointer of the next convention.
    pub fn push(&mut self, object: Type) {
        self.objects.push(object);
    }

    /// The type of a parameter that is declared as the convention's `va_list`.
    pub fn parameter(&self, types: &mut Types, convention: ConventionId) -> Type {
        let object = self.objects[convention.index()];
        match types.target.convention(convention).va_list {
            VaList::Record(_) => types.pointer(object),
            VaList::Pointer => object,
        }
    }

    /// The convention whose `va_list` has this type as a value.
    pub fn convention_of(&self, types: &Types, ty: Type) -> Option<ConventionId> {
        if let Some(convention) = types.variant(ty).va_list_of {
            return Some(convention);
        }
        let object = types.pointee(ty)?.unqualified();
        types.record(object)?;
        let mut conventions = types.target.conventions().map(|(id, _)| id);
        conventions.find(|id| types.compatible(object, self.objects[id.index()]))
    }
}
