//! Objects outside the generic address space: those in a segment, and global register variables.
//!
//! No ordinary pointer leads to them, so they are read and written one scalar at a time, and never by a block operation.

use weft_ir::{self as ir, Access, AliasTag, Instruction, Op, Promises, Value};
use weft_target::Register;

use super::emitter::Emitter;
use crate::lower::value::{Place, Space, integer_of_size};
use crate::types::Type;

/// A larger object is copied by a loop.
const MOST_UNROLLED_BYTES: u64 = 64;
const WORD_BYTES: u64 = 8;

impl Emitter<'_> {
    /// The pointer for an atomic operation or a memory operand of `asm`. It goes through [`Self::renewed`] at its use.
    pub fn pointer_for_access(&mut self, place: Place) -> Value {
        let address = self.address(place);
        match place.space {
            Space::Generic => address,
            Space::Segment(segment) => self.in_segment(segment.into(), address),
            Space::Register { .. } => {
                self.error("a global register variable cannot be in memory");
                address
            }
        }
    }

    pub fn is_in_segment(&self, pointer: Value) -> bool {
        self.code.op(pointer) == Op::SegmentAddress
    }

    /// The same value. An address in a segment is made again, since it must stand right before its access.
    pub fn renewed(&mut self, value: Value) -> Value {
        if !self.is_in_segment(value) {
            return value;
        }
        self.in_segment(self.code.aux(value), self.code.operand(value, 0))
    }

    fn in_segment(&mut self, segment: u32, pointer: Value) -> Value {
        self.code.emit(Instruction::new(Op::SegmentAddress, ir::Type::PTR).with_aux(segment), &[pointer])
    }

    #[cold]
    pub(super) fn load_from_space(&mut self, place: Place, ty: ir::Type, tag: AliasTag) -> Value {
        match place.space {
            Space::Register { register, size } if self.fills_register(register, size, ty) => {
                self.read_register(register, ty)
            }
            Space::Register { register, .. } => {
                let copy = self.copy_of_register(register);
                self.load_bytes(copy.advanced(place.offset as u64), ty)
            }
            _ => {
                let (pointer, offset) = self.segment_pointer_and_offset(place);
                self.code.load(ty, pointer, offset, in_segment(tag))
            }
        }
    }

    #[cold]
    pub(super) fn store_in_space(&mut self, place: Place, value: Value, tag: AliasTag) {
        match place.space {
            Space::Register { register, size } if self.fills_register(register, size, self.code.ty(value)) => {
                self.write_register(register, value);
            }
            Space::Register { register, .. } => {
                let copy = self.copy_of_register(register);
                self.store_bytes(copy.advanced(place.offset as u64), value);
                let whole = self.load_bytes(copy, self.reservable(register).whole);
                self.write_register(register, whole);
            }
            _ => {
                let (pointer, offset) = self.segment_pointer_and_offset(place);
                self.code.store(pointer, offset, value, in_segment(tag));
            }
        }
    }

    fn segment_pointer_and_offset(&mut self, place: Place) -> (Value, i32) {
        let (base, offset) = self.base_and_offset(place);
        (self.pointer_for_access(Place { base, offset: 0, ..place }), offset)
    }

    fn reservable(&self, register: Register) -> weft_target::Reservable {
        (self.source.options.target.assembly.reservable)(register).expect("the declaration has been checked")
    }

    /// Whether a value of this type is all of the variable, and can be moved to and from its register.
    fn fills_register(&self, register: Register, size: u8, ty: ir::Type) -> bool {
        ty.bytes() == size.into() && self.reservable(register).types.contains(&ty)
    }

    fn read_register(&mut self, register: Register, ty: ir::Type) -> Value {
        self.code.emit(Instruction::new(Op::ReadRegister, ty).with_aux(register.0.into()), &[])
    }

    fn write_register(&mut self, register: Register, value: Value) {
        // Only an output of `asm` is stored in the stack pointer, and it is there already.
        if register != self.source.options.target.assembly.stack_pointer {
            self.code.emit(Instruction::new(Op::WriteRegister, ir::Type::VOID).with_aux(register.0.into()), &[value]);
        }
    }

    /// A temporary with all that the register holds, in which its parts can be reached.
    fn copy_of_register(&mut self, register: Register) -> Place {
        let ty = self.reservable(register).whole;
        let copy = Place::untyped(self.code.slot(ty.bytes().into(), ty.bytes()));
        let whole = self.read_register(register, ty);
        self.store_bytes(copy, whole);
        copy
    }

    /// Copies an object between any two spaces.
    #[cold]
    pub(super) fn copy_across_spaces(&mut self, to: Place, from: Place, ty: Type) {
        if to.bit_field.is_some() || from.bit_field.is_some() {
            return self.error("a bit-field this wide is not supported in a named address space");
        }
        if self.source.has_varying_size(ty) {
            let size = self.size_value(ty);
            return self.copy_in_loop(to, from, size, ir::Type::I8);
        }

        let size = self.source.size(ty);
        let mut done = 0;
        if size > MOST_UNROLLED_BYTES {
            done = size / WORD_BYTES * WORD_BYTES;
            let end = self.code.int(ir::Type::I64, done as i64);
            self.copy_in_loop(to, from, end, integer_of_size(WORD_BYTES));
        }
        while done < size {
            let bytes = 1 << (size - done).min(WORD_BYTES).ilog2();
            let piece = self.load_bytes(from.advanced(done), integer_of_size(bytes));
            self.store_bytes(to.advanced(done), piece);
            done += bytes;
        }
    }

    /// Copies the first `end` bytes, which are a whole number of pieces.
    fn copy_in_loop(&mut self, to: Place, from: Place, end: Value, piece: ir::Type) {
        let counter = Place::untyped(self.code.slot(8, 8));
        let zero = self.code.int(ir::Type::I64, 0);
        self.store_bytes(counter, zero);
        let again = self.code.add_block();
        let done = self.code.add_block();

        self.code.open(again);
        let offset = self.load_bytes(counter, ir::Type::I64);
        let is_done = self.code.binary(Op::Eq, offset, end);
        self.code.exit_if(is_done, done.into(), None);

        let source = self.code.promising(Op::PtrAdd, Promises::empty(), from.base, offset);
        let destination = self.code.promising(Op::PtrAdd, Promises::empty(), to.base, offset);
        let value = self.load_bytes(Place { base: source, ..from }, piece);
        self.store_bytes(Place { base: destination, ..to }, value);

        let next = self.code.with_immediate(Op::Add, offset, piece.bytes().into());
        self.store_bytes(counter, next);
        self.code.jump(again, &[]);
        self.code.enter(done);
    }
}

/// Every access to a segment is volatile, so that no pass parts it from its address.
fn in_segment(tag: AliasTag) -> Access {
    Access { volatile: true, tag }
}
