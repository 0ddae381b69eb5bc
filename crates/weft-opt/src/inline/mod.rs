//! Inlining, in two sweeps.
//!
//! Bottom-up, each function takes in its small callees, which are already cleaned up, so the sizes judged
//! are true ones. Large bodies that must be inlined, or have one caller, wait for a second sweep that
//! works top-down: each is then copied once into its final place, not once for every level above it.

mod call_graph;
mod measure;
mod policy;
mod splice;
mod sweeps;

pub use sweeps::{CleanUp, inline_module};
