//! Calls of `floor` and its kin that no instruction does, written out where GCC writes them out: programs count on
//! that to link without the mathematical library.
//!
//! ```text
//! %y = call @trunc(%x) -> f64     =>     %bits = bitcast.i64 %x
//!                                        %fraction = ...              ; the bits that weigh less than one
//!                                        %whole = and %bits, ~%fraction
//!                                        %y = bitcast.f64 (select |%x| < 1, the sign alone, %whole)
//! ```
//!
//! To round away from zero, a sum first carries out of the fraction. All this is done on integers, so it raises no
//! exception and ignores the rounding mode. Only `rint`, which must do both, computes with floats.

use cranelift_entity::EntityRef;
use weft_ir::{Access, Builder, Function, FunctionFlags, Op, Symbols, Type, Value};
use weft_mach::Goal;
use weft_target::x86_64::features::SSE4_1;

use super::float::power_of_two;
use super::helpers::spill;
use crate::math_calls;

#[derive(Clone, Copy)]
enum Direction {
    Down,
    Up,
    TowardZero,
    /// A tie goes away from zero.
    Nearest,
}

pub(super) fn expand_calls(func: &mut Function, symbols: &Symbols, goal: Goal) {
    for call in (0..func.value_count()).map(Value::new) {
        if func.op(call) == Op::Call
            && func.block_of(call).is_some()
            && let Some(name) = math_calls::name(func, symbols, call)
            && func.operands(call).len() == 2
            && let Some(result) = expand(&mut Builder::before(func, call), call, name, goal)
        {
            func.replace(call, result);
        }
    }
}

/// Gives what replaces the call, unless it stays or is left to selection.
fn expand(builder: &mut Builder, call: Value, name: &str, goal: Goal) -> Option<Value> {
    let number = builder.operand(call, 1);
    let is_extended = builder.ty(number) == Type::F80;
    let has_instruction = !is_extended && builder.features.contains(SSE4_1);
    Some(match name {
        "rint" if !has_instruction && !is_extended => round_by_current_mode(builder, number),
        _ if goal == Goal::Size => return None,
        "floor" if !has_instruction => round(builder, number, Direction::Down),
        "ceil" if !has_instruction => round(builder, number, Direction::Up),
        "trunc" if !has_instruction => round(builder, number, Direction::TowardZero),
        "round" if !builder.observes_float_exceptions() => round(builder, number, Direction::Nearest),
        "lround" | "llround" if builder.flags.contains(FunctionFlags::UNSAFE_MATH) => {
            let whole = round(builder, number, Direction::Nearest);
            builder.convert(Op::FloatToSInt, Type::I64, whole)
        }
        _ => return None,
    })
}

/// The sum with a large enough number of the same sign has no bits for a fraction, so the machine rounds it off.
fn round_by_current_mode(builder: &mut Builder, number: Value) -> Value {
    let ty = builder.ty(number);
    let all_whole_from = power_of_two(builder, ty, u128::from(ty.precision() - 1));
    let zero = builder.constant(ty, 0);
    let magnitude = builder.unary(Op::FAbs, number);
    let may_have_fraction = builder.binary(Op::FLt, magnitude, all_whole_from);
    let offset = builder.select(may_have_fraction, all_whole_from, zero);
    let offset = builder.binary(Op::FCopySign, offset, number);

    let sum = builder.binary(Op::FAdd, number, offset);
    let whole = builder.binary(Op::FSub, sum, offset);
    // A difference of zero has the sign that the mode gives it.
    builder.binary(Op::FCopySign, whole, number)
}

fn round(builder: &mut Builder, number: Value, direction: Direction) -> Value {
    match builder.ty(number) {
        Type::F32 => round_in_word(builder, number, Type::I32, direction),
        Type::F64 => round_in_word(builder, number, Type::I64, direction),
        _ => round_extended(builder, number, direction),
    }
}

/// What decides how a float is rounded, in integers of one type.
struct Parts {
    /// Has the float's sign in its top bit, and the others are zero only if the float is.
    signed: Value,
    /// Without its bias.
    exponent: Value,
    /// A mask of the significand's bits that weigh less than one. It means nothing if the exponent is negative.
    fraction: Value,
}

impl Parts {
    fn new(builder: &mut Builder, float: Type, signed: Value, exponent: Value) -> Parts {
        let fraction_bits = i64::from(float.precision() - 1);
        let word = builder.ty(signed);
        let widest = builder.int(word, i64::MAX >> (63 - fraction_bits));
        let whole_bits = builder.with_immediate(Op::UMin, exponent, fraction_bits);
        let fraction = builder.binary(Op::LShr, widest, whole_bits);
        Parts { signed, exponent, fraction }
    }

    /// Clears the fraction, after adding what carries out of it just if the magnitude has to grow.
    fn round_off(&self, builder: &mut Builder, significand: Value, direction: Direction) -> Value {
        let increment = match direction {
            Direction::TowardZero => None,
            Direction::Down => {
                let if_negative = self.spread_sign(builder);
                Some(builder.binary(Op::And, self.fraction, if_negative))
            }
            Direction::Up => {
                let if_negative = self.spread_sign(builder);
                let if_positive = builder.not(if_negative);
                Some(builder.binary(Op::And, self.fraction, if_positive))
            }
            Direction::Nearest => {
                let below_half = builder.with_immediate(Op::LShr, self.fraction, 1);
                Some(builder.binary(Op::Xor, self.fraction, below_half))
            }
        };
        let sum = match increment {
            Some(increment) => builder.binary(Op::Add, significand, increment),
            None => significand,
        };
        let kept = builder.not(self.fraction);
        builder.binary(Op::And, sum, kept)
    }

    fn spread_sign(&self, builder: &mut Builder) -> Value {
        let top_bit = builder.ty(self.signed).bits() - 1;
        builder.with_immediate(Op::AShr, self.signed, i64::from(top_bit))
    }

    /// For a magnitude below one: `one` if it is rounded to that, or else zero.
    fn one_or_zero(&self, builder: &mut Builder, one: Value, direction: Direction) -> Value {
        let ty = builder.ty(self.signed);
        let zero = builder.int(ty, 0);
        let becomes_one = match direction {
            Direction::TowardZero => return zero,
            Direction::Down => {
                let minus_zero = builder.constant(ty, ty.sign_bit());
                builder.binary(Op::ULt, minus_zero, self.signed)
            }
            Direction::Up => builder.binary(Op::SLt, zero, self.signed),
            Direction::Nearest => builder.with_immediate(Op::Eq, self.exponent, -1),
        };
        builder.select(becomes_one, one, zero)
    }

    fn choose_by_magnitude(&self, builder: &mut Builder, if_below_one: Value, otherwise: Value) -> Value {
        let is_below_one = builder.with_immediate(Op::SLt, self.exponent, 0);
        builder.select(is_below_one, if_below_one, otherwise)
    }
}

/// For an `f32` or an `f64`. A carry out of the significand goes into the exponent, where it belongs.
fn round_in_word(builder: &mut Builder, number: Value, word: Type, direction: Direction) -> Value {
    let ty = builder.ty(number);
    let fraction_bits = i64::from(ty.precision() - 1);
    let bias = if ty == Type::F32 { 127 } else { 1023 };
    let bits = builder.reinterpret(word, number);
    let without_sign = builder.binary(Op::Add, bits, bits);
    let biased = builder.with_immediate(Op::LShr, without_sign, fraction_bits + 1);
    let exponent = builder.with_immediate(Op::Add, biased, -bias);
    let parts = Parts::new(builder, ty, bits, exponent);

    let large = parts.round_off(builder, bits, direction);
    let sign_bit = builder.constant(word, word.sign_bit());
    let mut small = builder.binary(Op::And, bits, sign_bit);
    if !matches!(direction, Direction::TowardZero) {
        let one = builder.int(word, bias << fraction_bits);
        let magnitude = parts.one_or_zero(builder, one, direction);
        small = builder.binary(Op::Or, small, magnitude);
    }
    let whole = parts.choose_by_magnitude(builder, small, large);
    builder.reinterpret(ty, whole)
}

/// An `f80` has eight bytes of significand, whose leading one is stored, and then two of sign and exponent.
fn round_extended(builder: &mut Builder, number: Value, direction: Direction) -> Value {
    const BIAS: i64 = 16383;
    let place = spill(builder, number);
    let significand = builder.load(Type::I64, place, 0, Access::PLAIN);
    let top = builder.load(Type::I16, place, 8, Access::PLAIN);
    let top = builder.convert(Op::ZExt, Type::I64, top);
    let sign = builder.with_immediate(Op::And, top, 0x8000);
    let biased = builder.with_immediate(Op::And, top, 0x7fff);
    let exponent = builder.with_immediate(Op::Add, biased, -BIAS);
    let signed = builder.with_immediate(Op::Shl, sign, 48);
    let is_nonzero = builder.with_immediate(Op::UMin, significand, 1);
    let signed = builder.binary(Op::Or, signed, is_nonzero);
    let parts = Parts::new(builder, Type::F80, signed, exponent);

    // A carry out of the significand leaves it zero.
    let large = parts.round_off(builder, significand, direction);
    let has_carried = builder.with_immediate(Op::Eq, large, 0);
    let carry = builder.convert(Op::ZExt, Type::I64, has_carried);
    let large_top = builder.binary(Op::Add, top, carry);
    let large = builder.with_immediate(Op::Or, large, i64::MIN);

    let leading_one = builder.int(Type::I64, i64::MIN);
    let small = parts.one_or_zero(builder, leading_one, direction);
    let exponent_of_one = builder.int(Type::I64, BIAS);
    let small_top = parts.one_or_zero(builder, exponent_of_one, direction);
    let small_top = builder.binary(Op::Or, small_top, sign);

    let significand = parts.choose_by_magnitude(builder, small, large);
    let top = parts.choose_by_magnitude(builder, small_top, large_top);
    let top = builder.convert(Op::Trunc, Type::I16, top);
    builder.store(place, 0, significand, Access::PLAIN);
    builder.store(place, 8, top, Access::PLAIN);
    builder.load(Type::F80, place, 0, Access::PLAIN)
}
