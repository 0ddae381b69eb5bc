//! `_Atomic` objects and the atomic builtins.
//!
//! An object of 1, 2, 4 or 8 bytes is handled as an integer of that size. Any other goes to libatomic, as with GCC,
//! unless it has 16 bytes and the processor can compare and exchange so many. That always writes, so not for a load.

mod builtins;
mod exceptions;
mod objects;
mod operations;
mod watched;

pub use builtins::builtin;
pub use objects::{load, replace, store, update};
