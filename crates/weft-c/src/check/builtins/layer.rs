//! What this layer borrows, and the layers that it uses.

use crate::check::calls::Calls;
use crate::check::core::Core;
use crate::check::declarators::Declarators;
use crate::check::expressions::Expressions;
use crate::check::library::Library;
use crate::check::literals::Literals;
use crate::check::parts::pragmas::Pragmas;
use crate::check::parts::scopes::Scopes;
use crate::check::parts::strings::StringIndex;
use crate::check::parts::va_lists::VaLists;

/// Checks the calls of built-in functions, which have rules of their own in place of a prototype.
pub struct Builtins<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
    pub(in crate::check) scopes: &'c mut Scopes,
    pub(in crate::check) strings: &'c mut StringIndex,
    pub(in crate::check) pragmas: &'c Pragmas,
    pub(in crate::check) va_lists: &'c VaLists,
}

impl<'a> Builtins<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }

    #[inline]
    pub(super) fn declarators(&mut self) -> Declarators<'_, 'a> {
        Declarators { core: self.core }
    }

    #[inline]
    pub(super) fn literals(&mut self) -> Literals<'_, 'a> {
        Literals { core: self.core, strings: self.strings }
    }

    #[inline]
    pub(super) fn library(&mut self) -> Library<'_, 'a> {
        Library { core: self.core, scopes: self.scopes, va_lists: self.va_lists }
    }

    #[inline]
    pub(super) fn calls(&mut self) -> Calls<'_, 'a> {
        Calls { core: self.core, pragmas: self.pragmas }
    }
}
