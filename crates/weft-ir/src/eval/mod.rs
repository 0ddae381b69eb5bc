//! What each arithmetic operation computes: the one definition behind folding, the interpreter and the tests.
//!
//! Pointers are 64-bit numbers, and vectors are computed lane by lane.

mod float;
mod int;
mod outcome;
mod scalar;
mod vector;

pub use float::{float_from_f64, float_to_f64, is_nan};
pub use outcome::Outcome;
pub use scalar::evaluate;
pub use vector::{Scalar, evaluate_lanes};
