//! Objects, and the rules for reaching them.
//!
//! Objects lie side by side with no more alignment than they ask for, and the stack's addresses are used again, as on
//! a real machine. So an address does not tell which object is meant; a pointer's provenance does.

mod bytes;
mod objects;
mod pointer;
mod restrict;

pub use objects::{Kind, LARGEST_OBJECT, Memory, Reach};
pub use pointer::{ObjectId, Pointer, Provenance};
