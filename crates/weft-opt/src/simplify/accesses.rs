//! Redundant load elimination and store-to-load forwarding; and stores that change nothing.
//!
//! ```text
//! %q = ptr_add %p, 8                store %p+8, %x
//! store %q, %x                      ret %x
//! %a = load.i32 %p+8          =>
//! store %p+8, %a
//! ret %a
//! ```

use super::state::Simplifier;
use crate::limits::memory::RECENT_WRITES_SEARCHED;
use crate::memory::{Cause, Object, Place, Version, accessed_value};
use crate::rules::Rewriter;
use crate::vector_parts::{is_part, read_part};
use weft_ir::{Access, AliasTag, Builder, FunctionFlags, Level, Op, Promises, Type, Value};

impl Simplifier<'_, '_> {
    pub fn load(&mut self, load: Value) {
        let pointer = self.absorb_offset(load);
        if self.func.access(load).volatile {
            return;
        }
        let ty = self.func.ty(load);
        let place = self.aliases.place_through(self.func, load, pointer, ty);
        let earlier = self.accesses.follow(self.func, self.dominators, self.block, load, &place);

        let mut known = self.read_constant(&place, ty);
        if known.is_none() && !self.debugger_may_write() {
            known = earlier
                .and_then(|earlier| self.read_earlier_access(earlier, load, &place))
                .or_else(|| self.read_recent_write(load, &place));
        }
        if let Some(known) = known {
            self.replace(load, known);
        }
    }

    pub fn store(&mut self, store: Value) {
        let pointer = self.absorb_offset(store);
        if self.func.access(store).volatile {
            return;
        }
        let (_, stored) = self.func.operand_pair(store);
        let place = self.aliases.place_through(self.func, store, pointer, self.func.ty(stored));
        let earlier = self.accesses.follow(self.func, self.dominators, self.block, store, &place);

        let stores_nothing = self.func.op(stored) == Op::Undef && !self.func.watches_accesses();
        let is_needless = stores_nothing || earlier.is_some_and(|earlier| self.repeats(store, earlier, &place));
        let may_fault = self.func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS);
        if is_needless && !may_fault && !self.debugger_may_write() && self.cx.spend("needless stores") {
            self.remove(store);
        }
    }

    /// Whether memory may change between any two statements, so that no access stands in for another.
    #[inline]
    pub fn debugger_may_write(&self) -> bool {
        self.cx.options.level == Level::Og
    }

    /// Moves a constant from the address into the access's own offset. Returns the address that is left.
    #[inline(always)]
    fn absorb_offset(&mut self, access: Value) -> Value {
        let pointer = self.func.operand(access, 0);
        if self.func.op(pointer) != Op::PtrAdd {
            return pointer;
        }
        let (base, step) = self.func.operand_pair(pointer);
        let step = self.func.as_i64(step).and_then(|step| i32::try_from(step).ok());
        let Some(offset) = step.and_then(|step| step.checked_add(self.func.offset(access))) else { return pointer };
        if !self.cx.spend("absorbed offsets") {
            return pointer;
        }

        let instruction = self.func.instruction(access).with_offset(offset);
        if instruction.op == Op::Load {
            self.rewrite(access, instruction, &[base]);
        } else {
            self.rewrite(access, instruction, &[base, self.func.operand(access, 1)]);
        }
        base
    }

    fn is_unchanged_since(&mut self, earlier: Value, access: Value, place: &Place) -> bool {
        let since = self.versions.after(earlier);
        let until = self.versions.before(access);
        self.versions.is_unchanged(self.func, &self.aliases, place, since, until)
    }

    /// Whether a store leaves its place as an earlier access has shown it to be.
    fn repeats(&mut self, store: Value, earlier: Value, place: &Place) -> bool {
        // A store also sets the memory's type, so the access must show the same type. A load without a tag shows none.
        let shows_type = self.func.op(earlier) == Op::Store || place.tag != AliasTag::ANY;
        accessed_value(self.func, earlier) == accessed_value(self.func, store)
            && self.func.access(earlier).tag == place.tag
            && shows_type
            && self.is_unchanged_since(earlier, store, &place.untyped())
    }

    /// What a load finds, if a dominating access at its address tells.
    fn read_earlier_access(&mut self, earlier: Value, load: Value, place: &Place) -> Option<Value> {
        let ty = self.func.ty(load);
        let known = accessed_value(self.func, earlier);
        if !self.can_extract(known, 0, ty) || !self.is_unchanged_since(earlier, load, place) {
            return None;
        }
        if !self.cx.spend("forwarded loads") {
            return None;
        }
        self.share_load(earlier, place.tag);
        Some(self.extract(known, 0, ty))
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

    #[inline]
    fn read_constant(&mut self, place: &Place, ty: Type) -> Option<Value> {
        let (Object::Symbol(symbol), None) = (place.object, place.base) else { return None };
        let data = self.cx.symbols.constant_data(symbol)?;
        let offset = u64::try_from(place.offset).ok()?;

        let known = match data.relocations_in(offset, ty.bytes().into()) {
            [] if ty.is_vector() => {
                let mut bytes = vec![0; ty.bytes() as usize];
                data.read_into(offset, &mut bytes)?;
                self.func.constant_from_bytes(ty, &bytes)
            }
            [] => self.func.constant(ty, data.read(offset, ty.bytes())?),
            [relocation] => {
                let is_whole = relocation.offset == offset && u32::from(relocation.size) == ty.bytes();
                if ty != Type::PTR || !is_whole || relocation.minus.is_some() {
                    return None;
                }
                self.func.address(relocation.target, relocation.addend)
            }
            _ => return None,
        };
        self.cx.spend("constant loads").then_some(known)
    }

    /// The write that may have changed the place last, if it is among the last few on a way without joins.
    pub fn last_writer(&self, mut version: Version, place: &Place) -> Option<Value> {
        for _ in 0..RECENT_WRITES_SEARCHED {
            let Cause::Write { writer, before } = self.versions.cause(version) else { break };
            if self.aliases.may_write(self.func, writer, place) {
                return Some(writer);
            }
            version = before;
        }
        None
    }

    /// Looks for a store or a fill that the place is part of, or a copy from constant data.
    #[inline]
    fn read_recent_write(&mut self, load: Value, place: &Place) -> Option<Value> {
        // Behind other pointers the search seldom finds anything.
        let is_own_object = matches!(place.object, Object::Slot(_) | Object::Symbol(_) | Object::Fresh(_));
        let was_filled = place.base.is_some() && place.base == self.last_filled;
        if !is_own_object && !was_filled {
            return None;
        }
        let writer = self.last_writer(self.versions.after(load), place)?;
        self.read_part_of_write(writer, place, self.func.ty(load))
    }

    fn read_part_of_write(&mut self, writer: Value, place: &Place, ty: Type) -> Option<Value> {
        let op = self.func.op(writer);
        if !matches!(op, Op::Store | Op::MemSet | Op::MemCopy) || self.func.access(writer).volatile {
            return None;
        }
        let distance = self.aliases.place(self.func, writer).offset_of_part(place)?;
        let source = self.func.operand(writer, 1);

        match op {
            Op::Store if self.can_extract(source, distance, ty) && self.cx.spend("forwarded loads") => {
                Some(self.extract(source, distance, ty))
            }
            Op::MemSet if self.func.op(source) == Op::Const && self.cx.spend("forwarded loads") => {
                let byte = self.func.as_bits(source)? as u8;
                Some(self.func.filled_constant(ty, byte))
            }
            Op::MemCopy => {
                let original = self.aliases.place_at(self.func, source, distance, place.size, place.tag);
                self.read_constant(&original, ty)
            }
            _ => None,
        }
    }

    /// Whether some of the bytes of `whole` can be had as `ty` without going through memory.
    fn can_extract(&self, whole: Value, distance: i64, ty: Type) -> bool {
        let from = self.func.ty(whole);
        if from.is_vector() {
            return is_part(from, distance as u64, ty);
        }
        if ty.is_vector() {
            return ty.bits() == from.bits();
        }
        if from == ty && ty.bits().is_multiple_of(8) {
            return true;
        }
        let is_word = |ty: Type| matches!(ty.bits(), 8 | 16 | 32 | 64);
        ty.bits() <= from.bits() && is_word(ty) && (is_word(from) || self.func.op(whole) == Op::Const)
    }

    /// The bytes of `whole` from `distance` on, as a `ty`.
    fn extract(&mut self, whole: Value, distance: i64, ty: Type) -> Value {
        if let Some(bits) = self.func.as_bits(whole) {
            return self.func.constant_from_bytes(ty, &(bits >> (distance * 8)).to_le_bytes());
        }
        if let Some(bytes) = self.func.as_vector_bytes(whole) {
            let rest = bytes[distance as usize..].to_vec();
            return self.func.constant_from_bytes(ty, &rest);
        }
        if self.func.ty(whole).bits() == ty.bits() {
            return self.reinterpret(ty, whole);
        }
        if self.func.ty(whole).is_vector() {
            return read_part(&mut Builder::before(self.func, self.current), whole, distance as u64, ty);
        }

        self.allow_rewrites();
        let wide = Type::int(self.func.ty(whole).bits());
        let number = self.reinterpret(wide, whole);
        let count = self.func.int(wide, distance * 8);
        let shifted = self.build(Op::LShr, wide, Promises::empty(), &[number, count]);
        let part = self.build(Op::Trunc, Type::int(ty.bits()), Promises::empty(), &[shifted]);
        self.reinterpret(ty, part)
    }
}
