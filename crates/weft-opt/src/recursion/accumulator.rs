//! The work that tail calls put off, kept in values that travel round the loop.
//!
//! Each call leaves something to do to its result, such as "add `n`". All that is pending composes to one operation of
//! the same form, which is applied to the value that the last iteration returns. The operations come in another order
//! than in the source, so they wrap and make no promises.

use smallvec::{SmallVec, smallvec};
use weft_ir::{Builder, Function, Op, Type, Value, float_from_f64};

/// One thing that is done to the result of a call.
#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    /// It does not depend on the result.
    pub operand: Value,
    /// The result is the right operand, as in `operand - result`.
    pub is_reversed: bool,
}

/// The form of the pending work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accumulation {
    /// `sum + factor * result`, for any mixture of integer sums, differences and products.
    Linear,
    /// `total OP result`, for one associative and commutative operation.
    Single(Op),
}

/// The values that describe the pending work: `sum` and `factor`, or `total`.
pub type Accumulators = SmallVec<[Value; 2]>;

impl Accumulation {
    pub fn of(func: &Function, op: Op) -> Option<Accumulation> {
        match op {
            Op::Add | Op::Sub | Op::Mul => Some(Accumulation::Linear),
            Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax => Some(Accumulation::Single(op)),
            Op::FAdd | Op::FMul if func.may_reassociate_floats() => Some(Accumulation::Single(op)),
            _ => None,
        }
    }

    /// The accumulators while nothing is pending.
    pub fn identity(self, func: &mut Function, ty: Type) -> Accumulators {
        let Accumulation::Single(op) = self else { return smallvec![func.int(ty, 0), func.int(ty, 1)] };
        let bits = match op {
            Op::And | Op::UMin => ty.mask(),
            Op::SMin => ty.sign_bit() - 1,
            Op::SMax => ty.sign_bit(),
            Op::FAdd => float_from_f64(ty, -0.0),
            Op::FMul => float_from_f64(ty, 1.0),
            _ => 0,
        };
        smallvec![func.constant(ty, bits)]
    }

    /// Adds a step that is to be done before all that is pending. `simplify` removes a factor that stays 1.
    pub fn defer(self, builder: &mut Builder<'_>, accumulators: &mut Accumulators, step: Step) {
        if let Accumulation::Single(op) = self {
            accumulators[0] = builder.binary(op, accumulators[0], step.operand);
            return;
        }

        let sum = accumulators[0];
        let factor = accumulators[1];
        let scaled = builder.binary(Op::Mul, factor, step.operand);
        *accumulators = match step.op {
            Op::Mul => smallvec![sum, scaled],
            Op::Sub if step.is_reversed => {
                smallvec![builder.binary(Op::Add, sum, scaled), builder.with_immediate(Op::Mul, factor, -1)]
            }
            op => smallvec![builder.binary(op, sum, scaled), factor],
        };
    }

    /// Does the pending work.
    pub fn finish(self, builder: &mut Builder<'_>, accumulators: &[Value], result: Value) -> Value {
        match self {
            Accumulation::Single(op) => builder.binary(op, accumulators[0], result),
            Accumulation::Linear => {
                let scaled = builder.binary(Op::Mul, accumulators[1], result);
                builder.binary(Op::Add, accumulators[0], scaled)
            }
        }
    }
}
