//! Instructions that demand or destroy particular registers.

use smallvec::SmallVec;

use super::state::{Assigner, DEAD};
use crate::allocate::action::Place;
use crate::mir::{InstFlags, PReg, Reg, RegSet, Role};

impl Assigner<'_, '_> {
    /// Gets live values out of the way, then puts each fixed use in its register.
    pub(super) fn satisfy_fixed_uses(&mut self) {
        let step = self.program.steps[self.step as usize];
        let mut demanded = RegSet::EMPTY;
        let mut in_place = RegSet::EMPTY;
        let mut read_freely = RegSet::EMPTY;
        let mut sources = SmallVec::<[(PReg, Reg, Place); 8]>::new();
        self.killed = step.clobbers;
        for index in self.program.mention_range(self.step) {
            let mention = self.program.mentions[index];
            match mention.role {
                Role::UseIn(reg) => {
                    let is_left_over = self.leftovers.contains(reg) && self.holders[reg.index()] == mention.value;
                    let from = if is_left_over { Place::Reg(reg) } else { self.place(mention.value) };
                    demanded.insert(reg);
                    if from == Place::Reg(reg) {
                        in_place.insert(reg);
                    }
                    sources.push((reg, mention.value, from));
                    self.program.mentions[index].place = Some(reg);
                }
                Role::DefIn(reg) => self.killed.insert(reg),
                Role::Use | Role::Tied(_) => {
                    self.values[mention.value].reg.into_iter().for_each(|reg| read_freely.insert(reg))
                }
                Role::Def | Role::EarlyDef => {}
            }
        }
        let early = if step.flags.contains(InstFlags::EARLY_CLOBBERS) { step.clobbers } else { RegSet::EMPTY };
        let overwritten = (demanded | early) - in_place;
        self.locked |= demanded | early;
        self.record.unsaved -= (demanded | self.killed) & self.program.registers.callee_saved;
        for reg in (self.held & (overwritten | self.killed)).iter() {
            if self.held.contains(reg) {
                self.clear_out(reg, overwritten.contains(reg), read_freely.contains(reg));
            }
        }
        for &(reg, value, from) in &sources {
            self.moves.add(Place::Reg(reg), from, self.program.values[value].bytes);
        }
        self.flush_moves();
        // The registers that the fixed uses came from have served their purpose.
        let free_uses = self.program.mentions_at(self.step).iter().filter(|mention| mention.fixed().is_none());
        self.locked =
            free_uses.filter_map(|mention| self.values[mention.value].reg).fold(demanded | early, RegSet::with);
        for &(reg, value, _) in &sources {
            if self.held.contains(reg) {
                continue;
            }
            if self.values[value].reg.is_none() && self.program.allowed(value).contains(reg) {
                self.hold(reg, value, true);
            } else {
                self.holders[reg.index()] = value;
                self.leftovers.insert(reg);
            }
        }
        self.leftovers -= self.killed;
    }

    /// Saves what is in a register that is about to be lost: before the instruction if `overwritten`, else by it.
    fn clear_out(&mut self, reg: PReg, overwritten: bool, read_freely: bool) {
        let value = self.holders[reg.index()];
        if self.values[value].next == DEAD || !self.shelter(reg) {
            self.save(reg);
            if overwritten && read_freely && !(self.program.allowed(value) - self.locked).is_empty() {
                let refuge = self.take_register(value, self.locked);
                self.relocate(reg, refuge);
            } else if overwritten {
                if read_freely {
                    self.store(reg);
                }
                self.release(reg);
            }
        }
        if let Some(now) = self.values[value].reg.filter(|_| read_freely) {
            self.locked.insert(now);
        }
    }

    /// Moves values that had to be defined in particular registers to their homes, where those are to be had.
    pub(super) fn settle_fixed_definitions(&mut self) {
        let mut movers = SmallVec::<[(PReg, PReg); 8]>::new();
        for mention in
            self.program.mentions_at(self.step).iter().filter(|mention| matches!(mention.role, Role::DefIn(_)))
        {
            let state = &self.values[mention.value];
            if let (Some(reg), Some(home)) = (state.reg, state.home)
                && reg != home
                && movers.iter().all(|&(_, other)| other != home)
            {
                movers.push((reg, home));
            }
        }
        let is_left = |movers: &[(PReg, PReg)], reg: PReg| movers.iter().any(|&(from, _)| from == reg);
        while let Some(stuck) = movers.iter().position(|&(_, home)| {
            self.held.contains(home) && !is_left(&movers, home) && !self.is_idle(self.holders[home.index()])
        }) {
            movers.remove(stuck);
        }
        let mut arrivals = SmallVec::<[(PReg, Reg, bool); 8]>::new();
        for &(reg, home) in &movers {
            let value = self.holders[reg.index()];
            self.moves.add(Place::Reg(home), Place::Reg(reg), self.program.values[value].bytes);
            arrivals.push((home, value, self.clean.contains(reg)));
            self.release(reg);
        }
        for (home, value, clean) in arrivals {
            if self.held.contains(home) {
                self.evict(home);
            }
            self.hold(home, value, clean);
        }
        self.flush_moves();
        self.leave_forbidden_registers();
    }

    /// An instruction may put its result where the value's readers could not name it.
    fn leave_forbidden_registers(&mut self) {
        for reg in (self.held & self.killed).iter() {
            let value = self.holders[reg.index()];
            if !self.program.allowed(value).contains(reg) {
                let refuge = self.take_register(value, RegSet::EMPTY);
                self.relocate(reg, refuge);
            }
        }
    }
}
