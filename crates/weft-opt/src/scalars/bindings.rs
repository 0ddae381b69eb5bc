//! For debuggers: which value each variable has at each place, worked out while the variables are still in slots.
//!
//! Places are numbered anew, in preorder of the dominator tree and with a new one after each assignment. An assignment,
//! or a join where assignments meet, then governs one range of places, less the ranges nested in it. At an assignment
//! the value is the one stored. At a join it is that of any load in the range, which promotion will replace by the
//! block's parameter; without such a load the variable is dead there, and unknown.
//!
//! Cost: that of placing parameters, under the same kind of budget. A variable that overdraws it stays unknown.

use super::survey::{SlotAccess, Survey};
use crate::context::Context;
use crate::limits::scalar::{BINDING_JOINS_PER_ACCESS, BINDING_SHARED_JOINS, BOUND_VARIABLE_BYTES};
use crate::memory::accessed_value;
use crate::ssa::Frontiers;
use cranelift_entity::{EntityRef, PrimaryMap};
use weft_ir::source::{Binding, Held, Origins, Place, PlaceData};
use weft_ir::{Block, Dominators, Function, Op, Slot, Value};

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

/// Neighbouring places, and the index of the innermost version around them.
struct Stretch {
    start: u32,
    end: u32,
    version: usize,
}

pub fn bind_variables(func: &mut Function, cx: &Context<'_>) {
    let is_due = |origins: &mut Box<Origins>| origins.is_for_debugger() && !origins.is_bound;
    let Some(mut origins) = func.origins.take_if(is_due) else { return };
    origins.is_bound = true;
    let has_inlined_code = origins.places.values().any(|place| place.call.is_some());
    if !func.slots.is_empty() && !has_inlined_code {
        bind(func, &mut origins, &cx.analyses.dominators(func));
    }
    func.origins = Some(origins);
}

fn bind(func: &mut Function, origins: &mut Origins, dominators: &Dominators) {
    let is_tracked = whole_variables(func, dominators);
    let Renumbering { starts, mut accesses } = renumber(func, origins, dominators, &is_tracked);
    accesses.sort_by_key(|access| access.slot);

    let mut binder = Binder {
        dominators,
        starts,
        frontiers: Frontiers::new(func, dominators),
        joined: vec![None; func.block_count()],
        budget: BINDING_SHARED_JOINS,
    };
    for own in accesses.chunk_by(|one, other| one.slot == other.slot) {
        if let Some(versions) = binder.versions(own) {
            add_bindings(func, origins, own, versions);
        }
    }

    // Parameters that stay in memory are not there yet.
    let is_stored_on_entry = |value: Value| {
        matches!(func.op(value), Op::Store | Op::MemCopy)
            && func.location(value) == Place::ENTRY.location(false)
            && func.as_slot_address(func.operand(value, 0)).is_some_and(|(slot, _)| !is_tracked[slot.index()])
    };
    origins.places[Place::ENTRY].memory_lags = func.instructions(func.entry()).any(is_stored_on_entry);
}

/// Binds one variable wherever its version has a value.
fn add_bindings(func: &Function, origins: &mut Origins, accesses: &[Access], mut versions: Vec<Version>) {
    let stretches = flatten(&versions);
    for load in accesses.iter().filter(|access| !access.is_store) {
        let begun = &stretches[..stretches.partition_point(|stretch| stretch.start <= load.place)];
        if let Some(around) = begun.last()
            && load.place < around.end
        {
            versions[around.version].value.get_or_insert(load.value);
        }
    }

    let slot = &func.slots[accesses[0].slot];
    let variable = origins.locals[slot.local.unwrap()].variable;
    for stretch in stretches {
        let Some(value) = versions[stretch.version].value else { continue };
        let first = Place::from_u32(stretch.start);
        let last = Place::from_u32(stretch.end - 1);
        origins.bindings.push(Binding { variable, first, last, held: Held::Value(value, 0), bytes: slot.size as u8 });
    }
}

/// By slot: whether it is a variable that is only ever read and written whole.
fn whole_variables(func: &Function, dominators: &Dominators) -> Vec<bool> {
    let survey = Survey::new(func, dominators);
    let mut is_whole = Vec::with_capacity(func.slots.len());
    for (slot, data) in &func.slots {
        is_whole.push(data.local.is_some() && data.size <= BOUND_VARIABLE_BYTES && !survey.is_pinned(slot));
    }

    for &SlotAccess { instruction, field } in &survey.accesses {
        if func.op(instruction) != Op::EndLifetime {
            is_whole[field.slot.index()] &= field.offset == 0 && field.end() == func.slots[field.slot].size;
        }
    }
    for &operation in &survey.block_operations {
        for (slot, _) in func.operands(operation).filter_map(|operand| func.as_slot_address(operand)) {
            is_whole[slot.index()] = false;
        }
    }
    is_whole
}

struct Renumbering {
    /// Each block's first place, by preorder and with the end last.
    starts: Vec<u32>,
    /// In the order of their places.
    accesses: Vec<Access>,
}

fn renumber(func: &mut Function, origins: &mut Origins, dominators: &Dominators, is_tracked: &[bool]) -> Renumbering {
    let mut places: PrimaryMap<Place, PlaceData> = PrimaryMap::with_capacity(origins.places.len());
    places.push(origins.places[Place::ENTRY]);
    let mut starts = Vec::with_capacity(func.block_count() + 1);
    let mut accesses = Vec::new();

    for &block in dominators.preorder() {
        // The old place that the latest new one stands for, while instructions may still join that.
        let mut open = None;
        if block == func.entry() {
            open = Some(Place::ENTRY);
            starts.push(0);
        } else {
            starts.push(places.len() as u32);
        }

        let mut next = func.first(block);
        while let Some(value) = next {
            next = func.next(value);
            let Some(old) = Place::of(func.location(value)) else { continue };
            if open != Some(old) {
                open = Some(old);
                places.push(origins.places[old]);
            }
            let place = Place::new(places.len() - 1);
            func.set_location(value, place.location(false));

            let Some(slot) = accessed_slot(func, value).filter(|slot| is_tracked[slot.index()]) else { continue };
            let is_store = func.op(value) == Op::Store;
            let mut first_known = place.as_u32();
            // An assignment shows from the next place on. Parameters have their values from the start.
            if is_store && place != Place::ENTRY {
                open = None;
                first_known += 1;
            }
            accesses.push(Access { slot, block, place: first_known, value: accessed_value(func, value), is_store });
        }
    }
    starts.push(places.len() as u32);

    let unreachable = func.blocks().filter(|&block| !dominators.is_reachable(block));
    let stranded: Vec<Value> = unreachable.flat_map(|block| func.instructions(block)).collect();
    for value in stranded {
        func.set_location(value, Place::ENTRY.location(false));
    }
    // Arguments that are passed by value in memory have been bound for the whole function.
    for binding in &mut origins.bindings {
        binding.last = Place::new(places.len() - 1);
    }
    origins.places = places;
    Renumbering { starts, accesses }
}

/// The slot that a load or a store names.
fn accessed_slot(func: &Function, value: Value) -> Option<Slot> {
    if !matches!(func.op(value), Op::Load | Op::Store) {
        return None;
    }
    let (slot, _) = func.as_slot_address(func.operand(value, 0))?;
    Some(slot)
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
    fn start_of(&self, block: Block) -> u32 {
        self.starts[self.dominators.preorder_index(block) as usize]
    }

    /// The place after those of all the blocks that this one dominates.
    fn end_of(&self, block: Block) -> u32 {
        self.starts[self.dominators.preorder_index(block) as usize + self.dominators.subtree(block).len()]
    }

    /// The versions of one variable, in the order of their starts. None if it overdraws the budget.
    fn versions(&mut self, accesses: &[Access]) -> Option<Vec<Version>> {
        let mut versions = Vec::new();
        for join in self.joins(accesses)? {
            versions.push(Version { start: self.start_of(join), end: self.end_of(join), value: None });
        }
        for store in accesses.iter().filter(|access| access.is_store) {
            versions.push(Version { start: store.place, end: self.end_of(store.block), value: Some(store.value) });
        }
        versions.sort_by_key(|version| version.start);
        Some(versions)
    }

    /// The iterated dominance frontier of the variable's stores.
    fn joins(&mut self, accesses: &[Access]) -> Option<Vec<Block>> {
        let slot = accesses[0].slot;
        let mut pending: Vec<Block> =
            accesses.iter().filter(|access| access.is_store).map(|store| store.block).collect();
        pending.dedup();

        let mut steps = self.budget + BINDING_JOINS_PER_ACCESS * accesses.len();
        let mut joins = Vec::new();
        let mut frontier = Vec::new();
        while steps > 0
            && let Some(block) = pending.pop()
        {
            self.frontiers.take(self.dominators, block, usize::MAX, &mut frontier);
            steps = steps.saturating_sub(frontier.len());
            for join in frontier.drain(..) {
                if self.joined[join.index()] != Some(slot) {
                    self.joined[join.index()] = Some(slot);
                    joins.push(join);
                    pending.push(join);
                }
            }
        }

        self.frontiers.restore();
        self.budget = self.budget.min(steps);
        (steps > 0).then_some(joins)
    }
}

/// Cuts nested versions into disjoint stretches, in order.
fn flatten(versions: &[Version]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut done = 0;
    // One more start, past every place, closes what is still open.
    for (index, start) in versions.iter().map(|version| version.start).chain([u32::MAX]).enumerate() {
        while let Some(&innermost) = open.last() {
            let end = versions[innermost].end.min(start);
            if done < end {
                stretches.push(Stretch { start: done, end, version: innermost });
                done = end;
            }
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
