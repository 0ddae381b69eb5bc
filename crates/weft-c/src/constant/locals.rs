//! The automatic variables whose values a constant expression may read.

use rustc_hash::FxHashMap;

use crate::types::LocalId;
use crate::unit::GlobalId;

#[derive(Default)]
pub struct LocalConstants {
    values: FxHashMap<LocalId, u128>,
    images: FxHashMap<LocalId, GlobalId>,
}

impl LocalConstants {
    /// That of a `const` variable with a constant initializer, which GCC accepts in static initializers.
    pub fn value(&self, local: LocalId) -> Option<u128> {
        self.values.get(&local).copied()
    }

    pub fn set_value(&mut self, local: LocalId, bits: u128) {
        self.values.insert(local, bits);
    }

    /// The static copy that a `constexpr` aggregate or compound literal is initialized from.
    pub fn image(&self, local: LocalId) -> Option<GlobalId> {
        self.images.get(&local).copied()
    }

    pub fn set_image(&mut self, local: LocalId, image: GlobalId) {
        self.images.insert(local, image);
    }
}
