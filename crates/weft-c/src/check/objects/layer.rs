//! What this layer borrows.

use crate::check::core::Core;

/// Makes the objects that initializers and compound literals fill. It is given values that have been converted.
pub struct Objects<'c, 'a> {
    pub(in crate::check) core: &'c mut Core<'a>,
}
