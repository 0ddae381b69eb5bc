//! A small model of the C library and of libgcc. It reaches memory by the same checked ways as the program.

mod call;
mod complex;
mod format;
mod given;
mod half;
mod heap;
mod numbers;
mod output;
mod process;
mod state;
mod strings;

pub use state::{Process, variable};
