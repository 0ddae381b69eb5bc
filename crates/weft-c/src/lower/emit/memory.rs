//! Reading and writing objects.
//!
//! The constant part of an address stays beside its base until an access takes it as its offset, so that `p->a.b[2]`
//! costs no arithmetic.

use weft_ir::{self as ir, Access, AliasTag, Op, Promises, SlotData, Value};

use super::emitter::Emitter;
use super::wide;
use super::{bit_field, reversed};
use crate::lower::protector::slot_kind;
use crate::lower::value::{Place, Rvalue, Shape, Space};
use crate::tree::Repeat;
use crate::types::{ArrayLength, LocalId, Type, TypeKind};

impl Emitter<'_> {
    /// The variable's slot; for a variable-length array, the slot that holds its address.
    #[inline]
    pub fn local_slot(&mut self, local: LocalId) -> Value {
        self.locals.slot(&self.source, &mut self.code, local)
    }

    pub fn local_place(&mut self, local: LocalId) -> Place {
        let ty = self.source.body[local].ty;
        let mut base = self.local_slot(local);
        if self.source.has_varying_size(ty) || self.locals.is_elsewhere(local) {
            base = self.code.load(ir::Type::PTR, base, 0, Access::PLAIN);
        }
        Place { volatile: self.source.is_volatile(ty), ..Place::direct(base) }
    }

    /// From here on, the variable is the object at this address.
    pub fn refer(&mut self, local: LocalId, address: Value) {
        let slot = self.locals.slot_for_address(&self.source, &mut self.code, local);
        self.code.store(slot, 0, address, Access::PLAIN);
    }

    /// A fresh object that lasts as long as the function, or if its size varies, as long as the full expression.
    pub fn temporary(&mut self, ty: Type) -> Place {
        if self.source.has_varying_size(ty) {
            self.varying_temporary_count += 1;
            let size = self.size_value(ty);
            let align = self.types.align(ty).max(self.types.layout.biggest_alignment);
            return Place::untyped(
                self.code.emit(ir::Instruction::new(Op::Alloca, ir::Type::PTR).with_aux(align), &[size]),
            );
        }

        let kind = slot_kind(&self.source, &self.code, ty);
        let slot = self.code.slots.push(SlotData { kind, ..SlotData::new(self.source.size(ty), self.types.align(ty)) });
        Place::untyped(self.code.slot_address(slot, 0))
    }

    /// The size as an `i64`, of any type.
    pub fn size_value(&mut self, ty: Type) -> Value {
        match self.types.kind(ty) {
            TypeKind::Array { element, length } if self.source.has_varying_size(ty) => {
                let length = self.length_value(length);
                let element_size = self.size_value(element);
                self.code.binary(Op::Mul, length, element_size)
            }
            TypeKind::Record(id) if let Some(size) = self.types.records[id].varying_size => {
                self.length_value(ArrayLength::Variable(size))
            }
            _ => self.code.int(ir::Type::I64, self.source.size(ty) as i64),
        }
    }

    pub fn length_value(&mut self, length: ArrayLength) -> Value {
        match length {
            ArrayLength::Variable(local) => {
                let place = self.local_place(local);
                self.load_scalar(place, Type::ULONG)
            }
            ArrayLength::Fixed(length) => self.code.int(ir::Type::I64, length as i64),
            ArrayLength::Unknown | ArrayLength::Unspecified => self.code.int(ir::Type::I64, 0),
        }
    }

    pub fn address(&mut self, place: Place) -> Value {
        let promises = self.promises_of_step(place.space);
        self.code.displaced(place.base, place.offset, promises)
    }

    /// What an addition to a pointer promises. In a segment, objects lie at zero and on both sides of it.
    #[inline]
    pub fn promises_of_step(&self, space: Space) -> Promises {
        if space == Space::Generic { self.unless_wrapping(Promises::IN_RANGE) } else { Promises::empty() }
    }

    /// The two parts of an access's address.
    pub fn base_and_offset(&mut self, place: Place) -> (Value, i32) {
        match i32::try_from(place.offset) {
            Ok(offset) => (place.base, offset),
            Err(_) => (self.address(place), 0),
        }
    }

    #[inline]
    fn tag(&self, place: Place, ty: Type) -> AliasTag {
        if self.source.options.no_strict_aliasing { AliasTag::ANY } else { place.path.tag(self.types, ty) }
    }

    fn load_tagged(&mut self, place: Place, ty: ir::Type, tag: AliasTag) -> Value {
        let (base, offset) = self.base_and_offset(place);
        self.code.load(ty, base, offset, Access { volatile: place.volatile, tag })
    }

    fn store_tagged(&mut self, place: Place, value: Value, tag: AliasTag) -> Value {
        let (base, offset) = self.base_and_offset(place);
        self.code.store(base, offset, value, Access { volatile: place.volatile, tag })
    }

    /// Reads bytes that have no C type.
    pub fn load_bytes(&mut self, place: Place, ty: ir::Type) -> Value {
        if place.space != Space::Generic {
            return self.load_from_space(place, ty, AliasTag::ANY);
        }
        let load = self.load_tagged(place, ty, AliasTag::ANY);
        self.code.mark_bytewise(load);
        load
    }

    pub fn store_bytes(&mut self, place: Place, value: Value) {
        if place.space != Space::Generic {
            return self.store_in_space(place, value, AliasTag::ANY);
        }
        let store = self.store_tagged(place, value, AliasTag::ANY);
        self.code.mark_bytewise(store);
    }

    /// Tells the sanitizers of a scalar that need not be aligned to its size.
    #[inline]
    fn note_alignment(&mut self, access: Value, place: Place, ty: Type) {
        let is_misaligned = || place.may_be_misaligned || u64::from(self.types.align(ty)) < self.source.size(ty);
        if self.code.watches_accesses() && is_misaligned() {
            self.code.mark_bytewise(access);
        }
    }

    pub fn load_scalar(&mut self, place: Place, ty: Type) -> Value {
        if let Some(field) = place.bit_field {
            return bit_field::load(self, place, field, ty);
        }
        if place.is_reversed {
            let value = reversed::load(self, place, self.source.scalar_type(ty));
            return self.fit(value, ty);
        }
        if place.space != Space::Generic {
            let value = self.load_from_space(place, self.source.scalar_type(ty), self.tag(place, ty));
            return self.fit(value, ty);
        }
        let value = self.load_tagged(place, self.source.scalar_type(ty), self.tag(place, ty));
        self.note_alignment(value, place, ty);
        // The padding of a `_BitInt` may hold anything.
        self.fit(value, ty)
    }

    pub fn store_scalar(&mut self, place: Place, ty: Type, value: Value) {
        match place.bit_field {
            Some(field) => bit_field::store(self, place, field, value),
            None if place.is_reversed => reversed::store(self, place, value),
            None if place.space != Space::Generic => self.store_in_space(place, value, self.tag(place, ty)),
            None => {
                let store = self.store_tagged(place, value, self.tag(place, ty));
                self.note_alignment(store, place, ty);
            }
        }
    }

    /// What reading the place gives after `value` was stored in it.
    pub fn as_stored(&mut self, place: Place, value: Rvalue) -> Rvalue {
        match place.bit_field {
            Some(field) if let Rvalue::Memory(_) = value => wide::objects::cut(self, field, value),
            Some(field) => bit_field::cut(self, field, value.scalar()).into(),
            None => value,
        }
    }

    /// The parts of a complex number have a plain type, so the place must remember `may_alias` for them.
    pub fn place_of_parts(&self, place: Place, complex: Type) -> Place {
        if self.types.may_alias(complex) { place.without_type() } else { place }
    }

    /// A plain read, even of an atomic type.
    pub fn load(&mut self, place: Place, ty: Type) -> Rvalue {
        match self.source.shape(ty) {
            Shape::Void => Rvalue::Void,
            Shape::Scalar(_) => self.load_scalar(place, ty).into(),
            Shape::Complex(part) => {
                let place = self.place_of_parts(place, ty);
                let real = self.load_scalar(place, part);
                let imaginary = self.load_scalar(place.advanced(self.source.size(part)), part);
                Rvalue::Complex(real, imaginary)
            }
            Shape::Memory if place.space != Space::Generic => {
                let copy = self.temporary(ty);
                self.copy_across_spaces(copy, place, ty);
                self.load(copy, ty)
            }
            Shape::Memory if let Some(range) = self.types.wide_integer(ty) => wide::objects::load(self, place, range),
            Shape::Memory if place.volatile => self.snapshot(Rvalue::Memory(place), ty),
            Shape::Memory => Rvalue::Memory(place),
        }
    }

    /// Reads a vector that is aligned to its size and may alias anything.
    pub fn load_aligned(&mut self, place: Place, ty: Type) -> Rvalue {
        let (base, offset) = self.base_and_offset(place);
        let load = ir::Instruction::aligned_load(self.source.scalar_type(ty)).with_offset(offset);
        self.code.emit(load, &[base]).into()
    }

    /// A plain write, even of an atomic type.
    pub fn store(&mut self, place: Place, ty: Type, value: Rvalue) {
        match value {
            Rvalue::Void => {}
            Rvalue::Scalar(value) => self.store_scalar(place, ty, value),
            Rvalue::Complex(real, imaginary) => {
                let TypeKind::Complex(part) = self.types.kind(ty) else {
                    panic!("a complex number is stored as {ty:?}")
                };
                let place = self.place_of_parts(place, ty);
                self.store_scalar(place, part, real);
                self.store_scalar(place.advanced(self.source.size(part)), part, imaginary);
            }
            Rvalue::Memory(source) if place.space != Space::Generic => self.copy_across_spaces(place, source, ty),
            Rvalue::Memory(_) if let Some(field) = place.bit_field => {
                wide::objects::store_bit_field(self, place, field, value)
            }
            Rvalue::Memory(source) => {
                let has_volatile_member = self.types.record(ty).is_some_and(|record| record.has_volatile_member);
                let volatile = place.volatile || source.volatile || has_volatile_member;
                let from = self.address(source);
                self.fill(Op::MemCopy, Place { volatile, ..place }, ty, from);
            }
        }
    }

    /// Sets all of an object's bytes to zero.
    pub fn clear(&mut self, place: Place, ty: Type) {
        let zero = self.code.int(ir::Type::I8, 0);
        self.fill(Op::MemSet, place, ty, zero);
    }

    /// A `MemCopy` or a `MemSet` of a whole object.
    fn fill(&mut self, op: Op, place: Place, ty: Type, source: Value) {
        let size = self.size_value(ty);
        if self.code.as_i64(size) != Some(0) {
            let destination = self.address(place);
            let access = Access { volatile: place.volatile, tag: AliasTag::ANY };
            self.code.block_operation(op, destination, source, size, access);
        }
    }

    /// The same value, safe from later stores.
    pub fn snapshot(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        // A wide integer has been copied when it was loaded.
        if !matches!(value, Rvalue::Memory(_)) || self.types.is_wide_integer(ty) {
            return value;
        }
        let copy = self.temporary(ty);
        self.store(copy, ty, value);
        Rvalue::Memory(copy)
    }

    /// Some memory that holds the value, and that must not be written.
    pub fn in_memory(&mut self, value: Rvalue, ty: Type) -> Place {
        if let Rvalue::Memory(place) = value {
            return place.without_type();
        }
        let place = self.temporary(ty);
        self.store(place, ty, value);
        place
    }

    /// Stores a value in each element of a range such as `[2 ... 9]`, with one loop for each of `repeats`.
    pub fn store_repeatedly(&mut self, first: Place, ty: Type, value: Rvalue, repeats: &[Repeat]) {
        let Some((&Repeat { stride, count }, inner)) = repeats.split_first() else {
            return self.store(first, ty, value);
        };
        let start = self.address(first);
        let end = self.code.int(ir::Type::I64, (stride * count) as i64);

        let is_run_of_bytes = stride == 1 && inner.is_empty() && first.bit_field.is_none();
        if is_run_of_bytes && let Rvalue::Scalar(byte) = value {
            let access = Access { volatile: first.volatile, tag: AliasTag::ANY };
            self.code.block_operation(Op::MemSet, start, byte, end, access);
            return;
        }

        let counter = Place::untyped(self.code.slot(8, 8));
        let zero = self.code.int(ir::Type::I64, 0);
        self.store_bytes(counter, zero);
        let again = self.code.add_block();
        let done = self.code.add_block();

        self.code.open(again);
        let offset = self.load_bytes(counter, ir::Type::I64);
        let base = self.code.promising(Op::PtrAdd, Promises::IN_RANGE, start, offset);
        self.store_repeatedly(Place { base, offset: 0, ..first }, ty, value, inner);

        let next = self.code.with_immediate(Op::Add, offset, stride as i64);
        self.store_bytes(counter, next);
        let has_more = self.code.binary(Op::ULt, next, end);
        self.code.branch(has_more, again.into(), done.into(), None);
        self.code.enter(done);
    }
}
