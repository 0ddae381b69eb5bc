//! Conversions between wide integers and floats. Each is a conversion of 128 bits, and a scaling by a power of two.

use weft_ir::{self as ir, Op, Sanitizers, Value, float_from_f64};

use super::limbs::{LIMB, LIMB_BITS, Number, limb_count, repeat};
use crate::lower::code::Code;
use crate::lower::emit::emitter::Emitter;
use crate::lower::reports::fault::Fault;
use crate::types::{IntKind, Integer, Type};

const INT128: Type = Type::int(IntKind::Int128);

/// A float is scaled by up to so many bits at a time.
const SCALING_STEP: u32 = 32;

/// The high 16 bits of a float have its sign, and then an exponent of at most so many bits.
const LONGEST_EXPONENT: u32 = 15;

/// How far `value` lies above `limit`, or else zero.
fn excess_over(code: &mut Code<'_>, value: Value, limit: u32) -> Value {
    let difference = code.with_immediate(Op::Add, value, -i64::from(limit));
    let zero = code.int(LIMB, 0);
    let is_above = code.binary(Op::SLt, zero, difference);
    code.select(is_above, difference, zero)
}

/// The leading 127 bits are *rounded to odd*: the last is set if any lower bit is. In every rounding mode they then
/// round as the whole number does, and the scaling is exact unless it overflows.
pub fn to_float(emit: &mut Emitter<'_>, number: Number, to: Type) -> Value {
    let length = number.bit_length(&mut emit.code);
    let dropped = excess_over(&mut emit.code, length, 127);
    let leading = number.window(emit, dropped, 2).low_128_bits(&mut emit.code);

    let zeros = number.trailing_zeros(&mut emit.code);
    let is_inexact = emit.code.binary(Op::ULt, zeros, dropped);
    let sticky_bit = emit.code.convert(Op::ZExt, ir::Type::I128, is_inexact);
    let leading = emit.code.binary(Op::Or, leading, sticky_bit);
    let rounded = emit.convert_scalar(leading, INT128, to);

    // A format below `float` has overflowed already if any bit was dropped.
    if emit.code.ty(rounded).bits() < 32 { rounded } else { scaled(&mut emit.code, rounded, dropped) }
}

/// `value` times two to the power of `exponent`.
fn scaled(code: &mut Code<'_>, value: Value, exponent: Value) -> Value {
    let format = code.ty(value);
    let one = code.int(LIMB, 1);
    let odd_bits = code.with_immediate(Op::And, exponent, (SCALING_STEP - 1).into());
    let odd_factor = code.binary(Op::Shl, one, odd_bits);
    let odd_factor = code.convert(Op::SIntToFloat, format, odd_factor);
    let start = code.binary(Op::FMul, value, odd_factor);

    let steps = code.shifted(Op::LShr, exponent, SCALING_STEP.ilog2());
    let factor = code.constant(format, float_from_f64(format, (1_u64 << SCALING_STEP) as f64));
    let [result] = repeat(code, steps, [start], |code, _, [so_far]| [code.binary(Op::FMul, so_far, factor)]);
    result
}

/// Truncates. A value that is out of range saturates, as in GCC.
pub fn from_float(emit: &mut Emitter<'_>, value: Value, from: Type, to: Type, range: Integer) -> Number {
    let parts = if emit.code.ty(value).bits() < 32 {
        let single = emit.convert_scalar(value, from, Type::FLOAT);
        Parts::of(emit, single, Type::FLOAT)
    } else {
        Parts::of(emit, value, from)
    };

    // A shift by the whole width is enough to leave the range.
    let code = &mut emit.code;
    let width = code.int(LIMB, range.bits.into());
    let is_short = code.binary(Op::ULt, parts.exponent, width);
    let is_plausible = code.binary(Op::And, is_short, parts.is_finite);
    let distance = code.select(is_plausible, parts.exponent, width);
    let whole = Number::from_scalar(emit, parts.leading, true).shifted_left(emit, distance, limb_count(range) + 2);

    let exceeds = whole.exceeds(&mut emit.code, range);
    if emit.sanitizes(Sanitizers::FLOAT_CAST_OVERFLOW) {
        let fault = Fault::FloatCast { from, to, is_narrowed: false };
        emit.check(Sanitizers::FLOAT_CAST_OVERFLOW, exceeds, fault, &[value]);
    }
    saturated_if(emit, exceeds, whole, range)
}

/// The whole part of a float is `leading << exponent`.
struct Parts {
    /// An `i128`.
    leading: Value,
    exponent: Value,
    is_finite: Value,
}

impl Parts {
    /// Lowers the float's exponent until it fits an `i128`. No format has so many bits that one is then a fraction.
    fn of(emit: &mut Emitter<'_>, value: Value, ty: Type) -> Parts {
        let format = emit.code.ty(value);
        let exponent_bits = (format.bits() - format.precision()).min(LONGEST_EXPONENT);
        let exponent_shift = LONGEST_EXPONENT - exponent_bits;
        let all_ones = (1 << exponent_bits) - 1;
        let bias = all_ones / 2;

        let copy = emit.in_memory(value.into(), ty);
        let high_end = copy.advanced((format.bits() / 8 - 2).into());
        let high = emit.load_bytes(high_end, ir::Type::I16);
        let code = &mut emit.code;
        let high = code.resize(high, LIMB, false);
        let biased = code.shifted(Op::LShr, high, exponent_shift);
        let biased = code.with_immediate(Op::And, biased, all_ones.into());
        let is_finite = code.with_immediate(Op::Ne, biased, all_ones.into());

        let exponent = excess_over(code, biased, bias + 2 * LIMB_BITS - 3);
        let decrement = code.shifted(Op::Shl, exponent, exponent_shift);
        let high = code.binary(Op::Sub, high, decrement);
        let high = code.resize(high, ir::Type::I16, false);
        emit.store_bytes(high_end, high);

        let reduced = emit.load_bytes(copy, format);
        let leading = emit.code.convert(Op::FloatToSInt, ir::Type::I128, reduced);
        Parts { leading, exponent, is_finite }
    }
}

/// The number in the limbs of the range; or if it `exceeds` the range, the nearer end of it.
fn saturated_if(emit: &mut Emitter<'_>, exceeds: Value, number: Number, range: Integer) -> Number {
    let result = Number::new(emit, limb_count(range), range.signed);
    let code = &mut emit.code;
    let sign = number.sign(code);
    let fill = code.not(sign);
    let trips = result.trips(code);
    repeat(code, trips, [], |code, index, []| {
        let limb = number.limb(code, index);
        let limb = code.select(exceeds, fill, limb);
        result.set_limb(code, index, limb);
        []
    });

    if range.signed {
        let flip = code.convert(Op::ZExt, LIMB, exceeds);
        let flip = code.shifted(Op::Shl, flip, (u32::from(range.bits) - 1) % LIMB_BITS);
        let top = result.fixed_limb(code, result.count - 1);
        let top = code.binary(Op::Xor, top, flip);
        result.set_fixed_limb(code, result.count - 1, top);
    }
    result.wrapped(code, range)
}
