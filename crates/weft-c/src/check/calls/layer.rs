//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::expressions::Expressions;
use crate::check::parts::pragmas::Pragmas;

/// Checks calls of functions. The pragmas say which of them are intrinsics.
pub struct Calls<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
    pub(in crate::check) pragmas: &'c Pragmas,
}

impl<'a> Calls<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }
}
