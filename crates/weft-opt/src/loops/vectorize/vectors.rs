//! Emits operations on vectors, making up from others those that the IR lacks, and counts what they cost.

use super::candidate::VECTOR_BYTES;
use smallvec::SmallVec;
use weft_ir::{Builder, Instruction, LaneKind, LaneOperation, Op, Type, Value};

/// One value for all the rounds of a vector round, in the order of their addresses.
pub type Row = SmallVec<[Value; 4]>;

pub struct Emitter<'a> {
    pub builder: Builder<'a>,
    /// In machine instructions, without copies.
    pub cost: u32,
}

/// These bits in each lane.
pub fn repeated(bits: u128, lane: Type) -> u128 {
    (bits & lane.mask()) * (u128::MAX / lane.mask())
}

/// The vector with a number or a pointer in each lane.
pub fn splat(builder: &mut Builder<'_>, scalar: Value) -> Value {
    let lane = Type::int(builder.ty(scalar).bits());
    if let Some(bits) = builder.as_bits(scalar) {
        return builder.constant(Type::V128, repeated(bits, lane));
    }
    let number = builder.reinterpret(lane, scalar);
    let lowest = builder.resize(Op::ZExt, Type::I64, number);
    let half = builder.with_immediate(Op::Mul, lowest, repeated(1, lane) as i64);
    builder.emit(Instruction::new(Op::Pair, Type::V128), &[half, half])
}

impl Emitter<'_> {
    pub fn uniform(&mut self, bits: u128, lane: Type) -> Value {
        self.builder.constant(Type::V128, repeated(bits, lane))
    }

    /// None if the IR does not have it.
    pub fn plain(&mut self, kind: impl Into<LaneKind>, lane: Type, left: Value, right: Value) -> Option<Value> {
        let kind = kind.into();
        let is_bitwise = matches!(kind, LaneKind::Each(Op::And | Op::Or | Op::Xor));
        let operation = LaneOperation::new(kind, if is_bitwise { Type::I64 } else { lane })?;
        self.cost += match (kind, lane) {
            (LaneKind::Each(Op::Mul), Type::I32) => 7,
            (LaneKind::Narrow, Type::I32) => 5,
            (LaneKind::Narrow, Type::I16) => 3,
            _ => 1,
        };
        Some(self.builder.emit(Instruction::lanes(operation), &[left, right]))
    }

    pub fn with_bits(&mut self, op: Op, lane: Type, vector: Value, bits: u128) -> Option<Value> {
        let other = self.uniform(bits, Type::int(lane.bits()));
        self.plain(op, lane, vector, other)
    }

    pub fn shift(&mut self, op: Op, lane: Type, vector: Value, count: u32) -> Option<Value> {
        if lane == Type::I8 && op != Op::AShr {
            let count = count.min(8);
            let shifted = self.shift(op, Type::I16, vector, count)?;
            return self.with_bits(Op::And, lane, shifted, if op == Op::Shl { 0xff << count } else { 0xff >> count });
        }
        let count = self.builder.constant(Type::V128, count.into());
        self.plain(op, lane, vector, count)
    }

    /// Any operation on two integers or floats but a shift. A comparison gives a mask.
    pub fn binary(&mut self, op: Op, lane: Type, left: Value, right: Value) -> Option<Value> {
        if let Some(result) = self.plain(op, lane, left, right) {
            return Some(result);
        }
        match op {
            Op::Ne | Op::SLe | Op::ULe => {
                let opposite = self.binary(op.negated_and_swapped()?, lane, right, left)?;
                self.with_bits(Op::Xor, lane, opposite, u128::MAX)
            }
            Op::ULt => {
                let [left, right] = [left, right].map(|side| self.with_bits(Op::Xor, lane, side, lane.sign_bit()));
                self.plain(Op::SLt, lane, left?, right?)
            }
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                let test = if matches!(op, Op::SMin | Op::SMax) { Op::SLt } else { Op::ULt };
                let is_less = self.binary(test, lane, left, right)?;
                let (if_less, otherwise) =
                    if matches!(op, Op::SMin | Op::UMin) { (left, right) } else { (right, left) };
                self.select(is_less, if_less, otherwise)
            }
            _ => None,
        }
    }

    pub fn select(&mut self, mask: Value, if_set: Value, if_clear: Value) -> Option<Value> {
        if self.builder.as_bits(if_clear) == Some(0) {
            return self.plain(Op::And, Type::I64, if_set, mask);
        }
        let difference = self.plain(Op::Xor, Type::I64, if_set, if_clear)?;
        let chosen = self.plain(Op::And, Type::I64, difference, mask)?;
        self.plain(Op::Xor, Type::I64, chosen, if_clear)
    }

    fn signs(&mut self, lane: Type, vector: Value) -> Option<Value> {
        let zero = self.uniform(0, lane);
        self.plain(Op::SLt, lane, vector, zero)
    }

    pub fn abs(&mut self, lane: Type, vector: Value) -> Option<Value> {
        let signs = self.signs(lane, vector)?;
        let flipped = self.plain(Op::Xor, lane, vector, signs)?;
        self.plain(Op::Sub, lane, flipped, signs)
    }

    /// Changes the width of the lanes. A wider lane gets zeros for `ZExt`, signs for `SExt`, and else a repetition.
    pub fn resize(&mut self, mut row: Row, mut from: Type, to: Type, extension: Option<Op>) -> Option<Row> {
        while from.bits() < to.bits() {
            let mut wider = Row::new();
            for vector in row {
                let upper = match extension {
                    Some(Op::SExt) => self.signs(from, vector)?,
                    Some(_) => self.uniform(0, from),
                    None => vector,
                };
                for half in [LaneKind::WeaveLow, LaneKind::WeaveHigh] {
                    wider.push(self.plain(half, from, vector, upper)?);
                }
            }
            (row, from) = (wider, Type::int(from.bits() * 2));
        }
        while from.bits() > to.bits() {
            let narrower = row.chunks(2).map(|pair| self.plain(LaneKind::Narrow, from, pair[0], *pair.get(1)?));
            (row, from) = (narrower.collect::<Option<Row>>()?, Type::int(from.bits() / 2));
        }
        Some(row)
    }

    /// Combines all the lanes into one number.
    pub fn gather(&mut self, op: Op, lane: Type, mut vector: Value) -> Option<Value> {
        let mut bits = VECTOR_BYTES * 8;
        while bits > lane.bits() {
            bits /= 2;
            let upper = match bits {
                64 => self.plain(LaneKind::WeaveHigh, Type::I64, vector, vector)?,
                _ => self.shift(Op::LShr, Type::I64, vector, bits)?,
            };
            vector = self.binary(op, lane, vector, upper)?;
        }
        let number = self.builder.convert(Op::Bitcast, Type::I128, vector);
        Some(self.builder.convert(Op::Trunc, lane, number))
    }
}
