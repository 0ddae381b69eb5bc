//! Inline assembly: from constraints to operands. The text itself is left to the printer and the assembler.
//!
//! [`constraint`] reads the constraints. [`placement`] tries their alternatives in turn, first with values in registers
//! and then with all in memory that may be there, until [`plan`] can satisfy one. [`statement`] emits that, with
//! the escapes that [`text`] settles.

mod constraint;
mod placement;
mod plan;
pub mod statement;
mod text;
