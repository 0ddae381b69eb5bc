//! The five formats of floats, and the way between their bits and quad floats, which hold them all.

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::Accuracy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    Single,
    Double,
    Extended,
    Quad,
}

/// Evaluates `$body` with `$float` as the type that implements the format.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            Format::Half => {
                type $float = Half;
                $body
            }
            Format::Single => {
                type $float = Single;
                $body
            }
            Format::Double => {
                type $float = Double;
                $body
            }
            Format::Extended => {
                type $float = X87DoubleExtended;
                $body
            }
            Format::Quad => {
                type $float = Quad;
                $body
            }
        }
    };
}

impl Format {
    pub fn of_width(bits: u32) -> Format {
        match bits {
            16 => Format::Half,
            32 => Format::Single,
            64 => Format::Double,
            80 => Format::Extended,
            128 => Format::Quad,
            _ => panic!("no float has {bits} bits"),
        }
    }

    /// What ends the names of the library's functions on it.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Format::Half => "f16",
            Format::Single => "f",
            Format::Double => "",
            Format::Extended => "l",
            Format::Quad => "f128",
        }
    }

    /// The bits that intermediate results have.
    pub(crate) fn working_precision(self) -> usize {
        4 * in_format!(self, F => F::PRECISION) + 64
    }

    pub(crate) fn widen(self, bits: u128) -> Quad {
        in_format!(self, F => F::from_bits(bits).convert(&mut false).value)
    }

    /// For a number that the format holds exactly.
    pub(crate) fn narrow(self, number: Quad) -> u128 {
        in_format!(self, F => FloatConvert::<F>::convert(number, &mut false).value.to_bits())
    }

    /// The float nearest to a number in C's hexadecimal notation.
    pub(crate) fn nearest(self, text: &str) -> (u128, Accuracy) {
        let rounded = in_format!(self, F => {
            F::from_str_r(text, Round::NearestTiesToEven).expect("a hexadecimal float").map(F::to_bits)
        });
        let accuracy = match rounded.status {
            status if status.intersects(Status::OVERFLOW | Status::UNDERFLOW) => Accuracy::Exceptional,
            Status::OK => Accuracy::Exact,
            _ => Accuracy::Rounded,
        };
        (rounded.value, accuracy)
    }

    /// The next float above or below.
    pub(crate) fn neighbour(self, bits: u128, upward: bool) -> (u128, Accuracy) {
        in_format!(self, F => {
            let number = F::from_bits(bits);
            let next = if upward { number.next_up() } else { number.next_down() }.value;
            (next.to_bits(), if next.is_normal() { Accuracy::Exact } else { Accuracy::Exceptional })
        })
    }
}
