//! The description of one target.

use crate::costs::Costs;
use std::fmt;

use crate::assembly::Assembly;
use crate::features::Processors;
use crate::layout::Layout;
use crate::platform::Platform;

/// A processor family and its conventions. Each is a `static`, which modules and functions point to.
pub struct Target {
    /// As a module's text spells it.
    pub name: &'static str,
    pub layout: &'static Layout,
    pub platform: &'static Platform,
    pub assembly: &'static Assembly,
    pub processors: &'static Processors,
    pub costs: Costs,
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
