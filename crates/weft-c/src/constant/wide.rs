//! Exact arithmetic on integer constants, for the types that have more than 128 bits.
//!
//! The functions that take two types, or compare, serve integers of any width.

use std::cmp::Ordering;

use dashu_int::IBig;
use weft_ir::Type as Format;

use super::float::{self, Category, Rounded};
use super::integer;
use crate::builtin::Builtin;
use crate::tree::BinaryOp;
use crate::types::numbers::{bit_length, low_bits, wrapped};
use crate::types::{Integer, Types};

const INT128: Integer = Integer { bits: 128, signed: true };

/// The layout of the quad format, which holds every value of the others.
const QUAD_FRACTION_BITS: usize = 112;
const QUAD_BIAS: usize = 16383;
const QUAD_EXPONENT_MASK: usize = 0x7fff;

/// The wrapped result, and whether a signed operation overflowed. None for a division by zero or a negative shift.
pub fn binary(types: &Types, op: BinaryOp, ty: Integer, left: u128, right: u128) -> Option<(u128, bool)> {
    let a = types.numbers.exact(left, ty);
    if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
        // The count has a type of its own.
        let count = usize::try_from((right as i128).min(ty.bits.into())).ok()?;
        let shifted = if op == BinaryOp::Shl { a << count } else { a >> count };
        return Some((types.numbers.bits(&shifted, ty), false));
    }

    let b = types.numbers.exact(right, ty);
    let exact = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div | BinaryOp::Rem if right == 0 => return None,
        BinaryOp::Div => a / b,
        BinaryOp::Rem => a % b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl | BinaryOp::Shr => unreachable!("shifts are done above"),
    };
    Some((types.numbers.bits(&exact, ty), ty.signed && !holds(ty, &exact)))
}

pub fn complement(types: &Types, ty: Integer, bits: u128) -> u128 {
    types.numbers.bits(&!types.numbers.exact(bits, ty), ty)
}

/// Whether the type has this value.
pub fn holds(ty: Integer, value: &IBig) -> bool {
    wrapped(value, ty) == *value
}

#[inline]
pub fn convert(types: &Types, bits: u128, from: Integer, to: Integer) -> u128 {
    if from.is_wide() || to.is_wide() {
        types.numbers.bits(&types.numbers.exact(bits, from), to)
    } else {
        to.wrap(bits)
    }
}

/// Whether a constant of type `from` is also a value of type `to`.
#[inline]
pub fn fits(types: &Types, bits: u128, from: Integer, to: Integer) -> bool {
    if from.is_wide() || to.is_wide() {
        holds(to, &types.numbers.exact(bits, from))
    } else {
        integer::fits(bits, from, to)
    }
}

#[inline]
pub fn compare(types: &Types, ty: Integer, left: u128, right: u128) -> Ordering {
    if ty.is_wide() {
        types.numbers.exact(left, ty).cmp(&types.numbers.exact(right, ty))
    } else {
        integer::compare(ty, left, right)
    }
}

pub fn greatest(ty: Integer) -> IBig {
    (IBig::ONE << (usize::from(ty.bits) - usize::from(ty.signed))) - IBig::ONE
}

pub fn least(ty: Integer) -> IBig {
    if ty.signed { !greatest(ty) } else { IBig::ZERO }
}

/// The answer of a builtin that counts bits.
pub fn count_bits(builtin: Builtin, value: &IBig, ty: Integer) -> usize {
    let width = usize::from(ty.bits);
    match builtin {
        Builtin::Clz => width - bit_length(value),
        Builtin::Clrsb => width - bit_length(value) - 1,
        Builtin::Ctz => value.trailing_zeros().unwrap_or(width),
        Builtin::Ffs => value.trailing_zeros().map_or(0, |zeros| zeros + 1),
        Builtin::Popcount => low_bits(value, width).count_ones(),
        Builtin::Parity => low_bits(value, width).count_ones() % 2,
        _ => unreachable!("{builtin:?} counts no bits"),
    }
}

/// Rounds once: the leading 127 bits, made odd if any lower bit is set, round as the whole number does.
pub fn to_float(value: &IBig, to: Format) -> Rounded {
    let dropped = bit_length(value).saturating_sub(127);
    let is_inexact = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let leading = i128::try_from(value >> dropped).expect("127 bits and a sign fit") | i128::from(is_inexact);
    let rounded = float::from_integer(INT128, to, leading as u128);

    // The greatest power of two is enough to overflow every format.
    let scale = ((dropped.min(QUAD_BIAS) + QUAD_BIAS) as u128) << QUAD_FRACTION_BITS;
    let quad = float::convert(to, Format::F128, rounded.bits);
    let scaled = float::binary(BinaryOp::Mul, Format::F128, quad.bits, scale).expect("floats multiply");
    let result = float::convert(Format::F128, to, scaled.bits);

    let overflows = rounded.exceptional || scaled.exceptional || result.exceptional;
    Rounded { bits: result.bits, inexact: rounded.inexact || overflows, exceptional: overflows }
}

/// Truncates, and saturates as GCC does. The flag tells whether the value was out of range.
pub fn from_float(types: &Types, from: Format, to: Integer, bits: u128) -> (u128, bool) {
    let category = float::category(from, bits);
    if category == Category::Nan {
        return (0, true);
    }

    let quad = float::convert(from, Format::F128, bits).bits;
    let is_negative = quad & float::sign_bit(Format::F128) != 0;
    let exponent = (quad >> QUAD_FRACTION_BITS) as usize & QUAD_EXPONENT_MASK;
    let leading_one = 1_u128 << QUAD_FRACTION_BITS;
    let significand = IBig::from(quad % leading_one + leading_one);
    let magnitude = (significand << exponent) >> (QUAD_BIAS + QUAD_FRACTION_BITS);
    let whole = if is_negative { -magnitude } else { magnitude };
    if category != Category::Infinite && holds(to, &whole) {
        return (types.numbers.bits(&whole, to), false);
    }

    let limit = if is_negative { least(to) } else { greatest(to) };
    (types.numbers.bits(&limit, to), true)
}
