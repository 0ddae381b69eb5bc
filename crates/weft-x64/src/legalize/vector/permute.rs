//! Shuffles by variable indices. Each step here leads toward a `permute` that one instruction does.
//!
//! ```text
//!                              %from_a = permute %a, %a, %i
//! %v = permute %a, %b, %i  =>  %from_b = permute %b, %b, %i
//!                              %is_b = shl %i, <28>
//!                              %v = blend %is_b, %from_b, %from_a
//! ```

use weft_ir::{Builder, Lanes, Op, Type, Value};
use weft_target::x86_64::features::SSSE3;

use super::emit::{XMM_BYTES, binary, cast, register_bytes, repertoire, shuffle, with_bits};
use super::lanes::{self, Scratch};

/// What replaces the instruction, if it cannot stay.
pub(super) fn expand(builder: &mut Builder, value: Value, scratch: &mut Scratch) -> Option<Value> {
    let [first, second, indices] = [0, 1, 2].map(|index| builder.operand(value, index));
    let ty = builder.ty(value);
    let unit = repertoire(builder, Op::Permute, ty);
    if !unit.has(SSSE3) || !(XMM_BYTES..=register_bytes(builder)).contains(&ty.bytes()) {
        return Some(lanes::permute(builder, value, scratch));
    }
    if unit.permutes_two(ty.lane()) || first == second && unit.permutes_one(ty.lane()) {
        return None;
    }
    if first != second {
        return Some(of_each_source(builder, [first, second], indices));
    }

    let is_usable = |narrow: &Type| narrow.bits() < ty.lane().bits() && unit.permutes_one(*narrow);
    match [Type::I32, Type::I8].into_iter().find(is_usable) {
        Some(narrow) => Some(in_narrower_lanes(builder, narrow, first, indices)),
        None => Some(by_halves(builder, first, indices)),
    }
}

fn of_each_source(builder: &mut Builder, sources: [Value; 2], indices: Value) -> Value {
    let ty = builder.ty(indices);
    let [from_first, from_second] = sources.map(|source| builder.permute(source, source, indices));
    let distance_to_top = ty.lane().bits() - 1 - ty.lane_count().ilog2();
    let is_second = with_bits(builder, Op::Shl, indices, distance_to_top.into());
    builder.blend(is_second, from_second, from_first)
}

/// Each index becomes a run of those of the narrower lanes.
fn in_narrower_lanes(builder: &mut Builder, narrow: Type, source: Value, indices: Value) -> Value {
    let lane = builder.ty(source).lane();
    let ratio = lane.bytes() / narrow.bytes();
    let scaled = with_bits(builder, Op::Shl, indices, ratio.ilog2().into());
    let scaled = cast(builder, narrow, scaled);
    let ty = builder.ty(scaled);
    let starts = shuffle(builder, [scaled; 2], ty.lane_count(), |lane| lane / ratio * ratio);
    let steps = builder.constant_of(&Lanes::from_fn(ty, |lane| (lane % ratio).into()));
    let indices = binary(builder, Op::Or, starts, steps);

    let source = cast(builder, narrow, source);
    let permuted = builder.permute(source, source, indices);
    cast(builder, lane, permuted)
}

/// Each half of the result chooses from the two halves of the source.
fn by_halves(builder: &mut Builder, source: Value, indices: Value) -> Value {
    let half = builder.ty(source).lane_count() / 2;
    let [low, high] = [0, half].map(|first| builder.subvector(source, first, half));
    let [lower, upper] = [0, half].map(|first| {
        let indices = builder.subvector(indices, first, half);
        builder.permute(low, high, indices)
    });
    builder.concatenate(lower, upper)
}
