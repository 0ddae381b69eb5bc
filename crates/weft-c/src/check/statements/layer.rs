//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::expressions::Expressions;
use crate::check::parts::function::ControlFlow;
use crate::check::parts::scopes::Scopes;
use crate::check::parts::usage::Usage;

/// Checks statements, and appends them to the open block.
pub struct Statements<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
    pub(in crate::check) scopes: &'c mut Scopes,
    pub(in crate::check) flow: &'c mut ControlFlow,
    pub(in crate::check) usage: &'c mut Usage,
}

impl<'a> Statements<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }
}
