//! The way from the scalar loop's parameters to the vectors that a vector loop carries, and back.

use super::candidate::Candidate;
use super::carried::{Outcome, Payload, SelectedLanes};
use super::selections::Key;
use super::translate::First;
use crate::limits::vectorize::NUMBERED_ITERATIONS;
use crate::loops::evolution::Counter;
use crate::vector_code::{Node, emit_splat};
use rustc_hash::FxHashMap;
use weft_ir::{Access, Builder, Lanes, Op, Promises, Type, Value};

/// How far the loop has come, between two vector loops.
#[derive(Clone)]
pub struct Progress {
    /// The iterations that are done, as an `i64`.
    pub done: Value,
    /// The scalar loop's parameters after those. The counters are still as on entry, since they follow from `done`.
    pub scalars: Vec<Value>,
}

impl Progress {
    pub fn scalar(&self, builder: &Builder<'_>, parameter: Value) -> Value {
        self.scalars[builder.aux(parameter) as usize]
    }

    pub fn set_scalar(&mut self, builder: &Builder<'_>, parameter: Value, value: Value) {
        self.scalars[builder.aux(parameter) as usize] = value;
    }
}

/// What a counter is after so many iterations.
pub fn emit_counter(builder: &mut Builder<'_>, counter: Counter, iterations: Value) -> Value {
    let Counter { variable, start } = counter;
    let times = builder.resize(Op::ZExt, builder.ty(variable.step), iterations);
    let travel = builder.binary(Op::Mul, times, variable.step);
    builder.binary(builder.op(variable.next), start, travel)
}

/// What a carried vector is in the first vector iteration. `starts` are those of the streams.
pub fn emit_first(
    builder: &mut Builder<'_>,
    candidate: &Candidate,
    starts: &[Value],
    first: First,
    ty: Type,
    from: &Progress,
) -> Value {
    let lane_numbers = |builder: &mut Builder<'_>| {
        builder.constant_of(&Lanes::from_fn(ty, |lane| candidate.iteration_of(lane, ty.lane_count()).into()))
    };
    let iterations = |builder: &mut Builder<'_>| {
        let done = emit_splat(builder, ty, from.done);
        let numbers = lane_numbers(builder);
        builder.binary(Op::Add, done, numbers)
    };

    match first {
        First::Constant(bits) => builder.splat_constant(ty, bits),
        First::Parameter(parameter) => emit_splat(builder, ty, from.scalar(builder, parameter)),
        First::Loaded(index) => {
            let access = &candidate.accesses.all[index];
            let travel = builder.with_immediate(Op::Mul, from.done, access.stride());
            let pointer = builder.binary(Op::PtrAdd, starts[access.stream], travel);
            let scalar = builder.load(ty.lane(), pointer, access.offset as i32, Access::PLAIN);
            builder.splat(ty, scalar)
        }
        First::Counter(counter) => {
            let start = emit_counter(builder, counter, from.done);
            let starts = emit_splat(builder, ty, start);
            let steps = emit_splat(builder, ty, counter.variable.step);
            let numbers = lane_numbers(builder);
            let travels = builder.binary(Op::Mul, steps, numbers);
            builder.binary(Op::Add, starts, travels)
        }
        First::Stamps => {
            let iterations = iterations(builder);
            builder.with_immediate(Op::Add, iterations, 1)
        }
        First::EarlyLanes => {
            let iterations = iterations(builder);
            builder.with_immediate(Op::SLt, iterations, 0)
        }
    }
}

/// Brings the scalars up to date. `vectors` has the last value of each carried vector.
pub fn emit_outcome(builder: &mut Builder<'_>, outcome: &Outcome, vectors: &FxHashMap<Node, Value>, to: &mut Progress) {
    match *outcome {
        Outcome::Reduction { parameter, op, vector } => {
            let all_lanes = builder.reduce(op, vectors[&vector]);
            let all_lanes = as_type_of(builder, parameter, all_lanes);
            let total = builder.binary(op, to.scalar(builder, parameter), all_lanes);
            to.set_scalar(builder, parameter, total);
        }
        Outcome::LastLane { parameter, vector } => {
            let last = builder.ty(vectors[&vector]).lane_count() - 1;
            let lane = builder.extract(vectors[&vector], last);
            let value = as_type_of(builder, parameter, lane);
            to.set_scalar(builder, parameter, value);
        }
        Outcome::Extreme { key, vector } => {
            let best = emit_best_keys(builder, key, vectors[&vector]);
            let lane = builder.extract(best, 0);
            let value = as_type_of(builder, key.update.parameter, lane);
            to.set_scalar(builder, key.update.parameter, value);
        }
        Outcome::Selection(ref selected) => emit_selection(builder, selected, vectors, to),
    }
}

/// From a lane, or from a counter that may be wider than the parameter.
fn as_type_of(builder: &mut Builder<'_>, parameter: Value, value: Value) -> Value {
    let ty = builder.ty(parameter);
    if ty.bits() < builder.ty(value).bits() {
        builder.convert(Op::Trunc, ty, value)
    } else {
        builder.reinterpret(ty, value)
    }
}

/// The mask with lanes as wide as those of `model`.
fn mask_for(builder: &mut Builder<'_>, model: Value, mask: Value) -> Value {
    let ty = builder.ty(model).with_integer_lanes();
    builder.resize(Op::SExt, ty, mask)
}

fn emit_selection(
    builder: &mut Builder<'_>,
    selected: &SelectedLanes,
    vectors: &FxHashMap<Node, Value>,
    to: &mut Progress,
) {
    let stamps = vectors[&selected.stamps];
    let stamp_type = builder.ty(stamps).with_lane(Type::I32);
    let stamps = builder.resize(Op::ZExt, stamp_type, stamps);
    let stamp = match selected.key {
        Some((key, keys)) => emit_winning_stamp(builder, key, vectors[&keys], stamps),
        None => builder.reduce(Op::SMax, stamps),
    };

    let iteration = builder.with_immediate(Op::Add, stamp, -1);
    let is_found = builder.with_immediate(Op::ULt, iteration, NUMBERED_ITERATIONS);
    let iteration = builder.convert(Op::ZExt, Type::I64, iteration);
    let winning_stamps = builder.splat(stamp_type, stamp);
    let is_winner = builder.binary(Op::Eq, stamps, winning_stamps);

    let key = selected.key.map(|(key, keys)| (key.update.parameter, Payload::Vector(keys)));
    for (parameter, payload) in selected.payloads.iter().copied().chain(key) {
        let won = match payload {
            Payload::Counter { counter, lead } => {
                let iterations = builder.with_immediate(Op::Add, iteration, lead);
                emit_counter(builder, counter, iterations)
            }
            Payload::Vector(vector) => {
                let mask = mask_for(builder, vectors[&vector], is_winner);
                let bits = builder.reinterpret(builder.ty(mask), vectors[&vector]);
                let alone = builder.binary(Op::And, bits, mask);
                builder.reduce(Op::Or, alone)
            }
        };
        let won = as_type_of(builder, parameter, won);
        let result = builder.select(is_found, won, to.scalar(builder, parameter));
        to.set_scalar(builder, parameter, result);
    }
}

/// The best key in every lane. Each lane meets ever nearer ones.
fn emit_best_keys(builder: &mut Builder<'_>, key: Key, keys: Value) -> Value {
    let ty = builder.ty(keys);
    let promises = if ty.lane().is_float() { Promises::SIGNALS } else { Promises::empty() };

    let mut best = keys;
    for distance in (0..ty.lane_count().ilog2()).rev() {
        let others = builder.swizzle(best, (0..ty.lane_count()).map(|lane| lane ^ (1 << distance)));
        let (left, right) = key.compared(others, best);
        let are_better = builder.arithmetic(key.op, promises, &[left, right]);
        best = builder.blend(are_better, others, best);
    }
    best
}

/// The stamp of the lane with the best key. It is that of no iteration if none has made a selection.
fn emit_winning_stamp(builder: &mut Builder<'_>, key: Key, keys: Value, stamps: Value) -> Value {
    let ty = builder.ty(keys);
    let best = emit_best_keys(builder, key, keys);
    let are_tied = builder.binary(if ty.lane().is_float() { Op::FEq } else { Op::Eq }, keys, best);
    let are_tied = mask_for(builder, stamps, are_tied);
    let (op, worst) = if key.keeps_first() { (Op::SMin, i32::MAX as u128) } else { (Op::SMax, 0) };
    let stamp_type = builder.ty(stamps);
    let worst = builder.splat_constant(stamp_type, worst);
    let contenders = builder.blend(are_tied, stamps, worst);
    builder.reduce(op, contenders)
}
