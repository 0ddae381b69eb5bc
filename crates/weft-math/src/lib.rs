//! The values of `<math.h>` and `<complex.h>` functions on constants, correctly rounded and the same on every host.
//!
//! A result is worked out in software with more than four times the bits of its format, and then rounded to nearest.
//! Products, quotients and sums get enough bits to rule out any error. Nothing is set up before the first call.

mod annex_g;
mod complex;
mod exact;
mod format;
mod functions;
mod real;
mod special;

pub use annex_g::{complex_product, complex_quotient};
pub use format::Format;
pub use functions::call;

/// An argument or a result. Floats are given by their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Integer(i64),
    Real(Format, u128),
    Complex(Format, [u128; 2]),
}

/// What else happens when a result is computed at run time, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accuracy {
    /// The result is the same in every rounding mode.
    Exact,
    Rounded,
    /// An overflow, an underflow, or an operand or a result that is not finite.
    Exceptional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub number: Number,
    pub accuracy: Accuracy,
}

impl Answer {
    /// Whether code may use the number in place of computing it.
    pub fn may_replace_code(&self, rounding_may_change: bool) -> bool {
        self.accuracy == Accuracy::Exact || self.accuracy == Accuracy::Rounded && !rounding_may_change
    }
}
