//! Orders moves that must all seem to happen at once.
//!
//! A move goes as soon as nothing else reads its destination. What remains is cycles. Each is rotated by swaps, or
//! opened through a spare register or a scratch cell, whichever costs least on the target:
//!
//! ```text
//! a, b, c = b, c, a    =>    swap a, b    or    t = b
//!                            swap b, c          b = c
//!                                               c = a
//!                                               a = t
//! ```
//!
//! Memory reaches memory through a spare register, borrowed if there is none.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::action::{Action, Cell, Move, Place};
use super::limits::STORE_FORWARDING_INSTRUCTIONS;
use super::program::Program;
use crate::mir::{Anchor, Class, Code, Mem, Opcode, PReg, RegSet};

/// What the moves may use beside their own places.
#[derive(Clone, Copy)]
pub struct Spare {
    pub regs: RegSet,
    pub cells: [Cell; 2],
}

/// How many waiting moves read a place, and which move writes it.
#[derive(Clone, Copy, Default)]
struct Traffic {
    readers: u32,
    writer: Option<u32>,
}

pub struct ParallelMoves {
    /// Taken out as they are emitted.
    moves: Vec<Option<Move>>,
    regs: [Traffic; PReg::LIMIT],
    cells: FxHashMap<Cell, Traffic>,
    ready: Vec<u32>,
    probe: Code,
}

impl ParallelMoves {
    pub fn new() -> ParallelMoves {
        let regs = [Traffic::default(); PReg::LIMIT];
        ParallelMoves {
            moves: Vec::new(),
            regs,
            cells: FxHashMap::default(),
            ready: Vec::new(),
            probe: Code::default(),
        }
    }

    /// No two moves may have one destination, unless they are the same move.
    #[inline]
    pub fn add(&mut self, to: Place, from: Place, bytes: u8) {
        if to == from {
            return;
        }
        let index = self.moves.len() as u32;
        let writer = &mut self.traffic(to).expect("a floating value is no destination").writer;
        if writer.is_some() {
            return;
        }
        *writer = Some(index);
        if let Some(source) = self.traffic(from) {
            source.readers += 1;
        }
        self.moves.push(Some(Move { to, from, bytes }));
    }

    #[inline]
    fn traffic(&mut self, place: Place) -> Option<&mut Traffic> {
        match place {
            Place::Reg(reg) => Some(&mut self.regs[reg.index()]),
            Place::Cell(cell) => Some(self.cells.entry(cell).or_default()),
            Place::Floating(_) => None,
        }
    }

    pub fn flush(&mut self, program: &Program<'_>, spare: Spare, out: &mut Vec<Action>) {
        if self.moves.is_empty() {
            return;
        }
        for index in (0..self.moves.len()).rev() {
            let to = self.moves[index].expect("nothing is emitted yet").to;
            if self.traffic(to).is_some_and(|traffic| traffic.readers == 0) {
                self.ready.push(index as u32);
            }
        }
        self.drain_ready(program, spare, out);
        for index in 0..self.moves.len() {
            if self.moves[index].is_some() {
                self.resolve_cycle(index, program, spare, out);
            }
        }
        self.moves.clear();
        if !self.cells.is_empty() {
            // Clearing would cost the capacity left by the widest edge, at every edge.
            self.cells = FxHashMap::default();
        }
    }

    fn drain_ready(&mut self, program: &Program<'_>, spare: Spare, out: &mut Vec<Action>) {
        while let Some(index) = self.ready.pop() {
            let next = self.moves[index as usize].take().expect("a move is ready once");
            self.emit(next, program, spare, out);
            if let Some(traffic) = self.traffic(next.to) {
                traffic.writer = None;
            }
            self.finish_reading(next.from);
        }
    }

    fn finish_reading(&mut self, place: Place) {
        let Some(traffic) = self.traffic(place) else { return };
        traffic.readers -= 1;
        if let (0, Some(writer)) = (traffic.readers, traffic.writer) {
            self.ready.push(writer);
        }
    }

    /// Does all the moves of the cycle through move `start`, in the cheapest way.
    fn resolve_cycle(&mut self, start: usize, program: &Program<'_>, spare: Spare, out: &mut Vec<Action>) {
        let scratch_cell = Place::Cell(spare.cells[0]);
        let Some(cycle) = self.register_cycle(start) else {
            return self.open_cycle(start, scratch_cell, program, spare, out);
        };

        let is_its_class = |&class: &Class| cycle.iter().any(|&reg| program.registers.all(class).contains(reg));
        let class = Class::ALL.into_iter().find(is_its_class).expect("a cycle has an allocatable register");
        let bytes = cycle.iter().map(|&reg| self.move_into(reg).bytes).fold(0, u8::max);
        let (temporary, delay) = match program.registers.cheapest(class, spare.regs) {
            Some(reg) => (Place::Reg(reg), 0),
            None => (scratch_cell, STORE_FORWARDING_INSTRUCTIONS),
        };
        let cost_of_copies = cycle.len() + 1 + delay;
        let cost_of_swaps = (cycle.len() - 1) * self.swap_instructions(program, cycle[0], cycle[1], bytes);

        // Copies win a tie, since a processor does most of them by renaming.
        if cost_of_copies <= cost_of_swaps {
            self.open_cycle(start, temporary, program, spare, out);
        } else {
            self.rotate_by_swaps(&cycle, bytes, out);
        }
    }

    /// The cycle through move `start`, if it has only registers. Each is to get what the next one holds.
    fn register_cycle(&self, start: usize) -> Option<SmallVec<[PReg; 8]>> {
        let mut cycle = SmallVec::new();
        let mut index = start;
        loop {
            let Some(Move { to: Place::Reg(to), from: Place::Reg(from), .. }) = self.moves[index] else { return None };
            cycle.push(to);
            index = self.regs[from.index()].writer.expect("only cycles remain") as usize;
            if index == start {
                return Some(cycle);
            }
        }
    }

    fn move_into(&self, reg: PReg) -> Move {
        let writer = self.regs[reg.index()].writer.expect("only cycles remain");
        self.moves[writer as usize].expect("the move is waiting")
    }

    fn swap_instructions(&mut self, program: &Program<'_>, first: PReg, second: PReg, bytes: u8) -> usize {
        self.probe.clear();
        program.target.swap(&mut self.probe, first, second, bytes);
        self.probe.insts.len()
    }

    fn rotate_by_swaps(&mut self, cycle: &[PReg], bytes: u8, out: &mut Vec<Action>) {
        for pair in cycle.windows(2) {
            out.push(Action::Swap(pair[0], pair[1], bytes));
        }
        for reg in cycle {
            let writer = std::mem::take(&mut self.regs[reg.index()]).writer.expect("only cycles remain");
            self.moves[writer as usize] = None;
        }
    }

    /// Parks the source of move `index` in `temporary`, after which the moves can go one by one.
    fn open_cycle(
        &mut self,
        index: usize,
        temporary: Place,
        program: &Program<'_>,
        spare: Spare,
        out: &mut Vec<Action>,
    ) {
        let blocked = self.moves[index].expect("the move is waiting");
        self.emit(Move { to: temporary, ..blocked }, program, spare, out);
        self.moves[index] = Some(Move { from: temporary, ..blocked });
        self.traffic(temporary).expect("a temporary is a register or a cell").readers = 1;
        self.finish_reading(blocked.from);
        self.drain_ready(program, spare, out);
    }

    fn emit(&mut self, whole: Move, program: &Program<'_>, spare: Spare, out: &mut Vec<Action>) {
        let class = match (whole.to, whole.from) {
            (Place::Cell(_), Place::Floating(value)) if !self.stores_directly(program, whole) => {
                program.values[value].class
            }
            (Place::Cell(_), Place::Cell(_)) => {
                // Any register that is wide enough will carry the bytes.
                let spare_of = |class| !(spare.regs & program.registers.all(class)).is_empty();
                let general = u32::from(whole.bytes) <= program.target.conventions().word_bytes;
                if general && (spare_of(Class::General) || !spare_of(Class::Vector)) {
                    Class::General
                } else {
                    Class::Vector
                }
            }
            _ => return out.push(Action::Move(whole)),
        };
        let through =
            |reg| [Move { to: Place::Reg(reg), ..whole }, Move { from: Place::Reg(reg), ..whole }].map(Action::Move);
        let universal = program.registers.universal;
        if let Some(reg) = program.registers.cheapest(class, spare.regs & universal) {
            return out.extend(through(reg));
        }
        let reg = program.registers.cheapest(class, universal).expect("a class in use has registers");
        let word_bytes = program.target.conventions().word_bytes as u8;
        let bytes = if class == Class::Vector { program.vector_bytes } else { word_bytes };
        let save = Move { to: Place::Cell(spare.cells[1]), from: Place::Reg(reg), bytes };
        out.push(Action::Move(save));
        out.extend(through(reg));
        out.push(Action::Move(Move { to: save.from, from: save.to, bytes }));
    }

    fn stores_directly(&mut self, program: &Program<'_>, store: Move) -> bool {
        let Place::Floating(value) = store.from else { return false };
        let data = &program.values[value];
        let anywhere = Mem::at(Anchor::Incoming, 0);
        let inst = data.floating().expect("the source is floating");
        self.probe.clear();
        inst.opcode == Opcode::BIND
            || data.bytes == store.bytes
                && program.target.store_floating(
                    &mut self.probe,
                    anywhere,
                    inst.opcode,
                    program.func.code.operands(inst),
                    store.bytes,
                )
    }
}
