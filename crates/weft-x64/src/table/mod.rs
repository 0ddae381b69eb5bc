//! The instruction set: one row for each instruction, read by the allocator, the encoder and the printer.
//!
//! An opcode of the machine IR is a [`Form`]: an [`Op`] with a [`Width`], a [`Length`] and whatever else the row lets
//! vary. Operands come in the order of the row's fields, destination first.

mod availability;
mod commuting;
mod condition;
mod encoding;
mod extensions;
mod field;
mod form;
pub mod registers;
mod row;
mod rows;
mod shape;

pub use condition::Cc;
pub use encoding::{Encoding, Map, Scheme, Width};
pub use field::{Accepts, Field, Place};
pub use form::{Form, Mode};
pub use row::Row;
pub use rows::Op;
pub use shape::{Length, Masking, Modifier, Prefix};
