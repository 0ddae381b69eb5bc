//! Dead store elimination: deletes writes that nothing can read.
//!
//! ```text
//! b0: store %p, 1                   b0: br %c, b1, b2
//!     br %c, b1, b2           =>    b1: store %p, 2
//! b1: store %p, 2                   b2: store %p, 3
//! b2: store %p, 3
//! ```
//!
//! A write is dead if its slot is never read, or if every way on from it overwrites the place or ends its
//! life before anything may look. Only a write to a slot, or through a pointer that is written through
//! again, is followed; each for a bounded number of instructions.

use crate::changed::Changed;
use crate::context::Context;
use crate::limits::memory::{DEAD_STORE_STEPS, DEAD_STORE_WRITES_AT_ONCE};
use crate::memory::{Aliases, Object, Place};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Dominators, Function, FunctionFlags, Op, Value};
use weft_target::intrinsics::Effect;

fn is_plain_write(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet) && !func.access(value).volatile
}

struct Candidate {
    write: Value,
    place: Place,
}

pub fn remove_dead_stores(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let writes: Vec<Value> = func.all_instructions().filter(|&value| is_plain_write(func, value)).collect();
    if writes.is_empty() || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }
    let dominators = cx.analyses.dominators(func);
    let aliases = cx.analyses.aliases(func);
    let is_read = slots_read(func, &aliases);
    let mut search = Search::new(func, &dominators, &aliases);

    let mut dead = Vec::new();
    // For debuggers: where memory is not as the source has it, and which slots never are.
    let mut lags = Vec::new();
    let mut is_hollow = vec![false; func.slots.len()];
    for batch in writes.chunks(DEAD_STORE_WRITES_AT_ONCE) {
        for Candidate { write, place } in find_candidates(func, &aliases, batch) {
            search.passed.clear();
            let is_dead = match place.object {
                // It may lie outside its variable, or that may be out of scope.
                Object::Slot(_) if func.checks_addresses() => false,
                Object::Slot(slot) if !is_read[slot.index()] && aliases.is_private(&place) => {
                    is_hollow[slot.index()] = true;
                    true
                }
                _ => search.is_dead(write, &place),
            };
            if is_dead && cx.spend("dead stores") {
                dead.push(write);
                if func.is_for_debugger() {
                    lags.extend(search.passed.iter().map(|&passed| (passed, place.object)));
                }
            }
        }
    }

    for (passed, object) in lags {
        object.lag_at(func, passed);
    }
    func.disown_slots(|slot| is_hollow[slot.index()]);
    for &write in &dead {
        func.remove(write);
    }
    Changed::Instructions.only_if(!dead.is_empty())
}

/// Where writes meet that may hide one another.
#[derive(PartialEq, Eq, Hash)]
struct Neighbourhood {
    base: Option<Value>,
    object: Object,
    /// The eight bytes that a store begins in. None for a block operation, which may hide any store.
    word: Option<i64>,
}

/// The writes to slots, and those that another of these writes may hide.
fn find_candidates(func: &Function, aliases: &Aliases<'_>, writes: &[Value]) -> Vec<Candidate> {
    let anywhere = |place: &Place| Neighbourhood { base: place.base, object: place.object, word: None };
    let nearby = |place: &Place| Neighbourhood { word: Some(place.offset >> 3), ..anywhere(place) };

    let mut candidates = Vec::with_capacity(writes.len());
    let mut counts: FxHashMap<Neighbourhood, u32> =
        FxHashMap::with_capacity_and_hasher(writes.len(), Default::default());
    for &write in writes {
        let place = aliases.place(func, write);
        let neighbourhood = if func.op(write) == Op::Store { nearby(&place) } else { anywhere(&place) };
        *counts.entry(neighbourhood).or_default() += 1;
        candidates.push(Candidate { write, place });
    }

    let count = |neighbourhood| counts.get(&neighbourhood).copied().unwrap_or(0);
    candidates.retain(|Candidate { place, .. }| {
        matches!(place.object, Object::Slot(_)) || count(nearby(place)) + count(anywhere(place)) > 1
    });
    candidates
}

/// By slot: whether an instruction that is given its address may read it.
fn slots_read(func: &Function, aliases: &Aliases<'_>) -> Vec<bool> {
    let mut is_read = vec![false; func.slots.len()];
    if func.slots.is_empty() {
        return is_read;
    }
    for value in func.all_instructions() {
        let first_read = match func.op(value) {
            Op::Load => 0,
            Op::EffectIntrinsic if matches!(func.intrinsic_effect(value), Effect::Reads { .. }) => 0,
            Op::MemCopy | Op::MemMove | Op::Call => 1,
            _ => continue,
        };
        for operand in func.operands(value).skip(first_read) {
            if let Object::Slot(slot) = aliases.object(func, operand) {
                is_read[slot.index()] = true;
            }
        }
    }
    is_read
}

/// Follows every way on from one write.
struct Search<'a> {
    func: &'a Function,
    dominators: &'a Dominators,
    aliases: &'a Aliases<'a>,
    /// By block: the last write whose search entered it.
    entered_by: Vec<Option<Value>>,
    /// The next instruction on each way that is still open.
    pending: Vec<Value>,
    /// The instructions that the search has met.
    passed: Vec<Value>,
}

impl<'a> Search<'a> {
    fn new(func: &'a Function, dominators: &'a Dominators, aliases: &'a Aliases<'a>) -> Self {
        let entered_by = vec![None; func.block_count()];
        Search { func, dominators, aliases, entered_by, pending: Vec::new(), passed: Vec::new() }
    }

    fn is_dead(&mut self, write: Value, place: &Place) -> bool {
        let func = self.func;
        self.pending.clear();
        self.pending.extend(func.next(write));
        for _ in 0..DEAD_STORE_STEPS {
            let Some(value) = self.pending.pop() else { return true };
            self.passed.push(value);

            let op = func.op(value);
            if !op.is_arithmetic() && self.aliases.may_read(func, value, place) {
                return false;
            }
            if op.is_terminator() {
                let block = func.block_of(value).expect("a terminator in a block");
                if !self.follow_edges(block, write, place) {
                    return false;
                }
            } else if !self.hides(value, write, place) {
                self.pending.extend(func.next(value));
            }
        }
        false
    }

    fn hides(&self, later: Value, write: Value, place: &Place) -> bool {
        if self.func.op(later) == Op::EndLifetime {
            return self.aliases.place(self.func, later).object == place.object;
        }
        later != write && is_plain_write(self.func, later) && self.aliases.place(self.func, later).covers(place)
    }

    /// Queues the successors. False if some way cannot be followed.
    fn follow_edges(&mut self, block: Block, write: Value, place: &Place) -> bool {
        let edges = self.func.outgoing(block);
        if edges.len() > DEAD_STORE_STEPS {
            return false;
        }
        // Round a cycle the pointer may change, and the loop may never end.
        let may_go_round = place.base.is_none() && self.aliases.is_private(place);
        for &edge in edges {
            let target = self.func.target(edge);
            let retreats = self.dominators.order_index(target) <= self.dominators.order_index(block);
            if retreats && !may_go_round {
                return false;
            }
            if self.entered_by[target.index()] != Some(write) {
                self.entered_by[target.index()] = Some(write);
                self.pending.extend(self.func.first(target));
            }
        }
        true
    }
}
