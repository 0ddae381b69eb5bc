//! What may overlap what, and which write a read sees.

mod aliases;
mod escape;
mod origin;
mod versions;

pub use aliases::{Aliases, Place, PointerFacts};
pub use origin::{Object, split_address};
pub use versions::{Cause, Version, Versions};
