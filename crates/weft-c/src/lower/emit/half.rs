//! `_Float16`, which the IR holds as the bits in an `i16`.
//!
//! All that is done with one is to widen it to a `float`, which is exact, and to round a wider float to it. The
//! processor does that if it can, and else libgcc, which takes and gives the bits at the low end of a `float`.
//!
//! An operation on two of them is done in `float`. That has more than twice their digits and two to spare, so rounding
//! a sum, a product or a quotient for a second time gives what rounding once would.

use weft_ir::{self as ir, Attributes, Signature, Value};
use weft_target::HalfConversions;
use weft_target::intrinsics::Intrinsic;

use super::emitter::Emitter;
use crate::constant::float;
use crate::lower::value::Rvalue;
use crate::types::Type;

pub const SIGN_BIT: i64 = -0x8000;

impl Emitter<'_> {
    /// A real or complex value in a form that the IR can compare: that of `float` if its type is based on `_Float16`.
    #[inline]
    pub fn comparable(&mut self, value: Rvalue, ty: Type) -> Rvalue {
        match value {
            Rvalue::Scalar(bits) if self.types.is_half(ty) => self.widen_half(bits).into(),
            Rvalue::Complex(real, imaginary) if self.types.is_half(self.types.real_part(ty)) => {
                Rvalue::Complex(self.widen_half(real), self.widen_half(imaginary))
            }
            _ => value,
        }
    }

    #[cold]
    pub fn widen_half(&mut self, bits: Value) -> Value {
        if let Some(constant) = self.folded_conversion(bits, ir::Type::F32) {
            return constant;
        }
        if let Some(conversions) = self.conversions_of_processor() {
            let intrinsic = self.intrinsic_named(conversions.widen);
            return self.code.use_intrinsic(intrinsic, &[bits]);
        }

        let word = self.code.resize(bits, ir::Type::I32, false);
        let argument = self.code.reinterpret(ir::Type::F32, word);
        self.convert_in_libgcc("__extendhfsf2", Attributes::CONST, argument)
    }

    /// Rounds a float of any width in one step.
    #[cold]
    pub fn round_to_half(&mut self, number: Value) -> Value {
        if let Some(constant) = self.folded_conversion(number, ir::Type::I16) {
            return constant;
        }
        let name = match self.code.ty(number) {
            ir::Type::F32 if let Some(conversions) = self.conversions_of_processor() => {
                let intrinsic = self.intrinsic_named(conversions.round);
                let mode = self.code.int(ir::Type::I32, conversions.current_rounding.into());
                return self.code.use_intrinsic(intrinsic, &[number, mode]);
            }
            ir::Type::F32 => "__truncsfhf2",
            ir::Type::F64 => "__truncdfhf2",
            ir::Type::F80 => "__truncxfhf2",
            _ => "__trunctfhf2",
        };

        // It reads the rounding mode, so it must keep its place among the calls that may change that.
        let result = self.convert_in_libgcc(name, Attributes::PURE, number);
        let word = self.code.reinterpret(ir::Type::I32, result);
        self.code.resize(word, ir::Type::I16, false)
    }

    fn folded_conversion(&mut self, number: Value, to: ir::Type) -> Option<Value> {
        let result = float::convert(self.code.ty(number), to, self.code.as_bits(number)?);
        if result.exceptional || result.inexact && self.source.options.rounding_math {
            return None;
        }
        Some(self.code.constant(to, result.bits))
    }

    fn conversions_of_processor(&self) -> Option<HalfConversions> {
        let options = self.source.options;
        options.target.processors.half_conversions.filter(|it| options.features.contains(it.features))
    }

    fn intrinsic_named(&self, name: &str) -> Intrinsic {
        self.source.options.target.intrinsics.find(name).expect("a target names only intrinsics that it has")
    }

    fn convert_in_libgcc(&mut self, name: &str, attributes: Attributes, argument: Value) -> Value {
        let callee = self.helper_address(name, attributes | Attributes::NO_UNWIND);
        self.code.call(&Signature::returning(ir::Type::F32), callee, &[argument])
    }
}
