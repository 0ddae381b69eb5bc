//! Random accesses that stay within their arrays and keep to the rules of alias tags.

use weft_ir::{Access, AliasTag, AtomicOperation, Instruction, MemoryOrder, Op, SlotData, Type, Value};

use super::body::{Array, Body, ELEMENTS, SAFE_INDEXES, Storage};
use super::expression::is_ordinary;

/// The types that arrays hold. A type's position makes its alias tag.
pub(super) const STORED: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::I128, Type::F32, Type::F64];

struct Place {
    pointer: Value,
    offset: i32,
    ty: Type,
    access: Access,
}

impl Body<'_> {
    /// For a whole element, whose position in its array may be known.
    pub fn access(&mut self, ty: Type, position: Option<u32>) -> Access {
        let scalar = STORED.iter().position(|&it| it == ty).expect("arrays hold this type") as u32 + 1;
        let member = position.filter(|_| self.random.bool()).map_or(0, |position| position + 1);
        let tag = if self.chance(15) { AliasTag::ANY } else { AliasTag::new(scalar, member) };
        Access { volatile: self.chance(2), tag }
    }

    pub fn array(&mut self, suits: impl Fn(&Array) -> bool) -> Array {
        let suitable: Vec<Array> = self.arrays.iter().copied().filter(suits).collect();
        self.random.choice(suitable).expect("the first global suits every purpose")
    }

    /// Where [`SAFE_INDEXES`] elements begin, their type, and whether that is the start of an array.
    pub fn stretch(&mut self, for_writing: bool) -> (Value, Type, bool) {
        match self.any_variable(|ty| ty == Type::PTR) {
            Some(variable) if self.random.bool() => (self.values[variable], self.shared.pointee, false),
            _ => {
                let array = self.array(|array| !(for_writing && array.read_only));
                (array.base, array.element, true)
            }
        }
    }

    /// An integer from 0 to `limit`, a power of two, less one.
    pub fn below(&mut self, ty: Type, limit: u32) -> Value {
        let value = self.expression(ty, 0);
        match self.random.u8(..6) {
            0 => self.at().with_immediate(Op::URem, value, i64::from(limit) - 1),
            1 => self.at().with_immediate(Op::UMin, value, i64::from(limit) - 1),
            2 => self.at().with_immediate(Op::LShr, value, (ty.bits() - limit.ilog2()).into()),
            _ => self.at().with_immediate(Op::And, value, i64::from(limit) - 1),
        }
    }

    fn scaled(&mut self, index: Value, element: Type) -> Value {
        let index = self.convert(index, Type::I64);
        match self.random.bool() {
            true => self.at().with_immediate(Op::Mul, index, element.bytes().into()),
            false => self.at().with_immediate(Op::Shl, index, element.bytes().ilog2().into()),
        }
    }

    pub fn element_at(&mut self, base: Value, element: Type, index: Value) -> Value {
        let distance = self.scaled(index, element);
        self.at().binary(Op::PtrAdd, base, distance)
    }

    /// A new value for a pointer variable.
    pub fn pointer(&mut self) -> Value {
        if self.chance(15) {
            let mailbox = self.func.address(self.shared.mailbox, 0);
            return self.at().load(Type::PTR, mailbox, 0, Access::PLAIN);
        }
        let pointee = self.shared.pointee;
        let base = self.array(|array| array.element == pointee && array.is_lasting && !array.read_only).base;
        if self.chance(75) {
            let element = self.pick(&[0, 0, 1, ELEMENTS - SAFE_INDEXES]);
            return self.at().with_immediate(Op::PtrAdd, base, (element * pointee.bytes()).into());
        }
        let index = self.below(self.shared.style.types[0], ELEMENTS - SAFE_INDEXES);
        self.element_at(base, pointee, index)
    }

    fn place(&mut self, for_writing: bool) -> Place {
        let (base, element, is_start) = self.stretch(for_writing);
        let (pointer, position) = match self.random.choice(&self.indexes).copied() {
            Some(index) if self.chance(70) => (self.element_at(base, element, index), None),
            _ if self.chance(12) => {
                let index = self.below(self.shared.style.types[0], SAFE_INDEXES);
                (self.element_at(base, element, index), None)
            }
            _ => (base, Some(self.pick(&[0, 0, 0, 1, 1, 2, 3, SAFE_INDEXES - 1]))),
        };
        let offset = (position.unwrap_or(0) * element.bytes()) as i32;
        let part = self.pick(&STORED[..4]);
        if element.is_int() && part.bytes() < element.bytes() && self.chance(12) {
            let offset = offset + self.random.u32(..=element.bytes() - part.bytes()) as i32;
            return Place { pointer, offset, ty: part, access: Access::PLAIN };
        }
        Place { pointer, offset, ty: element, access: self.access(element, position.filter(|_| is_start)) }
    }

    pub fn load(&mut self) -> Value {
        let Place { pointer, offset, ty, access } = self.place(false);
        self.at().load(ty, pointer, offset, access)
    }

    /// A value fit for memory, where every bit must be fixed.
    pub fn stored_value(&mut self, ty: Type) -> Value {
        let value = if self.chance(30) { self.constant(ty) } else { self.value(ty) };
        self.without_nan(value)
    }

    pub fn store(&mut self) {
        if self.is_entry && self.chance(6) {
            let mailbox = self.func.address(self.shared.mailbox, 0);
            let pointer = self.value(Type::PTR);
            self.at().store(mailbox, 0, pointer, Access::PLAIN);
            return;
        }
        let Place { pointer, offset, ty, access } = self.place(true);
        let mut value = self.stored_value(ty);
        if ty.is_int() && self.chance(30) {
            let old = self.at().load(ty, pointer, offset, access);
            let op = self.pick(&[Op::Add, Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Shl]);
            value = self.at().binary(op, old, value);
        }
        self.at().store(pointer, offset, value, access);
    }

    pub fn block_operation(&mut self) {
        let (to, element, is_whole) = self.stretch(true);
        let (from, source_element, is_other_whole) = self.stretch(false);
        let length = if self.chance(70) {
            self.func.int(Type::I64, (self.random.u32(..=SAFE_INDEXES) * element.bytes()).into())
        } else {
            let count = self.below(self.shared.style.types[0], SAFE_INDEXES);
            self.scaled(count, element)
        };
        let (op, source) = match source_element == element {
            true if is_whole && is_other_whole => (Op::MemCopy, from),
            true => (Op::MemMove, from),
            false => (Op::MemSet, self.stored_value(Type::I8)),
        };
        self.at().block_operation(op, to, source, length, Access::PLAIN);
    }

    /// Gives the old value, if there is one.
    pub fn atomic(&mut self) -> Option<Value> {
        let (pointer, ty, _) = self.stretch(true);
        if !is_ordinary(ty) {
            return None;
        }
        let operands = [pointer, self.value(ty), self.value(ty)];
        let (instruction, count) = match self.random.u8(..5) {
            0 => (Instruction::new(Op::AtomicLoad, ty), 1),
            1 => (Instruction::new(Op::AtomicStore, Type::VOID), 2),
            2 => (Instruction::new(Op::CompareExchange, ty), 3),
            _ => (Instruction::new(Op::AtomicUpdate, ty).with_atomic_operation(self.pick(AtomicOperation::ALL)), 2),
        };
        let order = self.pick(&[MemoryOrder::Relaxed, MemoryOrder::Sequential]);
        let old = self.at().emit(instruction.with_order(order), &operands[..count]);
        (instruction.ty != Type::VOID).then_some(old)
    }

    /// Adds an array and gives all of it a value.
    pub fn local_array(&mut self, is_lasting: bool, storage: Storage) -> Array {
        let twin = self.array(|_| true);
        let element = twin.element;
        let size = ELEMENTS * twin.element.bytes();
        let length = self.func.int(Type::I64, size.into());
        let align = self.pick(&[0, 0, 0, 16, 64]).max(element.bytes());
        let base = match storage {
            Storage::Slot => {
                let slot = self.func.slots.push(SlotData::new(size.into(), align));
                self.func.slot_address(slot, 0)
            }
            Storage::DynamicStack => self.at().emit(Instruction::new(Op::Alloca, Type::PTR).with_aux(align), &[length]),
            Storage::Heap => self.allocate(length),
        };
        let (op, source) =
            if self.random.bool() { (Op::MemCopy, twin.base) } else { (Op::MemSet, self.constant(Type::I8)) };
        self.at().block_operation(op, base, source, length, Access::PLAIN);
        let array = Array { base, element, read_only: false, is_lasting };
        self.arrays.push(array);
        array
    }
}
