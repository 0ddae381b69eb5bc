//! Making, moving, replacing and deleting instructions.

use super::body::{Case, Function, Position};
use super::instruction::{Instruction, ValueData};
use crate::asm::InlineAsm;
use crate::entities::Value;
use crate::flags::Promises;
use crate::signature::Signature;
use std::sync::Arc;
use weft_base::Loc;
use weft_ops::Op;
use weft_ops::Type;

/// How far back a call looks for an equal signature to share.
const SIGNATURES_SEARCHED: usize = 16;

impl Function {
    /// Adds an instruction. A terminator gets its edges afterwards, from [`Self::add_edge`].
    #[inline]
    pub fn insert(&mut self, position: Position, instruction: Instruction, operands: &[Value], location: Loc) -> Value {
        let words = self.pack(instruction, operands);
        let Instruction { op, ty, bits, .. } = instruction;
        let value = self.values.push(ValueData { bits, words, location, ..ValueData::detached(op, ty, [0; 3]) });
        self.link(value, position);
        value
    }

    #[inline]
    fn pack(&mut self, instruction: Instruction, operands: &[Value]) -> [Value; 3] {
        let unused = Value::from_bits(0);
        let aux = Value::from_bits(instruction.aux);
        match (instruction.op.arity(), operands) {
            (Some(0), []) => [unused, unused, aux],
            (Some(1), &[a]) => [a, unused, aux],
            (Some(2), &[a, b]) => [a, b, aux],
            (Some(3), &[a, b, c]) => [a, b, c],
            (None, _) => {
                let [a, b] = self.value_lists.list_of(operands);
                [a, b, aux]
            }
            _ => panic!("{} does not take {} operands", instruction.op.name(), operands.len()),
        }
    }

    /// Turns an instruction into another in place, keeping its users, its location and any edges.
    pub fn rewrite(&mut self, value: Value, instruction: Instruction, operands: &[Value]) {
        self.revision.instructions += 1;
        self.free_operands(value);
        let words = self.pack(instruction, operands);
        let data = &mut self.values[value];
        data.op = instruction.op;
        data.ty = instruction.ty;
        data.bits = instruction.bits;
        data.words = words;
    }

    #[inline]
    fn free_operands(&mut self, value: Value) {
        let data = &mut self.values[value];
        if data.op.arity().is_none() {
            self.value_lists.truncate(data.list_mut(), 0);
        }
    }

    #[inline]
    pub fn set_operand(&mut self, value: Value, index: usize, operand: Value) {
        self.revision.instructions += 1;
        let data = &mut self.values[value];
        match data.op.arity() {
            Some(arity) => data.words[..arity][index] = operand,
            None => self.value_lists.get_mut(data.list_mut())[index] = operand,
        }
    }

    pub fn set_location(&mut self, value: Value, location: Loc) {
        self.values[value].location = location;
    }

    /// Does nothing to an instruction that is not arithmetic.
    pub fn set_promises(&mut self, value: Value, promises: Promises) {
        self.revision.instructions += 1;
        let data = &mut self.values[value];
        if data.op.is_arithmetic() {
            data.bits = promises.bits();
        }
    }

    /// Makes an instruction fit to run where it did not before. Only `signals` stays, which cannot be broken.
    pub fn drop_promises(&mut self, value: Value) {
        self.set_promises(value, self.promises(value) & Promises::SIGNALS);
        if self.instruction(value).is_aligned_load() {
            self.values[value].bits = 0;
        }
    }

    /// Makes a load, a store or a block operation [bytewise](Instruction::bytewise), if a sanitizer will want to know.
    #[inline]
    pub fn mark_bytewise(&mut self, access: Value) {
        if self.watches_accesses() {
            self.revision.instructions += 1;
            self.values[access].bits = self.instruction(access).bytewise().bits;
        }
    }

    /// Moves an instruction. If it may now run where it did not before, drop its promises as well.
    pub fn move_to(&mut self, value: Value, position: Position) {
        self.unlink(value);
        self.link(value, position);
    }

    /// Deletes an instruction, and makes every use of it read `with` instead.
    ///
    /// A replaced block parameter stays in its block's list, as a `Forward`, until
    /// [`Self::retain_parameters`] drops it.
    #[inline]
    pub fn replace(&mut self, value: Value, with: Value) {
        let with = self.resolve(with);
        debug_assert!(value != with && self.ty(value) == self.ty(with), "{value} cannot be replaced by {with}");
        self.retire(value, with);
    }

    /// Deletes an instruction that is no terminator. Its users must go too, or be unreachable.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        debug_assert!(!self.op(value).is_terminator(), "a terminator is removed with its edges");
        self.retire(value, value);
    }

    #[inline]
    pub(super) fn retire(&mut self, value: Value, successor: Value) {
        self.revision.instructions += 1;
        debug_assert!(self.block_of(value).is_some(), "{value} is in no block");
        if self.op(value) != Op::Param {
            self.unlink(value);
            self.free_operands(value);
        }
        let data = &mut self.values[value];
        data.op = Op::Forward;
        data.words[0] = successor;
        data.block = None.into();
    }

    #[inline]
    fn link(&mut self, value: Value, position: Position) {
        self.revision.instructions += 1;
        let (block, previous, next) = match position {
            Position::Before(next) => {
                (self.block_of(next).expect("a place in a block"), self.previous(next), Some(next))
            }
            Position::End(block) => (block, self.last(block), None),
        };
        let data = &mut self.values[value];
        data.block = block.into();
        data.previous = previous.into();
        data.next = next.into();
        match previous {
            Some(previous) => self.values[previous].next = value.into(),
            None => self.blocks[block].first = value.into(),
        }
        match next {
            Some(next) => self.values[next].previous = value.into(),
            None => self.blocks[block].last = value.into(),
        }
    }

    #[inline]
    fn unlink(&mut self, value: Value) {
        let ValueData { block, previous, next, .. } = self.values[value];
        let block = block.expect("an instruction in a block");
        match previous.expand() {
            Some(previous) => self.values[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next.expand() {
            Some(next) => self.values[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Describes a call with this signature.
    pub fn describe_call(&mut self, signature: &Signature) -> Instruction {
        let index = signature.common_index().unwrap_or_else(|| {
            let own = &mut self.rare.get_or_insert_default().signatures;
            let mut recent = own.len().saturating_sub(SIGNATURES_SEARCHED)..own.len();
            let index = recent.find(|&index| own[index] == *signature).unwrap_or_else(|| {
                own.push(signature.clone());
                own.len() - 1
            });
            Signature::common().len() + index
        });
        Instruction::new(Op::Call, signature.result_type()).with_aux(index as u32)
    }

    pub fn describe_asm(&mut self, asm: impl Into<Arc<InlineAsm>>) -> Instruction {
        let asm = asm.into();
        let assembly = &mut self.rare.get_or_insert_default().assembly;
        let ty = Type::of_results(&asm.results());
        assembly.push(asm);
        Instruction::new(Op::Asm, ty).with_aux(assembly.len() as u32 - 1)
    }

    /// Describes a switch. The cases must be sorted and disjoint.
    pub fn describe_switch(&mut self, cases: impl Into<Arc<[Case]>>) -> Instruction {
        let tables = &mut self.rare.get_or_insert_default().case_tables;
        tables.push(cases.into());
        Instruction::new(Op::Switch, Type::VOID).with_aux(tables.len() as u32 - 1)
    }

    /// Describes this function's twin of an instruction of `other`.
    #[inline]
    pub fn import_instruction(&mut self, other: &Function, value: Value) -> Instruction {
        let instruction = other.instruction(value);
        match instruction.op {
            Op::Call if instruction.aux as usize >= Signature::common().len() => {
                self.describe_call(other.call_signature(value))
            }
            Op::Asm => self.describe_asm(other.rare().assembly[instruction.aux as usize].clone()),
            Op::Shuffle => self.describe_shuffle(instruction.ty.lane(), other.shuffle_indices(value)),
            Op::Switch => self.describe_switch(other.rare().case_tables[instruction.aux as usize].clone()),
            _ => instruction,
        }
    }
}
