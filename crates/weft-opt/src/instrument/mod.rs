//! The sanitizers that watch accesses to memory. `docs/sanitizers.md` describes them.

mod accesses;
pub mod address;
mod library;
pub mod parameters;
pub mod prepared;
mod startup;
pub mod thread;
