//! For debuggers: which value each variable has at each place, worked out while the variables are still in slots.
//!
//! A variable is cut into *cells* at the edges of all its accesses: one for a scalar, and about one for each member of a
//! structure. An assignment to a cell, or a join where assignments meet, governs one range of
//! [positions](super::places), less the ranges nested in it. At an assignment the value is the one stored. At a join it
//! is that of any load in the range, which promotion will replace by the block's parameter; without such a load the
//! cell is dead there, and unknown.
//!
//! Cost: that of placing parameters, under the same kind of budget. A cell that overdraws it stays unknown.

use super::pieces::Pieces;
use super::places::Positions;
use super::survey::{Field, SlotAccess};
use crate::limits::scalar::{
    BINDING_JOINS_PER_ACCESS, BINDING_PLACES_PER_VALUE, BINDING_SHARED_JOINS, BOUND_VARIABLE_BYTES,
};
use crate::memory::accessed_value;
use crate::ssa::Frontiers;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use std::ops::Range;
use weft_ir::source::{Binding, Extension, Held, LocalData, Origins, Part, Place};
use weft_ir::{Block, Dominators, Function, Op, Slot, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    slot: Slot,
    offset: u64,
    end: u64,
}

/// A load or a store that covers a cell.
#[derive(Clone, Copy)]
struct Access {
    cell: Cell,
    field: Field,
    block: Block,
    /// The first position at which the cell is known to have the value.
    position: u32,
    value: Value,
    kind: AccessKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessKind {
    Store,
    /// It will be replaced by the value that reaches it.
    WholeLoad,
    /// It will be computed from that value, where it stands.
    PartialLoad,
}

impl Access {
    fn part(&self) -> Part {
        let Cell { offset, end, .. } = self.cell;
        let skipped = (offset - self.field.offset) as u8;
        Part { offset: offset as u16, bytes: (end - offset) as u8, skipped, extension: Extension::None }
    }

    fn is_exact(&self) -> bool {
        self.field.offset == self.cell.offset && self.field.end() == self.cell.end
    }
}

/// An assignment or a join, the positions that it dominates, and the access that tells its value.
struct Version {
    positions: Range<u32>,
    witness: Option<Access>,
}

/// Neighbouring positions, and the index of the innermost version around them.
struct Stretch {
    positions: Range<u32>,
    version: usize,
}

/// Disjoint ranges of positions, in order, and for each the access that tells the value there.
#[derive(Default)]
struct Findings {
    ranges: Vec<Range<u32>>,
    witnesses: Vec<Access>,
}

impl Findings {
    fn add(&mut self, range: Range<u32>, witness: Access) {
        if self.ranges.last().is_none_or(|last| last.end <= range.start) {
            self.ranges.push(range);
            self.witnesses.push(witness);
        }
    }
}

/// Binds the variables that are about to leave their slots, which are those with these accesses.
pub fn bind_variables(func: &mut Function, dominators: &Dominators, accesses: &[SlotAccess], pieces: &Pieces) {
    let Some(mut origins) = func.origins.take_if(|origins| origins.is_for_debugger()) else { return };
    let mut is_tracked = vec![false; func.slots.len()];
    for access in accesses.iter().filter(|access| access.field.ty != Type::VOID) {
        let slot = &func.slots[access.field.slot];
        is_tracked[access.field.slot.index()] = slot.local.is_some() && slot.size <= BOUND_VARIABLE_BYTES;
    }

    let is_first_time = !origins.is_bound && origins.places.values().all(|place| place.call.is_none());
    origins.is_bound = true;
    let positions = if is_first_time {
        let is_assignment = |func: &Function, value| written_slot(func, value).is_some_and(|it| is_tracked[it.index()]);
        let positions = Positions::renumbering(func, &mut origins, dominators, is_assignment);
        origins.places[Place::ENTRY].memory_lags = has_parameters_in_slots(func, &is_tracked);
        Some(positions)
    } else if is_tracked.contains(&true) {
        Some(Positions::beside_places(func, &origins, dominators))
    } else {
        None
    };

    if let Some(positions) = positions {
        let is_wanted = |access: &&SlotAccess| access.field.ty != Type::VOID && is_tracked[access.field.slot.index()];
        let accesses = accesses_by_cell(func, accesses.iter().filter(is_wanted), pieces, &positions);
        let mut binder = Binder::new(func, dominators, positions);
        for own in accesses.chunk_by(|one, other| one.cell == other.cell) {
            binder.bind(own, &mut origins);
        }
    }
    func.origins = Some(origins);
}

/// A value that is stored to a slot, and the same bits in the type in which they will be kept.
pub struct Reinterpretation {
    pub slot: Slot,
    pub stored: Value,
    pub kept: Value,
}

/// Binds to the kept value too, since the stored one dies as that is made.
pub fn bind_reinterpretations(func: &mut Function, reinterpretations: &[Reinterpretation]) {
    let mut kept_values = FxHashMap::default();
    for &Reinterpretation { slot, stored, kept } in reinterpretations {
        kept_values.extend(func.variable_in(slot).map(|variable| ((variable, stored), kept)));
    }
    let Some(origins) = func.origins.as_mut().filter(|_| !kept_values.is_empty()) else { return };
    for index in 0..origins.bindings.len() {
        let binding = origins.bindings[index];
        if let Held::Value(value, 0) = binding.held
            && let Some(&kept) = kept_values.get(&(binding.variable, value))
        {
            origins.bindings.push(Binding { held: Held::Value(kept, 0), ..binding });
        }
    }
}

fn written_slot(func: &Function, value: Value) -> Option<Slot> {
    if !matches!(func.op(value), Op::Store | Op::MemCopy) {
        return None;
    }
    let (slot, _) = func.as_slot_address(func.operand(value, 0))?;
    Some(slot)
}

/// Those that stay in memory are not there yet on entry.
fn has_parameters_in_slots(func: &Function, is_tracked: &[bool]) -> bool {
    let mut on_entry = func.instructions(func.entry()).filter(|&it| func.location(it) == Place::ENTRY.location(false));
    on_entry.any(|value| written_slot(func, value).is_some_and(|slot| !is_tracked[slot.index()]))
}

/// Sorted by cell, then by position.
fn accesses_by_cell<'a>(
    func: &Function,
    accesses: impl Iterator<Item = &'a SlotAccess> + Clone,
    pieces: &Pieces,
    positions: &Positions,
) -> Vec<Access> {
    let mut edges: Vec<(Slot, u64)> = Vec::new();
    for SlotAccess { field, .. } in accesses.clone() {
        edges.extend([(field.slot, field.offset), (field.slot, field.end())]);
    }
    edges.sort_unstable();
    edges.dedup();

    let mut found = Vec::new();
    for &SlotAccess { instruction, field } in accesses {
        let piece = pieces.all[pieces.after(field.slot, field.offset).start];
        let (kind, position) = match func.op(instruction) {
            Op::Store => (AccessKind::Store, positions.after(instruction)),
            _ if piece.ty == Some(field.ty) => (AccessKind::WholeLoad, positions.of(instruction)),
            _ => (AccessKind::PartialLoad, positions.of(instruction)),
        };
        let block = func.block_of(instruction).expect("a surveyed instruction");
        let value = accessed_value(func, instruction);

        let mut offset = field.offset;
        let later = &edges[edges.partition_point(|&edge| edge <= (field.slot, offset))..];
        for &(slot, end) in later.iter().take_while(|&&edge| edge <= (field.slot, field.end())) {
            found.push(Access { cell: Cell { slot, offset, end }, field, block, position, value, kind });
            offset = end;
        }
    }
    found.sort_by_key(|access| (access.cell, access.position));
    found
}

struct Binder<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    positions: Positions,
    frontiers: Frontiers,
    /// By block: the last cell found to have a join there.
    joined: Vec<Option<Cell>>,
    joins_left: usize,
    places_left: usize,
}

impl<'a> Binder<'a> {
    fn new(func: &'a Function, dominators: &'a Dominators, positions: Positions) -> Binder<'a> {
        Binder {
            func,
            dominators,
            positions,
            frontiers: Frontiers::new(func, dominators),
            joined: vec![None; func.block_count()],
            joins_left: BINDING_SHARED_JOINS,
            places_left: BINDING_PLACES_PER_VALUE * func.value_count(),
        }
    }

    /// Binds one cell wherever its version has a value.
    fn bind(&mut self, accesses: &[Access], origins: &mut Origins) {
        let Some(places_left) = self.places_left.checked_sub(self.positions.search_cost()) else { return };
        self.places_left = places_left;
        let Some(mut versions) = self.versions(accesses) else { return };
        let stretches = flatten(&versions);

        // A member that has been taken out of a wider value often outlives that value.
        let mut extracted = Findings::default();
        for &load in accesses.iter().filter(|access| access.kind != AccessKind::Store) {
            let begun = &stretches[..stretches.partition_point(|stretch| stretch.positions.start <= load.position)];
            let Some(around) = begun.last().filter(|around| load.position < around.positions.end) else { continue };
            let witness = &mut versions[around.version].witness;
            if load.kind == AccessKind::WholeLoad {
                witness.get_or_insert(load);
            } else if witness.is_none_or(|witness| !witness.is_exact()) {
                let below = self.positions.below(self.dominators, load.block);
                extracted.add(below.start.max(around.positions.start)..below.end.min(around.positions.end), load);
            }
        }

        let mut assigned = Findings::default();
        for stretch in stretches {
            if let Some(witness) = versions[stretch.version].witness {
                assigned.add(stretch.positions, witness);
            }
        }
        self.add_bindings(&assigned, origins);
        self.add_bindings(&extracted, origins);
    }

    fn add_bindings(&self, findings: &Findings, origins: &mut Origins) {
        let Some(any) = findings.witnesses.first() else { return };
        let LocalData { variable, call } = origins.locals[self.func.slots[any.cell.slot].local.unwrap()];
        for run in self.positions.places_within(origins, call.expand(), &findings.ranges) {
            let witness = findings.witnesses[run.range];
            let held = Held::Value(witness.value, 0);
            let binding = Binding { variable, first: run.first, last: run.last, held, part: witness.part() };
            origins.bindings.push(binding);
            if witness.is_exact() {
                add_unextended(self.func, binding, witness.value, &mut origins.bindings);
            }
        }
    }

    /// The versions of one cell, in the order of their starts. None if it overdraws the budget.
    fn versions(&mut self, accesses: &[Access]) -> Option<Vec<Version>> {
        let mut versions = Vec::new();
        for join in self.joins(accesses)? {
            versions.push(Version { positions: self.positions.below(self.dominators, join), witness: None });
        }
        for &store in accesses.iter().filter(|access| access.kind == AccessKind::Store) {
            let end = self.positions.below(self.dominators, store.block).end;
            versions.push(Version { positions: store.position..end, witness: Some(store) });
        }
        versions.sort_by_key(|version| version.positions.start);
        Some(versions)
    }

    /// The iterated dominance frontier of the cell's stores.
    fn joins(&mut self, accesses: &[Access]) -> Option<Vec<Block>> {
        let cell = accesses[0].cell;
        let stores = accesses.iter().filter(|access| access.kind == AccessKind::Store);
        let mut pending: Vec<Block> = stores.map(|store| store.block).collect();
        pending.dedup();

        let mut steps = self.joins_left + BINDING_JOINS_PER_ACCESS * accesses.len();
        let mut joins = Vec::new();
        let mut frontier = Vec::new();
        while steps > 0
            && let Some(block) = pending.pop()
        {
            self.frontiers.take(self.dominators, block, usize::MAX, &mut frontier);
            steps = steps.saturating_sub(frontier.len());
            for join in frontier.drain(..) {
                if self.joined[join.index()] != Some(cell) {
                    self.joined[join.index()] = Some(cell);
                    joins.push(join);
                    pending.push(join);
                }
            }
        }

        self.frontiers.restore();
        self.joins_left = self.joins_left.min(steps);
        (steps > 0).then_some(joins)
    }
}

/// For a value that is `(long)(n + 1)`, also binds to `n + 1` and to `n`. The length of an array is such a value, and
/// is seldom kept once the array exists.
fn add_unextended(func: &Function, binding: Binding, value: Value, bindings: &mut Vec<Binding>) {
    let extension = match func.op(value) {
        Op::SExt => Extension::Signed,
        Op::ZExt => Extension::Unsigned,
        _ => return,
    };
    let narrow = func.operand(value, 0);
    if func.ty(value) != Type::I64 || func.ty(narrow) != Type::I32 {
        return;
    }

    let part = Part { extension, ..binding.part };
    let held = Held::Value(narrow, 0);
    bindings.push(Binding { held, part, ..binding });
    let addend = func.salvaged(held, |value| value == narrow);
    if addend != held {
        bindings.push(Binding { held: addend, part, ..binding });
    }
}

/// Cuts nested versions into disjoint stretches, in order.
fn flatten(versions: &[Version]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut done = 0;
    // One more start, past every position, closes what is still open.
    for (index, start) in versions.iter().map(|version| version.positions.start).chain([u32::MAX]).enumerate() {
        while let Some(&innermost) = open.last() {
            let end = versions[innermost].positions.end.min(start);
            if done < end {
                stretches.push(Stretch { positions: done..end, version: innermost });
                done = end;
            }
            if versions[innermost].positions.end > start {
                break;
            }
            open.pop();
        }
        done = start;
        open.push(index);
    }
    stretches
}
