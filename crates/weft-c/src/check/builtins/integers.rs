//! The builtins that count bits or test for overflow, which are folded where their arguments are constants.

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::builtin::{Builtin, Checked};
use crate::constant::wide;
use crate::tree::{ExprFlags, ExprId};
use crate::types::{Class, Integer, Type, TypeKind};

impl Builtins<'_, '_> {
    pub(super) fn bit_builtin(&mut self, call: Call, builtin: Builtin, ty: Type) -> Outcome {
        let [operand] = self.typed(call, [ty])?;
        if builtin != Builtin::Bswap {
            return self.count_bits(builtin, operand, call);
        }
        let Some(value) = self.core.body.bits_of(operand) else {
            return Some(self.core.body.function_of(builtin, &[operand], ty, call.loc));
        };
        let spare = 128 - self.core.unit.types.integer(ty)?.bits;
        Some(self.core.body.constant((value << spare).swap_bytes(), ty, call.loc))
    }

    pub(super) fn count_bits(&mut self, builtin: Builtin, operand: ExprId, call: Call) -> Outcome {
        let Some(bits) = self.core.body.bits_of(operand) else {
            return Some(self.core.body.function_of(builtin, &[operand], Type::INT, call.loc));
        };
        let types = &self.core.unit.types;
        let range = types.integer(self.core.body.type_of(operand))?;
        let count = wide::count_bits(builtin, &types.numbers.exact(bits, range), range);
        Some(self.core.body.constant(count as u128, Type::INT, call.loc))
    }

    /// `__builtin_clzg` and its kin, whose operand is not promoted. Those that count zeros may be given an answer for zero.
    pub(super) fn generic_bit_builtin(&mut self, call: Call, builtin: Builtin, signed: bool) -> Outcome {
        let counts_zeros = matches!(builtin, Builtin::Clz | Builtin::Ctz);
        self.check_count(call, 1, if counts_zeros { 2 } else { 1 })?;
        self.counted_type(call, signed)?;
        if call.arguments.len() == 1 {
            return self.count_bits(builtin, call.arguments[0], call);
        }
        let for_zero = self.argument(call, 1, Type::INT)?;
        self.count_zeros_or_else(builtin, call.arguments[0], for_zero, call)
    }

    /// The values of the first argument, which must be a number of this signedness.
    pub(super) fn counted_type(&mut self, call: Call, signed: bool) -> Option<Integer> {
        self.check_integers(call, call.arguments)?;
        let ty = self.core.body.type_of(call.arguments[0]);
        let range = self.core.unit.types.integer(ty)?;
        let problem = match self.core.unit.types.kind(ty) {
            TypeKind::Bool => "boolean",
            TypeKind::Enum(_) => "enumerated",
            _ if range.signed == signed => return Some(range),
            _ if range.signed => "signed",
            _ => "unsigned",
        };
        self.refuse_call(call, &format!("argument 1 in call to function {{}} has {problem} type"))
    }

    /// Both operands are evaluated once.
    pub(super) fn count_zeros_or_else(
        &mut self,
        builtin: Builtin,
        operand: ExprId,
        for_zero: ExprId,
        call: Call,
    ) -> Outcome {
        if let Some(bits) = self.core.body.bits_of(operand)
            && !self.core.body.flagged(for_zero, ExprFlags::EFFECTS)
        {
            return if bits == 0 { Some(for_zero) } else { self.count_bits(builtin, operand, call) };
        }

        let (first, for_zero) = self.core.body.stash(for_zero);
        let (condition, operand) = self.core.body.stash(operand);
        let for_zero = self.core.body.local_value(for_zero, call.loc);
        let operand = self.core.body.local_value(operand, call.loc);
        let count = self.count_bits(builtin, operand, call)?;
        let choice = self.expressions().conditional(condition, count, for_zero, call.loc);
        Some(self.core.body.sequence(first, choice))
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

        let types = &self.core.unit.types;
        let exact_value =
            |id| Some(types.numbers.exact(self.core.body.bits_of(id)?, types.integer(self.core.body.type_of(id))?));
        if let Some(x) = exact_value(a)
            && let Some(y) = exact_value(b)
            && !self.core.body.flagged(model, ExprFlags::EFFECTS)
        {
            let exact = match op {
                Checked::Add => x + y,
                Checked::Sub => x - y,
                Checked::Mul => x * y,
            };
            let overflows = !wide::holds(range, &exact);
            return Some(self.core.body.constant(overflows.into(), Type::BOOL, call.loc));
        }
        let a = self.expressions().promote(a);
        let b = self.expressions().promote(b);
        Some(self.core.body.function_of(Builtin::OverflowP(op), &[a, b, model], Type::BOOL, call.loc))
    }
}
