//! The builtins on floating numbers, which are folded where their arguments are constants.

use smallvec::SmallVec;

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::builtin::Builtin;
use crate::constant::float::{self, Category};
use crate::literal::number;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Class, FloatKind, Type};

impl Builtins<'_, '_> {
    /// `__builtin_powi`, which libgcc works out unless the arguments are constants.
    pub(super) fn integer_power(&mut self, call: Call, kind: FloatKind) -> Outcome {
        let ty = Type::float(kind);
        let mut arguments = self.typed(call, [ty, Type::INT])?;
        let (name, in_libgcc) = match self.core.unit.types.format(kind).bits() {
            32 => ("powif", "__powisf2"),
            64 => ("powi", "__powidf2"),
            80 => ("powil", "__powixf2"),
            _ => ("powif128", "__powitf2"),
        };

        if let Some(constant) = self.expressions().constant_call(name, &arguments, ty, call.loc) {
            return Some(constant);
        }
        let function = self.library().support_function(in_libgcc, ty, &[ty, Type::INT], call.loc);
        Some(self.calls().call(function, &mut arguments, call.loc))
    }

    pub(super) fn classify_float(&mut self, call: Call, builtin: Builtin, kind: Option<FloatKind>) -> Outcome {
        let last = if builtin == Builtin::FpClassify { 5 } else { 0 };
        self.check_count(call, last + 1, last + 1)?;
        let mut arguments =
            (0..last).map(|index| self.argument(call, index, Type::INT)).collect::<Option<SmallVec<[_; 6]>>>()?;
        let Some(kind) = kind.or(self.core.unit.types.float(self.core.body.type_of(call.arguments[last]))) else {
            return self.refuse_call(call, "non-floating-point argument in call to function {}");
        };

        let number = self.argument(call, last, Type::float(kind))?;
        arguments.push(self.core.rounded(number));
        let Some(bits) = self.core.body.bits_of(arguments[last]) else {
            return Some(self.core.body.function_of(builtin, &arguments, Type::INT, call.loc));
        };
        let format = self.core.unit.types.format(kind);
        let category = float::category(format, bits);
        let negative = bits & float::sign_bit(format) != 0;
        let answer: i128 = match builtin {
            Builtin::FpClassify => return Some(arguments[category as usize]),
            Builtin::IsNan => (category == Category::Nan).into(),
            Builtin::IsInfSign if category == Category::Infinite && negative => -1,
            Builtin::IsInf | Builtin::IsInfSign => (category == Category::Infinite).into(),
            Builtin::IsFinite => (!matches!(category, Category::Nan | Category::Infinite)).into(),
            Builtin::IsNormal => (category == Category::Normal).into(),
            _ => negative.into(),
        };
        Some(self.core.body.constant(answer as u128, Type::INT, call.loc))
    }

    pub(super) fn compare_floats(&mut self, call: Call, builtin: Builtin) -> Outcome {
        let [a, b] = self.exactly(call)?;
        if self.core.class_of(a).max(self.core.class_of(b)) != Class::Float {
            return self.refuse_call(call, "non-floating-point arguments in call to function {}");
        }
        let a = self.core.unrounded(a);
        let b = self.core.unrounded(b);
        let ty = self.expressions().common_type(a, b);
        let operands = [self.expressions().convert(a, ty), self.expressions().convert(b, ty)];
        let [Some(a), Some(b)] = operands.map(|operand| self.core.body.bits_of(operand)) else {
            return Some(self.core.body.function_of(builtin, &operands, Type::INT, call.loc));
        };

        let holds = match (builtin, float::compare(self.core.unit.types.float_format(ty)?, a, b)) {
            (_, None) => builtin == Builtin::IsUnordered,
            (Builtin::IsLess, Some(order)) => order.is_lt(),
            (Builtin::IsLessEqual, Some(order)) => order.is_le(),
            (Builtin::IsGreater, Some(order)) => order.is_gt(),
            (Builtin::IsGreaterEqual, Some(order)) => order.is_ge(),
            (Builtin::IsLessGreater, Some(order)) => order.is_ne(),
            _ => false,
        };
        Some(self.core.body.constant(holds.into(), Type::INT, call.loc))
    }

    pub(super) fn nan(&mut self, call: Call, kind: FloatKind, signalling: bool) -> Outcome {
        let [text] = self.exactly(call)?;
        let payload = match self.core.body.literal_text(text, &self.core.unit) {
            Some([]) => None,
            Some(digits) if let Ok(number) = number::read(digits, self.core.unit.types.layout, false) => {
                Some(number.bits)
            }
            _ => return self.refuse_call(call, "{} of anything but a number in a string literal is not supported"),
        };
        Some(self.core.body.constant(
            float::nan(self.core.unit.types.format(kind), signalling, payload),
            Type::float(kind),
            call.loc,
        ))
    }

    pub(super) fn make_complex(&mut self, call: Call) -> Outcome {
        let [real, imaginary] = self.exactly(call)?;
        let [a, b] = [real, imaginary].map(|part| self.core.unit.types.float(self.core.body.type_of(part)));
        if a.is_none() || a != b {
            return self.refuse_call(call, "{} operands not of the same real binary floating-point type");
        }
        let ty = self.core.unit.types.complex(self.core.body.type_of(real));
        Some(self.core.body.parent(ExprKind::Complex { real, imaginary }, ty, call.loc, [real, imaginary]))
    }

    /// `__builtin_tgmath(functions..., arguments...)`: calls the function that suits the arguments' types.
    pub(super) fn tgmath(&mut self, call: Call) -> Outcome {
        let types = &self.core.unit.types;
        let parameters_of =
            |&id: &ExprId| Some(types.parameters(types.signature(types.pointee(self.core.body.type_of(id))?)?));
        let arity = call.arguments.first().and_then(parameters_of).map_or(0, <[Type]>::len);
        let (functions, arguments) = call.arguments.split_at(call.arguments.len().saturating_sub(arity));
        let lists: Option<Vec<_>> =
            functions.iter().map(|id| parameters_of(id).filter(|list| list.len() == arity)).collect();
        let Some(lists) = lists.filter(|lists| lists.len() > 1 && arity > 0) else {
            return self.refuse_call(call, "{} needs two or more functions with the same number of parameters");
        };

        // A parameter is generic if the functions differ in it. An integer counts as a `double`.
        let is_generic = |&at: &usize| lists.iter().any(|list| !types.compatible(list[at], lists[0][at]));
        let generic: Vec<usize> = (0..arity).filter(is_generic).collect();
        let kind_of = |ty: Type| types.float(types.real_part(ty)).unwrap_or(FloatKind::Double);
        let is_complex = |ty: Type| types.class(ty) == Class::Complex;
        let width = |kind: FloatKind| types.format(kind).bits();
        let given = || generic.iter().map(|&at| self.core.body.type_of(arguments[at]));
        let wanted = given().map(kind_of).max().unwrap_or(FloatKind::Double);
        let wants_complex = given().any(is_complex);

        let deciding = generic.first().copied().unwrap_or(0);
        let offered = lists.iter().map(|list| list[deciding]).zip(functions);
        let wide_enough =
            offered.filter(|&(ty, _)| width(kind_of(ty)) >= width(wanted) && (is_complex(ty) || !wants_complex));
        match wide_enough.min_by_key(|&(ty, _)| (is_complex(ty), kind_of(ty) != wanted, width(kind_of(ty)))) {
            Some((_, &function)) => Some(self.calls().call(function, &mut arguments.to_vec(), call.loc)),
            None => self.refuse_call(call, "no matching function for type-generic call"),
        }
    }
}
