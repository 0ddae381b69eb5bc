//! The warnings that come from ranges and paths, and explanations of a line. `docs/warnings.md` describes both.
//!
//! A walk over a function as it was lowered finds what is worth asking, which for most is nothing. The others get a
//! private copy (`draft`) with a probe at each question, cleaned up in the same way at every level and with no code
//! duplicated. Ranges and paths are asked of the copy (`study`); all wording is taken from the original (`spelling`).
//!
//! Internal to `weft`: nothing here is a stable interface.

mod affine;
mod check;
mod clobbered;
mod draft;
mod endings;
mod explain;
mod finding;
mod lifetimes;
mod limits;
mod null_tests;
mod objects;
mod reasons;
mod recursion;
mod site;
mod source;
mod spelling;
mod strings;
mod study;
mod unset;
mod values;
mod witness;

pub use check::check;
pub use explain::{Explanation, Fact, explain};
pub use finding::is_wanted;
pub use reasons::{Reason, ReasonKind};
