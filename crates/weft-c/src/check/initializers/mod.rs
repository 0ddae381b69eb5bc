//! The braces, designators and expressions of an initializer. What they store goes to [`objects`](super::objects).

mod designators;
mod elements;
mod layer;
mod tables;
mod warnings;

pub use layer::Initializers;
pub use tables::{Encoding, LoneNumber};
