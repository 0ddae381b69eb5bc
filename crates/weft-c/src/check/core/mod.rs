//! The lowest layer: the tree that is being built, and messages.

mod excess_precision;
mod globals;
mod messages;
mod state;

pub use state::{Context, Core};
