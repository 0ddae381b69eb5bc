//! Shifts and rotations. SSE2 shifts all lanes by one count, has no shift of bytes, and no arithmetic one of 64 bits.
//! AVX2 adds a count for each lane of 32 or 64 bits. AVX-512 adds rotations, and lacks only the shifts of bytes.
//!
//! What is left for selection shifts by one constant, or has the promise `in_range`. Under that promise a count that is
//! too large shifts all the bits out, as it does in GCC's code.

use weft_ir::{Builder, Lanes, Op, Promises, Type, Value};
use weft_target::x86_64::features::SSSE3;

use super::emit::{binary, cast, is_native, negate, repertoire, shuffle, with_bits};
use super::lanes::scalarize;

/// What replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value) -> Option<Value> {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    let (vector, counts) = builder.operand_pair(value);
    let width = u128::from(ty.lane().bits());
    let is_in_range = builder.promises(value).contains(Promises::IN_RANGE);
    if matches!(op, Op::RotL | Op::RotR) {
        return if is_native(builder, op, ty) { None } else { Some(rotate(builder, op, vector, counts)) };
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
        if is_in_range && shifts_each_lane(builder, op, ty) { None } else { Some(shift_each(builder, value)) }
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

fn shifts_each_lane(builder: &Builder, op: Op, ty: Type) -> bool {
    repertoire(builder, op, ty).shifts_each_lane(op, ty.lane())
}

/// A shift with a count for each lane, by instructions that have one too, if there are any.
fn shift_each_at_once(builder: &mut Builder, value: Value) -> Option<Value> {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    let (vector, counts) = builder.operand_pair(value);
    let reduced = |builder: &mut Builder| with_bits(builder, Op::And, counts, (ty.lane().bits() - 1).into());

    if shifts_each_lane(builder, op, ty) {
        let counts = reduced(builder);
        return Some(builder.arithmetic(op, Promises::IN_RANGE, &[vector, counts]));
    }
    if shifts_each_lane(builder, Op::LShr, ty) {
        // The complement of a negative number is not negative, so zeros are shifted into it.
        let is_negative = with_bits(builder, Op::SLt, vector, 0);
        let flipped = binary(builder, Op::Xor, vector, is_negative);
        let promises = builder.promises(value);
        let shifted = builder.arithmetic(Op::LShr, promises, &[flipped, counts]);
        return Some(binary(builder, Op::Xor, shifted, is_negative));
    }

    let doubled = Type::try_vector(Type::int(2 * ty.lane().bits()), ty.lane_count())?;
    if !shifts_each_lane(builder, op, doubled) {
        return None;
    }
    let counts = reduced(builder);
    let counts = builder.convert(Op::ZExt, doubled, counts);
    let vector = builder.convert(if op == Op::AShr { Op::SExt } else { Op::ZExt }, doubled, vector);
    let shifted = builder.arithmetic(op, Promises::IN_RANGE, &[vector, counts]);
    Some(builder.convert(Op::Trunc, ty, shifted))
}

/// A shift with a count for each lane.
fn shift_each(builder: &mut Builder, value: Value) -> Value {
    let op = builder.instruction(value).written_op();
    let ty = builder.ty(value);
    let width = ty.lane().bits();
    let (mut vector, counts) = builder.operand_pair(value);
    let is_product = op == Op::Shl && width == 16 && builder.is_constant(counts);
    if !is_product && let Some(shifted) = shift_each_at_once(builder, value) {
        return shifted;
    }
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

/// A rotation by whole bytes only moves them, which is worth doing where that is cheap.
fn rotate_by_shuffling(builder: &mut Builder, op: Op, vector: Value, counts: Value) -> Option<Value> {
    let ty = builder.ty(vector);
    let count = builder.as_splat_bits(counts)? % u128::from(ty.lane().bits());
    let step = if builder.features.contains(SSSE3) { 8 } else { 16 };
    if !count.is_multiple_of(step) {
        return None;
    }

    let size = ty.lane().bytes();
    let distance = if op == Op::RotR { count as u32 / 8 } else { size - count as u32 / 8 };
    let bytes = cast(builder, Type::I8, vector);
    let moved = shuffle(builder, [bytes; 2], ty.bytes(), |byte| byte / size * size + (byte + distance) % size);
    Some(cast(builder, ty.lane(), moved))
}

/// Counts are taken modulo the width, so the negated one moves the bits that come round.
fn rotate(builder: &mut Builder, op: Op, vector: Value, counts: Value) -> Value {
    if let Some(rotated) = rotate_by_shuffling(builder, op, vector, counts) {
        return rotated;
    }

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
