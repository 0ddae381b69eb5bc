//! The builtins that check arithmetic for overflow.
//!
//! When both operands fit the result's type, one IR test answers. Otherwise the exact result is worked out as a word
//! and a small signed number above it, and then tested against the type.

use weft_ir::{self as ir, Op, Value};

use super::context::Lowerer;
use super::value::Place;
use crate::builtin::Checked;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Integer, Type};

/// An operand: its value, and the values of its type.
type Number = (Value, Integer);

impl Lowerer<'_> {
    /// Stores the wrapped result if `stores`, and gives whether it differs from the exact one.
    pub(super) fn checked_arithmetic(&mut self, checked: Checked, arguments: &[ExprId], stores: bool) -> Value {
        let integer = |ty: Type| self.types.integer(ty).expect("checked arithmetic is on integers");
        let last = self.body[arguments[2]].ty;
        let ty = if stores { self.types.pointee(last).expect("a pointer to the result") } else { last };
        let (mut result, kinds) = (integer(ty), [0, 1].map(|index| integer(self.body[arguments[index]].ty)));
        if let ExprKind::Load(place) = self.body[arguments[2]].kind
            && let ExprKind::Member { field, .. } = self.body[place].kind
            && let Some(bits) = self.types.fields[field].bits.filter(|_| !stores)
        {
            result.bits = bits.width;
        }
        let operands = [0, 1].map(|index| (self.scalar(arguments[index]), kinds[index]));
        let scalar = self.scalar_type(ty);
        let is_plain = u32::from(result.bits) == scalar.bits() && result.bits >= 32;
        let (value, overflows) = if is_plain && operands.iter().all(|&operand| self.always_fits(operand, result)) {
            let [left, right] = operands.map(|(value, kind)| self.code.resize(value, scalar, kind.signed));
            let (op, signed_test, unsigned_test) = operations(checked);
            let value = self.code.binary(op, left, right);
            (value, self.code.binary(if result.signed { signed_test } else { unsigned_test }, left, right))
        } else {
            self.exact_arithmetic(checked, operands, result, scalar)
        };
        if stores {
            let place = self.pointee(arguments[2], 0);
            self.store_scalar(Place { volatile: ty.is_volatile(), ..place }, ty, value);
        } else {
            self.effects(arguments[2]);
        }
        overflows
    }

    fn always_fits(&self, (value, kind): Number, result: Integer) -> bool {
        match self.code.as_bits(value).map(|bits| kind.wrap(bits)) {
            Some(bits) if kind.signed && (bits as i128) < 0 => bits as i128 >= result.min(),
            Some(bits) => bits <= result.max(),
            None => kind.min() >= result.min() && kind.max() <= result.max(),
        }
    }

    fn exact_arithmetic(
        &mut self,
        checked: Checked,
        operands: [Number; 2],
        result: Integer,
        scalar: ir::Type,
    ) -> (Value, Value) {
        let word =
            operands.iter().map(|&(value, _)| self.code.ty(value)).fold(scalar.max(ir::Type::I32), ir::Type::max);
        let [left, right] = operands.map(|(value, kind)| {
            let value = self.code.resize(value, word, kind.signed);
            (value, self.sign_of(value, kind.signed))
        });
        let (op, _, carries) = operations(checked);
        let low = self.code.binary(op, left.0, right.0);
        let (high, lost) = if checked == Checked::Mul {
            let [a, b] = [left, right].map(|(value, sign)| {
                let flipped = self.code.binary(Op::Xor, value, sign);
                self.code.binary(Op::Sub, flipped, sign)
            });
            let (sign, non_zero) = (self.code.binary(Op::Xor, left.1, right.1), self.code.is_non_zero(low));
            let non_zero = self.code.convert(Op::SExt, word, non_zero);
            (self.code.binary(Op::And, sign, non_zero), self.code.binary(carries, a, b))
        } else {
            let (signs, carry) = (self.code.binary(op, left.1, right.1), self.code.binary(carries, left.0, right.0));
            let carry = self.code.convert(Op::ZExt, word, carry);
            (self.code.binary(op, signs, carry), self.code.bool(false))
        };
        let wrapped = self.code.wrap(low, result.bits.into(), result.signed);
        let sign = self.sign_of(wrapped, result.signed);
        let (low_differs, high_differs) =
            (self.code.binary(Op::Ne, low, wrapped), self.code.binary(Op::Ne, high, sign));
        let differs = self.code.binary(Op::Or, low_differs, high_differs);
        (self.code.resize(wrapped, scalar, false), self.code.binary(Op::Or, differs, lost))
    }

    /// -1 for a negative number, and else 0.
    pub(super) fn sign_of(&mut self, value: Value, signed: bool) -> Value {
        let ty = self.code.ty(value);
        if signed { self.code.shifted(Op::AShr, value, ty.bits() - 1) } else { self.code.int(ty, 0) }
    }
}

/// The operation, and its tests for signed and for unsigned overflow.
fn operations(checked: Checked) -> (Op, Op, Op) {
    match checked {
        Checked::Add => (Op::Add, Op::SAddOverflow, Op::UAddOverflow),
        Checked::Sub => (Op::Sub, Op::SSubOverflow, Op::USubOverflow),
        Checked::Mul => (Op::Mul, Op::SMulOverflow, Op::UMulOverflow),
    }
}
