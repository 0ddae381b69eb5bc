//! The expressions that make a vector of several operands.

use smallvec::SmallVec;
use weft_ir::Value;

use super::lowerer::Lowerer;
use crate::lower::emit::vector::{self, Vector};
use crate::lower::value::{Place, Rvalue, vector_type};
use crate::tree::{ExprId, InitItem};
use crate::types::Type;

impl Lowerer<'_> {
    fn vector_operand(&mut self, id: ExprId) -> Vector {
        let value = self.value(id);
        vector::divisible(&mut self.emit, value, self.body[id].ty)
    }

    /// The value of an initializer that gives the first lanes of a vector, in order.
    pub(super) fn vector_of_items(&mut self, ty: Type, items: &[InitItem]) -> Option<Rvalue> {
        let whole = vector_type(self.types, ty)?;
        let (element, count) = vector::layout(self.types, ty);
        let is_lane = |(index, item): (u64, &InitItem)| {
            item.offset == index * u64::from(whole.lane().bytes())
                && item.repeats.is_empty()
                && self.types.kind(self.body[item.value].ty) == self.types.kind(element)
        };
        if !(0..).zip(items).all(is_lane) {
            return None;
        }

        let mut lanes: Vec<Value> = items.iter().map(|item| self.scalar(item.value)).collect();
        lanes.resize_with(count as usize, || self.emit.code.constant(whole.lane(), 0));
        Some(self.emit.code.vector_of(whole, &lanes).into())
    }

    pub(super) fn convert_vector(&mut self, ty: Type, operand: ExprId) -> Rvalue {
        let operand = self.vector_operand(operand);
        vector::convert(&mut self.emit, ty, operand)
    }

    /// `__builtin_shufflevector`, whose two operands may differ in length.
    pub(super) fn shuffle_by_constants(&mut self, ty: Type, arguments: &[ExprId]) -> Rvalue {
        let first = self.vector_operand(arguments[0]);
        let second = self.vector_operand(arguments[1]);

        // The index -1 asks for any lane.
        let index_of =
            |&id: &ExprId| self.source.constant_bits(id).and_then(|bits| u16::try_from(bits).ok()).unwrap_or(0);
        let indices: Vec<u32> = arguments[2..].iter().map(index_of).map(u32::from).collect();
        vector::shuffle(&mut self.emit, ty, first, second, &indices)
    }

    /// `__builtin_shuffle`, of one operand or two.
    pub(super) fn shuffle_by_vector(&mut self, ty: Type, arguments: &[ExprId]) -> Rvalue {
        let (&mask, inputs) = arguments.split_last().expect("a mask");
        if vector_type(self.types, ty).is_some() && vector_type(self.types, self.body[mask].ty).is_some() {
            let sources: SmallVec<[Value; 2]> = inputs.iter().map(|&input| self.scalar(input)).collect();
            let indices = self.scalar(mask);
            return self.emit.code.permute(sources[0], sources[sources.len() - 1], indices).into();
        }

        // The inputs are put side by side in memory, and indexed there.
        let size = self.source.size(ty);
        let table = Place::untyped(self.emit.code.slot(size * inputs.len() as u64, self.types.align(ty)));
        for (index, &input) in inputs.iter().enumerate() {
            self.evaluate_into(input, table.advanced(index as u64 * size));
        }
        let mask = self.vector_operand(mask);
        vector::look_up(&mut self.emit, ty, table.base, inputs.len(), mask)
    }
}
