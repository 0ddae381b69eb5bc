//! The objects that initializers and compound literals fill.
//!
//! Each element is stored as soon as it is parsed. For a static object it becomes bytes at once, so a table of a
//! million elements never exists as a tree. An automatic object becomes a list of stores.
//!
//! [`Initialization`] is all the state of one initializer: a [`cursor`] that says where the next element goes, and the
//! [`stores`] so far.

mod bytes;
mod create;
mod cursor;
mod data;
mod given;
mod initialization;
mod layer;
mod stores;

pub use cursor::{Frame, Shape, Slot, UNBOUNDED};
pub use given::Span;
pub use initialization::Initialization;
pub use layer::Objects;
