//! The lowest layer: the tree that is being built, and messages.

mod globals;
mod messages;
mod state;

pub use state::{Context, Core};
