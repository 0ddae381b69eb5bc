//! What this layer borrows, and the layers that it uses.

use crate::check::calls::Calls;
use crate::check::core::Core;
use crate::check::declarators::Declarators;
use crate::check::expressions::Expressions;
use crate::check::linkage::Globals;
use crate::check::parts::aliases::Aliases;
use crate::check::parts::function::ControlFlow;
use crate::check::parts::pragmas::Pragmas;
use crate::check::parts::scopes::Scopes;
use crate::check::parts::usage::Usage;
use crate::check::parts::va_lists::VaLists;
use crate::check::statements::Statements;

/// Gives declared names their meanings, and begins and ends the bodies of functions.
pub struct Declarations<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
    pub(in crate::check) scopes: &'c mut Scopes,
    pub(in crate::check) flow: &'c mut ControlFlow,
    pub(in crate::check) usage: &'c mut Usage,
    pub(in crate::check) aliases: &'c mut Aliases,
    pub(in crate::check) pragmas: &'c mut Pragmas,
    pub(in crate::check) va_lists: &'c VaLists,
}

impl<'a> Declarations<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }

    #[inline]
    pub(super) fn declarators(&mut self) -> Declarators<'_, 'a> {
        Declarators { core: self.core }
    }

    #[inline]
    pub(super) fn calls(&mut self) -> Calls<'_, 'a> {
        Calls { core: self.core, pragmas: self.pragmas }
    }

    #[inline]
    pub(super) fn globals(&mut self) -> Globals<'_, 'a> {
        Globals {
            core: self.core,
            scopes: self.scopes,
            aliases: self.aliases,
            pragmas: self.pragmas,
            va_lists: self.va_lists,
        }
    }

    #[inline]
    pub(super) fn statements(&mut self) -> Statements<'_, 'a> {
        Statements { core: self.core, scopes: self.scopes, flow: self.flow, usage: self.usage }
    }
}
