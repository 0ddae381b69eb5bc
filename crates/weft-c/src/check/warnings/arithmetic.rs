//! Shifts, subscripts and divisions of sizes that do not compute what they seem to.

use weft_base::Loc;
use weft_pp::{Standard, Warning};

use super::lint::Lint;
use crate::tree::{BinaryOp, ExprFlags, ExprId, ExprKind, Origin};
use crate::types::numbers::bit_length;
use crate::types::{IntKind, Type, TypeKind};

impl Lint<'_> {
    /// For promoted operands.
    pub fn check_shift(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) {
        let Some(range) = self.unit.types.integer(self.body.type_of(left)) else { return };
        let shifted = self.number(left).filter(|_| op == BinaryOp::Shl && range.signed && !self.options.wrapv);
        let is_c99 = self.pp.dialect.standard >= Standard::C99;
        if shifted.is_some_and(|value| value < 0) && is_c99 {
            self.warn_if_live(Warning::ShiftNegativeValue, loc, "left shift of negative value");
        }

        let Some(count) = self.body.bits_of(right) else { return };
        let side = if op == BinaryOp::Shl { "left" } else { "right" };
        if (count as i128) < 0 {
            self.warn_if_live(Warning::ShiftCountNegative, loc, format!("{side} shift count is negative"));
        } else if count >= range.bits.into() {
            self.warn_if_live(Warning::ShiftCountOverflow, loc, format!("{side} shift count >= width of type"));
        } else if let Some(value) = shifted.filter(|_| is_c99) {
            self.check_shift_overflow(value, count as u32, self.body.type_of(left), loc);
        }
    }

    fn check_shift_overflow(&mut self, value: i128, count: u32, ty: Type, loc: Loc) {
        let Some(range) = self.unit.types.integer(ty) else { return };
        let may_set_sign = value >= 0 && self.pp.diagnostics.strictness(Warning::ShiftOverflow) < 2;
        let value = self.unit.types.numbers.exact(value as u128, range);
        let needed = bit_length(&value) as u32 + 1 + count;
        if needed > u32::from(range.bits) + u32::from(may_set_sign) {
            let has = format!("{} only has {} bits", self.show(ty), range.bits);
            let message = format!("result of '{value} << {count}' requires {needed} bits to represent, but {has}");
            self.warn_if_live(Warning::ShiftOverflow, loc, message);
        }
    }

    #[inline]
    pub fn check_subscript(&mut self, index: ExprId, loc: Loc) {
        if self.wants(Warning::CharSubscripts)
            && self.kind_of(index) == TypeKind::Int(IntKind::Char)
            && self.body.bits_of(index).is_none()
            && self.body.bit_field_of(index, &self.unit.types).is_none()
        {
            self.warn(Warning::CharSubscripts, loc, "array subscript has type 'char'");
        }
    }

    fn is_array_parameter(&self, id: ExprId) -> bool {
        matches!(self.body[id].kind, ExprKind::Local(local) if self.notes.array_parameters.contains_key(&local))
    }

    pub fn check_measured(&mut self, operand: ExprId, loc: Loc) {
        if let ExprKind::Local(local) = self.body[operand].kind
            && self.is_array_parameter(operand)
        {
            let name = self.quote(self.body[local].name);
            let ty = self.show(self.body.type_of(operand));
            let message = format!("'sizeof' on array function parameter {name} will return size of {ty}");
            self.warn(Warning::SizeofArrayArgument, loc, message);
            self.note(self.body[local].loc, "declared here");
        }
    }

    /// `sizeof a / sizeof b`, which is meant to count the elements of `a`.
    pub fn check_divided_sizes(&mut self, left: ExprId, right: ExprId, loc: Loc) {
        let Some(Origin::Size { ty: whole, operand }) = self.origin(left) else { return };
        let Some(Origin::Size { ty: part, .. }) = self.origin(right) else { return };
        let types = &self.unit.types;
        match types.kind(whole) {
            TypeKind::Pointer(pointee)
                if types.compatible(pointee, part) && !operand.is_some_and(|it| self.is_array_parameter(it)) =>
            {
                let division = format!("sizeof ({}) / sizeof ({})", self.spell(whole), self.spell(part));
                let message = format!("division '{division}' does not compute the number of array elements");
                self.warn(Warning::SizeofPointerDiv, loc, message);
            }
            TypeKind::Array { element, .. }
                if types.size(element) != types.size(part)
                    && types.size(element) != Some(1)
                    && !matches!(types.kind(element), TypeKind::Array { .. })
                    && !self.body.flagged(right, ExprFlags::PARENTHESIZED) =>
            {
                let types = format!("element type is {}, not {}", self.show(element), self.show(part));
                let message = format!("expression does not compute the number of elements in this array; {types}");
                self.warn(Warning::SizeofArrayDiv, loc, message);
                self.note(
                    self.body.loc_of(right),
                    "add parentheses around the second 'sizeof' to silence this warning",
                );
            }
            _ => {}
        }
    }
}
