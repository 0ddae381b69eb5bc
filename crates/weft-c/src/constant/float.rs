//! Floating arithmetic on the bits of each of the five formats, rounded to nearest.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use weft_ir::Type as Format;

use crate::tree::BinaryOp;
use crate::types::Integer;

/// Evaluates `$body` with `$format` as the type that implements the format `$of`.
macro_rules! in_format {
    ($of:expr, $format:ident => $body:expr) => {
        match $of.bits() {
            16 => {
                type $format = Half;
                $body
            }
            32 => {
                type $format = Single;
                $body
            }
            64 => {
                type $format = Double;
                $body
            }
            80 => {
                type $format = X87DoubleExtended;
                $body
            }
            _ => {
                type $format = Quad;
                $body
            }
        }
    };
}

/// A result, and what computing it at run time would have signalled.
#[derive(Clone, Copy)]
pub struct Rounded {
    pub bits: u128,
    pub inexact: bool,
    /// An invalid operation, a division by zero or an overflow.
    pub exceptional: bool,
}

fn rounded<F: Float>(result: StatusAnd<F>) -> Rounded {
    Rounded {
        bits: result.value.to_bits(),
        inexact: result.status.contains(Status::INEXACT),
        exceptional: result.status.intersects(Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Nan,
    Infinite,
    Normal,
    Subnormal,
    Zero,
}

/// The value of a decimal or hexadecimal constant without its suffix.
pub fn parse(format: Format, text: &str) -> Option<u128> {
    // The standard library rounds correctly too, and is many times faster.
    let quick = match format.bits() {
        32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        64 => text.parse::<f64>().ok().map(|value| value.to_bits().into()),
        _ => None,
    };
    quick.or_else(|| in_format!(format, F => Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())))
}

pub fn binary(op: BinaryOp, format: Format, left: u128, right: u128) -> Option<Rounded> {
    in_format!(format, F => {
        let a = F::from_bits(left);
        let b = F::from_bits(right);
        Some(rounded(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return None,
        }))
    })
}

pub fn compare(format: Format, left: u128, right: u128) -> Option<Ordering> {
    in_format!(format, F => F::from_bits(left).partial_cmp(&F::from_bits(right)))
}

pub fn sign_bit(format: Format) -> u128 {
    1 << (format.bits() - 1)
}

pub fn category(format: Format, bits: u128) -> Category {
    in_format!(format, F => match F::from_bits(bits) {
        value if value.is_nan() => Category::Nan,
        value if value.is_infinite() => Category::Infinite,
        value if value.is_zero() => Category::Zero,
        value if value.is_denormal() => Category::Subnormal,
        _ => Category::Normal,
    })
}

pub fn infinity(format: Format) -> u128 {
    in_format!(format, F => F::INFINITY.to_bits())
}

pub fn nan(format: Format, signalling: bool, payload: Option<u128>) -> u128 {
    in_format!(format, F => if signalling { F::snan(payload) } else { F::qnan(payload) }.to_bits())
}

pub fn convert(from: Format, to: Format, bits: u128) -> Rounded {
    if from.bits() == to.bits() {
        return Rounded { bits, inexact: false, exceptional: false };
    }
    // Quad holds every value of the other formats, so this rounds only once.
    let exact: Quad = in_format!(from, F => F::from_bits(bits).convert(&mut false).value);
    in_format!(to, F => rounded::<F>(exact.convert(&mut false)))
}

pub fn from_integer(from: Integer, to: Format, value: u128) -> Rounded {
    in_format!(to, F => rounded(if from.signed { F::from_i128(value as i128) } else { F::from_u128(value) }))
}

/// Truncates, and saturates as GCC does. The flag tells whether the value was out of range.
pub fn to_integer(from: Format, to: Integer, bits: u128) -> (u128, bool) {
    let width = usize::from(to.bits);
    let result = in_format!(from, F => {
        let value = F::from_bits(bits);
        if to.signed { value.to_i128(width).map(|int| int as u128) } else { value.to_u128(width) }
    });
    (to.wrap(result.value), result.status.contains(Status::INVALID_OP))
}
