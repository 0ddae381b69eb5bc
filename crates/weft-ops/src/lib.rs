//! The types and operations of the IR, without its functions: the words in which a target is described.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod opcode;
mod types;

pub use opcode::{Class, Op};
pub use types::Type;
