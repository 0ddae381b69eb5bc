//! GNU vectors, lane by lane through memory.

use weft_ir::{self as ir, Op, Promises, Value};

use super::context::Lowerer;
use super::value::{Place, Rvalue};
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, CompareOp, ExprId, UnaryOp};
use crate::types::{Type, TypeKind};

/// A vector in memory.
#[derive(Clone, Copy)]
struct Lanes {
    place: Place,
    element: Type,
    count: u32,
}

impl Lowerer<'_> {
    fn lanes_at(&self, place: Place, ty: Type) -> Lanes {
        let TypeKind::Vector { element, lanes } = self.types.kind(ty) else { panic!("{ty:?} is not a vector") };
        Lanes { place, element, count: lanes }
    }

    fn lanes(&mut self, value: Rvalue, ty: Type) -> Lanes {
        let place = self.in_memory(value, ty);
        self.lanes_at(place, ty)
    }

    fn lane(&mut self, lanes: Lanes, index: u32) -> Value {
        self.load_scalar(lanes.place.advanced(u64::from(index) * self.size(lanes.element)), lanes.element)
    }

    pub(super) fn build_vector(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Rvalue {
        let place = self.temporary(ty);
        let Lanes { element, count, .. } = self.lanes_at(place, ty);
        for index in 0..count {
            let value = lane(self, index);
            self.store_scalar(place.advanced(u64::from(index) * self.size(element)), element, value);
        }
        self.load(place, ty)
    }

    pub(super) fn unary_vector(&mut self, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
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
        let first = self.lanes(left, ty);
        let is_vector = matches!(self.types.kind(right_type), TypeKind::Vector { .. });
        let second = is_vector.then(|| self.lanes(right, right_type));
        let is_narrow = self.size(first.element) < 4;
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
        let (first, second) = (self.lanes(left, ty), self.lanes(right, ty));
        let (signed, lane) = (self.is_signed(first.element), self.lanes_at(first.place, mask).element);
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
            let element = self.lanes_at(first.place, ty).element;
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
        let (size, align, location) = (self.size(ty), self.types.align(ty), self.code.location);
        let table = Place::untyped(self.code.slot(size * inputs.len() as u64, align, location));
        for (index, &input) in inputs.iter().enumerate() {
            self.evaluate_into(input, table.advanced(index as u64 * size));
        }
        let (mask, element) = (self.lanes_of(mask), self.lanes_at(table, ty).element);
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
