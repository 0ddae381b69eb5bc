//! Runs IR directly, and stops at what `docs/ir.md` leaves undefined: the judge of whether the front end's promises
//! are true, and of whether a pass kept a program's meaning.
//!
//! Arithmetic goes through [`weft_ir::evaluate`]. Every value and every byte carries a mask of the bits that the
//! semantics leave open, so that a result is either fixed or known not to be. Every pointer carries its provenance.
//! A small model of the C library stands in for the functions that have no body.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod access;
mod argument;
mod attributes;
mod bits;
mod calls;
mod checks;
mod frame;
mod image;
mod intrinsics;
mod library;
mod machine;
mod memory;
mod program;
mod step;
mod stop;
mod variadic;
mod vectors;

pub use machine::Interpreter;
pub use program::Run;
pub use step::{Event, Step};
pub use stop::{Reason, Stop};
