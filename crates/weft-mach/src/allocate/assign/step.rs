//! One instruction: its uses are brought to registers or folded, then its definitions are given registers.

use std::ops::Range;

use smallvec::SmallVec;

use super::state::{Assigner, DEAD};
use crate::allocate::action::Action;
use crate::allocate::program::{Mention, Origin, Part};
use crate::mir::{Anchor, Class, InstFlags, Mem, Operand, PReg, Reg, RegSet, Role};

/// How well the registers suffice for the operands of inline assembly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Room {
    /// Each operand can have its own.
    Ample,
    /// They do if each tied source is in a register first, which its result takes if there is no other.
    WithTiesInPlace,
    /// They might run out if the operands stayed where they are. The statement starts with all in memory, and its tied
    /// sources are loaded straight into their results.
    Tight,
}

impl Assigner<'_, '_> {
    pub(super) fn assign_step(&mut self) {
        let mentions = self.program.mention_range(self.step);
        let constrained = self.program.steps[self.step as usize].constrained;
        self.locked = RegSet::EMPTY;
        self.killed = RegSet::EMPTY;
        let room = self.room();
        let tight = room == Room::Tight;
        if tight {
            for reg in self.held.iter() {
                self.evict(reg);
            }
        }
        let mut has_early = false;
        for index in mentions.clone() {
            let mention = self.program.mentions[index];
            self.set_home(mention.value, self.plan.homes[index]);
            let state = &mut self.values[mention.value];
            state.next = self.next_uses[index];
            self.locked = state.reg.map_or(self.locked, |reg| self.locked.with(reg));
            has_early |= matches!(mention.role, Role::Tied(_) | Role::EarlyDef);
        }
        if constrained {
            self.satisfy_fixed_uses();
        }
        if has_early && self.program.is_binary(self.step) {
            self.commute_if_better(mentions.start);
        }
        let in_memory = has_early && self.can_update_in_memory(mentions.clone());
        // The result and the source of an update in memory keep no register.
        let pending = if in_memory { mentions.start + 2..mentions.end } else { mentions.clone() };
        let mut written = RegSet::EMPTY;
        if room == Room::WithTiesInPlace {
            self.load_tied_sources();
        }
        if tight {
            self.place_early_definitions(pending.clone(), &mut written);
            self.place_uses(pending.clone(), |role| role == Role::Use, false);
        } else {
            self.place_uses(pending.clone(), |role| matches!(role, Role::Use | Role::Tied(_)), !in_memory);
            if has_early {
                self.place_early_definitions(pending.clone(), &mut written);
            }
        }
        for index in mentions.clone() {
            let mention = &self.program.mentions[index];
            let state = &self.values[mention.value];
            if let Some(reg) = state.reg.filter(|_| state.next == DEAD && !mention.role.is_def()) {
                self.release(reg);
            }
        }
        for reg in (self.held & self.killed).iter() {
            self.release(reg);
        }
        self.place_definitions(pending.clone(), written);
        self.record.actions.push(Action::Step(self.step));
        self.release_unread_results(pending);
        if constrained {
            self.settle_fixed_definitions();
        }
    }

    fn room(&self) -> Room {
        if !self.program.steps[self.step as usize].flags.contains(InstFlags::EARLY_CLOBBERS) {
            return Room::Ample;
        }
        Class::ALL.into_iter().map(|class| self.room_in(class)).fold(Room::Ample, Room::max)
    }

    fn room_in(&self, class: Class) -> Room {
        let step = &self.program.steps[self.step as usize];
        let mut usable = self.program.registers.all(class) - step.clobbers;
        let mut wanted = 0;
        let mut ties = 0;
        let mut tied_sources: SmallVec<[Reg; 16]> = SmallVec::new();
        let mut can_tie_in_place = !step.constrained;
        for mention in self.program.mentions_at(self.step) {
            if self.program.values[mention.value].class != class {
                continue;
            }
            usable &= self.program.allowed(mention.value);
            wanted += 1;
            can_tie_in_place &= mention.role != Role::EarlyDef;
            if let Role::Tied(_) = mention.role {
                can_tie_in_place &= !tied_sources.contains(&mention.value);
                tied_sources.push(mention.value);
                ties += 1;
            }
        }

        if wanted <= usable.len() {
            Room::Ample
        } else if can_tie_in_place && wanted - ties <= usable.len() {
            Room::WithTiesInPlace
        } else {
            Room::Tight
        }
    }

    fn load_tied_sources(&mut self) {
        for index in self.program.mention_range(self.step) {
            let mention = self.program.mentions[index];
            if matches!(mention.role, Role::Tied(_)) && self.values[mention.value].reg.is_none() {
                self.load(mention.value);
            }
        }
    }

    /// Ties whichever source of a commutative instruction is cheaper to overwrite.
    fn commute_if_better(&mut self, first: usize) {
        let [result, tied, other] = [0, 1, 2].map(|offset| self.program.mentions[first + offset].value);
        let home = self.values[result].home;
        let fitness = |source: Reg| match self.values[source].reg {
            None if self.shares_cell_with(result, source) => 4,
            Some(reg) if home == Some(reg) && self.values[source].home != home => 3,
            Some(_) if self.is_expendable(source) => 2,
            None if self.is_expendable(source) => 1,
            _ => 0,
        };
        if fitness(other) > fitness(tied) {
            let inst = &mut self.program.steps[self.step as usize].inst;
            if let Some(opcode) = self.program.target.commute(inst.opcode, self.program.func.code.operands_mut(*inst)) {
                inst.opcode = opcode;
                self.program.mentions[first + 1].value = other;
                self.program.mentions[first + 2].value = tied;
            }
        }
    }

    /// Whether `source` dies here in the very cell where `result` is going to wait.
    fn shares_cell_with(&self, result: Reg, source: Reg) -> bool {
        let state = &self.values[result];
        let values = &self.program.values;
        self.cells.of(result) == self.cells.of(source)
            && self.values[source].next == DEAD
            && state.home.is_none()
            && state.next >= self.program.exit_step(self.block)
            && values[result].bytes == values[source].bytes
            && values[result].origin == Origin::Instruction
    }

    fn can_update_in_memory(&mut self, mentions: Range<usize>) -> bool {
        let [result, source, rest @ ..] = &self.program.mentions[mentions] else { return false };
        if (result.role, result.operand, source.role, source.operand) != (Role::Def, 0, Role::Tied(0), 1)
            || self.values[source.value].reg.is_some()
            || !self.shares_cell_with(result.value, source.value)
            || rest.iter().any(|other| other.value == source.value || other.part != Part::Whole)
        {
            return false;
        }
        let inst = self.program.steps[self.step as usize].inst;
        let stand_in = self.cheapest(result.value, RegSet::ALL).expect("a class in use has registers");
        let physical = |operand: &Operand| if let Operand::Reg(_) = operand { stand_in.into() } else { *operand };
        let operands: SmallVec<[Operand; 4]> = self.program.func.code.operands(inst).iter().map(physical).collect();
        let anywhere = Mem::at(Anchor::Incoming, 0);
        let bytes = self.program.values[result.value].bytes;
        self.probe.clear();
        self.program.target.fold_update(&mut self.probe, inst.opcode, &operands, anywhere, bytes)
    }

    /// A use that is left without a place is read from memory, or loaded straight into the result it is tied to.
    fn place_uses(&mut self, mentions: Range<usize>, wanted: impl Fn(Role) -> bool, mut may_fold: bool) {
        for index in mentions.clone() {
            let mention = self.program.mentions[index];
            if !wanted(mention.role) {
                continue;
            }
            let value = mention.value;
            if let Some(reg) = self.values[value].reg {
                self.program.mentions[index].place = Some(reg);
                continue;
            }
            let alone =
                self.program.mentions[mentions.clone()].iter().filter(|other| other.value == value).count() == 1;
            if alone && !self.deserves_register(value) {
                if mention.role != Role::Use {
                    continue;
                }
                if may_fold && let Some(opcode) = self.program.folded_opcode(&mention) {
                    self.program.steps[self.step as usize].inst.opcode = opcode;
                    may_fold = false;
                    continue;
                }
                if may_fold && mention.operand == 1 && self.commute_to_fold(index) {
                    continue;
                }
            }
            self.program.mentions[index].place = Some(self.load(value));
        }
    }

    /// In three-address form, exchanges a first source in memory with a second in a register, if the instruction can
    /// then read it from there.
    fn commute_to_fold(&mut self, first: usize) -> bool {
        let left = self.program.mentions[first];
        let Some(&right) = self.program.mentions.get(first + 1) else { return false };
        let is_second_source = right.step == left.step && right.operand == 2 && right.role == Role::Use;
        let Some(reg) = self.values[right.value].reg.filter(|_| is_second_source && left.part == Part::Whole) else {
            return false;
        };
        if self.program.folded_opcode(&Mention { value: left.value, ..right }).is_none() {
            return false;
        }

        let inst = &mut self.program.steps[self.step as usize].inst;
        let Some(opcode) = self.program.target.commute(inst.opcode, self.program.func.code.operands_mut(*inst)) else {
            return false;
        };
        inst.opcode = opcode;
        self.program.mentions[first].value = right.value;
        self.program.mentions[first].place = Some(reg);
        self.program.mentions[first + 1].value = left.value;
        true
    }

    /// Whether a value that is in memory will be used again soon enough to be kept once it is loaded.
    fn deserves_register(&self, value: Reg) -> bool {
        let state = &self.values[value];
        let used_again = state.next < self.program.exit_step(self.block);
        state.next != DEAD && (state.home.is_some() || used_again && self.calm_register(value, self.locked).is_some())
    }

    /// Places the definitions that are written, or copied into, while the uses are still needed.
    fn place_early_definitions(&mut self, mentions: Range<usize>, written: &mut RegSet) {
        for index in mentions.clone() {
            let Role::Tied(position) = self.program.mentions[index].role else { continue };
            let is_result = |&other: &usize| self.program.mentions[other].operand == u16::from(position);
            let result = mentions.clone().find(is_result).expect("a tie names a definition");
            let reg = self.register_for_tie(index, result, *written);
            self.define(result, reg, written);
            self.locked.insert(reg);
        }
        for index in mentions {
            let mention = self.program.mentions[index];
            if mention.role == Role::EarlyDef && mention.place.is_none() {
                let reg = self.take_register(mention.value, self.locked | self.killed);
                self.define(index, reg, written);
                self.locked.insert(reg);
            }
        }
    }

    /// If this is not the source's register, rewriting adds the copy or finds a three-address form.
    fn register_for_tie(&mut self, source: usize, result: usize, written: RegSet) -> PReg {
        let source = self.program.mentions[source];
        let result = self.program.mentions[result];
        let excluded = self.locked | self.killed;
        let home = self.values[result.value].home;
        let read_again =
            || self.program.mentions_at(self.step).iter().filter(|other| other.value == source.value).count() > 1;
        let allowed = self.program.allowed(result.value) - self.killed - written;
        let usable = |&reg: &PReg| allowed.contains(reg) && !(result.role == Role::EarlyDef && read_again());
        if let Some(reg) = source.place.filter(usable) {
            let home_is_free = home.is_some_and(|home| !(self.held | excluded).contains(home));
            if self.is_expendable(source.value) && !home_is_free {
                self.release(reg);
                return reg;
            }
            let own_home = self.values[source.value].home;
            let no_other = home.is_none() && (self.program.allowed(result.value) - self.held - excluded).is_empty();
            if home == Some(reg) && own_home != home || no_other && self.is_idle(source.value) {
                if !self.shelter(reg) {
                    self.evict(reg);
                }
                return reg;
            }
            if (self.program.allowed(result.value) - excluded).is_empty() {
                self.evict(reg);
                return reg;
            }
        }
        self.take_register(result.value, excluded)
    }

    fn place_definitions(&mut self, mentions: Range<usize>, mut written: RegSet) {
        let step = &self.program.steps[self.step as usize];
        let shunned = if step.flags.contains(InstFlags::EARLY_CLOBBERS) { step.clobbers } else { RegSet::EMPTY };
        if step.constrained {
            for index in mentions.clone() {
                if let Role::DefIn(reg) = self.program.mentions[index].role {
                    self.define(index, reg, &mut written);
                }
            }
        }
        for index in mentions {
            let mention = self.program.mentions[index];
            if mention.role == Role::Def && mention.place.is_none() {
                let reg = self.take_register(mention.value, written | shunned);
                self.define(index, reg, &mut written);
            }
        }
    }

    fn define(&mut self, index: usize, reg: PReg, written: &mut RegSet) {
        let mention = &mut self.program.mentions[index];
        mention.place = Some(reg);
        let value = mention.value;
        // A resident value is always stored by its definition.
        self.hold(reg, value, self.liveness.is_resident(value));
        written.insert(reg);
        // Nothing may be copied into it before the instruction.
        self.locked.insert(reg);
    }

    fn release_unread_results(&mut self, mentions: Range<usize>) {
        for index in mentions {
            let mention = self.program.mentions[index];
            if let Some(reg) =
                mention.place.filter(|_| mention.role.is_def() && self.values[mention.value].next == DEAD)
            {
                self.release(reg);
            }
        }
    }
}
