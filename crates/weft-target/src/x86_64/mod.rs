//! x86-64 Linux.

mod costs;

use crate::target::Target;

pub static LINUX: Target = Target { name: "x86_64_linux", costs: costs::COSTS };
