//! Constants: values that are in no block, and equal exactly when their numbers are.

use super::body::Function;
use super::instruction::ValueData;
use crate::entities::{Slot, Symbol, Value};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use weft_ops::Op;
use weft_ops::Type;

/// The operation, the type, the bits or the offset or the number in a pool, and the symbol or the slot.
pub(super) type Key = (Op, Type, u128, u32);

#[inline]
fn key_of(data: &ValueData, wide: &[u128]) -> Key {
    let is_wide = data.op == Op::Const && data.ty.bits() > 64;
    let payload = if is_wide { wide[data.word(0) as usize] } else { data.payload().into() };
    (data.op, data.ty, payload, data.word(2))
}

impl Function {
    /// The scalar constant with the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.intern((Op::Const, ty, bits & ty.mask(), 0))
    }

    /// The integer or pointer constant, wrapped to its type.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.constant(ty, i128::from(number) as u128)
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.constant(Type::I1, truth.into())
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern((Op::Undef, ty, 0, 0))
    }

    pub fn address(&mut self, symbol: Symbol, offset: i64) -> Value {
        self.intern((Op::Address, Type::PTR, (offset as u64).into(), symbol.as_u32()))
    }

    pub fn slot_address(&mut self, slot: Slot, offset: i64) -> Value {
        self.intern((Op::SlotAddress, Type::PTR, (offset as u64).into(), slot.as_u32()))
    }

    /// This function's twin of a constant of `other`. A slot keeps its number.
    pub fn import_constant(&mut self, other: &Function, constant: Value) -> Value {
        let key = self.import_key(other, constant);
        self.intern(key)
    }

    /// The key that a constant of `other` has in this function.
    #[inline]
    pub(super) fn import_key(&mut self, other: &Function, constant: Value) -> Key {
        let Some(bytes) = other.as_vector_bytes(constant) else { return other.key(constant) };
        let number = self.rare.get_or_insert_default().vector_constants.intern(bytes);
        (Op::VectorConst, other.ty(constant), number.into(), 0)
    }

    pub(super) fn intern(&mut self, key: Key) -> Value {
        if self.scaffolding.as_ref().is_none_or(|it| it.constants.is_none()) {
            self.index_constants();
        }
        let hash = FxBuildHasher.hash_one(key);
        let index = self.scaffolding.as_ref().and_then(|it| it.constants.as_ref());
        if let Some(&known) = index.and_then(|index| index.find(hash, |&value| self.key(value) == key)) {
            return known;
        }
        let value = self.add_constant(key);
        let Function { values, rare, scaffolding, .. } = self;
        let wide = rare.as_ref().map_or(&[][..], |it| &it.wide_constants);
        let index = scaffolding.get_or_insert_default().constants.get_or_insert_default();
        index.insert_unique(hash, value, |&value| FxBuildHasher.hash_one(key_of(&values[value], wide)));
        value
    }

    #[cold]
    fn index_constants(&mut self) {
        let hash = |&value: &Value| FxBuildHasher.hash_one(self.key(value));
        let mut index = HashTable::with_capacity(self.value_count() / 4 + 8);
        for value in self.constants() {
            index.insert_unique(hash(&value), value, hash);
        }
        self.scaffolding.get_or_insert_default().constants = Some(index);
    }

    #[inline]
    pub(super) fn key(&self, constant: Value) -> Key {
        key_of(&self.values[constant], &self.rare().wide_constants)
    }

    /// For a constant that the function does not have. The index does not learn of it.
    pub(super) fn add_constant(&mut self, (op, ty, mut payload, aux): Key) -> Value {
        assert!(op != Op::Const || !ty.is_vector(), "a vector is no number");
        if op == Op::Const && ty.bits() > 64 {
            let wide = &mut self.rare.get_or_insert_default().wide_constants;
            wide.push(payload);
            payload = wide.len() as u128 - 1;
        }
        self.values.push(ValueData::detached(op, ty, [payload as u32, (payload >> 32) as u32, aux]))
    }

    /// Changes every symbol that the body names. `rename` must give different symbols different answers.
    pub fn rename_symbols(&mut self, rename: impl Fn(Symbol) -> Symbol) {
        for label in &mut self.labels {
            label.symbol = rename(label.symbol);
        }
        if let Some(origins) = &mut self.origins {
            origins.rename_symbols(&rename);
        }
        for data in self.values.values_mut().filter(|data| matches!(data.op, Op::Address | Op::ThreadAddress)) {
            data.words[2] = Value::from_bits(rename(Symbol::from_u32(data.word(2))).as_u32());
        }
        if let Some(scaffolding) = &mut self.scaffolding {
            scaffolding.constants = None;
        }
    }

    /// Every constant that has been asked for since the last [`Self::compact`], used or not.
    pub fn constants(&self) -> impl Iterator<Item = Value> + '_ {
        self.values.iter().filter(|(_, data)| data.op.is_constant()).map(|(value, _)| value)
    }

    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.op(value).is_constant()
    }

    /// The bits of a `Const` of any scalar type, zero-extended.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<u128> {
        let data = &self.values[value];
        if data.op != Op::Const {
            return None;
        }
        Some(if data.ty.bits() > 64 { self.key(value).2 } else { data.payload().into() })
    }

    /// An integer or pointer `Const` of at most 64 bits, sign-extended.
    #[inline]
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        let data = &self.values[value];
        if data.op != Op::Const || !data.ty.is_int_or_ptr() || data.ty == Type::I128 {
            return None;
        }
        let spare = 64 - data.ty.bits();
        Some(((data.payload() << spare) as i64) >> spare)
    }

    #[inline]
    pub fn as_address(&self, value: Value) -> Option<(Symbol, i64)> {
        let data = &self.values[value];
        if data.op == Op::Address { Some((Symbol::from_u32(data.word(2)), data.payload() as i64)) } else { None }
    }

    #[inline]
    pub fn as_slot_address(&self, value: Value) -> Option<(Slot, i64)> {
        let data = &self.values[value];
        if data.op == Op::SlotAddress { Some((Slot::from_u32(data.word(2)), data.payload() as i64)) } else { None }
    }
}
