//! Loads whose value is already at hand, stores that change nothing, and block operations of one word.

use super::state::Simplifier;
use crate::memory::{Cause, Object, Place, Version};
use crate::rules::Rewriter;
use crate::vector_parts::{is_part, read_part};
use weft_ir::{Access, AliasTag, Builder, FunctionFlags, Instruction, Op, Promises, Type, Value};

/// How many writes a load looks back over for one that covers it from another address.
const WRITES_SEARCHED: usize = 8;

impl Simplifier<'_, '_> {
    /// Moves a constant from the address into the access's own offset.
    #[inline]
    fn absorb_offset(&mut self, access: Value) {
        let pointer = self.func.operand(access, 0);
        if self.func.op(pointer) == Op::PtrAdd
            && let (base, step) = self.func.operand_pair(pointer)
            && let Some(step) = self.func.as_i64(step).and_then(|step| i32::try_from(step).ok())
            && let Some(offset) = step.checked_add(self.func.offset(access))
            && self.spend("absorbed offsets")
        {
            let (instruction, count) = (self.func.instruction(access), self.func.operands(access).len());
            self.rewrite(
                access,
                instruction.with_offset(offset),
                &[base, self.func.operand(access, count - 1)][..count],
            );
        }
    }

    /// The value that a load or a store leaves known at its address.
    fn accessed_value(&self, access: Value) -> Value {
        if self.func.op(access) == Op::Load { access } else { self.func.operand(access, 1) }
    }

    fn is_unchanged_since(&mut self, earlier: Value, access: Value, place: &Place) -> bool {
        let (earlier, later) = (self.versions.after(earlier), self.versions.before(access));
        self.versions.is_unchanged(self.func, &self.aliases, place, earlier, later)
    }

    pub fn load(&mut self, load: Value) {
        self.absorb_offset(load);
        if self.func.access(load).volatile {
            return;
        }
        let (place, ty) = (self.aliases.place(self.func, load), self.func.ty(load));
        let earlier = self.accesses.follow(self.func, self.dominators, load, &place);
        let known = self.read_constant(&place, ty).or_else(|| {
            let earlier = earlier.filter(|&it| self.can_extract(self.accessed_value(it), 0, ty))?;
            if !self.is_unchanged_since(earlier, load, &place) || !self.spend("forwarded loads") {
                return None;
            }
            self.share_load(earlier, place.tag);
            Some(self.extract(self.accessed_value(earlier), 0, ty))
        });
        if let Some(known) = known.or_else(|| self.read_recent_write(load, &place)) {
            self.replace(load, known);
        }
    }

    /// Lets an earlier load read for one with this tag as well. It may have been moved out from behind a guard, so
    /// that its own tag is not true of the memory.
    fn share_load(&mut self, earlier: Value, tag: AliasTag) {
        let access = self.func.access(earlier);
        if self.func.op(earlier) == Op::Load && !access.tag.includes(tag) {
            let shared = self.func.instruction(earlier).with_access(Access { tag: access.tag.union(tag), ..access });
            self.func.rewrite(earlier, shared, &[self.func.operand(earlier, 0)]);
        }
    }

    fn read_constant(&mut self, place: &Place, ty: Type) -> Option<Value> {
        let (Object::Symbol(symbol), None) = (place.object, place.base) else { return None };
        let (data, offset) = (self.cx.symbols.constant_data(symbol)?, u64::try_from(place.offset).ok()?);
        let known = match data.relocations_in(offset, ty.bytes().into()) {
            [it] if ty == Type::PTR && (it.offset, it.size, it.minus) == (offset, 8, None) => {
                self.func.address(it.target, it.addend)
            }
            _ if ty.is_vector() => {
                let mut bytes = vec![0; ty.bytes() as usize];
                data.read_into(offset, &mut bytes)?;
                self.func.constant_from_bytes(ty, &bytes)
            }
            _ => self.func.constant(ty, data.read(offset, ty.bytes())?),
        };
        self.spend("constant loads").then_some(known)
    }

    /// The write that may have changed the place last, if it is among the last few on a way without joins.
    pub fn last_writer(&self, mut version: Version, place: &Place) -> Option<Value> {
        for _ in 0..WRITES_SEARCHED {
            let Cause::Write(writer, before) = self.versions.cause(version) else { break };
            if self.aliases.may_write(self.func, writer, place) {
                return Some(writer);
            }
            version = before;
        }
        None
    }

    /// Looks for a store or a fill that the place is part of, or a copy from constant data.
    fn read_recent_write(&mut self, load: Value, place: &Place) -> Option<Value> {
        if !matches!(place.object, Object::Slot(_) | Object::Symbol(_) | Object::Fresh(_)) {
            return None;
        }
        let (writer, ty) = (self.last_writer(self.versions.after(load), place)?, self.func.ty(load));
        let op = self.func.op(writer);
        if !matches!(op, Op::Store | Op::MemSet | Op::MemCopy) || self.func.access(writer).volatile {
            return None;
        }
        let written = Some(self.aliases.place(self.func, writer)).filter(|written| written.covers(place))?;
        let (distance, source) = (written.distance_to(place)?, self.func.operand(writer, 1));
        match op {
            Op::Store => (self.can_extract(source, distance, ty) && self.spend("forwarded loads"))
                .then(|| self.extract(source, distance, ty)),
            Op::MemSet => {
                let byte = self.func.as_bits(source)? as u8;
                self.spend("forwarded loads").then(|| self.func.filled_constant(ty, byte))
            }
            _ => self.read_constant(&self.aliases.place_at(self.func, source, distance, place.size, place.tag), ty),
        }
    }

    /// Whether some of the bytes of `whole` can be had as `ty` without going through memory.
    fn can_extract(&self, whole: Value, distance: i64, ty: Type) -> bool {
        let from = self.func.ty(whole);
        if from.is_vector() {
            return is_part(from, distance as u64, ty);
        } else if ty.is_vector() {
            return ty.bits() == from.bits();
        }
        let is_word = |ty: Type| matches!(ty.bits(), 8 | 16 | 32 | 64);
        from == ty && ty.bits().is_multiple_of(8)
            || ty.bits() <= from.bits() && is_word(ty) && (is_word(from) || self.func.op(whole) == Op::Const)
    }

    fn extract(&mut self, whole: Value, distance: i64, ty: Type) -> Value {
        if let Some(bits) = self.func.as_bits(whole) {
            return self.func.constant_from_bytes(ty, &(bits >> (distance * 8)).to_le_bytes());
        } else if let Some(bytes) = self.func.as_vector_bytes(whole) {
            let rest = bytes[distance as usize..].to_vec();
            return self.func.constant_from_bytes(ty, &rest);
        } else if self.func.ty(whole).bits() == ty.bits() {
            return self.reinterpret(ty, whole);
        } else if self.func.ty(whole).is_vector() {
            return read_part(&mut Builder::before(self.func, self.current), whole, distance as u64, ty);
        }
        self.allow_rewrites();
        let (wide, narrow) = (Type::int(self.func.ty(whole).bits()), Type::int(ty.bits()));
        let (number, count) = (self.reinterpret(wide, whole), self.func.int(wide, distance * 8));
        let shifted = self.build(Op::LShr, wide, Promises::empty(), &[number, count]);
        let part = self.build(Op::Trunc, narrow, Promises::empty(), &[shifted]);
        self.reinterpret(ty, part)
    }

    pub fn store(&mut self, store: Value) {
        self.absorb_offset(store);
        if self.func.access(store).volatile {
            return;
        }
        let (place, stored) = (self.aliases.place(self.func, store), self.func.operand(store, 1));
        let earlier = self.accesses.follow(self.func, self.dominators, store, &place);
        // A store also sets the memory's type, so only an access that shows the same type makes it needless.
        // A load without a tag shows none.
        let shows_type = |it: Value| self.func.op(it) == Op::Store || place.tag != AliasTag::ANY;
        let is_same =
            |&it: &Value| self.accessed_value(it) == stored && self.func.access(it).tag == place.tag && shows_type(it);
        let is_needless = self.func.op(stored) == Op::Undef
            || earlier.filter(is_same).is_some_and(|earlier| self.is_unchanged_since(earlier, store, &place.untyped()));
        if is_needless && !self.func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) && self.spend("needless stores")
        {
            self.remove(store);
        }
    }

    pub fn block_operation(&mut self, operation: Value) {
        let (op, access) = (self.func.op(operation), self.func.access(operation));
        let (destination, source) = self.func.operand_pair(operation);
        let length = self.func.as_bits(self.func.operand(operation, 2));
        if access.volatile {
            return;
        } else if (length == Some(0) || destination == source) && self.spend("empty block operations") {
            return self.remove(operation);
        }
        if op == Op::MemCopy {
            self.forward_copy(operation);
        }
        let (Some(bytes @ (1 | 2 | 4 | 8)), source) = (length, self.func.operand(operation, 1)) else { return };
        if !self.spend("block operations of one word") {
            return;
        }
        let ty = Type::int(bytes as u32 * 8);
        self.allow_rewrites();
        let word = if op == Op::MemSet {
            let (byte, spreader) =
                (self.build(Op::ZExt, ty, Promises::empty(), &[source]), self.func.constant(ty, u128::MAX / 255));
            self.build(Op::Mul, ty, Promises::empty(), &[byte, spreader])
        } else {
            let load = self.insert(Instruction::new(Op::Load, ty).with_access(access), &[source]);
            self.versions.inherit(load, self.versions.before(operation));
            load
        };
        self.rewrite(operation, Instruction::new(Op::Store, Type::VOID).with_access(access), &[destination, word]);
        if op != Op::MemSet {
            self.current = word;
            self.load(word);
        }
        self.store(operation);
    }
}
