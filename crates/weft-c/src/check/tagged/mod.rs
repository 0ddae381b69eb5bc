//! Structures, unions and enumerations, and the attributes that can be copied from them.

mod copy;
mod enums;
mod layer;
mod tags;
mod varying;

pub use layer::TaggedTypes;
pub use tags::{TagKind, TagUse};
