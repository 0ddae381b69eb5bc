//! Whether adjacent loads or stores can be made as one.
//!
//! The wide access stands after the last of them. So every access moves down or stays, and two can change their order
//! only if the earlier one passes the place that the later one had. That is all there is to check.

use super::pack::{Facts, Scalars, WideAccess};
use crate::limits::slp::{FRESH_SLOT_BYTES, NEARBY_INSTRUCTIONS, PACKED_ACCESS_REACH};
use crate::memory::{Based, Object, Place};
use weft_ir::{Access, Class, Op, Value};

/// The access that stands for these, which are adjacent and in the order of their addresses.
///
/// `seed` has the stores that will be made as one if these accesses are.
pub fn widen(facts: &Facts<'_>, accesses: &[Value], seed: &[Value]) -> Option<WideAccess> {
    let Facts { func, order, aliases, .. } = *facts;
    let span = order.span(accesses);
    if !order.share_segment(accesses) || span.end - span.start > PACKED_ACCESS_REACH {
        return None;
    }

    // A load does not pass stores that move down further than it does.
    let is_store = func.op(accesses[0]) == Op::Store;
    let leaves_seed_below = is_store || order.span(seed).end > span.end;
    for &passed in order.between(span.clone()) {
        if !matches!(func.op(passed).class(), Class::Read | Class::Effect)
            || leaves_seed_below && seed.contains(&passed)
        {
            continue;
        }
        for &access in accesses.iter().filter(|&&access| order.after(access) <= order.before(passed)) {
            // A store may give memory a new type, so the type rules do not let anything move down past one.
            let place = aliases.place(func, access);
            if aliases.may_write(func, passed, &place.untyped()) || is_store && aliases.may_read(func, passed, &place) {
                return None;
            }
        }
    }

    let lowest = accesses[0];
    let tag = accesses.iter().fold(func.access(lowest).tag, |tag, &access| tag.union(func.access(access).tag));
    let access = Access { volatile: false, tag };
    Some(WideAccess { pointer: func.operand(lowest, 0), offset: func.offset(lowest), access })
}

/// Whether the load reads what has probably just been stored in narrower pieces, which would stall a wide one.
pub fn reads_fresh_object(facts: &Facts<'_>, load: Value) -> bool {
    let func = facts.func;
    let Place { object, .. } = facts.aliases.place(func, load);
    match object {
        Object::Slot(slot) => func.slots[slot].size <= FRESH_SLOT_BYTES,
        Object::Argument(index) => func.signature.by_value.iter().any(|copied| copied.argument == index),
        _ => false,
    }
}

/// Adjacent loads, in the order of their addresses, among which are all of these. The others are found nearby, so the
/// wide load touches no byte that the program does not.
pub fn covering_loads(facts: &Facts<'_>, loads: &[Value]) -> Option<Scalars> {
    let Facts { func, order, .. } = *facts;
    let lane = func.ty(loads[0]);
    let size = i64::from(lane.bytes());
    let first = Based::of(func, loads[0])?;
    let element_of = |load: Value| {
        let distance = first.distance_to(Based::of(func, load)?)?;
        if distance % size == 0 && !func.instruction(load).is_aligned_load() { Some(distance / size) } else { None }
    };

    let elements: Vec<i64> = loads.iter().map(|&load| element_of(load)).collect::<Option<_>>()?;
    let lowest = *elements.iter().min()?;
    let highest = *elements.iter().max()?;
    let count = ((highest - lowest + 1) as u64).next_power_of_two() as i64;
    if count == 1 || count > 2 * loads.len() as i64 {
        return None;
    }

    let span = order.span(loads);
    let nearby = order.between(span.start.saturating_sub(NEARBY_INSTRUCTIONS)..span.end + NEARBY_INSTRUCTIONS);
    let is_sibling = |&&other: &&Value| {
        func.op(other) == Op::Load && func.ty(other) == lane && order.share_segment(&[loads[0], other])
    };
    let load_of = |element: i64| match elements.iter().position(|&own| own == element) {
        Some(index) => Some(loads[index]),
        None => nearby.iter().filter(is_sibling).copied().find(|&other| element_of(other) == Some(element)),
    };
    let from = |start: i64| (start..start + count).map(load_of).collect::<Option<Scalars>>();
    let covering = from(lowest).or_else(|| from(highest + 1 - count))?;

    // Two loads of one element may see different values.
    if loads.iter().all(|load| covering.contains(load)) { Some(covering) } else { None }
}
