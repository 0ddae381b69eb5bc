//! Emits operations on rows of vectors, and counts what they cost.

use super::candidate::VECTOR_BYTES;
use smallvec::SmallVec;
use weft_ir::{Builder, Op, Promises, Type, Value};

/// One value for all the rounds of a vector round, in the order of their addresses. The lanes are integers.
pub type Row = SmallVec<[Value; 4]>;

pub struct Emitter<'a> {
    pub builder: Builder<'a>,
    /// In machine instructions, without copies.
    pub cost: u32,
}

pub fn vector_of(lane: Type) -> Type {
    Type::vector(lane, VECTOR_BYTES / lane.bytes())
}

impl Emitter<'_> {
    pub fn uniform(&mut self, bits: u128, lane: Type) -> Value {
        self.builder.splat_constant(vector_of(lane), bits)
    }

    /// None if the target would do the operation lane by lane.
    fn charge(&mut self, op: Op, operand: Type, result: Type) -> Option<()> {
        self.cost += self.builder.target.vectors.instructions(self.builder.features, op, operand, result)?;
        Some(())
    }

    /// An operation on one vector or two, whose lanes it reads as `lane`.
    pub fn apply(&mut self, op: Op, lane: Type, operands: &[Value]) -> Option<Value> {
        let ty = vector_of(lane);
        let operands: Row = operands.iter().map(|&operand| self.builder.reinterpret(ty, operand)).collect();
        let result = match op {
            Op::SIntToFloat if lane == Type::I32 => self.builder.convert(op, vector_of(Type::F32), operands[0]),
            Op::FloatToSInt => self.builder.convert(op, ty.with_integer_lanes(), operands[0]),
            Op::SIntToFloat => return None,
            Op::SumProducts => self.builder.sum_products(operands[0], operands[1]),
            Op::SumDistances => self.builder.sum_distances(operands[0], operands[1]),
            Op::FLt | Op::FLe => self.builder.arithmetic(op, Promises::SIGNALS, &operands),
            _ => self.builder.arithmetic(op, Promises::empty(), &operands),
        };
        let result_type = self.builder.ty(result);
        self.charge(op, ty, result_type)?;
        Some(self.builder.reinterpret(result_type.with_integer_lanes(), result))
    }

    pub fn with_bits(&mut self, op: Op, lane: Type, vector: Value, bits: u128) -> Option<Value> {
        let other = self.uniform(bits, lane);
        self.apply(op, lane, &[vector, other])
    }

    /// The count may exceed the width of lanes that are narrower than the value.
    pub fn shift(&mut self, op: Op, lane: Type, vector: Value, count: u32) -> Option<Value> {
        if count >= lane.bits() && op != Op::AShr {
            return Some(self.uniform(0, lane));
        }
        self.with_bits(op, lane, vector, count.min(lane.bits() - 1).into())
    }

    pub fn select(&mut self, mask: Value, if_set: Value, if_clear: Value) -> Option<Value> {
        let ty = self.builder.ty(mask);
        if self.builder.as_splat_bits(if_clear) == Some(0) {
            return self.apply(Op::And, ty.lane(), &[if_set, mask]);
        }
        self.charge(Op::Blend, ty, ty)?;
        Some(self.builder.blend(mask, if_set, if_clear))
    }

    /// Changes the width of the lanes. Without an extension they are masks.
    pub fn resize(&mut self, mut row: Row, from: Type, to: Type, extension: Option<Op>) -> Option<Row> {
        if from == to {
            return Some(row);
        }
        while row.len() > 1 {
            row = row.chunks(2).map(|pair| self.builder.concatenate(pair[0], pair[1])).collect();
        }
        let whole = self.builder.ty(row[0]);
        let op = if from.bits() > to.bits() { Op::Trunc } else { extension.unwrap_or(Op::ZExt) };
        self.charge(op, whole, whole.with_lane(to))?;

        let resized = self.builder.resize(extension.unwrap_or(Op::SExt), whole.with_lane(to), row[0]);
        let count = vector_of(to).lane_count();
        let firsts = (0..whole.lane_count()).step_by(count as usize);
        (whole.lane_count() >= count)
            .then(|| firsts.map(|first| self.builder.subvector(resized, first, count)).collect())
    }
}
