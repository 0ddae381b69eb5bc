//! Inlining, in two sweeps over the call graph.
//!
//! Bottom-up, each function inlines its small callees, which are already cleaned up, so the sizes judged are true ones.
//! Large bodies that must be inlined, or have one caller, wait for a second sweep that works top-down: each is then
//! copied once into its final place, not once for every level above it. Last, indirect calls in loops take in
//! their likely targets.
//!
//! ```text
//! %y = call @twice(%x)       =>       %y = add %x, %x
//! ```
//!
//! This module only decides. The copier expands each call that is chosen.

mod bodies;
mod bottom_up;
mod estimate;
mod likely_targets;
mod measured;
mod policy;
mod recursion;
mod speculation;
mod sweeps;
mod top_down;

pub use policy::agrees;
pub use speculation::test_for_target;
pub use sweeps::{CleanUp, inline_module};
