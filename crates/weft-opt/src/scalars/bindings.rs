//! For debuggers: which value each variable has at each place, worked out while the variables are still in slots.
//!
//! Places are numbered anew, in preorder of the dominator tree and with a new one after each assignment. An assignment,
//! or a join where assignments meet, then governs one range of places, less the ranges nested in it. At an assignment
//! the value is the one stored. At a join it is that of any load in the range, which promotion will replace by the
//! block's parameter; without such a load the variable is dead there, and unknown.
//!
//! Cost: that of placing parameters, under the same kind of budget. A variable that overdraws it stays unknown.

use super::survey::Survey;
use crate::context::Context;
use crate::ssa::Frontiers;
use cranelift_entity::{EntityRef, PrimaryMap};
use weft_ir::source::{Binding, Held, Origins, Place, PlaceData};
use weft_ir::{Block, Dominators, Function, Op, Slot, Value};

const JOINS_PER_ACCESS: usize = 8;
const SHARED_JOINS: usize = 1 << 15;

/// The size of the largest variable that one register may hold.
const LARGEST_BOUND: u64 = 16;

/// A load or a store of a whole variable.
#[derive(Clone, Copy)]
struct Access {
    slot: Slot,
    block: Block,
    /// The first place at which the variable is known to have the value.
    place: u32,
    value: Value,
    is_store: bool,
}

/// An assignment or a join, and the places that it dominates.
struct Version {
    start: u32,
    end: u32,
    value: Option<Value>,
}

pub fn bind_variables(func: &mut Function, cx: &Context<'_>) {
    let Some(mut origins) = func.origins.take_if(|it| it.is_for_debugger() && !it.is_bound) else { return };
    origins.is_bound = true;
    if func.slots.is_empty() || origins.places.values().any(|place| place.call.is_some()) {
        return func.origins = Some(origins);
    }
    let dominators = cx.analyses.dominators(func);
    let is_tracked = whole_variables(func, &dominators);
    let (starts, mut accesses) = renumber(func, &mut origins, &dominators, &is_tracked);
    accesses.sort_by_key(|access| access.slot);
    let (frontiers, joined) = (Frontiers::new(func, &dominators), vec![None; func.block_count()]);
    let mut binder = Binder { dominators: &dominators, starts, frontiers, joined, budget: SHARED_JOINS };
    for own in accesses.chunk_by(|one, other| one.slot == other.slot) {
        let (slot, Some(mut versions)) = (&func.slots[own[0].slot], binder.versions(own)) else { continue };
        let (variable, bytes) = (origins.locals[slot.local.unwrap()].variable, slot.size as u8);
        let stretches = flatten(&versions);
        for load in own.iter().filter(|access| !access.is_store) {
            let before = &stretches[..stretches.partition_point(|it| it.0 <= load.place)];
            if let Some(&(.., version)) = before.last().filter(|it| load.place < it.1) {
                versions[version].value.get_or_insert(load.value);
            }
        }
        origins.bindings.extend(stretches.into_iter().filter_map(|(start, end, version)| {
            let (first, last) = (Place::from_u32(start), Place::from_u32(end - 1));
            Some(Binding { variable, first, last, held: Held::Value(versions[version].value?, 0), bytes })
        }));
    }
    // Parameters that stay in memory are not there yet.
    let is_stored_on_entry = |value: Value| {
        let is_store =
            matches!(func.op(value), Op::Store | Op::MemCopy) && func.location(value) == Place::ENTRY.location(false);
        is_store && func.as_slot_address(func.operand(value, 0)).is_some_and(|(slot, _)| !is_tracked[slot.index()])
    };
    origins.places[Place::ENTRY].memory_lags = func.instructions(func.entry()).any(is_stored_on_entry);
    func.origins = Some(origins);
}

/// By slot: whether it is a variable that is only ever read and written whole.
fn whole_variables(func: &Function, dominators: &Dominators) -> Vec<bool> {
    let survey = Survey::new(func, dominators);
    let mut is_whole: Vec<bool> = func
        .slots
        .iter()
        .map(|(slot, data)| data.local.is_some() && data.size <= LARGEST_BOUND && !survey.pinned[slot.index()])
        .collect();
    for &(access, field) in survey.accesses.iter().filter(|it| func.op(it.0) != Op::EndLifetime) {
        let is_plain = func.as_slot_address(func.operand(access, 0)).is_some() && field.offset == 0;
        is_whole[field.slot.index()] &= is_plain && field.end() == func.slots[field.slot].size;
    }
    let ends = survey.block_operations.iter().flat_map(|&operation| func.operands(operation));
    ends.filter_map(|end| func.as_slot_address(end)).for_each(|(slot, _)| is_whole[slot.index()] = false);
    is_whole
}

/// Gives each block's first place, by preorder and with the end last, and the accesses in the order of their places.
fn renumber(
    func: &mut Function,
    origins: &mut Origins,
    dominators: &Dominators,
    is_tracked: &[bool],
) -> (Vec<u32>, Vec<Access>) {
    let mut places: PrimaryMap<Place, PlaceData> = PrimaryMap::with_capacity(origins.places.len());
    places.push(origins.places[Place::ENTRY]);
    let (mut starts, mut accesses) = (Vec::with_capacity(func.block_count() + 1), Vec::new());
    for &block in dominators.preorder() {
        let mut current = (block == func.entry()).then_some(Place::ENTRY);
        starts.push(if current.is_some() { 0 } else { places.len() as u32 });
        let mut next = func.first(block);
        while let Some(value) = next {
            next = func.next(value);
            let Some(old) = Place::of(func.location(value)) else { continue };
            if current.replace(old) != Some(old) {
                places.push(origins.places[old]);
            }
            let (place, op) = (Place::new(places.len() - 1), func.op(value));
            func.set_location(value, place.location(false));
            let address = matches!(op, Op::Load | Op::Store).then(|| func.as_slot_address(func.operand(value, 0)));
            let Some((slot, _)) = address.flatten().filter(|(slot, _)| is_tracked[slot.index()]) else { continue };
            // Parameters have their values from the start.
            let takes_effect_later = op == Op::Store && place != Place::ENTRY;
            current = current.filter(|_| !takes_effect_later);
            let value = if op == Op::Store { func.operand(value, 1) } else { value };
            let place = place.as_u32() + u32::from(takes_effect_later);
            accesses.push(Access { slot, block, place, value, is_store: op == Op::Store });
        }
    }
    starts.push(places.len() as u32);
    let stranded = func.blocks().filter(|&block| !dominators.is_reachable(block));
    for value in stranded.flat_map(|block| func.instructions(block)).collect::<Vec<_>>() {
        func.set_location(value, Place::ENTRY.location(false));
    }
    // Arguments that are passed by value in memory have been bound for the whole function.
    origins.bindings.iter_mut().for_each(|binding| binding.last = Place::new(places.len() - 1));
    origins.places = places;
    (starts, accesses)
}

struct Binder<'a> {
    dominators: &'a Dominators,
    starts: Vec<u32>,
    frontiers: Frontiers,
    /// By block: the last variable found to have a join there.
    joined: Vec<Option<Slot>>,
    budget: usize,
}

impl Binder<'_> {
    /// In the order of their starts.
    fn versions(&mut self, accesses: &[Access]) -> Option<Vec<Version>> {
        let (dominators, slot) = (self.dominators, accesses[0].slot);
        let start_of = |block, skipped| self.starts[dominators.preorder_index(block) as usize + skipped];
        let end_of = |block| start_of(block, dominators.subtree(block).len());
        let stores = accesses.iter().filter(|access| access.is_store);
        let mut pending: Vec<Block> = stores.clone().map(|store| store.block).collect();
        pending.dedup();
        let (mut versions, mut found) = (Vec::new(), Vec::new());
        let mut steps = self.budget + JOINS_PER_ACCESS * accesses.len();
        while let Some(block) = pending.pop().filter(|_| steps > 0) {
            self.frontiers.take(dominators, block, usize::MAX, &mut found);
            steps = steps.saturating_sub(found.len());
            for join in found.drain(..).filter(|join| self.joined[join.index()].replace(slot) != Some(slot)) {
                versions.push(Version { start: start_of(join, 0), end: end_of(join), value: None });
                pending.push(join);
            }
        }
        self.frontiers.restore();
        versions.extend(stores.map(|it| Version { start: it.place, end: end_of(it.block), value: Some(it.value) }));
        versions.sort_by_key(|version| version.start);
        self.budget = self.budget.min(steps);
        (steps > 0).then_some(versions)
    }
}

/// The disjoint ranges of places, in order, each with the innermost version around it.
fn flatten(versions: &[Version]) -> Vec<(u32, u32, usize)> {
    let (mut stretches, mut open, mut done) = (Vec::new(), Vec::<usize>::new(), 0);
    for (index, start) in versions.iter().map(|version| version.start).chain([u32::MAX]).enumerate() {
        while let Some(&innermost) = open.last() {
            let end = versions[innermost].end.min(start);
            stretches.extend((done < end).then_some((done, end, innermost)));
            done = done.max(end);
            if versions[innermost].end > start {
                break;
            }
            open.pop();
        }
        done = start;
        open.push(index);
    }
    stretches
}
