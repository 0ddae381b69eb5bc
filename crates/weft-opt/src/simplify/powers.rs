//! `pow` with a small constant exponent becomes products and a root, by repeated squaring.
//!
//! ```text
//! %y = call @pow(%x, 2.5)      =>      %square = fmul %x, %x
//!                                      %root = fsqrt %x
//!                                      %y = fmul %square, %root
//! ```

use super::state::Simplifier;
use crate::limits::scalar::{LARGEST_EXPANDED_EXPONENT, LARGEST_EXPANDED_EXPONENT_FOR_SIZE};
use crate::rules::{Bits, Rewriter};
use weft_ir::{Attributes, Instruction, Op, SymbolData, Value, float_to_f64};

impl Simplifier<'_, '_> {
    pub fn expand_power(&mut self, call: Value, callee: &SymbolData) -> Option<Value> {
        let is_power = callee.has(Attributes::LIBRARY) && matches!(&*callee.name, "pow" | "powf" | "powl");
        if !is_power || self.func.operands(call).len() != 3 {
            return None;
        }

        let ty = self.func.ty(call);
        let base = self.func.operand(call, 1);
        let exponent = self.func.operand(call, 2);
        if !ty.is_float() || self.func.ty(base) != ty || self.func.ty(exponent) != ty {
            return None;
        }

        let bits = self.bits(exponent)?;
        let exponent = float_to_f64(ty, bits.unsigned());
        if Bits::float(ty, exponent) != bits || !self.is_expandable(exponent) || !self.cx.spend("expanded powers") {
            return None;
        }

        let one = self.constant(Bits::float(ty, 1.0));
        let mut power = self.whole_power(one, base, exponent.abs() as u32);
        if exponent.fract() != 0.0 {
            let root = self.make_float(Op::FSqrt, &[base]);
            power = self.make_float(Op::FMul, &[power, root]);
        }
        if exponent < 0.0 {
            power = self.make_float(Op::FDiv, &[one, power]);
        }
        Some(power)
    }

    fn is_expandable(&self, exponent: f64) -> bool {
        // These take at most one operation, whose result is correctly rounded. -1 is not among them, since a base of
        // zero must set `errno`.
        if [0.0, 1.0, 2.0].contains(&exponent) {
            return true;
        }
        if !self.rewrites_roots() {
            return false;
        }

        let for_size = self.cx.favours_size(self.func);
        let largest = if for_size { LARGEST_EXPANDED_EXPONENT_FOR_SIZE } else { LARGEST_EXPANDED_EXPONENT };
        // A root differs from the power at minus zero and at minus infinity.
        let may_take_root = self.ignores_sign_of_zero() && self.assumes_finite();
        let fraction = exponent.abs().fract();
        exponent.abs() <= largest && (fraction == 0.0 || fraction == 0.5 && may_take_root)
    }

    fn whole_power(&mut self, one: Value, base: Value, exponent: u32) -> Value {
        if exponent == 0 {
            return one;
        }
        let mut power = base;
        for bit in (0..exponent.ilog2()).rev() {
            power = self.make_float(Op::FMul, &[power, power]);
            if exponent >> bit & 1 != 0 {
                power = self.make_float(Op::FMul, &[power, base]);
            }
        }
        power
    }

    fn make_float(&mut self, op: Op, operands: &[Value]) -> Value {
        self.allow_rewrites();
        self.make(Instruction::new(op, self.func.ty(operands[0])), operands)
    }
}
