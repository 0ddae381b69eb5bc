//! The two ends of a block. A block with one way in carries on from its predecessor; a join starts from the plan.

use cranelift_entity::EntityRef;

use super::record::{BlockRecord, Held};
use super::state::{Assigner, BEYOND, DEAD, ValueState};
use crate::allocate::program::Origin;
use crate::mir::{Block, PReg, Reg, RegSet};

/// What the predecessors of a join that have been assigned already have in common.
struct Consensus {
    first: [Reg; PReg::LIMIT],
    held_by_first: RegSet,
    /// Registers that hold the same value in all of them.
    agreed: RegSet,
}

impl Assigner<'_, '_> {
    /// `planned` is the plan for the block's entry. `dirty` marks, with the join's number, values that some
    /// predecessor has not stored.
    pub(super) fn assign_block(&mut self, block: Block, planned: &[(Reg, PReg)], dirty: &mut [Option<Block>]) {
        self.block = block;
        self.leftovers = RegSet::EMPTY;
        self.step = self.program.first_step(block);
        self.find_next_uses();
        for &(value, home) in planned {
            self.set_home(value, Some(home));
        }
        let first_action = self.record.actions.len();
        let first_held = self.record.held.len();
        match self.program.arrivals.at(block) {
            [] => {}
            [only] => self.continue_from(only.from),
            _ => {
                self.start_join(planned, dirty);
                self.record_held();
            }
        }
        let entry = first_held..self.record.held.len();
        for step in self.program.first_step(block)..self.program.exit_step(block) {
            self.step = step;
            self.assign_step();
        }
        self.record_held();
        for reg in self.held.iter() {
            self.release(reg);
        }
        let actions = first_action..self.record.actions.len();
        let exit = entry.end..self.record.held.len();
        self.record.blocks.push(BlockRecord { actions, entry, exit });
    }

    fn record_held(&mut self) {
        let held =
            self.held.iter().map(|reg| Held { value: self.holders[reg.index()], reg, clean: self.clean.contains(reg) });
        self.record.held.extend(held);
    }

    /// The value's state, as it is past the end of the block if this is the block's first news of it.
    #[inline]
    fn touch(&mut self, value: Reg) -> &mut ValueState {
        let state = &mut self.values[value];
        if state.epoch != Some(self.block) {
            let next = if self.liveness.is_resident(value) { BEYOND } else { DEAD };
            *state = ValueState { reg: None, home: None, next, epoch: Some(self.block) };
        }
        state
    }

    /// Leaves each value's `next` as it is on entry, so that `DEAD` means not live there.
    fn find_next_uses(&mut self) {
        for &value in self.liveness.live_out(self.block) {
            self.touch(value).next = BEYOND;
        }
        for step in (self.step..=self.program.exit_step(self.block)).rev() {
            let mentions = self.program.mention_range(step);
            for index in mentions.clone() {
                self.next_uses[index] = self.touch(self.program.mentions[index].value).next;
            }
            for mention in &self.program.mentions[mentions] {
                self.values[mention.value].next = if mention.role.is_def() { DEAD } else { step };
            }
        }
    }

    fn continue_from(&mut self, predecessor: Block) {
        for index in self.record.blocks[predecessor.index()].exit.clone() {
            let Held { value, reg, clean } = self.record.held[index];
            if self.touch(value).next != DEAD {
                self.hold(reg, value, clean);
            }
        }
    }

    fn survey_predecessors(&self, dirty: &mut [Option<Block>]) -> Consensus {
        let mut consensus =
            Consensus { first: [Reg::NONE; PReg::LIMIT], held_by_first: RegSet::EMPTY, agreed: RegSet::ALL };
        let earlier = self.program.arrivals.at(self.block).iter().take_while(|arrival| arrival.from < self.block);
        for (position, arrival) in earlier.enumerate() {
            let mut same = RegSet::EMPTY;
            for held in self.record.exit(arrival.from) {
                if position == 0 {
                    consensus.first[held.reg.index()] = held.value;
                    consensus.held_by_first.insert(held.reg);
                }
                if consensus.first[held.reg.index()] == held.value {
                    same.insert(held.reg);
                }
                if !held.clean {
                    dirty[held.value.index()] = Some(self.block);
                }
            }
            consensus.agreed &= same;
        }
        consensus
    }

    fn start_join(&mut self, planned: &[(Reg, PReg)], dirty: &mut [Option<Block>]) {
        let consensus = self.survey_predecessors(dirty);
        for &(value, home) in planned {
            if !(self.held | self.deferred).contains(home) {
                self.hold_on_entry(home, value, dirty);
            }
        }
        let deferred = self.deferred;
        for &(value, _) in planned.iter().filter(|(_, home)| deferred.contains(*home)) {
            let free = self.program.allowed(value) - self.held - self.deferred;
            let as_before = (consensus.held_by_first & free).iter().find(|reg| consensus.first[reg.index()] == value);
            let unused = free - consensus.held_by_first - self.plan.occupancy.busy_in_block(self.block);
            if let Some(reg) = as_before.or_else(|| self.cheapest(value, unused)).or_else(|| self.cheapest(value, free))
            {
                self.hold_on_entry(reg, value, dirty);
            }
        }
        if self.program.arrivals.closes_cycle(self.block) {
            return;
        }
        // What every predecessor has in the same register stays there for nothing.
        for reg in (consensus.agreed - self.held).iter() {
            let value = consensus.first[reg.index()];
            let clean = dirty[value.index()] != Some(self.block);
            let state = *self.touch(value);
            if state.next != DEAD && state.reg.is_none() {
                self.hold(reg, value, clean);
            }
        }
    }

    fn hold_on_entry(&mut self, reg: PReg, value: Reg, dirty: &[Option<Block>]) {
        let program = &*self.program;
        let block = self.block;
        let is_stored = |value: Reg| dirty[value.index()] != Some(block);
        let data = &program.values[value];
        let clean = if data.origin == Origin::Parameter && data.block == block {
            // Only a register's worth of parameters are looked up, so the search is no worse than the edges' moves.
            let column = program.func.blocks[block].parameters.iter().position(|&other| other == value);
            let column = column.expect("a parameter is among its block's");
            program.arrivals.at(block).iter().all(|arrival| {
                let argument = program.func.blocks[arrival.from].edges[arrival.edge as usize].arguments[column];
                arrival.from < block && self.cells.of(argument) == self.cells.of(value) && is_stored(argument)
            })
        } else {
            is_stored(value)
        };
        self.hold(reg, value, clean);
    }
}
