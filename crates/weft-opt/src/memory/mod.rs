//! What may overlap what, and which write a read sees.

mod aliases;
mod base;
mod escape;
mod indexed;
mod lifetimes;
mod origin;
mod place;
mod versions;

pub use aliases::{Aliases, PointerFacts};
pub use base::{Base, Based};
pub use lifetimes::{Ended, Lifetimes, marked_slot, slot_names};
pub use origin::{Object, split_address};
pub use place::{End, Place, accessed_value};
pub use versions::{Cause, MemorySsa, Version, Versions};
