//! The description of one target.

use std::fmt;

use crate::assembly::Assembly;
use crate::convention::{Convention, ConventionId};
use crate::costs::Costs;
use crate::features::Processors;
use crate::intrinsics::Intrinsics;
use crate::layout::Layout;
use crate::platform::Platform;
use crate::variants::VariantAbi;
use crate::vectors::VectorUnit;

/// A processor family and its conventions. Each is a `static`, which modules and functions point to.
pub struct Target {
    /// As a module's text spells it.
    pub name: &'static str,
    pub layout: &'static Layout,
    pub platform: &'static Platform,
    pub assembly: &'static Assembly,
    pub processors: &'static Processors,
    pub costs: Costs,
    pub intrinsics: &'static Intrinsics,
    pub vectors: VectorUnit,
    pub variants: &'static VariantAbi,
    /// The usual one first.
    pub calling_conventions: &'static [Convention],
}

impl Target {
    #[inline]
    pub fn convention(&self, id: ConventionId) -> &'static Convention {
        &self.calling_conventions[id.index()]
    }

    pub fn conventions(&self) -> impl Iterator<Item = (ConventionId, &'static Convention)> + use<> {
        (0..=u8::MAX).map(ConventionId).zip(self.calling_conventions)
    }

    pub fn convention_named(&self, name: &str) -> Option<ConventionId> {
        self.conventions().find(|(_, convention)| convention.name == name).map(|(id, _)| id)
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Target) -> bool {
        self.name == other.name
    }
}

impl Eq for Target {}

impl fmt::Debug for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
