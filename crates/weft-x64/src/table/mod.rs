//! The instruction set: one row for each instruction, read by the allocator, the encoder and the printer.
//!
//! An opcode of the machine IR is an [`Op`], a [`Width`] and a [`Mode`]. Operands come in the order of the row's
//! fields, destination first.

mod condition;
mod encoding;
mod field;
mod form;
pub mod registers;
mod rows;

pub use condition::Cc;
pub use encoding::{Encoding, Map, Scheme, Width};
pub use field::{Accepts, Field, Place};
pub use form::{Form, Mode};
pub use rows::{Op, Row};
