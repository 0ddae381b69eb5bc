//! The mathematical builtins on `_Float16`, written as operations on other types.

use super::dispatch::{Call, Outcome};
use super::layer::Builtins;
use crate::check::builtin_names::HalfFunction;
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::Type;

const SIGN: u128 = 0x8000;
const MAGNITUDE: u128 = 0x7fff;

impl Builtins<'_, '_> {
    pub(super) fn half_function(&mut self, call: Call, function: HalfFunction) -> Outcome {
        let bits = match function {
            HalfFunction::Widened { builtin, arity } => return self.widened_call(call, builtin, arity),
            HalfFunction::AbsoluteValue => {
                let [number] = self.typed(call, [Type::HALF])?;
                self.masked_bits(number, MAGNITUDE)
            }
            HalfFunction::CopySign => {
                let [number, model] = self.typed(call, [Type::HALF; 2])?;
                let magnitude = self.masked_bits(number, MAGNITUDE);
                let sign = self.masked_bits(model, SIGN);
                self.expressions().binary(BinaryOp::Or, magnitude, sign, call.loc)
            }
        };
        let bits = self.expressions().convert(bits, Type::USHORT);
        Some(self.reinterpreted(bits, Type::HALF))
    }

    fn widened_call(&mut self, call: Call, builtin: &str, arity: usize) -> Outcome {
        self.check_count(call, arity, arity)?;
        let mut arguments = Vec::new();
        for index in 0..arity {
            let argument = self.argument(call, index, Type::HALF)?;
            arguments.push(self.core.rounded(argument));
        }

        let name = self.core.pp.names.intern(builtin);
        let function = self.library().implicit_function(name, call.loc);
        let wide = self.calls().call(function, &mut arguments, call.loc);
        let result = self.expressions().convert(wide, Type::HALF);
        Some(self.core.rounded(result))
    }

    fn masked_bits(&mut self, number: ExprId, mask: u128) -> ExprId {
        let loc = self.core.body.loc_of(number);
        let number = self.core.rounded(number);
        let bits = self.reinterpreted(number, Type::USHORT);
        let mask = self.core.body.constant(mask, Type::INT, loc);
        self.expressions().binary(BinaryOp::And, bits, mask, loc)
    }

    fn reinterpreted(&mut self, value: ExprId, ty: Type) -> ExprId {
        let loc = self.core.body.loc_of(value);
        match self.core.body.bits_of(value) {
            Some(bits) => self.core.body.loose_constant(bits, ty, loc),
            None => self.core.body.parent(ExprKind::Reinterpret(value), ty, loc, [value]),
        }
    }
}
