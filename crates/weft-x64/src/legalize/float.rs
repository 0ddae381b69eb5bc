//! Float operations that the machine lacks: unsigned and narrow conversions, `f128`, and the sign of an `f80`.
//!
//! ```text
//! %f = uint_to_float.f64 %n   (i32)     =>     %wide = zext.i64 %n
//!                                              %f = sint_to_float.f64 %wide
//! ```

use weft_ir::{Access, Builder, Op, Promises, Type, Value};

use super::helpers::{call, mode, spill};
use crate::runtime::Runtime;

/// Gives what replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value, runtime: &Runtime) -> Option<Value> {
    let op = builder.op(value);
    let to = builder.ty(value);
    let operand = builder.operand(value, 0);
    let from = builder.ty(operand);
    if from == Type::F128 || to == Type::F128 {
        return expand_quad(builder, value, runtime);
    }

    Some(match op {
        Op::SIntToFloat | Op::UIntToFloat if from.bits() < 32 => {
            let wide = builder.convert(if op == Op::SIntToFloat { Op::SExt } else { Op::ZExt }, Type::I32, operand);
            builder.convert(Op::SIntToFloat, to, wide)
        }
        Op::UIntToFloat if from == Type::I32 => {
            let wide = builder.convert(Op::ZExt, Type::I64, operand);
            builder.convert(Op::SIntToFloat, to, wide)
        }
        Op::UIntToFloat if to == Type::F32 => halve_and_double(builder, operand),
        Op::UIntToFloat => sum_of_halves(builder, to, operand),
        Op::FloatToSInt | Op::FloatToUInt if to.bits() < 32 => {
            let wide = builder.convert(Op::FloatToSInt, Type::I32, operand);
            builder.convert(Op::Trunc, to, wide)
        }
        Op::FloatToUInt if to == Type::I32 => {
            let wide = builder.convert(Op::FloatToSInt, Type::I64, operand);
            builder.convert(Op::Trunc, to, wide)
        }
        Op::FloatToUInt => to_unsigned(builder, operand),
        Op::FSignBit if from == Type::F80 => {
            let place = spill(builder, operand);
            let top = builder.load(Type::I16, place, 8, Access::PLAIN);
            builder.with_immediate(Op::SLt, top, 0)
        }
        Op::FCopySign if from == Type::F80 => {
            let sign = builder.operand(value, 1);
            let is_negative = builder.unary(Op::FSignBit, sign);
            let positive = builder.unary(Op::FAbs, operand);
            let negative = builder.unary(Op::FNeg, positive);
            builder.select(is_negative, negative, positive)
        }
        _ => return None,
    })
}

pub(super) fn power_of_two(builder: &mut Builder, ty: Type, exponent: u128) -> Value {
    let bits = match ty {
        Type::F32 => (127 + exponent) << 23,
        Type::F64 => (1023 + exponent) << 52,
        _ => (16383 + exponent) << 64 | 1 << 63,
    };
    builder.constant(ty, bits)
}

/// Each half of the `u64` converts exactly, so only their sum is rounded.
fn sum_of_halves(builder: &mut Builder, to: Type, number: Value) -> Value {
    let high = builder.with_immediate(Op::LShr, number, 32);
    let low = builder.with_immediate(Op::And, number, 0xffff_ffff);
    let [high, low] = [high, low].map(|half| builder.convert(Op::SIntToFloat, to, half));
    let weight = power_of_two(builder, to, 32);
    let high = builder.binary(Op::FMul, high, weight);
    builder.binary(Op::FAdd, high, low)
}

/// A `u64` with its top bit set is halved first. The bit that falls off is kept, since rounding depends on it.
fn halve_and_double(builder: &mut Builder, number: Value) -> Value {
    let is_large = builder.with_immediate(Op::LShr, number, 63);
    let shifted = builder.binary(Op::LShr, number, is_large);
    let lost = builder.binary(Op::And, number, is_large);
    let small = builder.binary(Op::Or, shifted, lost);
    let factor = builder.with_immediate(Op::Add, is_large, 1);
    let [small, factor] = [small, factor].map(|part| builder.convert(Op::SIntToFloat, Type::F32, part));
    builder.binary(Op::FMul, small, factor)
}

/// From 2^63 up, the excess is converted and the top bit is put back. The subtraction is exact and the conversion
/// stays in range, so neither raises an exception of its own.
fn to_unsigned(builder: &mut Builder, float: Value) -> Value {
    let ty = builder.ty(float);
    let limit = power_of_two(builder, ty, 63);
    let is_large = builder.arithmetic(Op::FLe, Promises::SIGNALS, &[limit, float]);
    let at_least_limit = builder.select(is_large, float, limit);
    let excess = builder.binary(Op::FSub, at_least_limit, limit);
    let small = builder.select(is_large, excess, float);

    let low_bits = builder.convert(Op::FloatToSInt, Type::I64, small);
    let top_bit = builder.convert(Op::ZExt, Type::I64, is_large);
    let top_bit = builder.with_immediate(Op::Shl, top_bit, 63);
    builder.binary(Op::Xor, low_bits, top_bit)
}

/// libgcc's orderings signal for any NaN, so a quiet one gives them zeros in its place.
fn order_quietly(builder: &mut Builder, op: Op, left: Value, right: Value) -> Value {
    let is_unordered = builder.binary(Op::FUnordered, left, right);
    let zero = builder.constant(Type::F128, 0);
    let numbers = [left, right].map(|operand| builder.select(is_unordered, zero, operand));
    let holds = builder.arithmetic(op, Promises::SIGNALS, &numbers);
    let is_ordered = builder.with_immediate(Op::Xor, is_unordered, 1);
    builder.binary(Op::And, holds, is_ordered)
}

fn expand_quad(builder: &mut Builder, value: Value, runtime: &Runtime) -> Option<Value> {
    let op = builder.op(value);
    let to = builder.ty(value);
    let first = builder.operand(value, 0);
    let from = builder.ty(first);
    let second = builder.operands(value).next_back()?;
    let arithmetic = |builder: &mut Builder, name| call(builder, runtime, name, to, &[first, second]);
    let compare = |builder: &mut Builder, name, test| {
        let order = call(builder, runtime, name, Type::I32, &[first, second]);
        builder.with_immediate(test, order, 0)
    };
    let from_integer = |builder: &mut Builder, name, extension| {
        let wide = builder.resize(extension, Type::I64, first);
        call(builder, runtime, name, to, &[wide])
    };
    let to_integer = |builder: &mut Builder, name| {
        let wide = call(builder, runtime, name, Type::I64, &[first]);
        builder.resize(Op::ZExt, to, wide)
    };

    Some(match op {
        Op::FAdd => arithmetic(builder, "__addtf3"),
        Op::FSub => arithmetic(builder, "__subtf3"),
        Op::FMul => arithmetic(builder, "__multf3"),
        Op::FDiv => arithmetic(builder, "__divtf3"),
        Op::FSqrt => call(builder, runtime, "sqrtf128", to, &[first]),
        Op::FEq => compare(builder, "__eqtf2", Op::Eq),
        Op::FNe => compare(builder, "__netf2", Op::Ne),
        Op::FLt | Op::FLe if !builder.promises(value).contains(Promises::SIGNALS) => {
            order_quietly(builder, op, first, second)
        }
        Op::FLt => compare(builder, "__lttf2", Op::SLt),
        Op::FLe => compare(builder, "__letf2", Op::SLe),
        Op::FUnordered => compare(builder, "__unordtf2", Op::Ne),
        Op::FConvert if to == Type::F128 => call(builder, runtime, &format!("__extend{}tf2", mode(from)), to, &[first]),
        Op::FConvert => call(builder, runtime, &format!("__trunctf{}2", mode(to)), to, &[first]),
        Op::SIntToFloat => from_integer(builder, "__floatditf", Op::SExt),
        Op::UIntToFloat => from_integer(builder, "__floatunditf", Op::ZExt),
        Op::FloatToSInt => to_integer(builder, "__fixtfdi"),
        Op::FloatToUInt => to_integer(builder, "__fixunstfdi"),
        _ => return None,
    })
}
