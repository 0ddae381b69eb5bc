//! The private copy of a function, and the probes that mark what is to be asked of it.
//!
//! A probe is an instruction that clean-up neither moves nor deletes, unless its block cannot be reached. The copy is
//! never verified or compiled, so two pinned operations stand in for one of its own. Values, blocks and edges keep
//! the numbers that they have in the original.

use weft_ir::{Access, Builder, Function, Instruction, Op, Slot, Type, Value};
use weft_opt::Cleaner;

use crate::endings::Endings;
use crate::source::Source;

pub struct Draft {
    func: Function,
    /// The instructions after calls that never return.
    dead_ends: Vec<Value>,
    hints: Vec<Value>,
}

impl Draft {
    pub fn new(source: Source<'_>, endings: &Endings) -> Draft {
        let func = source.func;
        let mut dead_ends = Vec::new();
        let mut hints = Vec::new();
        for value in func.all_instructions() {
            match func.op(value) {
                Op::Call if endings.never_returns(func, value) => dead_ends.extend(func.next(value)),
                Op::Expect | Op::Subobject | Op::IsConstant => hints.push(value),
                _ => {}
            }
        }
        Draft { func: func.clone(), dead_ends, hints }
    }

    /// Marks a place, and keeps a value as its operand.
    pub fn probe(&mut self, before: Value, value: Value) -> Value {
        Builder::before(&mut self.func, before).emit(Instruction::new(Op::Project, Type::VOID), &[value])
    }

    /// Marks a place.
    pub fn mark(&mut self, before: Value) -> Value {
        self.unknown(before, Type::VOID)
    }

    fn unknown(&mut self, before: Value, ty: Type) -> Value {
        Builder::before(&mut self.func, before).emit(Instruction::new(Op::PackLength, ty), &[])
    }

    /// Gives part of a variable a value of which nothing is known. Clean-up would choose one that suits it.
    pub fn scramble(&mut self, before: Value, slot: Slot, offset: i64, ty: Type) {
        let address = self.func.slot_address(slot, offset);
        let value = self.unknown(before, ty);
        Builder::before(&mut self.func, before).store(address, 0, value, Access::PLAIN);
    }

    pub fn constant(&mut self, number: u64) -> Value {
        self.func.constant(Type::I64, number.into())
    }

    pub fn finish(self, cleaner: &Cleaner<'_>) -> Function {
        let Draft { mut func, dead_ends, hints } = self;
        // These are settled as they are without optimization.
        for hint in hints {
            let answer = if func.op(hint) == Op::IsConstant { func.bool(false) } else { func.operand(hint, 0) };
            func.replace(hint, answer);
        }
        // Warnings are about what runs when nothing unwinds.
        let tries: Vec<_> = func.blocks().filter(|&block| func.ends_in_try(block)).collect();
        for block in tries {
            func.remove_try(block);
        }
        for next in dead_ends {
            if func.block_of(next).is_some() {
                let probes = std::iter::successors(Some(next), |&value| func.previous(value));
                let first = probes.take_while(|&value| value == next || func.op(value) != Op::Call).last();
                func.cut_off(first.unwrap_or(next), Op::Unreachable);
            }
        }
        cleaner.clean(&mut func);
        func
    }
}
