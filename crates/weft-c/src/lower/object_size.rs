//! What only the front end knows about `__builtin_object_size`: where an array that is a member ends.

use weft_ir::{self as ir, Instruction, Op, Value};

use super::context::Lowerer;
use super::value::Rvalue;
use crate::tree::{ExprId, ExprKind};
use crate::types::TypeKind;

impl Lowerer<'_> {
    pub(super) fn object_size(&mut self, pointer: ExprId, kind: ExprId, is_dynamic: bool) -> Value {
        let (pointer, kind) = (self.with_bounds(pointer).scalar(), self.constant_bits(kind).expect("a constant kind"));
        let kind = kind as u32 | u32::from(is_dynamic) << 2;
        self.code.emit(Instruction::new(Op::ObjectSize, ir::Type::I64).with_aux(kind), &[pointer])
    }

    /// The value of an expression, marked with the room that is left if it visibly points into a member.
    pub(super) fn with_bounds(&mut self, id: ExprId) -> Rvalue {
        let value = self.value(id);
        let Some((_, room)) = self.types.pointee(self.body[id].ty).and_then(|_| self.room_in_member(id)) else {
            return value;
        };
        let room = self.code.int(ir::Type::I64, room as i64);
        self.code.emit(Instruction::new(Op::Subobject, ir::Type::PTR), &[value.scalar(), room]).into()
    }

    /// The member that a pointer visibly points into, and the bytes from there to its end.
    pub(super) fn room_in_member(&self, mut pointer: ExprId) -> Option<(ExprId, u64)> {
        let mut offset = 0_u64;
        let object = loop {
            let expr = &self.body[pointer];
            pointer = match expr.kind {
                ExprKind::AddressOf(place) => match self.body[place].kind {
                    ExprKind::Deref(inner)
                        if !matches!(self.types.kind(self.body[place].ty), TypeKind::Array { .. }) =>
                    {
                        inner
                    }
                    _ => break place,
                },
                ExprKind::Convert(operand) if self.types.pointee(self.body[operand].ty).is_some() => operand,
                ExprKind::PointerAdd { pointer, index, subtract: false } => {
                    let index = u64::try_from(self.constant_bits(index)?).ok()?;
                    offset = offset.checked_add(index.checked_mul(self.types.size(self.types.pointee(expr.ty)?)?)?)?;
                    pointer
                }
                _ => return None,
            };
        };
        let is_member = matches!(self.body[object].kind, ExprKind::Member { .. });
        let size = self.types.size(self.body[object].ty).filter(|&size| size > 0)?;
        (is_member && !self.may_be_flexible(object)).then(|| (object, size.saturating_sub(offset)))
    }

    /// Whether a member ends an object behind a pointer, where programs let arrays of any length run on.
    pub(super) fn may_be_flexible(&self, mut place: ExprId) -> bool {
        while let ExprKind::Member { base, field } = self.body[place].kind {
            let record = &self.types.records[self.types.fields[field].record];
            if !record.is_union && record.fields().next_back() != Some(field) {
                return false;
            }
            place = base;
        }
        matches!(self.body[place].kind, ExprKind::Deref(_) | ExprKind::Global(_))
    }
}
