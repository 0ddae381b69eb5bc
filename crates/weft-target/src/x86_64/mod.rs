//! x86-64 Linux.

mod architectures;
mod assembly;
mod costs;
mod cpu_model;
mod cpuid;
mod eightbytes;
pub mod features;
mod host;
mod intrinsics;
mod linux;
mod microsoft;
mod processors;
mod system_v;
mod variants;
mod vectors;

use crate::convention::ConventionId;
use crate::target::Target;

pub use vectors::Repertoire;

pub static LINUX: Target = Target {
    name: "x86_64_linux",
    layout: &linux::LAYOUT,
    platform: &linux::PLATFORM,
    assembly: &assembly::ASSEMBLY,
    processors: &processors::PROCESSORS,
    costs: costs::COSTS,
    intrinsics: &intrinsics::INTRINSICS,
    vectors: vectors::VECTORS,
    variants: &variants::VARIANTS,
    calling_conventions: &[system_v::CONVENTION, microsoft::CONVENTION],
};

/// The second of the calling conventions of [`LINUX`].
pub const MICROSOFT_ABI: ConventionId = ConventionId(1);
