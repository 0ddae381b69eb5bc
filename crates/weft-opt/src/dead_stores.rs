//! Deletes writes that nothing can read.
//!
//! A write is dead if its slot is never read, or if every way on from it overwrites the place or ends its
//! life before anything may look. Only a write to a slot, or through a pointer that is written through
//! again, is followed; each for a bounded number of instructions.

use crate::changed::Changed;
use crate::context::Context;
use crate::memory::{Aliases, Object, Place};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use weft_ir::{Block, Function, FunctionFlags, Op, Value, reverse_postorder};

const LONGEST_WALK: u32 = 128;
/// So many are compared with each other, which is far more than a walk passes.
const WRITES_AT_ONCE: usize = 1 << 12;

fn is_plain_write(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Store | Op::MemCopy | Op::MemMove | Op::MemSet) && !func.access(value).volatile
}

pub fn remove_dead_stores(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let writes: Vec<Value> = func.all_instructions().filter(|&value| is_plain_write(func, value)).collect();
    if writes.is_empty() || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Changed::Nothing;
    }
    let aliases = cx.analyses.aliases(func);
    let mut search = Search::new(func, &aliases);
    let is_read = slots_read(func, &aliases);
    let (mut dead, mut lags, mut is_hollow) = (Vec::new(), Vec::new(), vec![false; func.slots.len()]);
    for (write, ref place, has_rival) in writes.chunks(WRITES_AT_ONCE).flat_map(|it| find_rivals(func, &aliases, it)) {
        search.passed.clear();
        let is_dead = match place.object {
            Object::Slot(slot) if !is_read[slot.index()] && aliases.is_private(place) => {
                is_hollow[slot.index()] = true;
                true
            }
            Object::Slot(_) => search.is_dead(write, place),
            _ => has_rival && search.is_dead(write, place),
        };
        if is_dead && cx.spend("dead stores") {
            dead.push(write);
            lags.extend(search.passed.iter().filter(|_| func.is_for_debugger()).map(|&passed| (passed, place.object)));
        }
    }
    lags.into_iter().for_each(|(passed, object)| object.lag_at(func, passed));
    func.disown_slots(|slot| is_hollow[slot.index()]);
    dead.iter().for_each(|&write| func.remove(write));
    Changed::Instructions.only_if(!dead.is_empty())
}

/// Each write, its place, and whether another of them may hide it.
fn find_rivals(func: &Function, aliases: &Aliases<'_>, writes: &[Value]) -> Vec<(Value, Place, bool)> {
    let mut found: Vec<_> = writes.iter().map(|&write| (write, aliases.place(func, write), false)).collect();
    // Writes to one word meet here; so do a block operation and all through its pointer.
    let mut counts: FxHashMap<(Option<Value>, Object, Option<i64>), u32> = FxHashMap::default();
    let key = |place: &Place, is_wide: bool| (place.base, place.object, (!is_wide).then_some(place.offset >> 3));
    for (write, place, _) in &found {
        *counts.entry(key(place, func.op(*write) != Op::Store)).or_default() += 1;
    }
    for (_, place, has_rival) in &mut found {
        let count = |is_wide| counts.get(&key(place, is_wide)).copied().unwrap_or(0);
        *has_rival = count(false) + count(true) > 1;
    }
    found
}

/// By slot: whether an instruction that is given its address may read it.
fn slots_read(func: &Function, aliases: &Aliases<'_>) -> Vec<bool> {
    let mut is_read = vec![false; func.slots.len()];
    for value in func.all_instructions().take_while(|_| !func.slots.is_empty()) {
        let first = match func.op(value) {
            Op::Load => 0,
            Op::MemCopy | Op::MemMove | Op::Call => 1,
            _ => continue,
        };
        for operand in func.operands(value).skip(first) {
            if let Object::Slot(slot) = aliases.object(func, operand) {
                is_read[slot.index()] = true;
            }
        }
    }
    is_read
}

struct Search<'a> {
    func: &'a Function,
    aliases: &'a Aliases<'a>,
    /// By block: its place in reverse postorder, and the last write whose walk entered it.
    blocks: Vec<(u32, Option<Value>)>,
    pending: Vec<Option<Value>>,
    /// The instructions that the walk has met.
    passed: Vec<Value>,
}

impl<'a> Search<'a> {
    fn new(func: &'a Function, aliases: &'a Aliases<'a>) -> Self {
        let mut blocks = vec![(u32::MAX, None); func.block_count()];
        reverse_postorder(func).iter().zip(0..).for_each(|(block, index)| blocks[block.index()].0 = index);
        Search { func, aliases, blocks, pending: Vec::new(), passed: Vec::new() }
    }

    fn is_dead(&mut self, write: Value, place: &Place) -> bool {
        let func = self.func;
        self.pending.clear();
        self.pending.push(func.next(write));
        for _ in 0..LONGEST_WALK {
            let Some(Some(value)) = self.pending.pop() else { return true };
            let op = func.op(value);
            self.passed.push(value);
            if op.is_arithmetic() {
                self.pending.push(func.next(value));
            } else if self.aliases.may_read(func, value, place) {
                return false;
            } else if let Some(block) = func.block_of(value).filter(|_| op.is_terminator()) {
                if !self.leave(block, write, place) {
                    return false;
                }
            } else if !self.hides(value, write, place) {
                self.pending.push(func.next(value));
            }
        }
        false
    }

    fn hides(&self, later: Value, write: Value, place: &Place) -> bool {
        match self.func.op(later) {
            Op::EndLifetime => self.aliases.place(self.func, later).object == place.object,
            _ => {
                later != write && is_plain_write(self.func, later) && self.aliases.place(self.func, later).covers(place)
            }
        }
    }

    /// Queues the successors. Round a cycle the pointer may change, and the loop may never end.
    fn leave(&mut self, block: Block, write: Value, place: &Place) -> bool {
        let may_go_round = place.base.is_none() && self.aliases.is_private(place);
        let edges = self.func.outgoing(block);
        for &edge in edges.iter().take(LONGEST_WALK as usize) {
            let target = self.func.target(edge);
            if self.blocks[target.index()].0 <= self.blocks[block.index()].0 && !may_go_round {
                return false;
            } else if self.blocks[target.index()].1.replace(write) != Some(write) {
                self.pending.push(self.func.first(target));
            }
        }
        edges.len() <= LONGEST_WALK as usize
    }
}
