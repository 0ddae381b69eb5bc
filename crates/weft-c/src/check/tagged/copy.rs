//! The attribute `copy`, which repeats the attributes of a function, a variable, a member or a type.
//!
//! What belongs to a type is copied as the attribute is read. What belongs to a symbol is left to `linkage`, which
//! knows what is being declared, because a function's attributes mean nothing on a variable.

use weft_target::ConventionId;

use super::layer::TaggedTypes;
use crate::check::syntax::{Attributes, Marks};
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;

impl TaggedTypes<'_, '_> {
    /// Adds the attributes of what `model` names, and those of its type.
    pub fn copy_attributes(&mut self, mut model: ExprId, into: &mut Attributes) {
        let ty = self.core.body.type_of(model);
        if matches!(self.core.body[model].kind, ExprKind::Constant(_)) && self.core.unit.types.pointee(ty).is_none() {
            return self.core.error(
                self.core.body.loc_of(model),
                "'copy' attribute argument cannot be a constant arithmetic expression",
            );
        } else if matches!(self.core.body[model].kind, ExprKind::String(_)) {
            return self.core.error(self.core.body.loc_of(model), "'copy' attribute argument cannot be a string");
        }

        // `&v`, `*p` and `a[1]` stand for the variable.
        while let ExprKind::AddressOf(inner)
        | ExprKind::Deref(inner)
        | ExprKind::Load(inner)
        | ExprKind::PointerAdd { pointer: inner, .. } = self.core.body[model].kind
        {
            model = inner;
        }

        match self.core.body[model].kind {
            ExprKind::Global(id) => {
                into.rare().models.push(id);
                // A member or a type has no symbol to wait for.
                if !self.core.unit.is_function(id) {
                    into.ask_alignment(self.core.unit.globals[id].align);
                }
            }
            ExprKind::Local(local) => into.ask_alignment(self.core.body[local].align),
            ExprKind::Member { field, .. } => {
                let field = &self.core.unit.types.fields[field];
                let natural = self.core.unit.types.align(field.ty);
                if field.align < natural {
                    into.marks |= Marks::PACKED;
                }
                if field.align != natural && field.align > 1 {
                    into.ask_alignment(field.align);
                }
            }
            _ => {}
        }
        self.copy_from_type(self.core.unit.types.pointee(ty).unwrap_or(ty), into);
    }

    fn copy_from_type(&self, ty: Type, into: &mut Attributes) {
        let types = &self.core.unit.types;
        self.tags.copy_attributes(types.kind(ty), into);
        if types.variant(ty).may_alias {
            into.marks |= Marks::MAY_ALIAS;
        }
        if let Some(signature) = types.signature(ty).filter(|it| it.convention != ConventionId::USUAL) {
            into.convention = Some(signature.convention);
        }
    }
}
