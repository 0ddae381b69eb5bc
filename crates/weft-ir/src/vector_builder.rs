//! The builder's operations that only vectors have. Its ordinary arithmetic and conversions take vectors too.

use crate::builder::Builder;
use crate::entities::Value;
use crate::flags::Access;
use crate::function::Instruction;
use crate::lane_values::Lanes;
use weft_ops::{Op, Type};

impl Builder<'_> {
    /// The vector with `scalar` in each lane, which is a constant if that is.
    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        match self.as_bits(scalar) {
            Some(bits) => self.splat_constant(ty, bits),
            None => self.emit(Instruction::new(Op::Splat, ty), &[scalar]),
        }
    }

    pub fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let ty = self.ty(vector).lane();
        self.emit(Instruction::new(Op::Extract, ty).with_aux(lane), &[vector])
    }

    pub fn insert_lane(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        let ty = self.ty(vector);
        self.emit(Instruction::new(Op::Insert, ty).with_aux(lane), &[vector, scalar])
    }

    /// The vector with these lanes: a constant for those that are constant, into which the others are inserted.
    pub fn vector_of(&mut self, ty: Type, scalars: &[Value]) -> Value {
        let known = Lanes::from_fn(ty, |lane| self.as_bits(scalars[lane as usize]).unwrap_or(0));
        let mut vector = self.constant_of(&known);
        for (lane, &scalar) in (0..).zip(scalars) {
            if self.op(scalar) != Op::Const {
                vector = self.insert_lane(vector, scalar, lane);
            }
        }
        vector
    }

    /// See [`Function::describe_shuffle`](crate::Function::describe_shuffle).
    pub fn shuffle(&mut self, first: Value, second: Value, indices: &[u16]) -> Value {
        let lane = self.ty(first).lane();
        let shuffle = self.describe_shuffle(lane, indices);
        self.emit(shuffle, &[first, second])
    }

    /// A shuffle of one vector.
    pub fn swizzle(&mut self, vector: Value, indices: impl IntoIterator<Item = u32>) -> Value {
        let indices: Vec<u16> = indices.into_iter().map(|index| index as u16).collect();
        let unused = self.func.undef(self.func.ty(vector));
        self.shuffle(vector, unused, &indices)
    }

    /// The `count` lanes from number `first` on.
    pub fn subvector(&mut self, vector: Value, first: u32, count: u32) -> Value {
        if count == self.ty(vector).lane_count() { vector } else { self.swizzle(vector, first..first + count) }
    }

    pub fn concatenate(&mut self, low: Value, high: Value) -> Value {
        let indices: Vec<u16> = (0..2 * self.ty(low).lane_count() as u16).collect();
        self.shuffle(low, high, &indices)
    }

    /// A shuffle whose indices are the lanes of a vector.
    pub fn permute(&mut self, first: Value, second: Value, indices: Value) -> Value {
        let ty = self.ty(first);
        self.emit(Instruction::new(Op::Permute, ty), &[first, second, indices])
    }

    pub fn blend(&mut self, mask: Value, if_set: Value, if_clear: Value) -> Value {
        let ty = self.ty(if_set);
        self.emit(Instruction::new(Op::Blend, ty), &[mask, if_set, if_clear])
    }

    pub fn reduce(&mut self, op: Op, vector: Value) -> Value {
        let ty = self.ty(vector).lane();
        self.emit(Instruction::reduction(op, ty), &[vector])
    }

    pub fn sign_bits(&mut self, mask: Value) -> Value {
        self.emit(Instruction::new(Op::SignBits, Type::I64), &[mask])
    }

    pub fn sum_products(&mut self, left: Value, right: Value) -> Value {
        let ty = self.ty(left).divided_into(Type::I32);
        self.emit(Instruction::new(Op::SumProducts, ty), &[left, right])
    }

    pub fn sum_distances(&mut self, left: Value, right: Value) -> Value {
        let ty = self.ty(left).divided_into(Type::I64);
        self.emit(Instruction::new(Op::SumDistances, ty), &[left, right])
    }

    pub fn masked_load(&mut self, ty: Type, pointer: Value, mask: Value, access: Access) -> Value {
        self.emit(Instruction::new(Op::MaskedLoad, ty).with_access(access), &[pointer, mask])
    }

    pub fn masked_store(&mut self, pointer: Value, vector: Value, mask: Value, access: Access) -> Value {
        self.emit(Instruction::new(Op::MaskedStore, Type::VOID).with_access(access), &[pointer, vector, mask])
    }

    /// The same bytes as a vector of other lanes.
    pub fn divide_into(&mut self, lane: Type, value: Value) -> Value {
        let ty = self.ty(value).divided_into(lane);
        self.reinterpret(ty, value)
    }
}
