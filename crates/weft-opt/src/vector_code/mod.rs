//! Straight-line code on vectors, which is planned and priced before any of it is emitted.
//!
//! A vectorizer reads the function and builds a [`Plan`]. Each step is checked against the target as it is added, so a
//! finished plan can always be emitted, and its cost is known. Nothing here knows of loops: where the addresses and the
//! inputs come from is said only when the plan is emitted.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | The steps and their prices |
//! | `interleave` | Loads and stores of elements that take turns in memory |
//! | `emit` | Turns steps into instructions |

mod emit;
mod interleave;
mod plan;

pub use emit::{Bindings, Emitter, emit_splat};
pub use plan::{Cost, Indexing, Node, Plan, Site, Unsupported, price};
