//! Calls.

use weft_base::Loc;
use weft_pp::{Name, Warning};

use super::assignment::Purpose;
use super::state::Checker;
use crate::constant::float;
use crate::tree::{Bits, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::types::{Class, Signature, Type};
use crate::unit::GlobalId;

impl Checker<'_> {
    /// Checks a call, and converts `arguments` in place.
    pub fn call(&mut self, function: ExprId, arguments: &mut [ExprId], loc: Loc) -> ExprId {
        let callee = self.value(function);
        let pointee = self.unit.types.pointee(self.body.type_of(callee));
        let Some(signature) = pointee.and_then(|ty| self.unit.types.signature(ty)) else {
            if self.body.type_of(callee).is_error() {
                return callee;
            }
            return self.invalid(loc, "called object is not a function or function pointer");
        };

        let direct = self.body.direct_callee(callee);
        let name = direct.and_then(|global| self.unit.globals[global].name);
        if !self.check_argument_count(signature, arguments.len(), direct, loc) {
            return self.body.broken(loc);
        }
        self.convert_arguments(signature, arguments, name);
        if let Some(global) = direct.filter(|_| self.wants(Warning::Format)) {
            let declared = self.history.format(global);
            self.lint().check_format(global, declared, arguments, loc);
        }

        let result = signature.result;
        if !self.unit.types.is_complete(result) && !self.unit.types.is_void(result) {
            return self.invalid(loc, format!("invalid use of undefined type {}", self.show(result)));
        }
        if let Some(operation) = direct.and_then(|global| self.intrinsic_call(global, arguments, result, loc)) {
            return operation;
        }

        if let Some(known) = direct.and_then(|global| self.unit.globals[global].library)
            && let Some(simpler) = self.known_call(known, arguments, result, loc)
        {
            return simpler;
        }
        let flags = self.body.inherited(arguments) | self.body.inherited(&[callee]) | ExprFlags::EFFECTS;
        let arguments = self.body.expr_lists.add(arguments.iter().copied());
        self.body.node(ExprKind::Call { callee, arguments }, result, loc, flags)
    }

    fn check_argument_count(&mut self, signature: Signature, given: usize, callee: Option<GlobalId>, loc: Loc) -> bool {
        let declared = self.unit.types.parameters(signature).len();
        let takes_more = signature.variadic || !signature.prototyped;
        if given == declared || given > declared && takes_more {
            return true;
        }

        let amount = if given < declared { "few" } else { "many" };
        let name = callee.and_then(|global| self.unit.globals[global].name);
        let name = name.map_or(String::new(), |name| format!(" {}", self.quote(name)));
        self.error(loc, format!("too {amount} arguments to function{name}"));
        if let Some(global) = callee {
            self.note(self.unit.globals[global].loc, "declared here");
        }
        false
    }

    fn convert_arguments(&mut self, signature: Signature, arguments: &mut [ExprId], callee: Option<Name>) {
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match self.unit.types.parameters(signature).get(index).copied() {
                Some(ty) if self.unit.types.is_complete(ty) => {
                    self.assigned(*argument, ty, Purpose::Argument(index + 1, callee))
                }
                Some(_) => {
                    let message = format!("type of formal parameter {} is incomplete", index + 1);
                    self.invalid(self.body.loc_of(*argument), message)
                }
                None => self.promoted_argument(*argument),
            };
        }
    }

    pub fn promoted_argument(&mut self, argument: ExprId) -> ExprId {
        let value = self.value(argument);
        match self.class_of(value) {
            Class::Void => self.invalid(self.body.loc_of(value), "invalid use of void expression"),
            Class::Float => self.convert(value, self.unit.types.promoted_argument(self.body.type_of(value))),
            _ => self.promote(value),
        }
    }

    /// What stands for a call of a library function that is constant or is really an operation.
    fn known_call(&mut self, name: &str, arguments: &[ExprId], result: Type, loc: Loc) -> Option<ExprId> {
        let sign = self.unit.types.float_format(result).map(float::sign_bit);
        let bits = match (name, arguments) {
            ("alloca", &[size]) => return Some(self.alloca(size, 1, loc)),
            ("abs" | "labs" | "llabs" | "imaxabs", &[value]) => {
                let size = (self.body.bits_of(value)? as i128).unsigned_abs();
                let wrapped = self.unit.types.integer(result)?.wrap(size);
                if wrapped != size && self.overflow_traps() {
                    return None;
                }
                wrapped
            }
            (_, &[value]) if name.starts_with("fabs") => self.body.bits_of(value)? & !sign?,
            (_, &[a, b]) if name.starts_with("copysign") => {
                self.body.bits_of(a)? & !sign? | self.body.bits_of(b)? & sign?
            }
            (_, &[value]) if name.starts_with("creal") || name.starts_with("cimag") => {
                let part = self.complex_part(value, name.starts_with("cimag"), loc);
                return Some(self.value(part));
            }
            (_, &[value]) if name.starts_with("conj") => {
                return Some(self.unary(Some(UnaryOp::Complement), value, loc));
            }
            _ if let Some(folded) = self.fold_text_function(name, arguments, result, loc) => return Some(folded),
            _ => return self.constant_call(name, arguments, result, loc),
        };
        Some(self.body.node(ExprKind::Constant(Bits::new(bits)), result, loc, ExprFlags::empty()))
    }
}
