//! Errors and warnings, and how they spell names and types.

use weft_base::Loc;
use weft_pp::{Name, Standard, Warning};

use super::state::Core;
use crate::check::report::quote;
use crate::tree::ExprId;
use crate::types::Type;

impl Core<'_> {
    pub fn text(&self, name: Name) -> &str {
        self.pp.names.get(name)
    }

    /// A name in quotes, for a message.
    pub fn quote(&self, name: impl Into<Option<Name>>) -> String {
        quote(self.pp, name)
    }

    /// A type in quotes, for a message.
    pub fn show(&self, ty: Type) -> String {
        self.unit.types.quoted(ty, &self.pp.names)
    }

    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.error(loc, message);
    }

    /// Reports an error, and gives the node that stands for the faulty expression.
    #[cold]
    pub fn invalid(&mut self, loc: Loc, message: impl Into<String>) -> ExprId {
        self.error(loc, message);
        self.body.broken(loc)
    }

    #[cold]
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.note(loc, message);
    }

    #[cold]
    pub fn warn(&mut self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.pp.diagnostics.warn(warning, loc, message);
    }

    /// Reports what breaks a constraint of the standard but which GCC lets pass with a warning.
    #[cold]
    pub fn tolerate(&mut self, loc: Loc, message: impl Into<String>) {
        self.warn(Warning::Required, loc, message);
    }

    #[inline]
    pub fn wants(&self, warning: Warning) -> bool {
        self.pp.diagnostics.enabled(warning)
    }

    /// Reports the use of an extension under `-pedantic`.
    pub fn pedantic(&mut self, loc: Loc, message: &str) {
        if self.wants(Warning::Pedantic) && !self.context.extension {
            self.warn(Warning::Pedantic, loc, message);
        }
    }

    /// Like [`Self::pedantic`], for a feature that came with `standard`.
    pub fn pedantic_before(&mut self, standard: Standard, loc: Loc, message: &str) {
        if !self.since(standard) {
            self.pedantic(loc, message);
        }
    }

    #[cold]
    pub fn redeclared(&mut self, name: Name, earlier: Loc, loc: Loc, complaint: &str) {
        self.error(loc, format!("{complaint} {}", self.quote(name)));
        self.note_previous(name, earlier);
    }

    #[cold]
    pub fn different_kind(&mut self, name: Name, earlier: Loc, loc: Loc) {
        self.error(loc, format!("{} redeclared as different kind of symbol", self.quote(name)));
        self.note_previous(name, earlier);
    }

    pub fn note_previous(&mut self, name: Name, earlier: Loc) {
        if earlier != Loc::NONE {
            self.note(earlier, format!("previous declaration of {} was here", self.quote(name)));
        }
    }

    pub fn warn_implicit_int(&mut self, loc: Loc, message: String) {
        if self.since(Standard::C23) {
            self.error(loc, message);
        } else if self.since(Standard::C99) || self.pp.diagnostics.requested(Warning::ImplicitInt) {
            self.warn(Warning::ImplicitInt, loc, message);
        }
    }
}
