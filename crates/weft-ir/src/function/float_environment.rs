//! How instructions meet the floating-point environment: the exceptions they raise, and the rounding mode they read.
//!
//! The environment is no operand, so a pass that moves or merges arithmetic asks here first. Only calls, inline
//! assembly and the operations that are there for it can read or change it.

use super::body::Function;
use super::instruction::Instruction;
use crate::entities::Value;
use crate::flags::{FunctionFlags, Promises};
use weft_ops::Op;
use weft_target::intrinsics::Effect;

impl Instruction {
    /// The operation, or the one that each lane does.
    #[inline]
    fn scalar_op(self) -> Op {
        match self.op {
            Op::Reduce => self.reduced_op(),
            _ => self.lane_op().unwrap_or(self.op),
        }
    }

    /// Whether the result may have to be rounded.
    #[inline]
    pub fn rounds(self) -> bool {
        use Op::*;
        matches!(self.scalar_op(), FAdd | FSub | FMul | FDiv | FSqrt | FConvert | SIntToFloat | UIntToFloat)
    }

    /// Whether some operands make it raise an exception. Even `==` does, for the signalling NaN that the bits of
    /// another member of a union may spell.
    #[inline]
    pub fn may_raise(self) -> bool {
        let op = self.scalar_op();
        self.rounds()
            || self.is_raising_intrinsic()
            || op.is_float_comparison()
            || matches!(op, Op::FloatToSInt | Op::FloatToUInt)
    }
}

impl Function {
    #[inline]
    pub fn observes_float_exceptions(&self) -> bool {
        !self.flags.contains(FunctionFlags::NO_TRAPPING_MATH)
    }

    /// Whether the program could tell by an exception that the instruction ran where it was not reached.
    #[inline]
    pub fn may_raise(&self, value: Value) -> bool {
        self.instruction(value).may_raise() && self.observes_float_exceptions() && !self.converts_exactly(value)
    }

    /// Whether it is an ordering on which the program counts to raise the invalid exception for a NaN.
    #[inline]
    pub fn must_signal(&self, instruction: Instruction) -> bool {
        instruction.promises().contains(Promises::SIGNALS) && self.observes_float_exceptions()
    }

    /// Whether the result may differ between two places that a change of the rounding mode lies between.
    #[inline]
    pub fn depends_on_rounding(&self, instruction: Instruction) -> bool {
        // Programs that use such an intrinsic set the mode without telling the compiler.
        self.flags.contains(FunctionFlags::ROUNDING_MATH) && instruction.rounds() || instruction.is_rounding_intrinsic()
    }

    #[inline]
    pub fn may_touch_float_environment(&self, value: Value) -> bool {
        match self.op(value) {
            Op::HoldFloatExceptions | Op::RestoreFloatEnvironment | Op::Call | Op::Asm => true,
            // Any code may have run before its second return.
            Op::SetJump => true,
            Op::EffectIntrinsic => self.intrinsic_effect(value) == Effect::Ordered,
            _ => false,
        }
    }

    /// Before a body is inlined: makes this function at least as careful with floats as that one needs.
    pub fn adopt_float_environment(&mut self, callee: &Function) {
        self.flags |= callee.flags & FunctionFlags::ROUNDING_MATH;
        if !self.observes_float_exceptions() && callee.all_instructions().any(|value| callee.may_raise(value)) {
            self.flags -= FunctionFlags::NO_TRAPPING_MATH;
        }
        let could_be_fused = |value| matches!(callee.instruction(value).scalar_op(), Op::FAdd | Op::FSub | Op::FMul);
        if (self.flags - callee.flags).contains(FunctionFlags::CONTRACT)
            && callee.all_instructions().any(could_be_fused)
        {
            self.flags -= FunctionFlags::CONTRACT;
        }
        let unshared = (self.flags - callee.flags) & FunctionFlags::FAST_MATH;
        if !unshared.is_empty() && callee.computes_with_floats() {
            self.flags -= unshared;
        }
    }

    /// Whether it has an instruction whose result [`FunctionFlags::FAST_MATH`] could change. Costs one walk.
    pub fn computes_with_floats(&self) -> bool {
        let is_float = |value| self.ty(value).lane().is_float();
        let computes = |value| self.op(value).is_arithmetic() || self.op(value) == Op::Call;
        self.all_instructions().any(|value| computes(value) && (is_float(value) || self.operands(value).any(is_float)))
    }

    /// Whether sums and products of floats may be computed in any order.
    #[inline]
    pub fn may_reassociate_floats(&self) -> bool {
        self.flags.contains(FunctionFlags::ASSOCIATIVE_MATH)
    }

    /// Whether the least or the greatest of several floats may be sought in any order. Only a NaN, or zeros of both
    /// signs, could show the order.
    #[inline]
    pub fn may_reorder_float_extremes(&self) -> bool {
        self.flags.contains(FunctionFlags::FINITE_MATH_ONLY | FunctionFlags::NO_SIGNED_ZEROS)
    }

    /// Whether it is a sum or a difference that may see one of its operands, a product, before that is rounded.
    #[inline]
    pub fn may_contract(&self, value: Value) -> bool {
        let is_product = |operand| match self.op(operand) {
            Op::FNeg => self.op(self.operand(operand, 0)) == Op::FMul,
            op => op == Op::FMul,
        };
        matches!(self.op(value), Op::FAdd | Op::FSub)
            && self.flags.contains(FunctionFlags::CONTRACT)
            && self.operands(value).any(is_product)
    }

    /// Whether it converts an integer that is too narrow to need rounding.
    fn converts_exactly(&self, value: Value) -> bool {
        let op = self.op(value);
        if !matches!(op, Op::SIntToFloat | Op::UIntToFloat) {
            return false;
        }
        let mut number = self.operand(value, 0);
        if self.op(number) == Op::ZExt || self.op(number) == Op::SExt && op == Op::SIntToFloat {
            number = self.operand(number, 0);
        }
        self.ty(number).bits() <= self.ty(value).precision()
    }
}
