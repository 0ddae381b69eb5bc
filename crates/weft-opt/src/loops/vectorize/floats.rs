//! Arithmetic on floats, which must raise no exception in a lane for which the scalar loop would not have run it.
//!
//! Under a condition, the operands are cleared in the lanes that are off, since nothing done to zeros raises one:
//!
//! ```text
//!     br %wanted, then, join             %left = and %xs, %are_wanted
//! then:                          =>      %right = and %ys, %are_wanted
//!     %z = fmul %x, %y                   %zs = fmul %left, %right
//! ```
//!
//! Before the test for an early exit it is not known which lanes are off. Only comparisons are done there. A NaN is found
//! by its bits and cleared, and its lane is left to the scalar loop.

use super::body::lane_for;
use super::refusal::Refusal;
use super::translate::{Phase, Translator};
use crate::vector_code::Node;
use weft_ir::{Function, Op, Promises, Type, Value, float_from_f64};

/// The bits of a constant without its sign, if it is neither infinite nor a NaN.
fn finite_magnitude(func: &Function, value: Value) -> Option<u128> {
    let ty = func.ty(value);
    let magnitude = func.as_bits(value)? & !ty.sign_bit();
    if ty.is_float() && magnitude < float_from_f64(ty, f64::INFINITY) { Some(magnitude) } else { None }
}

/// A plan's orderings of floats signal on a NaN, which `isless` must not.
pub fn check_ordering(func: &Function, comparison: Value) -> Result<(), Refusal> {
    let is_ordering = matches!(func.op(comparison), Op::FLt | Op::FLe);
    if is_ordering && func.observes_float_exceptions() && !func.promises(comparison).contains(Promises::SIGNALS) {
        return Err(Refusal::QuietComparison);
    }
    Ok(())
}

impl Translator<'_> {
    /// An operation that gives or takes floats, at its full width.
    pub(super) fn float_operation(&mut self, value: Value) -> Result<Node, Refusal> {
        let func = self.func;
        let op = func.op(value);
        let ty = func.ty(value);
        check_ordering(func, value)?;
        match op {
            Op::FNeg | Op::FAbs => self.unary(value, ty),
            Op::FCopySign => self.binary(value, ty),
            Op::SIntToFloat | Op::UIntToFloat => self.integer_to_float(value),
            Op::FConvert | Op::FloatToSInt | Op::FloatToUInt => {
                let source = self.harmless_operand(value, 0, func.ty(func.operand(value, 0)))?;
                self.note_zeros(value);
                Ok(self.plan.convert(func, op, source, ty)?)
            }
            Op::FSqrt => {
                let square = self.harmless_operand(value, 0, ty)?;
                self.note_zeros(value);
                Ok(self.plan.unary(func, op, square)?)
            }
            _ if matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv) || op.is_float_comparison() => {
                let lane = func.ty(func.operand(value, 0));
                let left = self.harmless_operand(value, 0, lane)?;
                let right = self.harmless_operand(value, 1, lane)?;
                self.note_zeros(value);
                Ok(self.plan.binary(func, op, left, right)?)
            }
            _ => Err(self.unsupported(value)),
        }
    }

    /// Signed numbers of 32 bits are those that convert best.
    fn integer_to_float(&mut self, value: Value) -> Result<Node, Refusal> {
        let func = self.func;
        let integer = func.operand(value, 0);
        let mut op = func.op(value);
        let mut lane = func.ty(integer);
        if lane == Type::I1 {
            return Err(self.unsupported(value));
        }

        let is_natural = op == Op::SIntToFloat || self.fits(integer, Op::ZExt, Type::I32);
        if lane.bits() >= 32 && is_natural && self.fits(integer, Op::SExt, Type::I32) {
            op = Op::SIntToFloat;
            lane = Type::I32;
        }
        let source = self.harmless_operand(value, 0, lane)?;
        Ok(self.plan.convert(func, op, source, func.ty(value))?)
    }

    fn is_conditional(&self, value: Value) -> bool {
        self.func.block_of(value).is_some_and(|block| !self.candidate.body.is_unconditional(block))
    }

    /// Notes a result that is zero wherever its block is off, so that it need not be cleared again.
    fn note_zeros(&mut self, value: Value) {
        let func = self.func;
        let has_constant = |index| func.is_constant(func.operand(value, index));
        let keeps_zeros = match func.op(value) {
            Op::FAdd | Op::FSub => !has_constant(0) && !has_constant(1),
            Op::FDiv => !has_constant(0),
            _ => func.ty(value).is_float(),
        };
        if keeps_zeros && func.may_raise(value) && self.is_conditional(value) && self.phase == Phase::AllLanesRun {
            self.zero_where_off.insert(value);
        }
    }

    /// An operand with which the user raises nothing in the lanes that it should not run in.
    fn harmless_operand(&mut self, user: Value, index: usize, lane: Type) -> Result<Node, Refusal> {
        let func = self.func;
        let operand = func.operand(user, index);
        let vector = self.vector(operand, lane)?;
        if !func.may_raise(user) {
            return Ok(vector);
        }
        if self.phase == Phase::BeforeExitTest {
            return self.without_nans(user, operand, vector);
        }

        let Some(block) = func.block_of(user).filter(|_| self.is_conditional(user)) else { return Ok(vector) };
        let is_divisor = func.op(user) == Op::FDiv && index == 1;
        // A finite constant is harmless beside a zero or, as a dividend, beside a one.
        let has_varying_partner = func.operands(user).any(|other| !func.is_constant(other));
        if has_varying_partner && finite_magnitude(func, operand).is_some_and(|bits| bits != 0 || !is_divisor) {
            return Ok(vector);
        }

        let body = &self.candidate.body;
        let shares_mask = func.block_of(operand).is_some_and(|home| body.governor(home) == body.governor(block));
        if !is_divisor && shares_mask && self.zero_where_off.contains(&operand) {
            return Ok(vector);
        }
        let mask = self.block_mask(block, lane_for(lane)?)?;
        let substitute =
            self.plan.constant(self.plan.ty(vector), if is_divisor { float_from_f64(lane, 1.0) } else { 0 });
        Ok(self.plan.blend(func, mask, vector, substitute)?)
    }

    fn without_nans(&mut self, user: Value, operand: Value, vector: Node) -> Result<Node, Refusal> {
        let func = self.func;
        if !func.op(user).is_float_comparison() {
            return Err(Refusal::RaisesPastExit);
        }
        if finite_magnitude(func, operand).is_some() {
            return Ok(vector);
        }

        let ty = func.ty(operand);
        let bits = self.plan.reinterpret(vector, lane_for(ty)?);
        let magnitude = self.plan.with_constant(func, Op::And, bits, !ty.sign_bit())?;
        let infinity = self.plan.constant(self.plan.ty(bits), float_from_f64(ty, f64::INFINITY));
        // A difference tells it as well as a comparison, which wide lanes may lack.
        let is_nan = if ty == Type::F32 {
            self.plan.binary(func, Op::SLt, infinity, magnitude)?
        } else {
            let excess = self.plan.binary(func, Op::Sub, infinity, magnitude)?;
            self.plan.with_constant(func, Op::AShr, excess, (ty.bits() - 1).into())?
        };
        self.doubtful_lanes.push(is_nan);

        let is_number = self.plan.not(func, is_nan)?;
        Ok(self.plan.keep(func, is_number, vector)?)
    }
}
