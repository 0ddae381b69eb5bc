//! What this layer borrows, and the layers that it uses.

use crate::check::core::Core;
use crate::check::declarators::Declarators;
use crate::check::expressions::Expressions;
use crate::check::parts::scopes::Scopes;
use crate::check::parts::tags::Tags;

/// Declares and defines structures, unions and enumerations.
pub struct TaggedTypes<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
    pub(in crate::check) scopes: &'c mut Scopes,
    pub(in crate::check) tags: &'c mut Tags,
}

impl<'a> TaggedTypes<'_, 'a> {
    #[inline]
    pub(super) fn expressions(&mut self) -> Expressions<'_, 'a> {
        Expressions { core: self.core }
    }

    #[inline]
    pub(super) fn declarators(&mut self) -> Declarators<'_, 'a> {
        Declarators { core: self.core }
    }
}
