//! Calls.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::layer::Calls;
use crate::builtin::Builtin;
use crate::check::expressions::Purpose;
use crate::constant::float;
use crate::format::style::Format;
use crate::tree::{Bits, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::types::{Class, Signature, Type};
use crate::unit::GlobalId;

impl Calls<'_, '_> {
    /// Checks a call, and converts `arguments` in place.
    pub fn call(&mut self, function: ExprId, arguments: &mut [ExprId], loc: Loc) -> ExprId {
        let callee = self.expressions().value(function);
        let pointee = self.core.unit.types.pointee(self.core.body.type_of(callee));
        let Some(signature) = pointee.and_then(|ty| self.core.unit.types.signature(ty)) else {
            if self.core.body.type_of(callee).is_error() {
                return callee;
            }
            return self.core.invalid(loc, "called object is not a function or function pointer");
        };

        let direct = self.core.body.direct_callee(callee);
        let name = direct.and_then(|global| self.core.unit.globals[global].name);
        if !self.check_argument_count(signature, arguments.len(), direct, loc) {
            return self.core.body.broken(loc);
        }
        if let Some(known) = direct.and_then(|global| self.core.unit.globals[global].library) {
            self.check_library_arguments(known, signature, arguments, loc);
        }
        self.convert_arguments(signature, arguments, name);
        self.check_format(callee, signature, arguments, loc);
        if direct.is_some_and(|global| self.core.lint().is_suspect_call(global, arguments)) {
            self.core.body.is_suspect = true;
        }

        let result = signature.result;
        if !self.core.unit.types.is_complete(result) && !self.core.unit.types.is_void(result) {
            return self.core.invalid(loc, format!("invalid use of undefined type {}", self.core.show(result)));
        }
        if let Some(operation) = direct.and_then(|global| self.intrinsic_call(global, arguments, result, loc)) {
            return operation;
        }

        if let Some(known) = direct.and_then(|global| self.core.unit.globals[global].library)
            && let Some(simpler) = self.known_call(known, arguments, result, loc)
        {
            return simpler;
        }
        let flags = self.core.body.inherited(arguments) | self.core.body.inherited(&[callee]) | ExprFlags::EFFECTS;
        let arguments = self.core.body.expr_lists.add(arguments.iter().copied());
        self.core.body.node(ExprKind::Call { callee, arguments }, result, loc, flags)
    }

    fn check_format(&mut self, callee: ExprId, signature: Signature, arguments: &[ExprId], loc: Loc) {
        if !self.core.wants(Warning::Format) {
            return;
        }
        let direct = self.core.body.direct_callee(callee);
        if let Some(global) = direct.filter(|_| signature.variadic) {
            self.core.lint().check_sentinel(global, signature, arguments, loc);
        }

        let declared = direct.and_then(|global| self.core.history.format(global));
        let known = declared.or_else(|| Format::of_library(self.core.unit.globals[direct?].library?));
        let Some(format) = known.or_else(|| self.core.lint().format_of_type(callee)) else { return };
        self.core.lint().check_format(format, arguments, loc);

        if self.core.wants(Warning::SuggestAttributeFormat)
            && let Some(caller) = self.core.function.id()
            && self.core.history.format(caller).is_none_or(|own| own.style != format.style)
        {
            self.core.lint().suggest_format_attribute(format, caller, loc);
        }
    }

    fn check_argument_count(&mut self, signature: Signature, given: usize, callee: Option<GlobalId>, loc: Loc) -> bool {
        let declared = self.core.unit.types.parameters(signature).len();
        let takes_more = signature.variadic || !signature.prototyped;
        if given == declared || given > declared && takes_more {
            return true;
        }

        let amount = if given < declared { "few" } else { "many" };
        let name = callee.and_then(|global| self.core.unit.globals[global].name);
        let name = name.map_or(String::new(), |name| format!(" {}", self.core.quote(name)));
        self.core.error(loc, format!("too {amount} arguments to function{name}"));
        if let Some(global) = callee {
            self.core.note(self.core.unit.globals[global].loc, "declared here");
        }
        false
    }

    fn check_library_arguments(&mut self, name: &str, signature: Signature, arguments: &mut [ExprId], loc: Loc) {
        for argument in arguments.iter_mut() {
            *argument = self.expressions().value(*argument);
        }
        let first = self.core.unit.types.parameters(signature).first().copied();
        self.core.lint().check_library_call(name, arguments, first, loc);
    }

    fn convert_arguments(&mut self, signature: Signature, arguments: &mut [ExprId], callee: Option<Name>) {
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match self.core.unit.types.parameters(signature).get(index).copied() {
                Some(ty) if self.core.unit.types.is_complete(ty) => {
                    self.expressions().assigned(*argument, ty, Purpose::Argument(index + 1, callee))
                }
                Some(_) => {
                    let message = format!("type of formal parameter {} is incomplete", index + 1);
                    self.core.invalid(self.core.body.loc_of(*argument), message)
                }
                None => self.promoted_argument(*argument),
            };
        }
    }

    pub fn promoted_argument(&mut self, argument: ExprId) -> ExprId {
        let value = self.expressions().value(argument);
        match self.core.class_of(value) {
            Class::Void => self.core.invalid(self.core.body.loc_of(value), "invalid use of void expression"),
            Class::Float => {
                let promoted = self.core.unit.types.promoted_argument(self.core.body.type_of(value));
                let loc = self.core.body.loc_of(value);
                self.core.lint().check_double_promotion([value], promoted, "when passing argument to function", loc);
                self.expressions().convert(value, promoted)
            }
            _ => self.expressions().promote(value),
        }
    }

    /// What stands for a call of a library function that is constant or is really an operation.
    fn known_call(&mut self, name: &str, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        let sign = self.core.unit.types.float_format(result).map(float::sign_bit);
        let bits = match (name, arguments) {
            ("alloca", &[size]) => return Some(self.alloca(size, 1, loc)),
            ("abs" | "labs" | "llabs" | "imaxabs", &[value]) => {
                let size = (self.core.body.bits_of(value)? as i128).unsigned_abs();
                let wrapped = self.core.unit.types.integer(result)?.wrap(size);
                if wrapped != size && self.core.overflow_traps() {
                    return None;
                }
                wrapped
            }
            (_, &[value]) if name.starts_with("fabs") => self.core.body.bits_of(value)? & !sign?,
            (_, &[a, b]) if name.starts_with("copysign") => {
                self.core.body.bits_of(a)? & !sign? | self.core.body.bits_of(b)? & sign?
            }
            (_, &[value]) if name.starts_with("creal") || name.starts_with("cimag") => {
                let part = self.expressions().complex_part(value, name.starts_with("cimag"), loc);
                return Some(self.expressions().value(part));
            }
            (_, &[value]) if name.starts_with("conj") => {
                return Some(self.expressions().unary(Some(UnaryOp::Complement), value, loc));
            }
            _ if let Some(folded) = self.expressions().fold_text_function(name, arguments, result, loc) => {
                return Some(folded);
            }
            _ => return self.expressions().constant_call(name, arguments, result, loc),
        };
        Some(self.core.body.node(ExprKind::Constant(Bits::new(bits)), result, loc, ExprFlags::empty()))
    }

    /// The memory suits anything that a register holds, even if `align` asks for less.
    pub fn alloca(&mut self, size: ExprId, align: u32, loc: Loc) -> ExprId {
        let align = align.max(self.core.options.biggest_alignment());
        let size = self.expressions().convert(size, Type::ULONG);
        let align = self.core.body.constant(align.into(), Type::ULONG, loc);
        self.core.body.operation(Builtin::Alloca, &[size, align], Type::VOID_POINTER, loc)
    }
}
