//! Turns steps into x87 instructions, by following the stack through each block.
//!
//! One operand is brought to the top, and is copied only if the result has no other place. The first edge to reach a
//! block fixes the order of its stack, and the others rearrange theirs to match.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::Value;
use weft_mach::{Anchor, Block, Constant, Edge, Exit, Function, Inst, Mem, Opcode, Operand};

use super::arithmetic::{Forms, forms, narrowed};
use super::liveness::Liveness;
use super::program::{Program, Step};
use crate::options::FpMoves;
use crate::table::{Form, Op, Width};

const DEPTH: usize = 8;
const ONE: u128 = 0x3fff_8000_0000_0000_0000;

/// The last is on top.
type Contents = SmallVec<[Value; DEPTH]>;

struct Stack<'a> {
    out: &'a mut Function,
    func: &'a weft_ir::Function,
    program: &'a Program,
    liveness: Liveness,
    moves: FpMoves,
    contents: Contents,
    /// Counts steps, through all blocks.
    now: u32,
    /// Up to date for the values that the current block uses or passes on; for others it is in the past.
    last_use: SecondaryMap<Value, u32>,
    homes: FxHashMap<Value, Mem>,
    narrow_homes: FxHashMap<Value, Option<(Mem, Width)>>,
    /// The block in which a value was last written to its home.
    saved_in: SecondaryMap<Value, Option<Block>>,
    block: Block,
    entries: SecondaryMap<Block, Option<Contents>>,
}

pub fn assign_stack(out: &mut Function, program: &Program, func: &weft_ir::Function, moves: FpMoves) {
    if program.is_empty() {
        return;
    }
    let liveness = Liveness::new(out, program);
    let entry = Block::new(0);
    let old = std::mem::take(&mut out.code.insts);
    let ranges: Vec<_> = out.blocks.values_mut().map(|block| std::mem::take(&mut block.insts)).collect();
    let mut stack = Stack {
        out,
        func,
        program,
        liveness,
        moves,
        contents: Contents::new(),
        now: 0,
        last_use: SecondaryMap::new(),
        homes: FxHashMap::default(),
        narrow_homes: FxHashMap::default(),
        saved_in: SecondaryMap::new(),
        block: entry,
        entries: SecondaryMap::new(),
    };

    stack.entries[entry] = Some(Contents::new());
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        let range = &ranges[block.index()];
        stack.rewrite_block(block, &old[range.start as usize..range.end as usize], &mut pending);
    }
}

impl Stack<'_> {
    fn rewrite_block(&mut self, block: Block, insts: &[Inst], pending: &mut Vec<Block>) {
        let program = self.program;
        let start = self.out.code.position();
        self.block = block;
        self.contents = self.entries[block].clone().unwrap_or_default();
        self.note_uses(insts);
        let parameters: Contents =
            self.contents.iter().copied().filter(|value| !self.liveness.carried[block].contains(value)).collect();
        self.settle(&parameters);

        for &inst in insts {
            match program.step(&self.out.code, inst) {
                Some(step) => {
                    self.now += 1;
                    self.out.code.loc = inst.loc;
                    self.run(step);
                    self.settle(step.definitions());
                }
                None => self.out.code.insts.push(inst),
            }
        }

        // The code for a block's only edge is its own. That for one of several goes in the middle of the edge.
        self.now += 1;
        if self.out.blocks[block].exit == Exit::Jump {
            self.leave(0, pending);
            self.out.blocks[block].insts = start..self.out.code.position();
            return;
        }
        self.out.blocks[block].insts = start..self.out.code.position();
        for index in 0..self.out.blocks[block].edges.len() {
            let contents = self.contents.clone();
            let start = self.out.code.position();
            self.leave(index, pending);
            self.contents = contents;
            if self.out.code.position() > start {
                self.split_edge(index, start);
            }
        }
    }

    fn note_uses(&mut self, insts: &[Inst]) {
        let mut time = self.now;
        for step in insts.iter().filter_map(|&inst| self.program.step(&self.out.code, inst)) {
            time += 1;
            for &value in step.uses() {
                self.last_use[value] = time;
            }
        }
        for (index, edge) in self.out.blocks[self.block].edges.iter().enumerate() {
            let arguments = self.program.arguments(self.block, index).iter().map(|(_, argument)| argument);
            for &value in arguments.chain(&self.liveness.carried[edge.to]) {
                self.last_use[value] = time + 1;
            }
        }
    }

    /// Gives the code from `start` on a block of its own, in the middle of an edge.
    fn split_edge(&mut self, index: usize, start: u32) {
        let from = &self.out.blocks[self.block];
        let probability = from.edges[index].probability;
        let middle = self.out.new_block(from.frequency * probability);
        let onward = std::mem::replace(&mut self.out.blocks[self.block].edges[index], Edge::new(middle, probability));
        let data = &mut self.out.blocks[middle];
        data.exit = Exit::Jump;
        data.insts = start..self.out.code.position();
        data.edges.push(Edge { probability: 1.0, ..onward });
    }

    /// Makes the stack what the target of an edge expects.
    fn leave(&mut self, index: usize, pending: &mut Vec<Block>) {
        let to = self.out.blocks[self.block].edges[index].to;
        let arguments = self.program.arguments(self.block, index);
        let source = |value: Value| match arguments.iter().find(|&&(parameter, _)| parameter == value) {
            Some(&(_, argument)) => argument,
            None => value,
        };

        let mut expected: Contents = arguments.iter().map(|&(parameter, _)| parameter).collect();
        expected.extend_from_slice(&self.liveness.carried[to]);
        let sources: Contents = expected.iter().map(|&value| source(value)).collect();
        self.pop_all(|_, value| !sources.contains(&value));

        let entry = self.entries[to].get_or_insert_with(|| {
            pending.push(to);
            expected
                .sort_by_key(|&value| self.contents.iter().position(|&held| held == source(value)).unwrap_or(DEPTH));
            expected
        });
        let wanted: Contents = entry.iter().map(|&value| source(value)).collect();
        self.bring_to_top(&wanted, false);
    }

    fn run(&mut self, step: &Step) {
        match step {
            &Step::Load { result, opcode, from } => {
                self.make_room(&[]);
                self.emit(opcode, &[from.into()]);
                self.contents.push(result);
            }
            &Step::Store { value, opcode, to } => {
                let Form { op, width, .. } = Form::new(opcode);
                if op == Op::X87Store && self.is_live(value) && self.moves.stores_without_popping() {
                    self.bring_to_top(&[value], false);
                    self.emit(Op::X87StoreKeeping.of(width), &[to.into()]);
                } else {
                    self.consume(&[value]);
                    self.emit(opcode, &[to.into()]);
                }
            }
            &Step::Unary { result, op, operand } => {
                self.consume(&[operand]);
                if let Some(op) = op {
                    self.emit(op.into(), &[]);
                }
                self.contents.push(result);
            }
            &Step::Binary { result, op, operands } => self.compute(result, &forms(op), operands),
            &Step::Compare { operands, signals } => self.compare(operands, signals),
            Step::Empty => self.give(&[]),
            Step::Give(operands) => self.give(operands),
            Step::Receive(results) => self.contents.extend_from_slice(results),
        }
    }

    /// The result takes the place of an operand that is used up, so that one is copied only if both are needed again.
    fn compute(&mut self, result: Value, forms: &Forms, operands: [Value; 2]) {
        for side in [1, 0] {
            if operands[0] != operands[1]
                && let Some((place, width)) = self.narrow_constant(operands[side])
            {
                self.consume(&[operands[1 - side]]);
                self.emit(forms.from_memory[1 - side].of(width), &[place.into()]);
                return self.contents.push(result);
            }
        }

        self.fetch(operands);
        let is_on_top = |value| self.contents.last() == Some(&value);
        let side = (0..2).max_by_key(|&side| (is_on_top(operands[side]), !self.is_live(operands[side]))).unwrap_or(0);
        let near = operands[side];
        let far = operands[1 - side];
        if near == far || self.is_live(far) {
            self.consume(&[near]);
            let position = self.position(far).unwrap_or(self.contents.len());
            self.contents.push(result);
            return self.emit_at(forms.on_top[side], position);
        }

        self.bring_to_top(&[near], false);
        let position = self.position(far).expect("a fetched operand");
        let pops = !self.is_live(near);
        let form = if pops { forms.popping[side] } else { forms.below[side] };
        self.emit_at(form, position);
        self.contents[position] = result;
        if pops {
            self.contents.pop();
        }
    }

    fn compare(&mut self, [first, second]: [Value; 2], signals: bool) {
        self.fetch([second, first]);
        self.bring_to_top(&[first], false);
        let pops = !self.is_live(first);
        let op = match (signals, pops) {
            (false, false) => Op::X87CompareKeeping,
            (false, true) => Op::X87Compare,
            (true, false) => Op::X87CompareSignalingKeeping,
            (true, true) => Op::X87CompareSignaling,
        };
        self.emit_at(op, self.position(second).expect("a fetched operand"));
        if pops {
            self.contents.pop();
        }
    }

    /// Puts both on the stack, anywhere, leaving room for a copy if both are needed again.
    fn fetch(&mut self, operands: [Value; 2]) {
        for operand in operands {
            if self.position(operand).is_none() {
                self.push_copy(operand, &operands);
            }
        }
        if operands.iter().all(|&operand| self.is_live(operand)) {
            self.make_room(&operands);
        }
    }

    /// For a constant that is not on the stack: where a narrower float holds it, if one can.
    fn narrow_constant(&mut self, value: Value) -> Option<(Mem, Width)> {
        let bits = self.constant(value).filter(|_| self.position(value).is_none())?;
        *self.narrow_homes.entry(value).or_insert_with(|| {
            let (bits, width) = narrowed(bits)?;
            let constant = self.out.constants.push(Constant::from_bits(bits, width.bytes()));
            Some((Mem::at(Anchor::Constant(constant), 0), width))
        })
    }

    fn give(&mut self, operands: &[Value]) {
        for value in self.contents.clone().into_iter().rev() {
            if !operands.contains(&value) {
                self.spill(value);
            } else if self.is_live(value) {
                self.save(value);
            }
        }
        self.bring_to_top(operands, false);
        self.contents.clear();
    }

    /// Writes new values to their homes if other blocks will look there, and drops whatever is no longer needed.
    fn settle(&mut self, defined: &[Value]) {
        for &value in defined.iter().rev() {
            if self.liveness.needs_home[value] {
                let home = self.home(value);
                self.consume(&[value]);
                self.emit(Op::X87Store80.into(), &[home.into()]);
            }
        }
        self.pop_all(|stack, value| !stack.is_live(value));
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.out.code.push(opcode, operands);
    }

    /// An instruction that names the value at this position of [`Self::contents`].
    fn emit_at(&mut self, op: Op, position: usize) {
        self.emit(op.into(), &[Operand::Imm((self.contents.len() - 1 - position) as i64)]);
    }

    fn is_live(&self, value: Value) -> bool {
        self.last_use[value] > self.now
    }

    fn position(&self, value: Value) -> Option<usize> {
        self.contents.iter().rposition(|&held| held == value)
    }

    fn constant(&self, value: Value) -> Option<u128> {
        let is_of_ir = value.index() < self.func.value_count();
        if is_of_ir && self.func.is_constant(value) { Some(self.func.as_bits(value).unwrap_or(0)) } else { None }
    }

    fn home(&mut self, value: Value) -> Mem {
        if let Some(home) = self.program.home(value) {
            return home;
        }
        let constant = self.constant(value);
        *self.homes.entry(value).or_insert_with(|| match constant {
            Some(bits) => Mem::at(Anchor::Constant(self.out.constants.push(Constant::from_bits(bits, 16))), 0),
            None => {
                let slot = self.out.new_slot(16, 16);
                self.out.value_slots.push(slot);
                Mem::slot(slot)
            }
        })
    }

    fn is_saved(&self, value: Value) -> bool {
        self.liveness.needs_home[value]
            || self.saved_in[value] == Some(self.block)
            || self.program.home(value).is_some()
            || self.constant(value).is_some()
    }

    /// Makes sure that memory has the value too.
    fn save(&mut self, value: Value) {
        if !self.is_saved(value) {
            self.push_copy(value, &[value]);
            self.spill(value);
        }
    }

    /// Takes a value off the stack, leaving it in memory.
    fn spill(&mut self, value: Value) {
        let Some(position) = self.position(value) else { return };
        if self.is_saved(value) {
            return self.pop(position);
        }
        self.exchange(position);
        let home = self.home(value);
        self.emit(Op::X87Store80.into(), &[home.into()]);
        self.contents.pop();
        self.saved_in[value] = Some(self.block);
    }

    fn pop(&mut self, position: usize) {
        self.emit_at(Op::X87Pop, position);
        self.contents.swap_remove(position);
    }

    fn pop_all(&mut self, is_dead: impl Fn(&Self, Value) -> bool) {
        while let Some(position) = self.contents.iter().rposition(|&value| is_dead(self, value)) {
            self.pop(position);
        }
    }

    fn exchange(&mut self, position: usize) {
        let top = self.contents.len() - 1;
        if position != top {
            self.emit_at(Op::X87Exchange, position);
            self.contents.swap(position, top);
        }
    }

    fn make_room(&mut self, keep: &[Value]) {
        if self.contents.len() == DEPTH {
            let others = self.contents.iter().copied().filter(|value| !keep.contains(value));
            let victim = others.max_by_key(|&value| (self.is_saved(value), self.last_use[value]));
            self.spill(victim.expect("no step needs the whole x87 stack"));
        }
    }

    fn push_copy(&mut self, value: Value, keep: &[Value]) {
        self.make_room(keep);
        match (self.position(value), self.constant(value)) {
            (Some(position), _) => self.emit_at(Op::X87Duplicate, position),
            (None, Some(0)) => self.emit(Op::X87Zero.into(), &[]),
            (None, Some(ONE)) => self.emit(Op::X87One.into(), &[]),
            (None, _) if let Some((place, width)) = self.narrow_constant(value) => {
                self.emit(Op::X87Load.of(width), &[place.into()]);
            }
            (None, _) => {
                assert!(self.is_saved(value), "{value} is neither on the x87 stack nor in memory");
                let home = self.home(value);
                self.emit(Op::X87Load80.into(), &[home.into()]);
            }
        }
        self.contents.push(value);
    }

    /// For operands that the next instruction pops.
    fn consume(&mut self, operands: &[Value]) {
        self.bring_to_top(operands, true);
        self.contents.truncate(self.contents.len() - operands.len());
    }

    /// With `keep_live`, a value that is needed again also stays further down.
    fn bring_to_top(&mut self, wanted: &[Value], keep_live: bool) {
        let count = |values: &[Value], value: Value| values.iter().filter(|&&held| held == value).count();
        for (index, &value) in wanted.iter().enumerate() {
            let needed = count(&wanted[..=index], value) + usize::from(keep_live && self.is_live(value));
            while count(&self.contents, value) < needed {
                self.push_copy(value, wanted);
            }
        }

        let first = self.contents.len() - wanted.len();
        for (place, &value) in (first..).zip(wanted) {
            if self.contents[place] != value {
                let unplaced = (0..first).chain(place..self.contents.len());
                let found = unplaced.rev().find(|&position| self.contents[position] == value);
                self.exchange(found.expect("a copy for each place"));
                self.exchange(place);
            }
        }
    }
}
