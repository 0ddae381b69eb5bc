//! The x86-64 instruction table, selection and calling convention.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod encode;
mod print;
pub mod table;

pub use encode::{MACHINE, encode, needs_assembler};
pub use print::{TemplateError, print};
