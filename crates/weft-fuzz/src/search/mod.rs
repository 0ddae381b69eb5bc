//! Searching for faults: compile a batch of random inputs, and if that fails, narrow it down and keep the evidence.

mod campaign;
mod folder;
mod ir;
mod levels;
mod reduce;
mod sources;
mod trial;

pub use campaign::{Finding, Search, Tally};
pub use sources::Source;
