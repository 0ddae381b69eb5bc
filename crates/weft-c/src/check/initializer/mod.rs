//! Initializers and compound literals.
//!
//! Each element is checked and stored as soon as it is parsed. For a static object it becomes bytes at once, so a
//! table of a million elements never exists as a tree. An automatic object becomes a list of stores.
//!
//! [`Initialization`] is all the state of one initializer: a [`cursor`] that says where the next element goes, and the
//! [`stores`] so far.

mod bytes;
mod cursor;
mod data;
mod designators;
mod elements;
mod objects;
mod stores;

pub use elements::Initialization;
