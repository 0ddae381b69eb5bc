//! Which passes run, and in what order.
//!
//! [`crate::pass`] lists the passes, [`bodies`] ties each to its code, and [`stages`] has their order on one screen.
//! `constraints.rs` gives the reasons for that order, and tests that it keeps to them.

mod bodies;
#[cfg(test)]
mod constraints;
mod functions;
mod modules;
pub mod stages;

pub use functions::{run_pass, run_stage};
pub use modules::{run_chosen_passes, run_module_stage};
