//! Straight-line code on vectors, which is planned and priced before any of it is emitted.
//!
//! A vectorizer reads the function and builds a [`Plan`]. Each step is checked against the target as it is added, so a
//! finished plan can always be emitted, and its cost is known. Nothing here knows of loops: where the addresses and the
//! inputs come from is said only when the plan is emitted.

mod emit;
mod plan;

pub use emit::{Address, Bindings, emit, emit_splat};
pub use plan::{Node, Plan, Unsupported};
