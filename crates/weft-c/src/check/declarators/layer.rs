//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::expressions::Expressions;

/// Builds the types that declarators and attributes ask for. It declares no name.
pub struct Declarators<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
}

impl<'a> Declarators<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }
}
