//! Values that must lie within limits: subscripts, lengths, divisors, shift counts, pointers and the sizes of objects.

mod fresh;
mod questions;
mod report;
mod verdict;

pub use questions::find_questions;
pub use report::Asked;
