//! Finds the wide loads that would wait for a recent store.
//!
//! A processor forwards a store to a load that lies wholly within it. Any other load of those bytes waits until the store
//! has reached the cache, which takes longer than a few vector instructions save.

use super::pack::{Facts, Pack, Packs};
use crate::limits::slp::{NEARBY_INSTRUCTIONS, STALL_SEARCH_IN_LOOP, STALLING_ITERATIONS};
use crate::loops::Evolution;
use crate::memory::Based;
use weft_ir::{Op, Value};

pub fn would_stall(facts: &Facts<'_>, packs: &Packs, loads: Pack) -> bool {
    let Facts { func, order, nest, .. } = *facts;
    let data = &packs[loads];
    let lowest = data.scalars[0];
    let Some(address) = Based::of(func, lowest) else { return false };

    // `travel` is how far the addresses have moved on since the store ran.
    let is_stalled_by = |store: Value, travel: i64| {
        let Some((start, bytes)) = bytes_written(facts, packs, store) else { return false };
        let Some(distance) = address.distance_to(start) else { return false };
        let low = distance.saturating_sub(travel);
        let high = low.saturating_add(bytes);
        let size = i64::from(data.ty.bytes());
        let overlaps = low < size && high > 0;
        let covers = low <= 0 && high >= size;
        overlaps && !covers
    };

    let first_load = order.span(&data.scalars).start;
    let recent = order.between(first_load.saturating_sub(NEARBY_INSTRUCTIONS)..first_load);
    if recent.iter().any(|&store| is_stalled_by(store, 0)) {
        return true;
    }

    let Some(nest) = nest else { return false };
    let Some(of) = nest.loops.of(order.block(func, data.point)) else { return false };
    let recurrence = Evolution { func, nest, of }.address(func.operand(lowest, 0));
    let Some(stride) = recurrence.and_then(|recurrence| recurrence.stride(func)) else { return false };
    let stalls_later = |store| (1..=STALLING_ITERATIONS).any(|age| is_stalled_by(store, stride.saturating_mul(age)));
    nest.instructions(func, of).take(STALL_SEARCH_IN_LOOP).any(stalls_later)
}

/// Where a store starts, and its size, once it is packed. None for any other instruction.
fn bytes_written(facts: &Facts<'_>, packs: &Packs, store: Value) -> Option<(Based, i64)> {
    let func = facts.func;
    if func.op(store) != Op::Store {
        return None;
    }
    let (lowest, ty) = match packs.lane_of(store) {
        Some(lane) => (packs[lane.pack].scalars[0], packs[lane.pack].ty),
        None => (store, func.ty(func.operand(store, 1))),
    };
    Some((Based::of(func, lowest)?, ty.bytes().into()))
}
