//! Checks the calls of built-in functions, and folds those that are constant.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::Name;
use weft_target::{ConventionId, VaList};

use super::layer::Builtins;
use crate::builtin::Builtin;
use crate::check::builtin_names::Form;
use crate::check::expressions::Purpose;
use crate::constant::float;
use crate::tree::{ExprFlags, ExprId};
use crate::types::{Class, Type, TypeKind};

/// A call of a built-in function. Its arguments are values, none of them faulty.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub name: Name,
    pub arguments: &'c [ExprId],
    pub loc: Loc,
}

/// A faulty call yields None, once it has been reported.
pub type Outcome = Option<ExprId>;

impl Builtins<'_, '_> {
    pub fn builtin_call(&mut self, form: Form, name: Name, arguments: &mut [ExprId], loc: Loc) -> ExprId {
        for argument in arguments.iter_mut() {
            *argument = self.expressions().value(*argument);
        }
        if arguments.iter().all(|&argument| !self.core.body.type_of(argument).is_error())
            && let Some(result) = self.dispatch_builtin(form, Call { name, arguments, loc })
        {
            self.core.body.expr_mut(result).flags |= ExprFlags::BUILT_IN;
            return result;
        }
        self.core.body.broken(loc)
    }

    fn dispatch_builtin(&mut self, form: Form, call: Call) -> Outcome {
        let loc = call.loc;
        match form {
            Form::Plain { builtin, result, parameters, required, constant_from } => {
                self.plain_builtin(call, builtin, result, parameters, required, constant_from)
            }
            Form::Bits(builtin, ty) => self.bit_builtin(call, builtin, ty),
            Form::GenericBits { builtin, signed } => self.generic_bit_builtin(call, builtin, signed),
            Form::StandardBits(function) => self.standard_bit_builtin(call, function),
            Form::Overflow(op, ty) => self.overflow_builtin(call, op, ty),
            Form::OverflowP(op) => self.overflow_predicate(call, op),
            Form::Classify(builtin, kind) => self.classify_float(call, builtin, kind),
            Form::CompareFloats(builtin) => self.compare_floats(call, builtin),
            Form::Infinity(kind) => self.typed(call, []).map(|[]| {
                self.core.body.constant(float::infinity(self.core.unit.types.format(kind)), Type::float(kind), loc)
            }),
            Form::Nan { kind, signalling } => self.nan(call, kind, signalling),
            Form::Powi(kind) => self.integer_power(call, kind),
            Form::Half(function) => self.half_function(call, function),
            Form::Alloca { aligned: false } => {
                self.typed(call, [Type::ULONG]).map(|[size]| self.calls().alloca(size, 1, loc))
            }
            Form::Alloca { aligned: true } => {
                let [size, bits] = self.typed(call, [Type::ULONG; 2])?;
                let align = self.declarators().alignment(bits) / 8;
                Some(self.calls().alloca(size, align, loc))
            }
            Form::ObjectSize(builtin) => self.object_size(call, builtin),
            Form::ConstantP => self.exactly(call).map(|[value]| self.constant_p(value, loc)),
            Form::ClassifyType => self.exactly(call).map(|[value]| self.classify_type(value, loc)),
            Form::Complex => self.make_complex(call),
            Form::Tgmath => self.tgmath(call),
            Form::Shuffle => self.shuffle(call),
            Form::ShuffleVector => self.shuffle_vector(call),
            Form::VaStart(convention) => self.va_start(call, convention),
            Form::VaEnd(convention) => self.va_end(call, convention),
            Form::VaCopy(convention) => self.va_copy(call, convention),
            Form::SamePointer => self.typed(call, [Type::VOID_POINTER]).map(|[pointer]| pointer),
            Form::ClearCache => {
                let [start, end] = self.typed(call, [Type::VOID_POINTER; 2])?;
                let both = self.core.body.sequence(start, end);
                Some(self.expressions().convert(both, Type::VOID))
            }
            Form::ClearPadding => self.clear_padding(call),
            Form::Line | Form::File | Form::Function => self.typed(call, []).map(|[]| self.source_position(form, loc)),
            Form::Atomic(form) => self.atomic_builtin(form, call),
        }
    }

    /// Reports a fault in a call. `{}` in the message stands for the function's name.
    pub fn refuse_call<T>(&mut self, call: Call, message: &str) -> Option<T> {
        self.core.error(call.loc, message.replace("{}", &self.core.quote(call.name)));
        None
    }

    pub(super) fn check_count(&mut self, call: Call, fewest: usize, most: usize) -> Option<()> {
        match call.arguments.len() {
            count if count < fewest => self.refuse_call(call, "too few arguments to function {}"),
            count if count > most => self.refuse_call(call, "too many arguments to function {}"),
            _ => Some(()),
        }
    }

    pub fn exactly<const N: usize>(&mut self, call: Call) -> Option<[ExprId; N]> {
        self.check_count(call, N, N)?;
        call.arguments.try_into().ok()
    }

    /// One argument, converted. A `void *` parameter takes any pointer.
    pub fn argument(&mut self, call: Call, index: usize, ty: Type) -> Outcome {
        let value = call.arguments[index];
        let is_generic_pointer = self.core.class_of(value) == Class::Pointer
            && self.core.unit.types.pointee_address_space(self.core.body.type_of(value)).is_empty();
        let converted = if ty == Type::VOID_POINTER && is_generic_pointer {
            self.expressions().convert(value, ty)
        } else {
            self.expressions().assigned(value, ty, Purpose::Argument(index + 1, Some(call.name)))
        };
        if self.core.body.type_of(converted).is_error() { None } else { Some(converted) }
    }

    /// The arguments, converted to these types.
    pub fn typed<const N: usize>(&mut self, call: Call, types: [Type; N]) -> Option<[ExprId; N]> {
        let mut arguments = self.exactly::<N>(call)?;
        for (index, ty) in types.into_iter().enumerate() {
            arguments[index] = self.argument(call, index, ty)?;
        }
        Some(arguments)
    }

    fn plain_builtin(
        &mut self,
        call: Call,
        builtin: Builtin,
        result: Type,
        parameters: &[Type],
        required: usize,
        constant_from: usize,
    ) -> Outcome {
        self.check_count(call, required, parameters.len())?;
        let mut arguments = SmallVec::<[ExprId; 4]>::new();
        for (index, &ty) in parameters.iter().enumerate().take(call.arguments.len()) {
            let argument = self.argument(call, index, ty)?;
            if index >= constant_from && self.core.body.bits_of(argument).is_none() {
                return self.refuse_call(call, &format!("argument {} of {{}} must be a constant", index + 1));
            }
            arguments.push(argument);
        }

        match builtin {
            Builtin::Expect
                if self.core.body.bits_of(arguments[0]).is_some()
                    && !self.core.body.flagged(arguments[1], ExprFlags::EFFECTS) =>
            {
                return Some(arguments[0]);
            }
            Builtin::Expect | Builtin::AssumeAligned => {
                return Some(self.core.body.function_of(builtin, &arguments, result, call.loc));
            }
            Builtin::Prefetch => {
                let defaults = [0, 3].map(|value| self.core.body.constant(value, Type::INT, call.loc));
                arguments.extend_from_slice(&defaults[arguments.len() - 1..]);
            }
            Builtin::Longjmp if self.core.body.bits_of(arguments[1]) != Some(1) => {
                return self.refuse_call(call, "{} second argument must be 1");
            }
            Builtin::Longjmp => arguments.truncate(1),
            _ => {}
        }
        Some(self.core.body.operation(builtin, &arguments, result, call.loc))
    }

    fn clear_padding(&mut self, call: Call) -> Outcome {
        let [pointer] = self.exactly(call)?;
        let types = &self.core.unit.types;
        let problem = match types.pointee(self.core.body.type_of(pointer)) {
            None => "argument 1 in call to function {} does not have pointer type",
            Some(ty) if !types.is_complete(ty) => "argument 1 in call to function {} points to incomplete type",
            Some(ty) if types.innermost(ty).is_const() => {
                "argument 1 in call to function {} has pointer to 'const' type"
            }
            Some(ty) if ty.is_atomic() => "argument 1 in call to function {} has pointer to '_Atomic' type",
            Some(_) => return Some(self.core.body.operation(Builtin::ClearPadding, &[pointer], Type::VOID, call.loc)),
        };
        self.refuse_call(call, problem)
    }

    fn object_size(&mut self, call: Call, builtin: Builtin) -> Outcome {
        let [pointer, kind] = self.typed(call, [Type::VOID_POINTER, Type::INT])?;
        match self.core.body.bits_of(kind) {
            Some(kind @ 0..4) if self.core.body.flagged(pointer, ExprFlags::EFFECTS) => {
                Some(self.core.body.constant(if kind < 2 { u64::MAX.into() } else { 0 }, Type::ULONG, call.loc))
            }
            Some(number @ 0..4) => {
                self.core.unit.asks_member_sizes |= number & 1 != 0;
                self.core.unit.asks_dynamic_sizes |= builtin == Builtin::DynamicObjectSize;
                Some(self.core.body.function_of(builtin, &[pointer, kind], Type::ULONG, call.loc))
            }
            _ => self.refuse_call(call, "last argument of {} is not integer constant between 0 and 3"),
        }
    }

    fn constant_p(&mut self, value: ExprId, loc: Loc) -> ExprId {
        let value = self.core.unrounded(value);
        let is_complex_constant =
            self.core.class_of(value) == Class::Complex && self.core.folder().number(&self.core.body, value).is_some();
        let is_constant = self.core.body.bits_of(value).is_some()
            || self.core.body.literal_text(value, &self.core.unit).is_some()
            || is_complex_constant;
        let optimizer_may_know =
            self.core.options.optimize && self.core.function.is_open() && !self.core.context.constant;
        if is_constant
            || !optimizer_may_know
            || !self.core.class_of(value).is_real()
            || self.core.body.flagged(value, ExprFlags::EFFECTS)
        {
            return self.core.body.constant(is_constant.into(), Type::INT, loc);
        }
        self.core.body.function_of(Builtin::ConstantP, &[value], Type::INT, loc)
    }

    fn classify_type(&mut self, value: ExprId, loc: Loc) -> ExprId {
        let class: i128 = match self.core.class_of(value) {
            Class::Void => 0,
            Class::Integer if self.core.unit.types.is_wide_integer(self.core.body.type_of(value)) => 18,
            Class::Integer => 1,
            Class::Pointer => 5,
            Class::Float => 8,
            Class::Complex => 9,
            Class::Record
                if self.core.unit.types.record(self.core.body.type_of(value)).is_some_and(|record| record.is_union) =>
            {
                13
            }
            Class::Record => 12,
            _ => -1,
        };
        self.core.body.constant(class as u128, Type::INT, loc)
    }

    fn vector_shape(&self, ty: Type) -> Option<(Type, u32)> {
        if let TypeKind::Vector { element, lanes } = self.core.unit.types.kind(ty) {
            Some((element, lanes))
        } else {
            None
        }
    }

    fn shuffle(&mut self, call: Call) -> Outcome {
        self.check_count(call, 2, 3)?;
        let types = &self.core.unit.types;
        let count = call.arguments.len();
        let [first, second, mask] =
            [0, count - 2, count - 1].map(|index| self.core.body.type_of(call.arguments[index]));
        match (self.vector_shape(first), self.vector_shape(mask)) {
            (Some((element, lanes)), Some((index, count)))
                if lanes == count
                    && types.integer(index).is_some()
                    && types.size(index) == types.size(element)
                    && types.compatible(first, second) =>
            {
                Some(self.core.body.function_of(Builtin::Shuffle, call.arguments, first, call.loc))
            }
            _ => self.refuse_call(call, "{} needs vectors of one type and an integer vector of the same shape"),
        }
    }

    fn shuffle_vector(&mut self, call: Call) -> Outcome {
        self.check_count(call, 3, usize::MAX)?;
        let shapes = [0, 1].map(|index| self.vector_shape(self.core.body.type_of(call.arguments[index])));
        let lanes = call.arguments.len() as u32 - 2;
        let (element, total) = match shapes {
            [Some((a, m)), Some((b, n))] if a == b && lanes.is_power_of_two() => (a, i128::from(m + n)),
            _ => {
                return self
                    .refuse_call(call, "{} needs two vectors of one element type and a power of two of indices");
            }
        };

        let mut arguments = call.arguments.to_vec();
        for (position, argument) in arguments.iter_mut().enumerate().skip(2) {
            *argument = self.argument(call, position, Type::INT)?;
            if !self.core.body.bits_of(*argument).is_some_and(|index| (-1..total).contains(&(index as i128))) {
                return self.refuse_call(call, "invalid element index in {}");
            }
        }
        let ty = self.core.unit.types.intern(TypeKind::Vector { element, lanes });
        Some(self.core.body.function_of(Builtin::ShuffleVector, &arguments, ty, call.loc))
    }

    pub fn convert_vector(&mut self, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
        let value = self.expressions().value(operand);
        match (self.vector_shape(self.core.body.type_of(value)), self.vector_shape(ty)) {
            (Some((_, m)), Some((_, n))) if m == n => {
                self.core.body.function_of(Builtin::ConvertVector, &[value], ty.unqualified(), loc)
            }
            _ => self
                .core
                .invalid(loc, "'__builtin_convertvector' needs a vector and a vector type with as many elements"),
        }
    }

    fn va_start(&mut self, call: Call, convention: ConventionId) -> Outcome {
        self.check_count(call, 2, 2)?;
        let Some(signature) = self.core.current_signature().filter(|signature| signature.variadic) else {
            return self.refuse_call(call, "'va_start' used in function with fixed arguments");
        };
        if signature.convention != convention {
            let own = self.core.unit.types.target.convention(signature.convention);
            let needed = format!("__builtin_{}_va_start", own.short_name);
            let message = format!("{{}} used in a function with '{}', which needs '{needed}'", own.name);
            return self.refuse_call(call, &message);
        }
        self.core.lint().check_last_parameter(call.arguments[1], call.loc);
        let list = self.va_list_argument(call, 0, convention)?;
        Some(self.core.body.operation(Builtin::VaStart, &[list], Type::VOID, call.loc))
    }

    fn va_end(&mut self, call: Call, convention: ConventionId) -> Outcome {
        self.check_count(call, 1, 1)?;
        let list = self.va_list_argument(call, 0, convention)?;
        Some(self.expressions().convert(list, Type::VOID))
    }

    fn va_copy(&mut self, call: Call, convention: ConventionId) -> Outcome {
        self.check_count(call, 2, 2)?;
        let to = self.va_list_argument(call, 0, convention);
        let from = self.va_list_argument(call, 1, convention);
        Some(self.core.body.operation(Builtin::VaCopy(convention), &[to?, from?], Type::VOID, call.loc))
    }

    /// The address of the list that is this argument.
    fn va_list_argument(&mut self, call: Call, index: usize, convention: ConventionId) -> Outcome {
        let ty = self.va_lists.parameter(&mut self.core.unit.types, convention);
        let converted = self.argument(call, index, ty)?;
        if let VaList::Record(_) = self.core.unit.types.target.convention(convention).va_list {
            return Some(converted);
        }
        let list = call.arguments[index];
        if !self.core.unit.types.compatible(self.core.body.type_of(list), ty) {
            return self.refuse_call(call, "an argument of {} is not its kind of 'va_list'");
        }
        Some(self.va_list_address(list, convention))
    }

    fn source_position(&mut self, form: Form, loc: Loc) -> ExprId {
        let position = self.core.pp.sources.position(loc);
        let text = match form {
            Form::Line => {
                return self.core.body.constant(position.map_or(0, |position| position.line.into()), Type::INT, loc);
            }
            Form::File => {
                let mut name =
                    position.map_or(Vec::new(), |position| self.core.pp.sources.file_name(position.file).to_vec());
                self.literals().string(&mut name, Type::CHAR, loc)
            }
            _ => self.literals().function_name(loc),
        };
        self.expressions().value(text)
    }
}
