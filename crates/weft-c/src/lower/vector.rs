//! GNU vectors.
//!
//! One of 16 bytes is an IR value, and takes one or two instructions wherever the IR has the operation. Everything else
//! is done lane by lane, from a copy in memory.

use weft_ir::{self as ir, Instruction, LaneOperation, Op, Promises, Value};

use super::arithmetic::operation;
use super::context::{Lowerer, Overflow};
use super::value::{Place, Rvalue};
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, CompareOp, ExprId, InitItem, UnaryOp};
use crate::types::{Type, TypeKind};

/// A vector in memory.
#[derive(Clone, Copy)]
struct Lanes {
    place: Place,
    element: Type,
    count: u32,
}

/// The vector with these bits in every lane.
fn repeated(bits: u128, lane: ir::Type) -> u128 {
    (0..128).step_by(lane.bytes().next_power_of_two() as usize * 8).fold(0, |all, at| all | bits << at)
}

impl Lowerer<'_> {
    /// The type of a lane, and how many there are.
    fn layout(&self, ty: Type) -> (Type, u32) {
        let TypeKind::Vector { element, lanes } = self.types.kind(ty) else { panic!("{ty:?} is not a vector") };
        (element, lanes)
    }

    /// The `i64` that holds these lanes, and zeros above them.
    fn half_of(&mut self, lanes: &[Value]) -> Value {
        let bits = self.code.ty(lanes[0]).bits();
        let mut half = None;
        for (index, &lane) in (0..).zip(lanes) {
            let lane = self.code.reinterpret(ir::Type::int(bits), lane);
            let lane = self.code.resize(lane, ir::Type::I64, false);
            let lane = self.code.shifted(Op::Shl, lane, index * bits);
            half = Some(half.map_or(lane, |lower| self.code.binary(Op::Or, lower, lane)));
        }
        half.expect("a vector has lanes")
    }

    fn pair(&mut self, low: Value, high: Value) -> Value {
        match self.code.as_bits(low).zip(self.code.as_bits(high)) {
            Some((low, high)) => self.code.constant(ir::Type::V128, high << 64 | low),
            None => self.code.emit(Instruction::new(Op::Pair, ir::Type::V128), &[low, high]),
        }
    }

    /// The value of an initializer that gives the first lanes of a vector, in order.
    pub(super) fn vector_of_items(&mut self, ty: Type, items: &[InitItem]) -> Option<Rvalue> {
        let TypeKind::Vector { element, .. } = self.types.kind(ty) else { return None };
        let size = self.size(element);
        let is_lane = |(index, item): (u64, &InitItem)| {
            item.offset == index * size
                && item.repeats.is_empty()
                && self.types.kind(self.body[item.value].ty) == self.types.kind(element)
        };
        (self.size(ty) == 16 && (0..).zip(items).all(is_lane)).then(|| {
            let lane = self.scalar_type(element);
            self.build_vector(ty, |this, index| match items.get(index as usize) {
                Some(item) => this.scalar(item.value),
                None => this.code.constant(lane, 0),
            })
        })
    }

    pub(super) fn splat(&mut self, ty: Type, lane: Value) -> Rvalue {
        let bits = self.code.ty(lane).bits();
        if self.size(ty) != 16 || bits > 64 {
            return self.build_vector(ty, |_, _| lane);
        }
        let lowest = self.half_of(&[lane]);
        let half = self.code.with_immediate(Op::Mul, lowest, repeated(1, ir::Type::int(bits)) as i64);
        self.pair(half, half).into()
    }

    /// An operation on whole vectors, if the operands are IR values and the IR has it.
    fn whole(&mut self, op: Op, lane: ir::Type, left: Rvalue, right: Rvalue) -> Option<Rvalue> {
        let lane = if matches!(op, Op::And | Op::Or | Op::Xor) { ir::Type::I64 } else { lane };
        let (Rvalue::Scalar(left), Rvalue::Scalar(right)) = (left, right) else { return None };
        Some(self.code.emit(Instruction::lanes(LaneOperation::new(op, lane)?), &[left, right]).into())
    }

    /// Flips these bits in every lane.
    fn flipped(&mut self, vector: Rvalue, bits: u128, lane: ir::Type) -> Option<Rvalue> {
        let mask = self.code.constant(ir::Type::V128, repeated(bits, lane));
        self.whole(Op::Xor, lane, vector, mask.into())
    }

    /// Whether each lane must be checked for overflow.
    fn lanes_trap(&self, element: Type) -> bool {
        self.overflow == Overflow::Traps && self.types.integer(element).is_some_and(|integer| integer.signed)
    }

    fn whole_binary(&mut self, op: BinaryOp, element: Type, left: Rvalue, mut right: Rvalue) -> Option<Rvalue> {
        let lane = self.scalar_type(element);
        let op = operation(op, lane, self.is_signed(element));
        if matches!(op, Op::Add | Op::Sub | Op::Mul) && self.lanes_trap(element) {
            return None;
        }
        if let (Op::Shl | Op::LShr | Op::AShr, Rvalue::Scalar(count)) = (op, right) {
            let uniform = |&bits: &u128| lane.bits() <= 64 && bits == repeated(bits & lane.mask(), lane);
            let count = match self.code.ty(count) {
                ir::Type::V128 => {
                    let bits = self.code.as_bits(count).filter(uniform)?;
                    self.code.constant(ir::Type::I64, bits & lane.mask())
                }
                _ => self.code.resize(count, ir::Type::I64, false),
            };
            let zero = self.code.int(ir::Type::I64, 0);
            right = self.pair(count, zero).into();
        }
        self.whole(op, lane, left, right)
    }

    fn whole_comparison(&mut self, op: CompareOp, element: Type, left: Rvalue, right: Rvalue) -> Option<Rvalue> {
        let lane = self.scalar_type(element);
        let (mut left, mut right) =
            if matches!(op, CompareOp::Gt | CompareOp::Ge) { (right, left) } else { (left, right) };
        let is_order = !matches!(op, CompareOp::Eq | CompareOp::Ne);
        if lane.is_int() && is_order && !self.is_signed(element) {
            (left, right) = (self.flipped(left, lane.sign_bit(), lane)?, self.flipped(right, lane.sign_bit(), lane)?);
        }
        let opposite = match (op, lane.is_float()) {
            (CompareOp::Eq, true) => return self.whole(Op::FEq, lane, left, right),
            (CompareOp::Ne, true) => return self.whole(Op::FNe, lane, left, right),
            (CompareOp::Lt | CompareOp::Gt, true) => return self.whole(Op::FLt, lane, left, right),
            (CompareOp::Le | CompareOp::Ge, true) => return self.whole(Op::FLe, lane, left, right),
            (CompareOp::Eq, false) => return self.whole(Op::Eq, lane, left, right),
            (CompareOp::Lt | CompareOp::Gt, false) => return self.whole(Op::SLt, lane, left, right),
            (CompareOp::Ne, false) => self.whole(Op::Eq, lane, left, right)?,
            (CompareOp::Le | CompareOp::Ge, false) => self.whole(Op::SLt, lane, right, left)?,
        };
        self.flipped(opposite, lane.mask(), lane)
    }

    fn lanes(&mut self, value: Rvalue, ty: Type) -> Lanes {
        let place = self.in_memory(value, ty);
        let (element, count) = self.layout(ty);
        Lanes { place, element, count }
    }

    fn lane(&mut self, lanes: Lanes, index: u32) -> Value {
        self.load_scalar(lanes.place.advanced(u64::from(index) * self.size(lanes.element)), lanes.element)
    }

    pub(super) fn build_vector(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Rvalue {
        let (element, count) = self.layout(ty);
        if self.size(ty) == 16 && count > 1 {
            // Narrow stores could not be forwarded to the wide load that follows them.
            let [low, high] = [0, count / 2].map(|first| {
                let lanes: Vec<Value> = (first..first + count / 2).map(|index| lane(self, index)).collect();
                self.half_of(&lanes)
            });
            return self.pair(low, high).into();
        }
        let place = self.temporary(ty);
        for index in 0..count {
            let value = lane(self, index);
            self.store_scalar(place.advanced(u64::from(index) * self.size(element)), element, value);
        }
        self.load(place, ty)
    }

    pub(super) fn unary_vector(&mut self, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
        let lane = self.scalar_type(self.layout(ty).0);
        let whole = match op {
            UnaryOp::Negate if self.lanes_trap(self.layout(ty).0) => None,
            UnaryOp::Negate if lane.is_int() => {
                let zero = self.code.constant(ir::Type::V128, 0);
                self.whole(Op::Sub, lane, zero.into(), operand)
            }
            UnaryOp::Negate => self.flipped(operand, lane.sign_bit(), lane),
            _ => self.flipped(operand, lane.mask(), lane),
        };
        if let Some(result) = whole {
            return result;
        }
        let lanes = self.lanes(operand, ty);
        self.build_vector(ty, |this, index| {
            let lane = this.lane(lanes, index);
            this.unary_scalar(op, lanes.element, lane)
        })
    }

    pub(super) fn binary_vector(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
        right_type: Type,
    ) -> Rvalue {
        if let Some(result) = self.whole_binary(op, self.layout(ty).0, left, right) {
            return result;
        }
        let first = self.lanes(left, ty);
        let is_vector = matches!(self.types.kind(right_type), TypeKind::Vector { .. });
        let second = is_vector.then(|| self.lanes(right, right_type));
        let is_checked = self.lanes_trap(first.element) && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        let is_narrow = self.size(first.element) < 4 && !is_checked;
        self.build_vector(ty, |this, index| {
            let (a, b) = (this.lane(first, index), second.map_or_else(|| right.scalar(), |it| this.lane(it, index)));
            if !is_narrow {
                return this.binary_scalar(op, first.element, a, b);
            }
            let working = if this.is_signed(first.element) { Type::INT } else { Type::UINT };
            let [a, b] = [a, b].map(|each| this.convert_scalar(each, first.element, working));
            let result = this.binary_scalar(op, working, a, b);
            this.convert_scalar(result, working, first.element)
        })
    }

    pub(super) fn compare_vectors(
        &mut self,
        op: CompareOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
        mask: Type,
    ) -> Rvalue {
        if let Some(result) = self.whole_comparison(op, self.layout(ty).0, left, right) {
            return result;
        }
        let (first, second) = (self.lanes(left, ty), self.lanes(right, ty));
        let (signed, lane) = (self.is_signed(first.element), self.layout(mask).0);
        let lane = self.scalar_type(lane);
        self.build_vector(mask, |this, index| {
            let (a, b) = (this.lane(first, index), this.lane(second, index));
            let holds = this.compare_scalars(op, signed, a, b);
            this.code.convert(Op::SExt, lane, holds)
        })
    }

    fn lanes_of(&mut self, id: ExprId) -> Lanes {
        let value = self.value(id);
        self.lanes(value, self.body[id].ty)
    }

    pub(super) fn vector_builtin(&mut self, builtin: Builtin, ty: Type, arguments: &[ExprId]) -> Rvalue {
        if builtin == Builtin::Shuffle {
            return self.shuffle(ty, arguments);
        }
        let first = self.lanes_of(arguments[0]);
        if builtin == Builtin::ConvertVector {
            let element = self.layout(ty).0;
            return self.build_vector(ty, |this, index| {
                let lane = this.lane(first, index);
                this.convert_scalar(lane, first.element, element)
            });
        }
        let second = self.lanes_of(arguments[1]);
        self.build_vector(ty, |this, index| {
            let chosen = this.constant_bits(arguments[2 + index as usize]).and_then(|bits| u32::try_from(bits).ok());
            match chosen.unwrap_or(0) {
                chosen if chosen < first.count => this.lane(first, chosen),
                chosen => this.lane(second, chosen - first.count),
            }
        })
    }

    /// Puts the inputs side by side, and indexes them with the mask.
    fn shuffle(&mut self, ty: Type, arguments: &[ExprId]) -> Rvalue {
        let (&mask, inputs) = arguments.split_last().expect("a mask");
        let (size, align) = (self.size(ty), self.types.align(ty));
        let table = Place::untyped(self.code.slot(size * inputs.len() as u64, align));
        for (index, &input) in inputs.iter().enumerate() {
            self.evaluate_into(input, table.advanced(index as u64 * size));
        }
        let (mask, element) = (self.lanes_of(mask), self.layout(ty).0);
        let (choices, step) = (i64::from(mask.count) * inputs.len() as i64, self.size(element) as i64);
        self.build_vector(ty, |this, index| {
            let chosen = this.lane(mask, index);
            let chosen = this.code.resize(chosen, ir::Type::I64, false);
            let chosen = this.code.with_immediate(Op::And, chosen, choices - 1);
            let offset = this.code.with_immediate(Op::Mul, chosen, step);
            let address = this.code.promising(Op::PtrAdd, Promises::IN_RANGE, table.base, offset);
            this.load_scalar(Place::untyped(address), element)
        })
    }
}
