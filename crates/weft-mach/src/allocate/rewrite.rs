//! Turns a schedule into instructions over physical registers.

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_base::Loc;

use super::action::{Action, Cell, Move, Place, Schedule};
use super::cells::{Cells, Packing};
use super::program::{Part, Program};
use super::snapshots::Snapshots;
use crate::flow::{self, LiveFlags};
use crate::mir::{Block, Code, Exit, Function, Inst, Mem, Moment, Opcode, Operand, PReg, Reg, Role};

/// The cells that the schedule reads or writes, some many times.
pub fn used_cells(program: &Program<'_>, cells: &Cells, schedule: &Schedule) -> impl Iterator<Item = Cell> {
    let moved = schedule.actions.iter().filter_map(|action| match action {
        Action::Move(Move { to, from, .. }) => Some([*to, *from]),
        _ => None,
    });
    let folded = program.mentions.iter().filter(|mention| mention.place.is_none() && mention.part != Part::Argument);
    let places = moved.flatten().chain(folded.map(|mention| cells.backing(program, mention.value)));
    places.filter_map(|place| if let Place::Cell(cell) = place { Some(cell) } else { None })
}

struct Rewriter<'a> {
    program: &'a Program<'a>,
    cells: &'a Cells,
    packing: &'a Packing,
    snapshots: &'a Snapshots,
    actions: &'a [Action],
    /// Empty unless values are followed for a debugger.
    moments: &'a mut [Moment],
    /// In the source, of the latest step in the block.
    location: Loc,
    code: Code,
    /// For each step, whether anything reads the flags as they are after it.
    flags_live: Vec<bool>,
}

pub fn rewrite(
    program: Program<'_>,
    cells: &Cells,
    packing: &Packing,
    snapshots: &Snapshots,
    schedule: &Schedule,
    moments: &mut [Moment],
) -> Function {
    let code = Code::with_capacity(schedule.actions.len() * 9 / 8);
    let actions = &schedule.actions[..];
    let flags_live = flags_after_steps(&program);
    let mut rewriter = Rewriter {
        program: &program,
        cells,
        packing,
        snapshots,
        actions,
        moments,
        location: Loc::NONE,
        code,
        flags_live,
    };
    let mut edge_ends = actions.len() + schedule.blocks.len()..;
    let mut bodies = Vec::with_capacity(schedule.blocks.len());
    let mut split = Vec::new();
    for (block, data) in &program.func.blocks {
        let start = rewriter.code.position();
        rewriter.location = Loc::NONE;
        let exit = rewriter.run(schedule.blocks[block.index()].clone(), actions.len() + block.index());
        let mut body = (start..rewriter.code.position(), exit);
        for edge in schedule.edges_from(block) {
            let start = rewriter.code.position();
            let exit = rewriter.run(edge.actions.clone(), edge_ends.next().expect("the range has no end"));
            if data.exit == Exit::Jump {
                body.0.end = rewriter.code.position();
                body.1 = exit;
            } else {
                assert!(data.exit != Exit::Computed, "a computed jump leads to a block with other predecessors");
                split.push((block, edge.edge as usize, (start..rewriter.code.position(), exit)));
            }
        }
        bodies.push(body);
    }
    let code = rewriter.code;
    let mut func = Function { code, virtuals: Vec::new(), ..program.func };
    for (data, body) in func.blocks.values_mut().zip(bodies) {
        (data.insts, data.exit_location) = body;
        data.parameters = SmallVec::new();
        for edge in data.edges.iter_mut() {
            edge.arguments = SmallVec::new();
        }
    }
    for edges in split.chunk_by(|one, other| one.0 == other.0) {
        let block = edges[0].0;
        let mut forwarders = SmallVec::<[(usize, Block); 2]>::new();
        for (_, position, body) in edges {
            let frequency = func.blocks[block].frequency;
            let edge = &func.blocks[block].edges[*position];
            let to = edge.to;
            let frequency = frequency * edge.probability;
            let forwarder = flow::new_forwarder(&mut func, to, frequency);
            let data = &mut func.blocks[forwarder];
            (data.insts, data.exit_location) = body.clone();
            forwarders.push((*position, forwarder));
        }
        let mut forwarders = forwarders.into_iter().peekable();
        flow::retarget(&mut func, block, |position, to| {
            forwarders.next_if(|next| next.0 == position).map_or(to, |next| next.1)
        });
    }
    func
}

fn flags_after_steps(program: &Program<'_>) -> Vec<bool> {
    let flags = LiveFlags::new(&program.func, program.target);
    let mut after = vec![false; program.steps.len()];
    for block in program.func.blocks.keys() {
        let mut live = flags.at_end(block);
        for step in (program.first_step(block) as usize..program.exit_step(block) as usize).rev() {
            after[step] = live;
            live = LiveFlags::before(program.steps[step].flags, live);
        }
    }
    after
}

impl Rewriter<'_> {
    /// A move belongs to the step after it, or else to the last. Gives the location of a jump at the end.
    fn run(&mut self, actions: Range<usize>, end: usize) -> Loc {
        let mut looked_at = actions.start;
        for index in actions.clone() {
            if index >= looked_at {
                let next = (index..actions.end).find_map(|later| Some((later + 1, self.location_of(later)?)));
                (looked_at, self.location) = next.unwrap_or((actions.end, self.location));
            }
            self.code.loc = self.stamp(index);
            match self.actions[index] {
                Action::Step(step) if self.snapshots.is_empty() => self.step(step),
                Action::Step(step) => self.step_with_snapshots(step),
                Action::Move(one) => self.transfer(one),
                Action::Swap(first, second, bytes) => self.program.target.swap(&mut self.code, first, second, bytes),
                Action::Spill(..) => unreachable!("a schedule has no spills left"),
            }
        }
        self.stamp(end)
    }

    fn location_of(&self, action: usize) -> Option<Loc> {
        let Action::Step(step) = self.actions[action] else { return None };
        Some(self.program.steps[step as usize].inst.loc).filter(|&location| location != Loc::NONE)
    }

    /// The location for the code of this moment.
    fn stamp(&mut self, moment: usize) -> Loc {
        let Some(data) = self.moments.get_mut(moment) else { return self.location };
        data.location = self.location;
        Loc(moment as u32 + 1)
    }

    fn definition(&self, value: Reg) -> Inst {
        self.program.values[value].floating().expect("the value is floating")
    }

    fn transfer(&mut self, Move { to, from, bytes }: Move) {
        let target = self.program.target;
        let source = &self.program.func.code;
        let address = |cell| Mem::slot(self.packing.slot(cell));
        match (to, from) {
            (Place::Reg(to), Place::Reg(from)) => target.copy(&mut self.code, to, from, bytes),
            (Place::Reg(to), Place::Cell(from)) => target.load(&mut self.code, to, address(from), bytes),
            (Place::Cell(to), Place::Reg(from)) => target.store(&mut self.code, address(to), from, bytes),
            (_, Place::Floating(value)) if self.definition(value).opcode == Opcode::BIND => {}
            (Place::Reg(to), Place::Floating(value)) => {
                let inst = self.definition(value);
                let mut operands = SmallVec::<[Operand; 3]>::from_slice(source.operands(inst));
                operands[0] = to.into();
                self.code.push(inst.opcode, &operands);
            }
            (Place::Cell(to), Place::Floating(value)) => {
                let inst = self.definition(value);
                let stored =
                    target.store_floating(&mut self.code, address(to), inst.opcode, source.operands(inst), bytes);
                assert!(stored, "the target went back on storing a floating value");
            }
            _ => unreachable!("no instruction moves from {from:?} to {to:?}"),
        }
    }

    /// Where an instruction finds a value that is in no register.
    fn address(&self, value: Reg) -> Operand {
        match self.cells.backing(self.program, value) {
            Place::Cell(cell) => Mem::slot(self.packing.slot(cell)).into(),
            _ => self.program.func.code.operands(self.definition(value))[1],
        }
    }

    #[cold]
    fn step_with_snapshots(&mut self, step: u32) {
        self.snapshots.save(self.program, step, &mut self.code);
        self.step(step);
        self.snapshots.restore(self.program, step, &mut self.code);
    }

    #[inline]
    fn step(&mut self, step: u32) {
        let program = self.program;
        let inst = self.program.steps[step as usize].inst;
        if inst.opcode == Opcode::BIND {
            return;
        }
        let mentions = program.mentions_at(step);
        let mut operands = SmallVec::<[Operand; 8]>::from_slice(program.func.code.operands(inst));
        let mut has_tie = false;
        for mention in mentions {
            has_tie |= matches!(mention.role, Role::Tied(_));
            match (&mut operands[mention.operand as usize], mention.part, mention.place) {
                (Operand::Reg(name) | Operand::Extra(name, _), _, Some(reg)) => *name = reg.into(),
                (Operand::Mem(mem), Part::Base, Some(reg)) => mem.base = reg.into(),
                (Operand::Mem(mem), _, Some(reg)) => mem.index = reg.into(),
                (operand, ..) if mention.role == Role::Use => *operand = self.address(mention.value),
                _ => {}
            }
        }
        if !has_tie || !self.satisfy_ties(step, &mut operands) {
            self.code.push(inst.opcode, &operands);
        }
    }

    /// Makes each tied use the same register as its definition. Returns true if it pushed another form instead.
    fn satisfy_ties(&mut self, step: u32, operands: &mut [Operand]) -> bool {
        let program = self.program;
        let opcode = self.program.steps[step as usize].inst.opcode;
        let mentions = program.mentions_at(step);
        for source in mentions {
            let Role::Tied(position) = source.role else { continue };
            let bytes = program.values[source.value].bytes;
            let result = operands[position as usize].reg().and_then(Reg::as_physical);
            let Some(result): Option<PReg> = result else {
                let Operand::Mem(place) = self.address(source.value) else { unreachable!("a cell has an address") };
                let updated = program.target.fold_update(&mut self.code, opcode, operands, place, bytes);
                assert!(updated, "the target went back on an update in memory");
                return true;
            };
            if source.place != Some(result) {
                let untieable =
                    source.place.is_some() && (position, source.operand) == (0, 1) && !self.flags_live[step as usize];
                if untieable
                    && matches!(operands[1], Operand::Reg(_))
                    && program.target.untie(&mut self.code, opcode, operands)
                {
                    return true;
                }
                let from = source.place.map_or_else(|| self.cells.backing(program, source.value), Place::Reg);
                self.transfer(Move { to: Place::Reg(result), from, bytes });
            }
            if let Operand::Reg(name) | Operand::Extra(name, _) = &mut operands[source.operand as usize] {
                *name = result.into();
            }
        }
        false
    }
}
