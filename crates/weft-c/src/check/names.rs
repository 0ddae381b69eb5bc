//! Identifiers in expressions.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::calls::{Calls, intrinsic_function_type};
use super::core::Core;
use super::library::Library;
use super::parts::pragmas::Pragmas;
use super::parts::scopes::{Entity, Scopes, Space};
use super::parts::usage::Usage;
use super::parts::va_lists::VaLists;
use super::standard_names::note_header;
use super::suggest::suggest_name;
use crate::tree::{ExprId, ExprKind, Origin};
use crate::unit::{Global, Linkage};

/// Looks up the identifiers of expressions, and notes which have been used.
pub struct Names<'c, 'a> {
    pub(super) core: &'c mut Core<'a>,
    pub(super) scopes: &'c mut Scopes,
    pub(super) usage: &'c mut Usage,
    pub(super) pragmas: &'c Pragmas,
    pub(super) va_lists: &'c VaLists,
}

impl<'a> Names<'_, 'a> {
    #[inline]
    fn library(&mut self) -> Library<'_, 'a> {
        Library { core: self.core, scopes: self.scopes, va_lists: self.va_lists }
    }

    #[inline]
    fn calls(&mut self) -> Calls<'_, 'a> {
        Calls { core: self.core, pragmas: self.pragmas }
    }

    /// The meaning of an identifier in an expression, if it has been declared.
    #[inline]
    pub fn identifier(&mut self, name: Name, loc: Loc) -> Option<ExprId> {
        let binding = self.scopes.find(name, Space::Ordinary)?;
        let entity = binding.entity;
        if binding.deprecated {
            self.warn_deprecated(name, binding.loc, loc);
        }
        Some(match entity {
            Entity::Local(local) => {
                self.usage.mention(local);
                self.core.body.local_place(local, loc)
            }
            Entity::Global(global) => self.core.global_place(global, loc),
            Entity::Enumerator { value, ty, enumeration } => {
                let constant = self.core.body.leaf(ExprKind::Constant(value), ty, loc);
                self.core.body.with_origin(constant, Origin::Enumerator(enumeration))
            }
            _ => self.core.body.broken(loc),
        })
    }

    #[cold]
    pub fn warn_deprecated(&mut self, name: Name, declared: Loc, loc: Loc) {
        let reason = self.scopes.reason_for_deprecation(name).map_or(String::new(), |reason| format!(": {reason}"));
        self.core.warn(
            Warning::DeprecatedDeclarations,
            loc,
            format!("{} is deprecated{reason}", self.core.quote(name)),
        );
        self.core.note(declared, "declared here");
    }

    #[cold]
    pub fn undeclared(&mut self, name: Name, loc: Loc) -> ExprId {
        let implicit = self.scopes.linked(name).filter(|&global| self.core.history.is_implicit(global));
        if let Some(global) = implicit.or_else(|| self.library().builtin_library_function(name, loc)) {
            return self.core.global_place(global, loc);
        }
        if !self.usage.use_undeclared(name) {
            return self.core.body.broken(loc);
        }

        let place =
            if self.core.function.is_open() { "(first use in this function)" } else { "here (not in a function)" };
        let hint = suggest_name(self.core.pp, self.scopes, name, |entity| {
            matches!(entity, Entity::Local(_) | Entity::Global(_) | Entity::Enumerator { .. })
        });
        let broken = self.core.invalid(loc, format!("{} undeclared {place}{hint}", self.core.quote(name)));
        note_header(self.core.pp, name, loc);
        broken
    }

    /// The function that a name without a declaration stands for, if it is that of a visible intrinsic, or an error if
    /// it is that of one which Weft lacks.
    pub fn intrinsic_function(&mut self, name: Name, loc: Loc) -> Option<ExprId> {
        let Some(intrinsic) = self.calls().visible_intrinsic(name) else {
            return self.unsupported_intrinsic(name, loc);
        };
        let id = self.scopes.linked(name).unwrap_or_else(|| {
            let ty = intrinsic_function_type(&mut self.core.unit.types, intrinsic);
            let id = self.core.unit.globals.push(Global::new(Some(name), ty, loc, Linkage::External));
            self.core.history.set_replaceable(id, true);
            self.scopes.link(name, id);
            id
        });
        Some(self.core.global_place(id, loc))
    }

    /// An implicit declaration would let a probe compile, and the build would fail only when it links.
    fn unsupported_intrinsic(&mut self, name: Name, loc: Loc) -> Option<ExprId> {
        let text = self.core.text(name);
        if !self.pragmas.has_unsupported_prefix(text) || self.core.options.target.intrinsics.find(text).is_some() {
            return None;
        }
        Some(self.core.invalid(loc, format!("the intrinsic {} is not supported", self.core.quote(name))))
    }
}
