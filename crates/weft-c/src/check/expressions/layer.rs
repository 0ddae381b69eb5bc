//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::objects::Objects;

/// Checks operators and conversions. The operands are nodes already, so it needs no scopes.
pub struct Expressions<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
}

impl<'a> Expressions<'_, 'a> {
    #[inline]
    pub(super) fn objects(&mut self) -> Objects<'_, 'a> {
        Objects { core: self.core }
    }
}
