//! x86-64 Linux.

mod costs;
mod cpuid;
pub mod features;
mod host;
mod processors;

use crate::target::Target;

pub static LINUX: Target = Target { name: "x86_64_linux", processors: &processors::PROCESSORS, costs: costs::COSTS };
