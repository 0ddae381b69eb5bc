//! Writes ordered blocks out as one sequence, with jumps, prologues, epilogues and unwinding information.

use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};
use weft_base::Loc;

use super::cold::Parts;
use super::goal::Goal;
use super::tails::{self, Jump, Tail};
use super::wrap::Framing;
use crate::flow::{self, LiveFlags};
use crate::frame::FrameLayout;
use crate::mir::{Block, Cause, Code, Edge, Exit, Function, InstFlags, Opcode, Operand, Target, Unwind};
use crate::unwinding::hidden_results;

/// The longest dispatch or return, epilogue included, that is copied in place of a jump to it.
const MOST_COPIED_DISPATCH: usize = 10;
const MOST_COPIED_RETURN: usize = 5;
const MOST_COPIED_TEST: usize = 2;
/// A test that cannot fall through once copied is still worth it if it is taken this surely.
const LOPSIDED: f32 = 0.6;
/// A return or a test is copied only for a jump that runs this often for each call.
const COPIED_SHARE: f32 = 0.05;

/// What the unwinder believes at the current position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Belief {
    NoFrame,
    Frame,
    /// Past an epilogue: the saved registers are still described, but the frame's address is as on entry.
    TornDown,
}

pub struct Writer<'a> {
    func: &'a Function,
    target: &'a dyn Target,
    layout: &'a FrameLayout,
    framing: &'a [Framing],
    goal: Goal,
    flags: LiveFlags,
    code: Code,
    belief: Belief,
    /// What the prologue tells the unwinder.
    prologue: Vec<Unwind>,
    flags_live: Vec<bool>,
    /// The block placed after each.
    following: Vec<Option<Block>>,
}

impl<'a> Writer<'a> {
    pub fn new(
        func: &'a Function,
        target: &'a dyn Target,
        layout: &'a FrameLayout,
        framing: &'a [Framing],
        goal: Goal,
    ) -> Writer<'a> {
        let mut code = Code::with_capacity(func.code.insts.len() + func.blocks.len() * 2 + 32);
        target.prologue(&mut code, &layout.frame);
        let changes =
            code.insts.iter().filter(|inst| inst.opcode == Opcode::UNWIND).flat_map(|&inst| code.operands(inst));
        let prologue = changes
            .filter_map(|operand| if let Operand::Unwind(change) = operand { Some(*change) } else { None })
            .collect();
        code.clear();
        let flags = LiveFlags::new(func, target);
        Writer {
            func,
            target,
            layout,
            framing,
            goal,
            flags,
            code,
            belief: Belief::NoFrame,
            prologue,
            flags_live: Vec::new(),
            following: vec![None; func.blocks.len()],
        }
    }

    pub fn write(mut self, parts: &Parts) -> Code {
        for pair in parts.hot.windows(2).chain(parts.cold.windows(2)) {
            self.following[pair[0].index()] = Some(pair[1]);
        }

        self.write_part(&parts.hot);
        if !parts.cold.is_empty() {
            self.code.push(Opcode::COLD_PART, &[]);
            self.belief = Belief::NoFrame;
            self.write_part(&parts.cold);
        }
        self.code
    }

    fn write_part(&mut self, order: &[Block]) {
        for (position, &block) in order.iter().enumerate() {
            // The first prologue belongs to no statement.
            let first = self.func.insts(block).first().map_or(self.func.blocks[block].exit_location, |inst| inst.loc);
            self.code.loc = if block == flow::entry() { Loc::NONE } else { first };
            self.code.push(Opcode::LABEL, &[Operand::Block(block)]);
            self.describe_frame(self.framing[block.index()] == Framing::Inside);
            self.block(block, order.get(position + 1).copied());
        }
    }

    /// Corrects the unwinder's belief, which follows addresses and not control.
    fn describe_frame(&mut self, built: bool) {
        let conventions = self.target.conventions();
        let saves = self
            .prologue
            .iter()
            .filter_map(|change| if let Unwind::Saved(reg, _) = change { Some((*reg, *change)) } else { None });
        let mut changes = SmallVec::<[Unwind; 8]>::new();
        if built && self.belief != Belief::Frame {
            changes.extend(self.prologue.iter().copied().rfind(|change| matches!(change, Unwind::Cfa(..))));
            changes.extend(saves.filter(|_| self.belief == Belief::NoFrame).map(|(_, change)| change));
        } else if !built && self.belief != Belief::NoFrame {
            let on_entry = Unwind::Cfa(conventions.stack_pointer, conventions.word_bytes as i32);
            changes.extend((self.belief == Belief::Frame && !self.prologue.is_empty()).then_some(on_entry));
            changes.extend(saves.map(|(reg, _)| Unwind::Restored(reg)));
        }
        for change in changes {
            self.code.push_unwind(change);
        }
        self.belief = if built { Belief::Frame } else { Belief::NoFrame };
    }

    fn block(&mut self, block: Block, next: Option<Block>) {
        let data = &self.func.blocks[block];
        if self.framing[block.index()] == Framing::Builds {
            self.target.prologue(&mut self.code, &self.layout.frame);
            self.belief = Belief::Frame;
        }
        self.body(block);
        let Some((mut onward, probability)) = self.branch(block, next) else { return };
        if Some(onward) == next {
            return;
        }

        let tail = self.tail_to_copy(block, onward, data.frequency * probability, next);
        for (position, &copied) in tail.iter().enumerate() {
            self.body(copied);
            let Some((further, _)) = self.branch(copied, tail.get(position + 1).copied().or(next)) else { return };
            onward = further;
        }
        if Some(onward) != next {
            self.target.jump(&mut self.code, onward);
        }
    }

    /// Writes the block's branch, if it has one. Returns where control must go on to, and how likely it is to.
    fn branch(&mut self, block: Block, next: Option<Block>) -> Option<(Block, f32)> {
        let data = &self.func.blocks[block];
        self.code.loc = data.exit_location;
        match (data.exit, &data.edges[..]) {
            (Exit::Jump | Exit::Unwind(_), [onward, ..]) => Some((onward.to, 1.0)),
            (Exit::Branch(condition), [first, second]) => {
                // With neither side next, the likelier one gets the branch and the other pays for a jump as well.
                let inverted =
                    Some(first.to) == next || Some(second.to) != next && second.probability > first.probability;
                let (taken, other) = if inverted { (second, first) } else { (first, second) };
                let condition = if inverted { self.target.invert(condition) } else { condition };
                self.target.branch(&mut self.code, condition, taken.to, other.to);
                Some((other.to, other.probability))
            }
            _ => None,
        }
    }

    /// The blocks that are copied in place of a jump of this frequency.
    fn tail_to_copy(&self, from: Block, to: Block, frequency: f32, next: Option<Block>) -> Tail {
        if let Some(profile) = self.func.profile.filter(|_| self.goal == Goal::Speed) {
            if !profile.reaches(frequency) {
                return Tail::new();
            }
            let jump = Jump { from, to, next, heat: profile.heat(frequency) };
            let size_of = |block| if self.may_copy(block) { Some(self.copy_size(block)) } else { None };
            if let Some(tail) = tails::choose(self.func, &jump, &self.following, size_of) {
                return tail;
            }
        }
        if self.is_worth_copying(to, frequency, next) { smallvec![to] } else { Tail::new() }
    }

    fn may_copy(&self, block: Block) -> bool {
        self.framing[block.index()] != Framing::Builds
            && self.func.insts(block).iter().all(|inst| !self.target.flags(inst.opcode).contains(InstFlags::UNIQUE))
    }

    /// In instructions, with any epilogue.
    fn copy_size(&self, block: Block) -> usize {
        let frame = &self.layout.frame;
        let mut size = self.func.insts(block).len();
        if self.func.blocks[block].exit == Exit::Return && self.framing[block.index()] == Framing::Inside {
            size += frame.save_count() + usize::from(frame.bytes > 0 || frame.frame_pointer);
        }
        size
    }

    /// A copied dispatch gets a branch history of its own; a copied return or test saves a jump.
    fn is_worth_copying(&self, block: Block, frequency: f32, next: Option<Block>) -> bool {
        let insts = self.func.insts(block);
        let hot = self.goal == Goal::Speed && frequency >= COPIED_SHARE * self.func.blocks[flow::entry()].frequency;
        let short = match self.func.blocks[block].exit {
            Exit::Computed => self.goal == Goal::Speed && insts.len() <= MOST_COPIED_DISPATCH,
            Exit::Return => self.copy_size(block) <= if hot { MOST_COPIED_RETURN } else { 1 },
            Exit::Branch(_) => {
                let saves_jump = |edge: &Edge| {
                    Some(edge.to) == next
                        || edge.probability >= LOPSIDED && self.following[block.index()] != Some(edge.to)
                };
                hot && insts.len() <= MOST_COPIED_TEST && self.func.blocks[block].edges.iter().any(saves_jump)
            }
            _ => false,
        };
        short && self.may_copy(block)
    }

    fn body(&mut self, block: Block) {
        let func = self.func;
        let target = self.target;
        let data = &self.func.blocks[block];
        let built = self.framing[block.index()] != Framing::Outside;
        let insts = func.insts(block);
        let mut live = self.flags.at_end(block);
        self.flags_live.clear();
        for inst in insts.iter().rev() {
            self.flags_live.push(live);
            live = LiveFlags::before(target.flags(inst.opcode), live);
        }
        if data.exit == Exit::Unwind(Cause::Fault) {
            self.begin_site(block);
        }
        for &inst in insts {
            let flags_live = self.flags_live.pop().expect("each instruction has an entry");
            self.code.loc = inst.loc;
            let leaves = built && data.exit == Exit::Return && self.flags_live.is_empty();
            if leaves {
                let trace = func.trace.as_ref().filter(|trace| trace.closing != Loc::NONE && trace.moments.is_empty());
                self.code.loc = trace.map_or(inst.loc, |trace| trace.closing);
                target.epilogue(&mut self.code, &self.layout.frame);
                self.belief = Belief::TornDown;
            }
            let mut operands = SmallVec::<[Operand; 8]>::from_slice(func.code.operands(inst));
            for operand in &mut operands {
                if let Operand::Mem(mem) = operand {
                    self.layout.resolve(mem, built && !leaves);
                }
            }
            if data.exit == Exit::Unwind(Cause::Call) && hidden_results(&func.code, inst).is_some() {
                self.begin_site(block);
                self.code.push(inst.opcode, &operands);
                self.code.push(Opcode::END_SITE, &[]);
            } else if !target.polish(&mut self.code, inst.opcode, &operands, flags_live) {
                self.code.push(inst.opcode, &operands);
            }
        }
        if data.exit == Exit::Unwind(Cause::Fault) {
            self.code.push(Opcode::END_SITE, &[]);
        }
    }

    fn begin_site(&mut self, block: Block) {
        let pad = self.func.blocks[block].edges[1].to;
        self.code.push(Opcode::BEGIN_SITE, &[Operand::Block(pad)]);
    }
}
