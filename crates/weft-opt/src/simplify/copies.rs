//! Copies and fills. One of a single word becomes a load and a store. A copy of a copy reads the original instead,
//! which usually leaves the temporary dead.
//!
//! ```text
//! mem_copy $t, %p, 400              mem_copy $t, %p, 400
//! mem_copy $u, $t, 400        =>    mem_copy $u, %p, 400
//! mem_set %q, 1, 2                  store %q, i16 257
//! ```

use super::state::Simplifier;
use crate::memory::{End, Object, Place};
use crate::rules::Rewriter;
use weft_ir::{AliasTag, Instruction, Op, Promises, Type, Value};

/// Where some bytes of a slot were copied from.
struct Original {
    /// The source of the copy.
    pointer: Value,
    /// From there to the bytes.
    distance: i64,
    place: Place,
}

impl Simplifier<'_, '_> {
    pub fn block_operation(&mut self, operation: Value) {
        if self.func.access(operation).volatile {
            return;
        }
        let (destination, source) = self.func.operand_pair(operation);
        let length = self.func.as_bits(self.func.operand(operation, 2));
        if (length == Some(0) || destination == source) && self.cx.spend("empty block operations") {
            return self.remove(operation);
        }

        if self.func.op(operation) == Op::MemMove {
            self.move_from_constant(operation);
        }
        if self.func.op(operation) == Op::MemCopy {
            self.forward_copy(operation);
        } else if self.func.op(operation) == Op::MemSet && length.is_some() {
            self.last_filled = self.aliases.place(self.func, operation).base;
        }
        if let Some(bytes @ (1 | 2 | 4 | 8)) = length
            && self.cx.spend("block operations of one word")
        {
            self.make_store(operation, Type::int(bytes as u32 * 8));
        }
    }

    /// Nothing that is written can overlap a constant, so a move from one is a copy.
    fn move_from_constant(&mut self, operation: Value) {
        let symbols = self.cx.symbols;
        let Object::Symbol(source) = self.aliases.block_place(self.func, operation, End::Source).object else { return };
        if symbols.constant_data(source).is_some()
            && !symbols[self.func.symbol].implements_block_operation()
            && self.cx.spend("moves from constants")
        {
            let mut copy = self.func.instruction(operation);
            copy.op = Op::MemCopy;
            let operands: Vec<Value> = self.func.operands(operation).collect();
            self.rewrite(operation, copy, &operands);
        }
    }

    /// Turns a block operation of one word into a store, and simplifies what that takes.
    fn make_store(&mut self, operation: Value, ty: Type) {
        let (destination, source) = self.func.operand_pair(operation);
        let access = self.func.access(operation);
        let store = Instruction::new(Op::Store, Type::VOID).with_access(access);

        self.allow_rewrites();
        if self.func.op(operation) == Op::MemSet {
            let byte = self.build(Op::ZExt, ty, Promises::empty(), &[source]);
            let one_in_each_byte = self.func.constant(ty, u128::MAX / 255);
            let word = self.build(Op::Mul, ty, Promises::empty(), &[byte, one_in_each_byte]);
            self.rewrite(operation, store, &[destination, word]);
        } else {
            let load = self.insert(Instruction::new(Op::Load, ty).with_access(access), &[source]);
            self.func.mark_bytewise(load);
            self.versions.inherit(load, self.versions.before(operation));
            self.rewrite(operation, store, &[destination, load]);
            self.current = load;
            self.load(load);
        }
        self.func.mark_bytewise(operation);
        self.store(operation);
    }

    fn forward_copy(&mut self, copy: Value) {
        // AddressSanitizer is to see whether the places of a `memcpy` overlap.
        if self.func.checks_addresses() && self.func.instruction(copy).is_bytewise() {
            return;
        }
        let read = self.aliases.block_place(self.func, copy, End::Source);
        if let Some(original) = self.original_of(copy, &read)
            && !self.aliases.overlap(&original.place, &self.aliases.place(self.func, copy))
            && self.func.access(copy).tag == AliasTag::ANY
        {
            self.read_original(copy, End::Source.operand(), &original);
        }
    }

    /// A call copies the arguments that it passes by value.
    pub fn forward_arguments(&mut self, call: Value) {
        for index in 0..self.func.call_signature(call).by_value.len() {
            let copied = self.func.call_signature(call).by_value[index];
            let operand = copied.argument as usize + 1;
            let pointer = self.func.operand(call, operand);
            let read = self.aliases.place_at(self.func, pointer, 0, Some(copied.size.into()), AliasTag::ANY);
            if let Some(original) = self.original_of(call, &read) {
                self.read_original(call, operand, &original);
            }
        }
    }

    /// Where else `reader` would find the bytes of a slot, if they were copied there and the original is unchanged.
    fn original_of(&mut self, reader: Value, bytes: &Place) -> Option<Original> {
        let Object::Slot(_) = bytes.object else { return None };
        if self.debugger_may_write() {
            return None;
        }
        let now = self.versions.before(reader);
        let copy = self.last_writer(now, bytes)?;
        if self.func.op(copy) != Op::MemCopy || self.func.access(copy).volatile {
            return None;
        }

        let distance = self.aliases.place(self.func, copy).offset_of_part(bytes)?;
        let pointer = self.func.operand(copy, End::Source.operand());
        let place = self.aliases.place_at(self.func, pointer, distance, bytes.size, AliasTag::ANY);
        if !self.versions.is_unchanged(self.func, &self.aliases, &place, self.versions.after(copy), now) {
            return None;
        }
        Some(Original { pointer, distance, place })
    }

    fn read_original(&mut self, reader: Value, operand: usize, original: &Original) {
        if self.cx.spend("copies of copies") {
            self.allow_rewrites();
            let distance = self.func.int(Type::I64, original.distance);
            let pointer = self.build(Op::PtrAdd, Type::PTR, Promises::empty(), &[original.pointer, distance]);
            self.func.set_operand(reader, operand, pointer);
        }
    }
}
