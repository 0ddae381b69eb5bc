//! The registers at one point of the walk, and the choice of which to take and which to give up.

use cranelift_entity::PrimaryMap;

use super::record::Record;
use crate::allocate::action::{Action, Move, Place};
use crate::allocate::cells::Cells;
use crate::allocate::limits;
use crate::allocate::liveness::{Liveness, Segment};
use crate::allocate::parallel::{ParallelMoves, Spare};
use crate::allocate::plan::Plan;
use crate::allocate::program::{Program, use_point};
use crate::mir::{Block, Code, PReg, Reg, RegSet};

/// In place of the step of a next use: there is none in this block, but may be later.
pub const BEYOND: u32 = u32::MAX - 1;
pub const DEAD: u32 = u32::MAX;

/// How far past the end of the block a value is taken to be used, if the plan keeps it in a register.
const PLANNED_DISTANCE: u32 = 12;

#[derive(Clone, Copy)]
pub struct ValueState {
    pub reg: Option<PReg>,
    /// Where the plan wants it now.
    pub home: Option<PReg>,
    pub next: u32,
    /// The block for which `home` and `next` were set.
    pub epoch: Option<Block>,
}

pub struct Assigner<'a, 't> {
    pub program: &'a mut Program<'t>,
    pub liveness: &'a Liveness,
    pub cells: &'a Cells,
    pub plan: &'a Plan,
    pub record: Record,
    pub values: PrimaryMap<Reg, ValueState>,
    /// For each mention, the step of its value's next use.
    pub next_uses: Vec<u32>,
    pub holders: [Reg; PReg::LIMIT],
    pub held: RegSet,
    pub clean: RegSet,
    /// Free registers that still have a copy of the value in `holders`, left by a fixed use.
    pub leftovers: RegSet,
    pub block: Block,
    /// The plan's homes in these are put off until a later block.
    pub deferred: RegSet,
    pub step: u32,
    /// Registers that the current instruction reads, or that nothing may be loaded into before it.
    pub locked: RegSet,
    /// Registers that the current instruction destroys.
    pub killed: RegSet,
    pub moves: ParallelMoves,
    /// Receives what the target's hooks push when they are only being asked.
    pub probe: Code,
}

impl Assigner<'_, '_> {
    #[inline]
    pub fn hold(&mut self, reg: PReg, value: Reg, clean: bool) {
        debug_assert!(!self.held.contains(reg) && self.values[value].reg.is_none());
        self.holders[reg.index()] = value;
        self.values[value].reg = Some(reg);
        self.held.insert(reg);
        self.leftovers.remove(reg);
        self.record.unsaved.remove(reg);
        self.clean = if clean { self.clean.with(reg) } else { self.clean.without(reg) };
    }

    #[inline]
    pub fn release(&mut self, reg: PReg) {
        self.values[self.holders[reg.index()]].reg = None;
        self.held.remove(reg);
    }

    #[inline]
    pub fn set_home(&mut self, value: Reg, home: Option<PReg>) {
        self.values[value].home = home.filter(|&reg| !self.deferred.contains(reg));
    }

    #[inline]
    pub fn place(&self, value: Reg) -> Place {
        self.values[value].reg.map_or_else(|| self.cells.backing(self.program, value), Place::Reg)
    }

    #[inline]
    pub fn cheapest(&self, value: Reg, among: RegSet) -> Option<PReg> {
        self.program.registers.cheapest(self.program.values[value].class, among)
    }

    /// Registers that would cost a save, or a frame where there need be none.
    #[inline]
    pub fn costly(&self) -> RegSet {
        self.record.unsaved | self.deferred
    }

    /// Whether neither this block nor the plan has any further need of the value in a register.
    #[inline]
    pub fn is_idle(&self, value: Reg) -> bool {
        self.values[value].next >= BEYOND && self.values[value].home.is_none()
    }

    /// Whether the register that holds the value can be overwritten once this instruction has read it.
    #[inline]
    pub fn is_expendable(&self, value: Reg) -> bool {
        let state = &self.values[value];
        state.next == DEAD || self.is_idle(value) && state.reg.is_none_or(|reg| self.clean.contains(reg))
    }

    pub fn emit_move(&mut self, to: PReg, value: Reg) {
        let bytes = self.program.values[value].bytes;
        self.record.actions.push(Action::Move(Move { to: Place::Reg(to), from: self.place(value), bytes }));
    }

    pub fn flush_moves(&mut self) {
        let in_use = self.held | self.locked | self.leftovers;
        let spare = Spare { regs: RegSet::ALL - in_use - self.costly(), cells: self.cells.scratch() };
        self.moves.flush(self.program, spare, &mut self.record.actions);
    }

    /// Makes sure that the value in the register is in its cell as well.
    pub fn store(&mut self, reg: PReg) {
        if !self.clean.contains(reg) {
            self.record.actions.push(Action::Spill(self.holders[reg.index()], reg));
            self.clean.insert(reg);
        }
    }

    /// Stores the value in the register if anything after the current instruction needs it.
    pub fn save(&mut self, reg: PReg) {
        if self.values[self.holders[reg.index()]].next != DEAD {
            self.store(reg);
        }
    }

    pub fn evict(&mut self, reg: PReg) {
        self.save(reg);
        self.release(reg);
    }

    pub fn relocate(&mut self, from: PReg, to: PReg) {
        let value = self.holders[from.index()];
        let clean = self.clean.contains(from);
        self.emit_move(to, value);
        self.release(from);
        self.hold(to, value, clean);
    }

    /// What the plan or an instruction will want between here and the value's next use.
    pub fn contested(&self, value: Reg) -> RegSet {
        let end = self.program.exit_step(self.block) + 1;
        let last = self.values[value].next.min(end).min(self.step + limits::LOOKAHEAD);
        let from = use_point(self.step) + 1;
        let to = if self.values[value].next == DEAD { from } else { use_point(last).max(from) };
        self.plan.occupancy.busy(Segment { block: self.block, from, to }, None, None)
    }

    /// A free register that the value could stay in until its next use.
    pub fn calm_register(&self, value: Reg, excluded: RegSet) -> Option<PReg> {
        let free = self.program.allowed(value) - self.held - excluded - self.costly();
        if free.is_empty() { None } else { self.cheapest(value, free - self.contested(value)) }
    }

    /// Moves the value in `reg`, before the current instruction, to where it can outlast it. Returns false if it had
    /// better go to memory.
    pub fn shelter(&mut self, reg: PReg) -> bool {
        let value = self.holders[reg.index()];
        let excluded = self.locked | self.killed;
        let state = self.values[value];
        if let Some(home) = state.home.filter(|&home| home != reg && !excluded.contains(home)) {
            if self.held.contains(home) && self.is_idle(self.holders[home.index()]) {
                self.evict(home);
            }
            if !self.held.contains(home) {
                self.relocate(reg, home);
                return true;
            }
        }
        let worthwhile = !self.is_idle(value) && self.program.values[value].floating().is_none();
        let refuge = if worthwhile { self.calm_register(value, excluded) } else { None };
        refuge.inspect(|&refuge| self.relocate(reg, refuge)).is_some()
    }

    /// Frees a register for the value: its home if that can be had.
    #[inline]
    pub fn take_register(&mut self, value: Reg, excluded: RegSet) -> PReg {
        match self.values[value].home {
            Some(home) if !(self.held | excluded).contains(home) => home,
            _ => self.take_contended(value, excluded),
        }
    }

    fn take_contended(&mut self, value: Reg, excluded: RegSet) -> PReg {
        let allowed = self.program.allowed(value) - excluded;
        if let Some(home) = self.values[value].home.filter(|&home| allowed.contains(home)) {
            let squatter = self.holders[home.index()];
            if self.is_idle(squatter) {
                self.evict(home);
                return home;
            }
            if let Some(own) = self.values[squatter].home
                && !(self.held | self.locked | self.killed).contains(own)
            {
                self.relocate(home, own);
                return home;
            }
        }
        let free = allowed - self.held;
        let calm = allowed - self.contested(value) - self.costly();
        if let Some(reg) = self.cheapest(value, free & calm) {
            return reg;
        }
        let idle = (allowed & self.held).iter().filter(|reg| self.is_idle(self.holders[reg.index()]));
        let idle = idle.fold(RegSet::EMPTY, RegSet::with);
        let choices = [idle & calm & self.clean, idle & calm, free - self.costly(), idle & self.clean, idle, free];
        let reg = choices.into_iter().find_map(|among| self.cheapest(value, among)).unwrap_or_else(|| {
            let victim = allowed.iter().max_by_key(|&reg| self.eviction_score(reg));
            victim.expect("an instruction needs more registers than there are")
        });
        if self.held.contains(reg) {
            self.evict(reg);
        }
        reg
    }

    /// The farther the next use and the cheaper the round trip, the higher.
    fn eviction_score(&self, reg: PReg) -> u32 {
        let value = self.holders[reg.index()];
        let next = self.values[value].next.min(self.program.exit_step(self.block) + PLANNED_DISTANCE);
        let floating = self.program.values[value].floating().is_some();
        (next - self.step) * (2 + u32::from(self.clean.contains(reg)) + 3 * u32::from(floating))
    }

    /// Brings a value that the current instruction reads into a register.
    pub fn load(&mut self, value: Reg) -> PReg {
        let reg = self.take_register(value, self.locked);
        self.emit_move(reg, value);
        self.hold(reg, value, true);
        self.locked.insert(reg);
        reg
    }
}
