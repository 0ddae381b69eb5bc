//! The ends of blocks: their parameters, their terminators and their edges.

use weft_ir::{Block, Edge, Instruction, Op, Terminator, Type, Value};
use weft_mach::Exit;

use super::context::Selector;
use crate::table::Op as X;
use crate::table::Width::W64;

impl Selector<'_> {
    /// Selects a terminator, and whatever it absorbs of its block's end. Gives the position where the block's code
    /// begins, and the last instruction that is left to select.
    pub(super) fn select_exit(&mut self, end: Value) -> (usize, Option<Value>) {
        let (func, block) = (self.func, self.block);
        let mut start = self.out.code.insts.len();
        if matches!(func.op(end), Op::Return | Op::Jump)
            && let Some(call) = self.tail_call(end)
        {
            self.select_tail_call(call);
            self.out.blocks[block].exit = Exit::Return;
            return (start, func.previous(call));
        }
        if matches!(func.op(end), Op::Return | Op::Jump) && func.aux(end) == Instruction::STOP {
            self.emit(X::Nop, &[]);
        }
        let exit = match func.terminator(self.block) {
            Terminator::Jump(edge) => {
                self.add_edge(block, edge, 1.0);
                Exit::Jump
            }
            Terminator::Branch { condition, if_true, if_false } => {
                self.add_edge(block, if_true, func.probability(if_true));
                self.add_edge(block, if_false, func.probability(if_false));
                Exit::Branch(self.condition(condition))
            }
            Terminator::Switch { value, cases, edges } => {
                start = self.select_switch(value, cases, edges);
                self.out.blocks[block].exit
            }
            Terminator::IndirectJump { address, edges } => {
                edges.iter().for_each(|&edge| self.add_edge(block, edge, func.probability(edge)));
                let target = self.reg_or_memory(address, W64);
                self.emit(X::JmpIndirect, &[target]);
                Exit::Computed
            }
            Terminator::Return(_) if self.guard().is_some() => {
                let blocks = self.guarded_return(end);
                start = self.out.code.insts.len();
                self.check_guard(blocks)
            }
            Terminator::Return(_) => {
                self.select_return(end);
                Exit::Return
            }
            Terminator::EndTry { returning, unwinding } => self.select_end_try(returning, unwinding),
            Terminator::Resume => self.select_resume(),
            Terminator::Unreachable => Exit::Unreachable,
            Terminator::Trap => {
                self.emit(X::Ud2, &[]);
                Exit::Unreachable
            }
        };
        self.out.blocks[block].exit = exit;
        (start, func.previous(end))
    }

    /// Whether a parameter is one in the machine IR too.
    fn travels_in_register(&self, parameter: Value) -> bool {
        self.facts[parameter].uses > 0 && self.func.ty(parameter) != Type::F80
    }

    pub(super) fn add_edge(&mut self, from: Block, edge: Edge, probability: f32) {
        let (func, target) = (self.func, self.func.target(edge));
        let mut new = weft_mach::Edge::new(target, probability);
        for (&parameter, argument) in func.parameters(target).iter().zip(func.arguments(edge)) {
            if self.travels_in_register(parameter) {
                new.arguments.push(self.reg(argument));
            } else if self.facts[parameter].uses > 0 {
                let (argument, index) = (self.x87_operand(argument), self.out.blocks[from].edges.len());
                self.x87.arguments.entry((from, index)).or_default().push((parameter, argument));
            }
        }
        self.out.blocks[from].edges.push(new);
    }

    pub(super) fn select_entry(&mut self, block: Block) {
        if block == self.func.entry() {
            return self.receive_arguments();
        }
        for &parameter in self.func.parameters(block) {
            if self.travels_in_register(parameter) {
                let reg = self.result(parameter);
                self.out.blocks[block].parameters.push(reg);
            }
        }
    }

    /// A label that nothing reaches stands for the entry.
    pub(super) fn name_labels(&mut self, order: &[Block]) {
        if self.func.labels.is_empty() {
            return;
        }
        let mut is_reached = vec![false; self.func.block_count()];
        order.iter().for_each(|block| is_reached[block.as_u32() as usize] = true);
        for label in &self.func.labels {
            let block = label.block.filter(|block| is_reached[block.as_u32() as usize]).unwrap_or(self.func.entry());
            self.out.labels.push((label.symbol, block));
        }
    }
}
