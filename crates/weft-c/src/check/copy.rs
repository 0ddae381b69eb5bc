//! The attribute `copy`, which repeats the attributes of a function, a variable, a member or a type.
//!
//! What belongs to a type is copied as the attribute is read. What belongs to a symbol waits until it is known what
//! is being declared, because a function's attributes mean nothing on a variable.

use weft_pp::Warning;
use weft_target::ConventionId;

use super::state::Checker;
use super::syntax::{Attributes, Declaration, Marks};
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;
use crate::unit::{Details, GlobalFlags, GlobalId};

/// How a symbol links and whether it is inlined are its own affair, as in GCC.
const NOT_COPIED: GlobalFlags = GlobalFlags::NEEDED
    .union(GlobalFlags::THREAD_LOCAL)
    .union(GlobalFlags::WEAK)
    .union(GlobalFlags::WEAK_REFERENCE)
    .union(GlobalFlags::INLINE)
    .union(GlobalFlags::INLINE_ONLY)
    .union(GlobalFlags::ALWAYS_INLINE)
    .union(GlobalFlags::GNU_INLINE)
    .union(GlobalFlags::NOINLINE);

impl Checker<'_> {
    /// Adds the attributes of what `model` names, and those of its type.
    pub fn copy_attributes(&mut self, mut model: ExprId, into: &mut Attributes) {
        let ty = self.body.type_of(model);
        if matches!(self.body[model].kind, ExprKind::Constant(_)) && self.unit.types.pointee(ty).is_none() {
            return self.error(
                self.body.loc_of(model),
                "'copy' attribute argument cannot be a constant arithmetic expression",
            );
        } else if matches!(self.body[model].kind, ExprKind::String(_)) {
            return self.error(self.body.loc_of(model), "'copy' attribute argument cannot be a string");
        }

        // `&v`, `*p` and `a[1]` stand for the variable.
        while let ExprKind::AddressOf(inner)
        | ExprKind::Deref(inner)
        | ExprKind::Load(inner)
        | ExprKind::PointerAdd { pointer: inner, .. } = self.body[model].kind
        {
            model = inner;
        }

        match self.body[model].kind {
            ExprKind::Global(id) => {
                into.rare().models.push(id);
                // A member or a type has no symbol to wait for.
                if !self.unit.is_function(id) {
                    into.ask_alignment(self.unit.globals[id].align);
                }
            }
            ExprKind::Local(local) => into.ask_alignment(self.body[local].align),
            ExprKind::Member { field, .. } => {
                let field = &self.unit.types.fields[field];
                let natural = self.unit.types.align(field.ty);
                if field.align < natural {
                    into.marks |= Marks::PACKED;
                }
                if field.align != natural && field.align > 1 {
                    into.ask_alignment(field.align);
                }
            }
            _ => {}
        }
        self.copy_from_type(self.unit.types.pointee(ty).unwrap_or(ty), into);
    }

    fn copy_from_type(&self, ty: Type, into: &mut Attributes) {
        let types = &self.unit.types;
        self.tags.copy_attributes(types.kind(ty), into);
        if types.variant(ty).may_alias {
            into.marks |= Marks::MAY_ALIAS;
        }
        if let Some(signature) = types.signature(ty).filter(|it| it.convention != ConventionId::USUAL) {
            into.convention = Some(signature.convention);
        }
    }

    /// Gives the global `id` what has been said of `model` so far.
    pub(super) fn copy_from_global(&mut self, id: GlobalId, declaration: &Declaration, model: GlobalId) {
        if self.unit.is_function(id) != self.unit.is_function(model) {
            let message = "'copy' attribute ignored on a declaration of a different kind than referenced symbol";
            return self.warn(Warning::Attributes, declaration.loc, message);
        } else if id == model {
            let message = "'copy' attribute ignored on a redeclaration of the referenced symbol";
            return self.warn(Warning::Attributes, declaration.loc, message);
        }

        let original = &self.unit.globals[model];
        let mut attributes = Attributes {
            flags: original.flags - NOT_COPIED,
            align: original.align,
            format: self.history.format(model),
            ..Attributes::default()
        };

        if let Some(details) = original.details.as_deref() {
            attributes.rare().details =
                Details { link_name: None, options: None, symbol_versions: Vec::new(), ..details.clone() };
        }
        self.apply_attributes(id, &Declaration { attributes, ..declaration.clone() });
    }
}
