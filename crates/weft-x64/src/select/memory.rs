//! Loads, stores, updates in place, and short copies and fills.

use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};
use weft_mach::{Mem, Opcode, Operand, Reg};

use super::arithmetic::updating;
use super::context::{Selector, exact_width};
use super::extension::extending;
use super::facts::Marks;
use crate::table::Op as X;
use crate::table::Width::{W32, W64};

pub(super) fn offset_by(place: Mem, bytes: u32) -> Mem {
    Mem { displacement: place.displacement + bytes as i32, ..place }
}

/// Loads from an address of any alignment; a narrow integer is zero-extended.
pub(super) fn loading(ty: Type) -> Opcode {
    match ty.bytes() {
        _ if ty.is_int_or_ptr() => extending(false, exact_width(ty), W32),
        16 => X::LoadUnaligned.into(),
        _ => X::FLoad.of(exact_width(ty)),
    }
}

pub(super) fn storing(ty: Type) -> Opcode {
    match ty.bytes() {
        _ if ty.is_int_or_ptr() => X::Store.of(exact_width(ty)),
        16 => X::StoreUnaligned.into(),
        _ => X::FStore.of(exact_width(ty)),
    }
}

/// Offsets and types that cover `length` bytes. The last piece overlaps the one before, if that saves a piece.
fn pieces(length: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let left = length.checked_sub(done).filter(|&left| left > 0)?;
        let covering = left.next_power_of_two();
        let size = if covering <= done.min(16) { covering } else { 1 << left.min(16).ilog2() };
        let offset = done.min(length - size);
        done = offset + size;
        Some((offset, if size == 16 { Type::I64X2 } else { Type::int(size * 8) }))
    })
}

impl Selector<'_> {
    pub(super) fn select_load(&mut self, load: Value) {
        let (ty, marks, place) = (self.func.ty(load), self.facts[load].marks, self.place_of(load));
        if ty == Type::F80 {
            self.x87_push(load, X::X87Load80.into(), place);
        } else if marks.contains(Marks::SIGNED) {
            let to = if marks.contains(Marks::SIGNED_TO_64) { W64 } else { W32 };
            self.define(load, extending(true, exact_width(ty), to), &[place.into()]);
        } else {
            self.define(load, loading(ty), &[place.into()]);
        }
    }

    pub(super) fn select_store(&mut self, store: Value) {
        let (stored, place) = (self.func.operand(store, 1), self.place_of(store));
        if !self.try_update(store, place) {
            self.store(place, stored);
        }
    }

    pub(super) fn store(&mut self, place: Mem, mut value: Value) {
        let func = self.func;
        if func.op(value) == Op::Bitcast && self.is_absorbable(value) {
            value = func.operand(value, 0);
        }
        let (ty, width) = (func.ty(value), exact_width(func.ty(value)));
        let number = func.as_bits(value).filter(|_| ty.bytes() <= 8).map(|bits| width.sign_extend(bits as i64));
        match func.op(value) {
            Op::Undef => {}
            _ if ty == Type::F80 => self.store_extended(place, value),
            // The store does the rounding, which a call in between may have a say in.
            Op::FConvert
                if func.ty(func.operand(value, 0)) == Type::F80
                    && self.is_only_stored_nearby(value)
                    && !self.is_behind_call(value) =>
            {
                self.x87_store(func.operand(value, 0), X::X87Store.of(width), place);
            }
            _ if let Some(number) = number.filter(|&number| i32::try_from(number).is_ok()) => {
                self.emit(X::Store.of(width), &[place.into(), Operand::Imm(number)]);
            }
            _ => {
                let reg = self.reg(value);
                self.emit(storing(ty), &[place.into(), reg.into()]);
            }
        }
    }

    fn is_only_stored_nearby(&self, value: Value) -> bool {
        !self.facts[value].marks.intersects(Marks::USED_IN_OTHER_BLOCK | Marks::NEEDED)
    }

    /// Turns a load, an operation and a store to the same place into one instruction.
    fn try_update(&mut self, store: Value, place: Mem) -> bool {
        let func = self.func;
        let (pointer, stored) = func.operand_pair(store);
        let (op, width) = (func.op(stored), exact_width(func.ty(stored)));
        let Some(instruction) = updating(op) else { return false };
        if self.facts[stored].uses != 1 || func.ty(stored) == Type::I1 || func.access(store).volatile {
            return false;
        }
        let is_old = |value| {
            self.absorbable_load(value, width)
                .is_some_and(|load| func.operand(load, 0) == pointer && func.offset(load) == func.offset(store))
        };
        let (left, right) = func.operand_pair(stored);
        let other = match op {
            _ if is_old(left) => right,
            _ if op.is_commutative() && is_old(right) => left,
            Op::Sub if self.number(left) == Some(0) && is_old(right) => {
                self.emit(X::Neg.in_memory(width), &[place.into()]);
                return true;
            }
            _ => return false,
        };
        let is_shift = matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR);
        let source = if is_shift { self.shift_count(stored) } else { self.reg_or_immediate(other) };
        self.emit(instruction.in_memory(width), &[place.into(), source]);
        true
    }

    pub(super) fn select_block_operation(&mut self, value: Value) {
        let [destination, source, length] = [0, 1, 2].map(|index| self.func.operand(value, index));
        let length = self.number(length).expect("only short block operations are left") as u32;
        let to = self.address(destination, 0);
        if self.func.op(value) == Op::MemSet {
            return self.fill(to, source, length);
        }
        let from = self.address(source, 0);
        self.copy_bytes(to, from, length, self.func.op(value) == Op::MemMove);
    }

    pub(super) fn copy_bytes(&mut self, to: Mem, from: Mem, length: u32, may_overlap: bool) {
        let mut loaded: SmallVec<[(u32, Type, Reg); 8]> = SmallVec::new();
        for (offset, ty) in pieces(length) {
            let reg = self.temporary(ty);
            self.emit_to(loading(ty), reg, &[offset_by(from, offset).into()]);
            if may_overlap {
                loaded.push((offset, ty, reg));
            } else {
                self.emit(storing(ty), &[offset_by(to, offset).into(), reg.into()]);
            }
        }
        for (offset, ty, reg) in loaded {
            self.emit(storing(ty), &[offset_by(to, offset).into(), reg.into()]);
        }
    }

    fn fill(&mut self, to: Mem, byte: Value, length: u32) {
        const EACH_BYTE: u128 = u128::MAX / 255;
        let pattern = self.func.as_bits(byte).map(|byte| byte * EACH_BYTE);
        let word = match pattern {
            Some(pattern) => self.integer(pattern as i64),
            None => {
                let operands = [self.zero_extended(byte).into(), self.integer(EACH_BYTE as i64).into()];
                self.compute(X::Imul, W64, &operands)
            }
        };
        let vector = (length >= 16).then(|| match pattern {
            Some(pattern) => self.vector_constant(pattern, 16),
            None => {
                let (low, both) = (self.temporary(Type::I64X2), self.temporary(Type::I64X2));
                self.emit_to(X::MovToXmm, low, &[word.into()]);
                self.emit_to(X::Punpckl, both, &[low.into(), low.into()]);
                both
            }
        });
        for (offset, ty) in pieces(length) {
            let width = exact_width(ty);
            let source = match (vector, pattern.map(|pattern| width.sign_extend(pattern as i64))) {
                (Some(vector), _) if ty == Type::I64X2 => vector.into(),
                (_, Some(number)) if i32::try_from(number).is_ok() => Operand::Imm(number),
                _ => word.into(),
            };
            self.emit(storing(ty), &[offset_by(to, offset).into(), source]);
        }
    }
}
