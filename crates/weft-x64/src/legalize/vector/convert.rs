//! Conversions. SSE2 converts floats only to and from `i32`, and changes widths by shuffling.
//!
//! ```text
//!                           %pairs = shuffle %v, <0>, [0, 4, 1, 5, 2, 6, 3, 7]
//! %w = zext.i32x4 %v   =>   %w = bitcast.i32x4 %pairs
//! ```

use weft_ir::{Builder, Op, Type, Value, float_from_f64};

use super::emit::{cast, is_mask, shuffle, signs, with_bits};

pub(super) fn expand(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let operand = builder.operand(value, 0);
    let to = builder.ty(value);
    match op {
        Op::ZExt | Op::SExt => extend(builder, op, to, operand),
        Op::Trunc => truncate(builder, to, operand),
        Op::UIntToFloat if builder.ty(operand).lane() == Type::I32 => sum_of_halves(builder, to, operand),
        Op::SIntToFloat | Op::UIntToFloat => {
            let extension = if op == Op::SIntToFloat { Op::SExt } else { Op::ZExt };
            let wide = builder.convert(extension, to.with_lane(Type::I32), operand);
            builder.convert(Op::SIntToFloat, to, wide)
        }
        _ => {
            let wide = builder.convert(Op::FloatToSInt, to.with_lane(Type::I32), operand);
            builder.convert(Op::Trunc, to, wide)
        }
    }
}

/// Doubles the width as often as it takes, by putting an upper half after each lane.
fn extend(builder: &mut Builder, op: Op, to: Type, mut vector: Value) -> Value {
    let is_own_sign = is_mask(builder, vector);
    let count = to.lane_count();
    while builder.ty(vector) != to {
        let ty = builder.ty(vector);
        let upper = match op {
            Op::ZExt => builder.zero(ty),
            _ if is_own_sign => vector,
            _ => signs(builder, vector),
        };
        let pairs = shuffle(builder, [vector, upper], 2 * count, |lane| lane / 2 + lane % 2 * count);
        vector = cast(builder, Type::int(2 * ty.lane().bits()), pairs);
    }
    vector
}

/// Halves the width as often as it takes, by keeping the lower half of each lane.
fn truncate(builder: &mut Builder, to: Type, mut vector: Value) -> Value {
    while builder.ty(vector) != to {
        let half = Type::int(builder.ty(vector).lane().bits() / 2);
        let halves = cast(builder, half, vector);
        vector = shuffle(builder, [halves; 2], to.lane_count(), |lane| 2 * lane);
    }
    vector
}

/// Each half of a `u32` converts exactly, so only their sum is rounded.
fn sum_of_halves(builder: &mut Builder, to: Type, numbers: Value) -> Value {
    let high = with_bits(builder, Op::LShr, numbers, 16);
    let low = with_bits(builder, Op::And, numbers, 0xffff);
    let high = builder.convert(Op::SIntToFloat, to, high);
    let low = builder.convert(Op::SIntToFloat, to, low);

    let weight = builder.splat_constant(to, float_from_f64(to.lane(), 65536.0));
    let weighted = builder.binary(Op::FMul, high, weight);
    builder.binary(Op::FAdd, weighted, low)
}
