//! Recognizing the three shapes.

use super::usage::{Usages, whole_slot};
use crate::limits::memory::ELISION_SEARCH_STEPS;
use crate::memory::{Aliases, End, Object};
use rustc_hash::FxHashSet;
use std::iter::successors;
use weft_ir::{Block, Dominators, Function, Op, Slot, Value};

pub struct Elision {
    pub slot: Slot,
    /// The pointer to the memory that takes its place.
    pub stand_in: Value,
}

/// How far one way on from a copy has been followed.
struct Way {
    next: Value,
    /// The copy's source may have been written by now.
    is_stale: bool,
}

pub struct Search<'a> {
    pub func: &'a Function,
    pub aliases: Aliases<'a>,
    pub dominators: &'a Dominators,
    pub usages: &'a Usages,
    pub steps: &'a mut usize,
}

impl Search<'_> {
    /// Elisions of one shape only, since those of another could spoil them.
    pub fn plan(&mut self, copies: &[Value]) -> Vec<Elision> {
        let mut elisions = self.plan_end(copies, End::Destination);
        if elisions.is_empty() {
            elisions = self.plan_end(copies, End::Source);
        }
        if elisions.is_empty() {
            elisions.extend(self.returned_slot(copies));
        }
        elisions
    }

    /// The slots at this end of their copies that the other end can stand in for. No slot both goes and stands in.
    fn plan_end(&mut self, copies: &[Value], end: End) -> Vec<Elision> {
        let mut elisions = Vec::new();
        let mut gone = FxHashSet::default();
        let mut standing_in = FxHashSet::default();
        for &copy in copies {
            let Some(slot) = whole_slot(self.func, copy, end) else { continue };
            let stand_in = self.func.operand(copy, end.other().operand());
            let own = Object::Slot(slot);
            let other = self.aliases.object(self.func, stand_in);
            let is_apart = other != own && other != Object::Untraced;
            if self.usages[slot].is_lost || !is_apart || gone.contains(&other) || standing_in.contains(&own) {
                continue;
            }

            let can_go = match end {
                End::Destination => self.is_only_read(copy, slot),
                End::Source => self.is_filled_then_copied(copy, slot),
            };
            if can_go {
                gone.insert(own);
                standing_in.insert(other);
                elisions.push(Elision { slot, stand_in });
            }
        }
        elisions
    }

    /// False once the budget is spent.
    fn step(&mut self) -> bool {
        *self.steps = self.steps.saturating_sub(1);
        *self.steps > 0
    }

    /// Whether the copy alone writes the slot, comes before all its readers, and the source lasts until they have read.
    fn is_only_read(&mut self, copy: Value, slot: Slot) -> bool {
        let func = self.func;
        let usage = &self.usages[slot];
        if usage.writes != [copy] {
            return false;
        }
        let home = func.block_of(copy).expect("a copy in a block");
        let namers = usage.namers.iter().copied().filter(|&namer| namer != copy && func.op(namer) != Op::EndLifetime);
        let mut unseen: FxHashSet<Value> = namers.collect();
        if !unseen.iter().all(|&namer| func.block_of(namer).is_some_and(|block| self.dominators.dominates(home, block)))
        {
            return false;
        }

        let source = self.aliases.block_place(func, copy, End::Source).untyped();
        let reads: FxHashSet<Value> = usage.reads.iter().copied().collect();
        let mut ways = vec![Way { next: func.next(copy).expect("a terminator follows"), is_stale: false }];
        let mut entered: FxHashSet<(Block, bool)> = FxHashSet::default();
        let last_step = self.steps.saturating_sub(ELISION_SEARCH_STEPS);

        while let Some(Way { next: value, is_stale }) = ways.pop() {
            let op = func.op(value);
            let writes = !op.is_arithmetic() && self.aliases.may_write(func, value, &source);
            // A call has copied its arguments before it writes anything.
            let reads_stale = reads.contains(&value) && (is_stale || writes && op != Op::Call);
            if !self.step() || *self.steps < last_step || reads_stale {
                return false;
            }

            if op.is_terminator() {
                for &edge in func.outgoing(func.block_of(value).expect("a terminator in a block")) {
                    // To come round to the copy's own block is to make a new copy, since no reader precedes it there.
                    let target = func.target(edge);
                    if target != home && self.dominators.dominates(home, target) && entered.insert((target, is_stale)) {
                        ways.push(Way { next: func.first(target).expect("a finished block"), is_stale });
                    }
                }
            } else if op != Op::EndLifetime || self.aliases.object(func, func.operand(value, 0)) != Object::Slot(slot) {
                unseen.remove(&value);
                ways.push(Way { next: func.next(value).expect("a terminator follows"), is_stale: is_stale || writes });
            }
        }
        unseen.is_empty()
    }

    /// Whether the slot is only written shortly before the copy, while nothing looks at the destination.
    fn is_filled_then_copied(&mut self, copy: Value, slot: Slot) -> bool {
        let func = self.func;
        let usage = &self.usages[slot];
        // After a write whose length varies, the rest of the slot holds what an earlier iteration of a loop left.
        let is_sized = |&write: &Value| self.aliases.place(func, write).size.is_some();
        if usage.reads != [copy] || usage.has_sums || usage.writes.is_empty() || !usage.writes.iter().all(is_sized) {
            return false;
        }

        let pointer = func.operand(copy, End::Destination.operand());
        let destination = self.aliases.block_place(func, copy, End::Destination).untyped();
        let mut unseen: FxHashSet<Value> = usage.writes.iter().copied().collect();
        for value in successors(func.previous(copy), |&value| func.previous(value)).take(ELISION_SEARCH_STEPS) {
            // Before its definition the destination's pointer cannot stand in.
            if value == pointer || !self.step() {
                return false;
            }
            let touches_destination =
                self.aliases.may_read(func, value, &destination) || self.aliases.may_write(func, value, &destination);
            if touches_destination || self.aliases.may_not_return(func, value) {
                return false;
            }
            unseen.remove(&value);
            if unseen.is_empty() {
                return true;
            }
        }
        false
    }

    /// The slot that each return copies to a `restrict` first parameter, if that has no other use and nothing can
    /// leave the function before the copy.
    fn returned_slot(&self, copies: &[Value]) -> Option<Elision> {
        let func = self.func;
        if func.restrict_parameters & 1 == 0 {
            return None;
        }
        let result = *func.parameters(func.entry()).first()?;
        let first_copy = copies.iter().copied().find(|&copy| func.operand(copy, 0) == result)?;
        let slot = whole_slot(func, first_copy, End::Source)?;

        let is_copy_out =
            |value| whole_slot(func, value, End::Source) == Some(slot) && func.operand(value, 0) == result;
        let is_harmless = |value: Value| match func.op(value) {
            Op::Return => {
                let mut earlier = successors(func.previous(value), |&value| func.previous(value));
                earlier.find(|&value| func.op(value) != Op::EndLifetime).is_some_and(is_copy_out)
            }
            Op::Trap => false,
            _ if is_copy_out(value) => true,
            _ => !self.aliases.may_not_return(func, value) && func.operands(value).all(|operand| operand != result),
        };
        let mut arguments = func.blocks().flat_map(|block| func.outgoing(block)).flat_map(|&edge| func.arguments(edge));

        if self.usages[slot].is_lost || !func.all_instructions().all(is_harmless) {
            return None;
        }
        if arguments.any(|argument| argument == result) {
            return None;
        }
        Some(Elision { slot, stand_in: result })
    }
}
