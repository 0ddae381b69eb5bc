//! Declarations that hide another of the same name.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::lint::Lint;
use crate::check::parts::scopes::{Entity, Scopes, Space};
use crate::tree::LocalFlags;
use crate::types::Type;

impl Lint<'_> {
    /// Before `name` is bound in the innermost scope, to something of type `ty`.
    #[inline]
    pub fn check_shadowing(&mut self, scopes: &Scopes, name: Name, ty: Type, loc: Loc) {
        let is_wanted = self.wants(Warning::ShadowCompatibleLocal)
            || self.wants(Warning::ShadowLocal)
            || self.wants(Warning::Shadow);
        if is_wanted && self.function.is_some() && scopes.find_here(name, Space::Ordinary).is_none() {
            self.check_hidden(scopes, name, ty, loc);
        }
    }

    fn check_hidden(&mut self, scopes: &Scopes, name: Name, ty: Type, loc: Loc) {
        let Some(hidden) = scopes.find(name, Space::Ordinary).filter(|it| it.loc != Loc::NONE) else { return };
        let types = &self.unit.types;
        let is_callable = types.signature(types.pointee(ty).unwrap_or(ty)).is_some();
        let is_global = scopes.is_at_file_scope(name);
        let (what, hidden_type) = match hidden.entity {
            // A variable called `index` or `time` will not be taken for the function.
            Entity::Global(id) if self.unit.is_function(id) && !is_callable => return,
            Entity::Broken | Entity::Tag(_) | Entity::Label(_) => return,
            _ if is_global => ("a global declaration", Type::VOID),
            Entity::Local(id) if self.body[id].flags.contains(LocalFlags::PARAMETER) => {
                ("a parameter", self.body[id].ty)
            }
            Entity::Local(id) => ("a previous local", self.body[id].ty),
            Entity::Global(id) => ("a previous local", self.unit.globals[id].ty),
            Entity::Typedef(ty) | Entity::Enumerator { ty, .. } => ("a previous local", ty),
        };

        let warning = if is_global || self.pp.diagnostics.requested(Warning::Shadow) {
            Warning::Shadow
        } else if types.compatible(hidden_type, ty) && self.wants(Warning::ShadowCompatibleLocal) {
            Warning::ShadowCompatibleLocal
        } else {
            Warning::ShadowLocal
        };
        self.warn(warning, loc, format!("declaration of {} shadows {what}", self.quote(name)));
        self.note(hidden.loc, "shadowed declaration is here");
    }
}
