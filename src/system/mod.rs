//! The rim: files, signals, threads and other programs.

pub mod files;
pub mod interrupts;
pub mod toolchain;
pub mod workers;
