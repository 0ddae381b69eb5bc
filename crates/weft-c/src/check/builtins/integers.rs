//! The builtins that count bits or test for overflow, which are folded where their arguments are constants.

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::builtin::{Builtin, Checked};
use crate::constant::integer;
use crate::tree::{BinaryOp, ExprFlags, ExprId};
use crate::types::{Class, Integer, Type, TypeKind};

impl Builtins<'_, '_> {
    pub(super) fn bit_builtin(&mut self, call: Call, builtin: Builtin, ty: Type) -> Outcome {
        let [operand] = self.typed(call, [ty])?;
        let result = if builtin == Builtin::Bswap { ty } else { Type::INT };
        let Some(value) = self.core.body.bits_of(operand) else {
            return Some(self.core.body.function_of(builtin, &[operand], result, call.loc));
        };
        let width = u32::from(self.core.unit.types.integer(ty)?.bits);
        let top = value << (128 - width);
        let spare = 128 - width;
        let count = match builtin {
            Builtin::Bswap => return Some(self.core.body.constant(top.swap_bytes(), result, call.loc)),
            Builtin::Clz => top.leading_zeros().min(width),
            Builtin::Ctz => value.trailing_zeros().min(width),
            Builtin::Clrsb => value.leading_zeros().max(value.leading_ones()) - spare - 1,
            Builtin::Ffs if value == 0 => 0,
            Builtin::Ffs => value.trailing_zeros() + 1,
            Builtin::Popcount => top.count_ones(),
            _ => top.count_ones() % 2,
        };
        Some(self.core.body.constant(count.into(), result, call.loc))
    }

    fn check_integers(&mut self, call: Call, arguments: &[ExprId]) -> Option<()> {
        match arguments.iter().position(|&argument| self.core.class_of(argument) != Class::Integer) {
            Some(index) => self.refuse_call(
                call,
                &format!("argument {} in call to function {{}} does not have integral type", index + 1),
            ),
            None => Some(()),
        }
    }

    pub(super) fn overflow_builtin(&mut self, call: Call, op: Checked, ty: Option<Type>) -> Outcome {
        let pointer = ty.map(|ty| self.core.unit.types.pointer(ty));
        let [a, b, result] = match ty.zip(pointer) {
            Some((ty, pointer)) => self.typed(call, [ty, ty, pointer])?,
            None => self.exactly(call)?,
        };
        self.check_integers(call, &[a, b])?;
        let types = &self.core.unit.types;
        let is_fit = |ty: Type| matches!(types.kind(ty), TypeKind::Int(_) | TypeKind::BitInt(_)) && !ty.is_const();
        if !types.pointee(self.core.body.type_of(result)).is_some_and(is_fit) {
            return self.refuse_call(call, "argument 3 in call to function {} does not have pointer to integral type");
        }
        let a = self.expressions().promote(a);
        let b = self.expressions().promote(b);
        Some(self.core.body.operation(Builtin::Overflow(op), &[a, b, result], Type::BOOL, call.loc))
    }

    pub(super) fn overflow_predicate(&mut self, call: Call, op: Checked) -> Outcome {
        let [a, b, mut model] = self.exactly(call)?;
        self.check_integers(call, &[a, b, model])?;
        let mut range = self.core.unit.types.integer(self.core.body.type_of(model))?;
        if let Some(bits) = self
            .core
            .body
            .bit_field_of(model, &self.core.unit.types)
            .and_then(|field| self.core.unit.types.fields[field].bits)
        {
            range.bits = bits.width;
            let narrow = self.core.unit.types.intern(TypeKind::BitInt(range));
            model = self.expressions().convert(model, narrow);
        }

        const WIDE: Integer = Integer { bits: 128, signed: true };
        let narrow_constant = |id| {
            self.core.body.bits_of(id).filter(|_| self.core.unit.types.size(self.core.body.type_of(id)) <= Some(8))
        };
        if let Some(x) = narrow_constant(a)
            && let Some(y) = narrow_constant(b)
            && !self.core.body.flagged(model, ExprFlags::EFFECTS)
            && range.bits <= 64
        {
            let operator = match op {
                Checked::Add => BinaryOp::Add,
                Checked::Sub => BinaryOp::Sub,
                Checked::Mul => BinaryOp::Mul,
            };
            let (exact, overflowed) = integer::binary(operator, WIDE, x, y)?;
            return Some(self.core.body.constant(
                (overflowed || !integer::fits(exact, WIDE, range)).into(),
                Type::BOOL,
                call.loc,
            ));
        }
        let a = self.expressions().promote(a);
        let b = self.expressions().promote(b);
        Some(self.core.body.function_of(Builtin::OverflowP(op), &[a, b, model], Type::BOOL, call.loc))
    }
}
