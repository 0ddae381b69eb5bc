//! The rim: files, memory, signals, threads and other programs.

pub mod files;
pub mod heap;
pub mod interrupts;
pub mod leftovers;
pub mod malloc;
pub mod pages;
mod spare_blocks;
pub mod toolchain;
pub mod workers;
