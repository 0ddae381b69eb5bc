//! The operations that move lanes: shuffles, splats, and the ways between a lane and a scalar.

use smallvec::SmallVec;
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Class, Operand};
use weft_target::x86_64::features::{SSE4_1, SSSE3};

use super::counts::ShiftCounts;
use super::operand;
use super::plan::{Input, Plan, ZERO};
use super::shuffle::{Pattern, Shuffler};
use crate::legalize::is_mask;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::{exact_width, full_width, loading, offset_by};
use crate::table::Width::{W32, W64};
use crate::table::{Op as X, Width};

/// The scalars that a chain of insertions puts in each lane, and the vector that it starts from.
struct Insertions {
    base: Value,
    scalars: SmallVec<[Option<Value>; 16]>,
}

/// Some neighbouring lanes in the low bytes of a register.
#[derive(Clone, Copy)]
struct Run {
    input: Input,
    /// Whether the register's other bytes are zero.
    is_clean: bool,
}

/// The bytes of a result whose lanes come from the byte offsets that `source` gives for their numbers.
fn pattern_of(ty: Type, source: impl Fn(u32) -> Option<u32>) -> Pattern {
    let size = ty.lane().bytes();
    std::array::from_fn(|at| {
        let at = at as u32;
        if at >= ty.bytes() { None } else { source(at / size).map(|offset| (offset + at % size) as u8) }
    })
}

/// Emits a plan, whose last step should give `result`, as the definition of `value`.
fn carry_out(cx: &mut Context<'_>, mut plan: Plan, result: Input, value: Value) {
    if plan.steps.is_empty() || result != Input::Step(plan.steps.len() - 1) {
        plan.vector(X::Movaps, &[result]);
    }

    let mut registers = Vec::with_capacity(plan.steps.len());
    for (number, step) in plan.steps.iter().enumerate() {
        let mut operands: SmallVec<[Operand; 3]> = SmallVec::new();
        for &input in &step.inputs {
            operands.push(match input {
                Input::Value(value) => cx.reg(value).into(),
                Input::Step(earlier) => registers[earlier],
                Input::Constant(bits) => cx.code.vector_constant(&bits.to_le_bytes()).into(),
                Input::Immediate(number) => Operand::Imm(number),
            });
        }
        let register = match step.class {
            _ if number + 1 == plan.steps.len() => cx.result(value),
            Class::Vector => cx.code.temporary(Type::I64X2),
            _ => cx.code.general(W32),
        };
        cx.code.emit_to(step.opcode, register, &operands);
        registers.push(register.into());
    }
}

fn vector_input(cx: &Context<'_>, vector: Value) -> Input {
    cx.matcher.vector_bits(vector).map_or(Input::Value(vector), Input::Constant)
}

fn plan_shuffle(cx: &Context<'_>, plan: &mut Plan, pattern: &Pattern, sources: [Input; 2]) -> Input {
    Shuffler { plan, has_ssse3: cx.has(SSSE3) }.shuffle(pattern, sources)
}

/// The scalar in the lowest lane of a vector register.
fn lowest_lane(cx: &Context<'_>, plan: &mut Plan, scalar: Value) -> Run {
    let ty = cx.func.ty(scalar);
    if let Some(bits) = cx.func.as_bits(scalar) {
        Run { input: Input::Constant(bits), is_clean: true }
    } else if ty.is_float() {
        Run { input: Input::Value(scalar), is_clean: false }
    } else {
        let input = plan.vector(X::MovToXmm.of(full_width(ty)), &[Input::Value(scalar)]);
        Run { input, is_clean: ty.bytes() >= 4 }
    }
}

/// Whether the vector is a register of masks, with each lane cut in two.
fn is_halved_mask(func: &Function, vector: Value) -> bool {
    let ty = func.ty(vector);
    if func.op(vector) != Op::VectorBitcast || ty.bytes() != 16 {
        return false;
    }
    let mask = func.operand(vector, 0);
    func.ty(mask).lane_count() * 2 == ty.lane_count() && is_mask(func, mask)
}

/// The instruction for a shuffle that truncates masks. Packing saturates, which leaves 0 and -1 as they are.
fn packing_of_masks(func: &Function, shuffle: Value) -> Option<X> {
    let op = match func.ty(shuffle).lane() {
        Type::I8 => X::Packsswb,
        Type::I16 => X::Packssdw,
        _ => return None,
    };
    let keeps_lower_halves = (0..).zip(func.shuffle_indices(shuffle)).all(|(lane, &index)| index == 2 * lane);
    let reads_masks = func.operands(shuffle).all(|source| is_halved_mask(func, source));
    if keeps_lower_halves && reads_masks { Some(op) } else { None }
}

pub fn shuffle(cx: &mut Context<'_>, value: Value) {
    let func = cx.func;
    let (first, second) = func.operand_pair(value);
    if let Some(op) = packing_of_masks(func, value) {
        let operands = [cx.reg(first).into(), cx.reg(second).into()];
        return cx.define(value, op, &operands);
    }

    let count = func.ty(first).lane_count();
    let size = func.ty(first).lane().bytes();
    let pattern = pattern_of(func.ty(value), |lane| {
        let index = u32::from(func.shuffle_indices(value)[lane as usize]);
        let (source, offset) =
            if index < count { (first, index * size) } else { (second, 16 + (index - count) * size) };
        if func.op(source) == Op::Undef { None } else { Some(offset) }
    });

    let mut plan = Plan::default();
    let result = plan_shuffle(cx, &mut plan, &pattern, [vector_input(cx, first), vector_input(cx, second)]);
    carry_out(cx, plan, result, value);
}

pub fn splat(cx: &mut Context<'_>, shift_counts: &ShiftCounts, value: Value) {
    let scalar = cx.func.operand(value, 0);
    if let Some(count) = shift_counts.requested(value) {
        let extended = cx.zero_extended(scalar);
        cx.code.emit_to(X::MovToXmm.of(W64), count, &[extended.into()]);
    }
    // Shifts may have been its only users.
    if cx.assigned(value).is_none() {
        return;
    }

    let mut plan = Plan::default();
    let lowest = lowest_lane(cx, &mut plan, scalar).input;
    let result = plan_shuffle(cx, &mut plan, &pattern_of(cx.func.ty(value), |_| Some(0)), [lowest; 2]);
    carry_out(cx, plan, result, value);
}

pub fn extract(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    let vector = cx.func.operand(value, 0);
    let lane = cx.func.aux(value);
    if let Some(load) = operand::absorbable_load(cx, vector) {
        let place = offset_by(cx.place_of(load), lane * ty.bytes());
        return cx.define(value, loading(ty), &[place.into()]);
    }

    let mut plan = Plan::default();
    let source = vector_input(cx, vector);
    let number = Input::Immediate(lane.into());
    let result = match ty {
        Type::I8 if lane > 0 && cx.has(SSE4_1) => plan.general(X::Pextrb, &[source, number]),
        Type::I8 if lane > 0 => {
            let pair = plan.general(X::Pextrw, &[source, Input::Immediate((lane / 2).into())]);
            if lane.is_multiple_of(2) { pair } else { plan.general(X::Shr.of(W32), &[pair, Input::Immediate(8)]) }
        }
        Type::I16 if lane > 0 => plan.general(X::Pextrw, &[source, number]),
        Type::I32 | Type::I64 if lane > 0 && cx.has(SSE4_1) => {
            plan.general(X::Pextr.of(exact_width(ty)), &[source, number])
        }
        _ => {
            let lowered = plan_shuffle(cx, &mut plan, &pattern_of(ty, |_| Some(lane * ty.bytes())), [source; 2]);
            if ty.is_float() { lowered } else { plan.general(X::MovFromXmm.of(full_width(ty)), &[lowered]) }
        }
    };
    carry_out(cx, plan, result, value);
}

/// Follows the chain back over the insertions that nothing else uses.
fn insertions(cx: &Context<'_>, last: Value) -> Insertions {
    let func = cx.func;
    let mut scalars: SmallVec<[Option<Value>; 16]> = SmallVec::from_elem(None, func.ty(last).lane_count() as usize);
    let mut base = last;
    while base == last || func.op(base) == Op::Insert && cx.matcher.is_absorbable(base) {
        scalars[func.aux(base) as usize].get_or_insert(func.operand(base, 1));
        base = func.operand(base, 0);
    }
    Insertions { base, scalars }
}

/// The load that an insertion puts in the lowest lane of zeros, which is what loading a float does by itself.
fn padded_load(cx: &Context<'_>, insertion: Value) -> Option<Value> {
    let (base, scalar) = cx.func.operand_pair(insertion);
    let is_padded = cx.func.aux(insertion) == 0 && cx.matcher.vector_bits(base) == Some(0);
    if is_padded && cx.func.ty(scalar).bytes() >= 4 { operand::absorbable_load(cx, scalar) } else { None }
}

pub fn insert(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    if let Some(load) = padded_load(cx, value) {
        let place = cx.place_of(load);
        return cx.define(value, X::FLoad.of(exact_width(ty.lane())), &[place.into()]);
    }

    let Insertions { base, scalars } = insertions(cx, value);
    let is_covered = !scalars.contains(&None);
    let base = if is_covered || cx.func.op(base) == Op::Undef { ZERO } else { vector_input(cx, base) };

    let mut plan = Plan::default();
    let result = match base {
        _ if ty.lane() == Type::I8 && !cx.has(SSE4_1) => insert_pairs_of_bytes(&mut plan, base, &scalars),
        Input::Constant(bits) if ty.lane().bytes() >= 4 => interleave_lanes(cx, &mut plan, ty, bits, &scalars),
        _ => insert_each(cx, &mut plan, ty, base, &scalars),
    };
    carry_out(cx, plan, result, value);
}

/// Makes a vector from scalars and the lanes of a constant, by joining neighbours until one is left.
fn interleave_lanes(cx: &Context<'_>, plan: &mut Plan, ty: Type, constant: u128, scalars: &[Option<Value>]) -> Input {
    let mut bits = ty.lane().bits();
    let mut runs: SmallVec<[Run; 4]> = SmallVec::new();
    for (lane, scalar) in (0..).zip(scalars) {
        runs.push(match *scalar {
            Some(scalar) => lowest_lane(cx, plan, scalar),
            None => Run { input: Input::Constant(constant >> (lane * bits) & ty.lane().mask()), is_clean: true },
        });
    }

    while runs.len() > 1 {
        runs = runs.chunks(2).map(|pair| join(plan, bits, pair[0], pair[1])).collect();
        bits *= 2;
    }
    runs[0].input
}

fn insert_each(cx: &Context<'_>, plan: &mut Plan, ty: Type, mut vector: Input, scalars: &[Option<Value>]) -> Input {
    let lane_type = ty.lane();
    for (lane, scalar) in (0..).zip(scalars) {
        let Some(scalar) = *scalar else { continue };
        let operands = [vector, Input::Value(scalar), Input::Immediate(lane.into())];
        vector = match lane_type {
            Type::I8 => plan.vector(X::Pinsrb, &operands),
            Type::I16 => plan.vector(X::Pinsrw, &operands),
            Type::I32 | Type::I64 if cx.has(SSE4_1) => plan.vector(X::Pinsr.of(exact_width(lane_type)), &operands),
            _ => {
                let lowest = lowest_lane(cx, plan, scalar).input;
                let pattern = pattern_of(ty, |at| Some(if at == lane { 16 } else { at * lane_type.bytes() }));
                plan_shuffle(cx, plan, &pattern, [vector, lowest])
            }
        };
    }
    vector
}

/// Between a vector and an integer. The other casts share their operand's register.
pub fn bitcast(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    let op = if ty.is_int() { X::MovFromXmm } else { X::MovToXmm };
    let source = cx.reg(cx.func.operand(value, 0));
    cx.define(value, op.of(full_width(ty)), &[source.into()]);
}

/// Puts one run of so many bits after another.
fn join(plan: &mut Plan, bits: u32, low: Run, high: Run) -> Run {
    match (low.input, high.input) {
        (Input::Constant(low), Input::Constant(high)) => {
            Run { input: Input::Constant(high << bits | low), is_clean: true }
        }
        (_, ZERO) if low.is_clean => low,
        _ => {
            let input = plan.vector(X::Punpckl.of(Width::from_bytes(bits / 8)), &[low.input, high.input]);
            Run { input, is_clean: low.is_clean && high.is_clean }
        }
    }
}

/// SSE2 inserts nothing smaller than a word.
fn insert_pairs_of_bytes(plan: &mut Plan, base: Input, scalars: &[Option<Value>]) -> Input {
    let mut vector = base;
    for (word, pair) in (0..).zip(scalars.chunks(2)) {
        let place = Input::Immediate(word);
        let low = pair[0].map(|scalar| plan.general(X::Movzx8.of(W32), &[Input::Value(scalar)]));
        let high = pair.get(1).copied().flatten();
        let high = high.map(|scalar| plan.general(X::Shl.of(W32), &[Input::Value(scalar), Input::Immediate(8)]));
        let mut kept = |mask: i64| {
            let old = plan.general(X::Pextrw, &[base, place]);
            plan.general(X::And.of(W32), &[old, Input::Immediate(mask)])
        };

        let bytes = match (low, high) {
            (None, None) => continue,
            (Some(low), Some(high)) => [low, high],
            (Some(low), None) => [low, kept(0xff00)],
            (None, Some(high)) => [kept(0x00ff), high],
        };
        let both = plan.general(X::Or.of(W32), &bytes);
        vector = plan.vector(X::Pinsrw, &[vector, both, place]);
    }
    vector
}
