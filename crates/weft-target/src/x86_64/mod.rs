//! x86-64 Linux.

mod assembly;
mod costs;
mod cpuid;
pub mod features;
mod host;
mod linux;
mod processors;

use crate::target::Target;

pub static LINUX: Target = Target {
    name: "x86_64_linux",
    layout: &linux::LAYOUT,
    platform: &linux::PLATFORM,
    assembly: &assembly::ASSEMBLY,
    processors: &processors::PROCESSORS,
    costs: costs::COSTS,
};
