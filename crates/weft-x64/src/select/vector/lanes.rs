//! The operations that move lanes: shuffles, splats, and the ways between a lane and a scalar.

use smallvec::SmallVec;
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Mem, Operand};
use weft_target::x86_64::Repertoire;
use weft_target::x86_64::features::SSE4_1;

use super::counts::ShiftCounts;
use super::instructions::{self, Domain};
use super::operand;
use super::pattern::{GROUP, Lane, Lanes, Pattern, wanted};
use super::plan::{Input, Plan, ZERO};
use super::search::Search;
use crate::legalize::is_mask;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::{exact_width, full_width, loading, offset_by, sized};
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

fn repertoire(cx: &Context<'_>, ty: Type) -> Repertoire {
    Repertoire { features: cx.func.features, bytes: ty.bytes().max(GROUP) }
}

fn vector_input(cx: &Context<'_>, plan: &mut Plan, vector: Value) -> Input {
    cx.func.as_vector_bytes(vector).map_or(Input::Value(vector), |bytes| plan.constant(bytes))
}

/// Plans the value of this type whose lanes are those that `source` gives for their numbers.
fn plan_shuffle(cx: &Context<'_>, plan: &mut Plan, ty: Type, source: impl Fn(u32) -> Option<Lane>) -> Input {
    let lanes: Lanes = (0..ty.lane_count()).map(source).collect();
    Search { plan, features: cx.func.features, domain: Domain::of(ty) }
        .shuffle(&Pattern::from_lanes(&lanes, ty.lane().bytes()))
}

/// The lanes of a group, or all of them if there are fewer.
fn group_type(ty: Type) -> Type {
    Type::vector(ty.lane(), ty.lane_count().min(GROUP / ty.lane().bytes()))
}

/// Plans the group with this number, of a vector of type `ty`.
fn plan_group(cx: &Context<'_>, plan: &mut Plan, ty: Type, source: Input, number: u32) -> Input {
    if let Some(bytes) = plan.constant_bytes(source, ty.bytes()) {
        return plan.constant(&bytes[(number * GROUP) as usize..][..GROUP as usize]);
    }
    let group = group_type(ty);
    plan_shuffle(cx, plan, group, |lane| Some(Lane { source, index: number * group.lane_count() + lane }))
}

/// The scalar in the lowest lane of a vector register.
fn lowest_lane(cx: &Context<'_>, plan: &mut Plan, scalar: Value) -> Run {
    let ty = cx.func.ty(scalar);
    if let Some(bits) = cx.func.as_bits(scalar) {
        Run { input: Input::Constant(bits), is_clean: true }
    } else if ty.is_float() {
        Run { input: Input::Value(scalar), is_clean: false }
    } else if let Some(load) = operand::absorbable_load(cx, scalar).filter(|_| ty.bytes() >= 4) {
        Run { input: plan.vector(X::FLoad.of(exact_width(ty)), &[Input::Loaded(load)]), is_clean: true }
    } else {
        let input = plan.vector(X::MovToXmm.of(full_width(ty)), &[Input::Value(scalar)]);
        Run { input, is_clean: ty.bytes() >= 4 }
    }
}

/// Whether the vector is a register of masks, with each lane cut in two.
fn is_halved_mask(func: &Function, vector: Value) -> bool {
    let ty = func.ty(vector);
    if func.op(vector) != Op::VectorBitcast || ty.bytes() < GROUP {
        return false;
    }
    let mask = func.operand(vector, 0);
    func.ty(mask).lane_count() * 2 == ty.lane_count() && is_mask(func, mask)
}

/// Plans a shuffle that truncates masks. Packing saturates, which leaves 0 and -1 as they are.
fn pack_masks(cx: &Context<'_>, plan: &mut Plan, shuffle: Value) -> Option<Input> {
    let func = cx.func;
    let (first, second) = func.operand_pair(shuffle);
    let op = match func.ty(shuffle).lane() {
        Type::I8 => X::Packsswb,
        Type::I16 => X::Packssdw,
        _ => return None,
    };
    let unit = repertoire(cx, func.ty(first));
    let keeps_lower_halves = (0..).zip(func.shuffle_indices(shuffle)).all(|(lane, &index)| index == 2 * lane);
    let reads_masks = is_halved_mask(func, first) && is_halved_mask(func, second);
    if !keeps_lower_halves || !reads_masks || !unit.has_integers(Type::I8) {
        return None;
    }

    // Each group gets eight bytes from either source.
    let source = plan.sized(op, unit.bytes, &[Input::Value(first), Input::Value(second)]);
    let groups = unit.bytes / GROUP;
    let quadwords = Type::vector(Type::I64, func.ty(shuffle).bytes().div_ceil(8));
    Some(plan_shuffle(cx, plan, quadwords, |place| Some(Lane { source, index: place % groups * 2 + place / groups })))
}

/// Selects a shuffle of a load that reads neighbouring lanes, once or again and again, as another load.
fn try_load_lanes(cx: &mut Context<'_>, shuffle: Value, lanes: &[Option<Lane>]) -> bool {
    let ty = cx.func.ty(shuffle);
    let Some(Lane { source: source @ Input::Value(vector), index: first }) = lanes[0] else { return false };
    let Some(load) = operand::absorbable_load(cx, vector) else { return false };

    let repeats_after =
        |&count: &u32| wanted(lanes).all(|(place, lane)| lane == Lane { source, index: first + place % count });
    let Some(count) = (0..=ty.lane_count().ilog2()).map(|power| 1 << power).find(repeats_after) else { return false };
    let opcode = if first + count > cx.func.ty(vector).lane_count() || ty.bytes() < 4 {
        None
    } else if count == ty.lane_count() {
        Some(loading(ty))
    } else {
        let opcode = instructions::broadcast_load(repertoire(cx, ty), Domain::of(ty), count * ty.lane().bytes());
        opcode.map(|opcode| sized(opcode, ty.bytes()).into())
    };

    let Some(opcode) = opcode else { return false };
    let place = offset_by(cx.place_of(load), first * ty.lane().bytes());
    cx.define(shuffle, opcode, &[place.into()]);
    true
}

pub fn shuffle(cx: &mut Context<'_>, value: Value) {
    let func = cx.func;
    let mut plan = Plan::default();
    if let Some(result) = pack_masks(cx, &mut plan, value) {
        return plan.carry_out(cx, result, value);
    }

    let count = func.ty(func.operand(value, 0)).lane_count();
    let sources = [0, 1].map(|index| {
        let vector = func.operand(value, index);
        if func.op(vector) == Op::Undef { None } else { Some(vector_input(cx, &mut plan, vector)) }
    });
    let lane_at = |index: u32| Some(Lane { source: sources[(index / count) as usize]?, index: index % count });
    let lanes: Lanes = func.shuffle_indices(value).iter().map(|&index| lane_at(index.into())).collect();

    if !try_load_lanes(cx, value, &lanes) {
        let result = plan_shuffle(cx, &mut plan, func.ty(value), |lane| lanes[lane as usize]);
        plan.carry_out(cx, result, value);
    }
}

/// Legalization has left only what one instruction does.
pub fn permute(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    let size = ty.lane().bytes();
    let unit = repertoire(cx, ty);
    let mut plan = Plan::default();
    let [first, second, indices] = [0, 1, 2].map(|index| Input::Value(cx.func.operand(value, index)));

    let result = match (ty.bytes(), size) {
        (GROUP, 1) if first == second => {
            // The top bit of an index would clear its byte.
            let index_bits = plan.constant(&[GROUP as u8 - 1; GROUP as usize]);
            let reduced = plan.vector(X::Pand, &[indices, index_bits]);
            plan.vector(X::Pshufb, &[first, reduced])
        }
        (GROUP, 4) if first == second => plan.vector(X::Vpermilp.of(W32), &[first, indices]),
        (32.., _) if first == second => {
            plan.sized(instructions::permutation(Domain::of(ty), size), unit.bytes, &[indices, first])
        }
        _ => plan.sized(instructions::permutation_of_two(Domain::of(ty), size), unit.bytes, &[first, indices, second]),
    };
    plan.carry_out(cx, result, value);
}

pub fn splat(cx: &mut Context<'_>, shift_counts: &ShiftCounts, value: Value) {
    let scalar = cx.func.operand(value, 0);
    let count = shift_counts.requested(value);
    if let Some(count) = count {
        let extended = cx.zero_extended(scalar);
        cx.code.emit_to(X::MovToXmm.of(W64), count, &[extended.into()]);
    }
    // Shifts may have been its only users.
    if cx.assigned(value).is_none() {
        return;
    }

    let ty = cx.func.ty(value);
    let unit = repertoire(cx, ty);
    if let Some(opcode) = instructions::broadcast_load(unit, Domain::of(ty), ty.lane().bytes())
        && let Some(load) = operand::absorbable_load(cx, scalar)
    {
        let place = cx.place_of(load);
        return cx.define(value, sized(opcode, unit.bytes), &[place.into()]);
    }

    let mut plan = Plan::default();
    let result = if let Some(extraction) = absorbable_extraction(cx, scalar) {
        let source = vector_input(cx, &mut plan, cx.func.operand(extraction, 0));
        plan_shuffle(cx, &mut plan, ty, |_| Some(Lane { source, index: cx.func.aux(extraction) }))
    } else if ty.lane().is_int() && unit.has_avx512(ty.lane()) {
        plan.sized(X::VpbroadcastGeneral.of(exact_width(ty.lane())), unit.bytes, &[Input::Value(scalar)])
    } else {
        let source = lowest_lane(cx, &mut plan, scalar).input;
        plan_shuffle(cx, &mut plan, ty, |_| Some(Lane { source, index: 0 }))
    };
    plan.carry_out(cx, result, value);
}

/// The `extract` that gives the bits of a scalar, if nothing else needs them.
fn absorbable_extraction(cx: &Context<'_>, mut scalar: Value) -> Option<Value> {
    if cx.func.op(scalar) == Op::Bitcast && cx.matcher.is_absorbable(scalar) {
        scalar = cx.func.operand(scalar, 0);
    }
    if cx.func.op(scalar) == Op::Extract && cx.matcher.is_absorbable(scalar) { Some(scalar) } else { None }
}

/// Selects a cast of a lane to a float without leaving the vector registers, and says whether it is one.
pub fn try_extract_as_float(cx: &mut Context<'_>, cast: Value) -> bool {
    let extraction = absorbable_extraction(cx, cx.func.operand(cast, 0)).filter(|_| cx.func.ty(cast).is_float());
    if let Some(extraction) = extraction {
        extract_as(cx, cast, extraction);
    }
    extraction.is_some()
}

/// Stores a shuffle that takes one of the upper parts of a register, and says whether it is one.
pub fn try_store_part(cx: &mut Context<'_>, place: Mem, shuffle: Value) -> bool {
    let ty = cx.func.ty(shuffle);
    let source = cx.func.operand(shuffle, 0);
    let indices = cx.func.shuffle_indices(shuffle);
    let part = u32::from(indices[0]) / ty.lane_count();
    let is_part = (part * ty.lane_count()..).zip(indices).all(|(lane, &index)| lane == u32::from(index));
    let is_upper = (1..cx.func.ty(source).bytes() / ty.bytes()).contains(&part);
    if ty.bytes() < GROUP || !is_part || !is_upper || !cx.matcher.is_absorbable(shuffle) {
        return false;
    }

    let unit = repertoire(cx, cx.func.ty(source));
    let form = sized(instructions::extraction(unit, Domain::of(ty), ty.bytes()), unit.bytes);
    let source = cx.reg(source);
    cx.code.emit(form, &[place.into(), source.into(), Operand::Imm(part.into())]);
    true
}

pub fn extract(cx: &mut Context<'_>, value: Value) {
    extract_as(cx, value, value);
}

/// Defines a value as the bits that an `extract` gives.
fn extract_as(cx: &mut Context<'_>, value: Value, extraction: Value) {
    let ty = cx.func.ty(value);
    let vector = cx.func.operand(extraction, 0);
    let index = cx.func.aux(extraction);
    if let Some(load) = operand::absorbable_load(cx, vector) {
        let place = offset_by(cx.place_of(load), index * ty.bytes());
        return cx.define(value, loading(ty), &[place.into()]);
    }

    let mut plan = Plan::default();
    let whole = vector_input(cx, &mut plan, vector);
    let lanes_per_group = GROUP / ty.bytes();
    let source = plan_group(cx, &mut plan, cx.func.ty(vector), whole, index / lanes_per_group);
    let lane = index % lanes_per_group;

    let number = Input::Immediate(lane.into());
    let result = match ty {
        Type::I8 if index > 0 && cx.has(SSE4_1) => plan.general(X::Pextrb, &[source, number]),
        Type::I8 if index > 0 => {
            let pair = plan.general(X::Pextrw, &[source, Input::Immediate((lane / 2).into())]);
            if lane.is_multiple_of(2) { pair } else { plan.general(X::Shr.of(W32), &[pair, Input::Immediate(8)]) }
        }
        Type::I16 if index > 0 => plan.general(X::Pextrw, &[source, number]),
        Type::I32 | Type::I64 if lane > 0 && cx.has(SSE4_1) => {
            plan.general(X::Pextr.of(exact_width(ty)), &[source, number])
        }
        _ => {
            let lowered = plan_shuffle(cx, &mut plan, ty, |_| Some(Lane { source, index: lane }));
            if ty.is_float() { lowered } else { plan.general(X::MovFromXmm.of(full_width(ty)), &[lowered]) }
        }
    };
    plan.carry_out(cx, result, value);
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
    let is_padded = cx.func.aux(insertion) == 0 && cx.func.as_splat_bits(base) == Some(0);
    if is_padded && cx.func.ty(scalar).bytes() >= 4 { operand::absorbable_load(cx, scalar) } else { None }
}

pub fn insert(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    if let Some(load) = padded_load(cx, value) {
        let place = cx.place_of(load);
        return cx.define(value, X::FLoad.of(exact_width(ty.lane())), &[place.into()]);
    }

    let Insertions { base, scalars } = insertions(cx, value);
    let mut plan = Plan::default();
    let base = if cx.func.op(base) == Op::Undef { ZERO } else { vector_input(cx, &mut plan, base) };

    // No instruction inserts above the lowest group, so each is made by itself.
    let group = group_type(ty);
    let mut lanes = Lanes::new();
    for (number, scalars) in (0..).zip(scalars.chunks(group.lane_count() as usize)) {
        let mut lowest = Lane { source: base, index: number * group.lane_count() };
        if scalars.iter().any(Option::is_some) {
            let old = if scalars.contains(&None) { plan_group(cx, &mut plan, ty, base, number) } else { ZERO };
            lowest = Lane { source: insert_in_group(cx, &mut plan, group, old, scalars), index: 0 };
        }
        lanes.extend((0..group.lane_count()).map(|lane| Some(Lane { index: lowest.index + lane, ..lowest })));
    }
    let result = plan_shuffle(cx, &mut plan, ty, |lane| lanes[lane as usize]);
    plan.carry_out(cx, result, value);
}

fn insert_in_group(cx: &Context<'_>, plan: &mut Plan, ty: Type, base: Input, scalars: &[Option<Value>]) -> Input {
    let are_integers = ty.lane().is_int() && !scalars.contains(&None);
    match base {
        _ if are_integers
            && cx.has(SSE4_1)
            && let Some(first) = scalars[0] =>
        {
            let lowest = lowest_lane(cx, plan, first).input;
            let others: SmallVec<[Option<Value>; 16]> =
                [None].into_iter().chain(scalars[1..].iter().copied()).collect();
            insert_each(cx, plan, ty, lowest, &others)
        }
        _ if ty.lane() == Type::I8 && !cx.has(SSE4_1) => insert_pairs_of_bytes(plan, base, scalars),
        Input::Constant(bits) if ty.lane().bytes() >= 4 => interleave_lanes(cx, plan, ty, bits, scalars),
        _ => insert_each(cx, plan, ty, base, scalars),
    }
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
            Type::I32 | Type::I64 if cx.has(SSE4_1) => {
                let inserted = operand::absorbable_load(cx, scalar).map_or(Input::Value(scalar), Input::Loaded);
                plan.vector(X::Pinsr.of(exact_width(lane_type)), &[vector, inserted, Input::Immediate(lane.into())])
            }
            Type::F32 if lane > 0 && cx.has(SSE4_1) => {
                plan.vector(X::Insertps, &[vector, Input::Value(scalar), Input::Immediate((lane << 4).into())])
            }
            _ => {
                let lowest = lowest_lane(cx, plan, scalar).input;
                let inserted = Lane { source: lowest, index: 0 };
                plan_shuffle(cx, plan, ty, |index| {
                    Some(if index == lane { inserted } else { Lane { source: vector, index } })
                })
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
