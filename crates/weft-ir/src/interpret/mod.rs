//! Runs IR directly, and reports what is undefined: the judge of whether a pass kept a function's meaning.
//!
//! Arithmetic goes through [`crate::evaluate`]. Every value and every byte carries a mask of the bits that the
//! semantics leave open, so that a result is either fixed or known not to be. Broken promises, bad accesses and
//! reaching `unreachable` are caught; false alias tags, `restrict` and function attributes are not.

mod bits;
mod machine;
mod memory;
mod step;
#[cfg(test)]
mod tests;

pub use machine::Interpreter;
pub use step::{Event, Reason, Step, Stop};
