//! Shifts and rotations. SSE2 shifts all lanes by one count, has no shift of bytes, and no arithmetic one of 64 bits.
//!
//! What is left for selection shifts by a constant, or by a `splat` with the promise `in_range`. Under that promise a
//! count that is too large shifts all the bits out, as it does in GCC's code.

use weft_ir::{Builder, Lanes, Op, Promises, Type, Value};

use super::emit::{binary, cast, is_native, negate, with_bits};
use super::lanes::scalarize;

/// What replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value) -> Option<Value> {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    let (vector, counts) = builder.operand_pair(value);
    let width = u128::from(ty.lane().bits());
    let is_in_range = builder.promises(value).contains(Promises::IN_RANGE);
    if matches!(op, Op::RotL | Op::RotR) {
        return Some(rotate(builder, op, vector, counts));
    }

    if let Some(count) = builder.as_splat_bits(counts) {
        return match count {
            _ if count >= width && !is_in_range => Some(with_bits(builder, op, vector, count % width)),
            _ if count >= width && op == Op::AShr => Some(with_bits(builder, op, vector, width - 1)),
            _ if count >= width => Some(builder.zero(ty)),
            _ if is_native(builder, op, ty) => None,
            _ if count == width - 1 && op == Op::AShr => Some(with_bits(builder, Op::SLt, vector, 0)),
            _ => Some(shift_all(builder, op, vector, counts)),
        };
    }

    if builder.op(counts) != Op::Splat {
        Some(shift_each(builder, value))
    } else if !is_in_range {
        let reduced = derive_splat(builder, counts, ty, |builder, count| {
            builder.with_immediate(Op::And, count, width as i64 - 1)
        });
        Some(builder.arithmetic(op, Promises::IN_RANGE, &[vector, reduced]))
    } else if is_native(builder, op, ty) {
        None
    } else {
        Some(shift_all(builder, op, vector, counts))
    }
}

/// A splat of what `derive` makes of another's scalar. It stands beside that one, which may be outside a loop.
fn derive_splat(
    builder: &mut Builder,
    splat: Value,
    ty: Type,
    derive: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let beside = &mut Builder::before(builder.func, splat);
    let scalar = beside.operand(splat, 0);
    let derived = derive(beside, scalar);
    beside.splat(ty, derived)
}

/// The vector with `bits` shifted by the one count in each lane.
fn shifted_constant(builder: &mut Builder, op: Op, bits: u128, counts: Value) -> Value {
    let ty = builder.ty(counts);
    if builder.is_constant(counts) {
        let constant = builder.splat_constant(ty, bits);
        return binary(builder, op, constant, counts);
    }
    derive_splat(builder, counts, ty, |builder, count| {
        let constant = builder.constant(ty.lane(), bits);
        builder.arithmetic(op, Promises::IN_RANGE, &[constant, count])
    })
}

/// A shift that the processor lacks, by one count that is in range.
fn shift_all(builder: &mut Builder, op: Op, vector: Value, counts: Value) -> Value {
    let ty = builder.ty(vector);
    if op == Op::AShr {
        // Flipping the shifted sign bit and subtracting it spreads it upward.
        let shifted = builder.arithmetic(Op::LShr, Promises::IN_RANGE, &[vector, counts]);
        let sign = shifted_constant(builder, Op::LShr, ty.lane().sign_bit(), counts);
        let flipped = binary(builder, Op::Xor, shifted, sign);
        return binary(builder, Op::Sub, flipped, sign);
    }

    // Bytes are shifted in pairs, and the bits that cross from one to the other are cleared.
    let pairs = cast(builder, Type::I16, vector);
    let pair_type = builder.ty(pairs);
    let pair_counts = match builder.as_splat_bits(counts) {
        Some(count) => builder.splat_constant(pair_type, count),
        None => derive_splat(builder, counts, pair_type, |builder, count| builder.convert(Op::ZExt, Type::I16, count)),
    };
    let shifted = builder.arithmetic(op, Promises::IN_RANGE, &[pairs, pair_counts]);
    let bytes = cast(builder, Type::I8, shifted);
    let kept = shifted_constant(builder, op, 0xff, counts);
    binary(builder, Op::And, bytes, kept)
}

/// A shift with a count for each lane.
fn shift_each(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    let width = ty.lane().bits();
    let (mut vector, counts) = builder.operand_pair(value);
    if width == 64 || ty.lane_count() <= 2 {
        return scalarize(builder, value);
    }
    if let (Op::Shl, Some(counts)) = (op, builder.as_lanes(counts)) {
        let factors = builder.constant_of(&Lanes::from_fn(ty, |lane| 1 << (counts.lane(lane) % u128::from(width))));
        return binary(builder, Op::Mul, vector, factors);
    }

    // A barrel shifter: each bit of the count in turn decides on a shift by its own weight.
    for bit in 0..width.ilog2() {
        let is_wanted = with_bits(builder, Op::Shl, counts, (width - 1 - bit).into());
        let shifted = with_bits(builder, op, vector, 1 << bit);
        vector = builder.blend(is_wanted, shifted, vector);
    }
    vector
}

/// Counts are taken modulo the width, so the negated one moves the bits that come round.
fn rotate(builder: &mut Builder, op: Op, vector: Value, counts: Value) -> Value {
    let ty = builder.ty(vector);
    let negated = if builder.op(counts) == Op::Splat {
        derive_splat(builder, counts, ty, |builder, count| {
            let zero = builder.zero(ty.lane());
            builder.binary(Op::Sub, zero, count)
        })
    } else {
        negate(builder, counts)
    };

    let upper = binary(builder, Op::Shl, vector, if op == Op::RotL { counts } else { negated });
    let lower = binary(builder, Op::LShr, vector, if op == Op::RotL { negated } else { counts });
    binary(builder, Op::Or, upper, lower)
}
