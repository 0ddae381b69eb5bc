//! Vector constants and the indices of shuffles, which are too long for a value's record and live in pools.

use super::body::Function;
use super::instruction::Instruction;
use crate::entities::Value;
use crate::lane_values::{Lanes, number_of};
use weft_ops::{Op, Type};

impl Function {
    /// The constant, scalar or vector, that a load of `ty` reads from the first of these bytes.
    pub fn constant_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let bytes = &bytes[..ty.bytes() as usize];
        if !ty.is_vector() {
            return self.constant(ty, number_of(bytes));
        }
        let number = self.rare.get_or_insert_default().vector_constants.intern(bytes);
        self.intern((Op::VectorConst, ty, number.into(), 0))
    }

    /// The constant, scalar or vector, with these lanes.
    pub fn constant_of(&mut self, lanes: &Lanes) -> Value {
        self.constant_from_bytes(lanes.ty(), &lanes.to_bytes())
    }

    /// The constant with the low bits of `bits` in each lane. A scalar is one lane.
    #[inline]
    pub fn splat_constant(&mut self, ty: Type, bits: u128) -> Value {
        if !ty.is_vector() {
            return self.constant(ty, bits);
        }
        let lane = &bits.to_le_bytes()[..ty.lane().bytes() as usize];
        self.constant_from_bytes(ty, &lane.repeat(ty.lane_count() as usize))
    }

    /// The constant of any type that has this byte throughout.
    pub fn filled_constant(&mut self, ty: Type, byte: u8) -> Value {
        self.splat_constant(ty, u128::from_ne_bytes([byte; 16]))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.splat_constant(ty, 0)
    }

    /// The bytes of a `VectorConst`.
    pub fn as_vector_bytes(&self, value: Value) -> Option<&[u8]> {
        if self.op(value) != Op::VectorConst {
            return None;
        }
        Some(self.rare().vector_constants.get(self.values[value].word(0)))
    }

    /// The lanes of a `VectorConst`, or the one lane of a `Const`.
    pub fn as_lanes(&self, value: Value) -> Option<Lanes> {
        let ty = self.ty(value);
        match self.as_vector_bytes(value) {
            Some(bytes) => Some(Lanes::from_bytes(ty, bytes)),
            None => Some(Lanes::new(ty, [self.as_bits(value)?])),
        }
    }

    /// The bits that every lane of a constant has, if they all have the same. A scalar is one lane.
    pub fn as_splat_bits(&self, value: Value) -> Option<u128> {
        let Some(bytes) = self.as_vector_bytes(value) else { return self.as_bits(value) };
        let (first, rest) = bytes.split_at(self.ty(value).lane().bytes() as usize);
        if bytes.starts_with(rest) { Some(number_of(first)) } else { None }
    }

    /// The operation that a lanewise instruction applies to each lane; none for any other value.
    #[inline]
    pub fn lane_op(&self, value: Value) -> Option<Op> {
        self.instruction(value).lane_op()
    }

    /// Describes a shuffle of vectors whose lanes have the type `lane`. Their lanes are numbered in one row, the
    /// first operand's and then the second's, and the result has one lane for each index.
    pub fn describe_shuffle(&mut self, lane: Type, indices: &[u16]) -> Instruction {
        let number = self.rare.get_or_insert_default().shuffles.intern(indices);
        Instruction::new(Op::Shuffle, Type::vector(lane, indices.len() as u32)).with_aux(number)
    }

    pub fn shuffle_indices(&self, shuffle: Value) -> &[u16] {
        self.described_indices(self.instruction(shuffle))
    }

    /// The indices of a shuffle that this function has described.
    pub fn described_indices(&self, shuffle: Instruction) -> &[u16] {
        debug_assert_eq!(shuffle.op, Op::Shuffle);
        self.rare().shuffles.get(shuffle.aux)
    }
}
