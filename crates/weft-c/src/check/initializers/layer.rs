//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::expressions::Expressions;
use crate::check::objects::Objects;

/// Finds the part that each element of an initializer is for, and converts the element to its type.
pub struct Initializers<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
}

impl<'a> Initializers<'_, 'a> {
    #[inline]
    pub(super) fn objects(&mut self) -> Objects<'_, 'a> {
        Objects { core: self.core }
    }

    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }
}
