//! Reductions: sums, extremes and bitwise combinations. Since their order is free, each lane can gather its own, and the
//! lanes are combined after the loop.
//!
//! ```text
//! head(%sum):                          vector(%sums):
//!     %new = add %sum, %x      =>          %new = add %sums, %v
//!                                      finish:
//!                                          %total = reduce add %new
//! ```

use super::refusal::Refusal;
use crate::loops::nest::SingleBlockLoop;
use smallvec::SmallVec;
use weft_ir::{Function, Op, Type, Value};

/// A parameter that each iteration combines with terms that do not depend on it.
pub struct Reduction {
    pub parameter: Value,
    /// Associative and commutative.
    pub op: Op,
    pub terms: SmallVec<[Term; 2]>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    /// That of the reduction, or in a sum `Sub`.
    pub op: Op,
}

impl Reduction {
    pub fn of(func: &Function, body: SingleBlockLoop, parameter: Value) -> Result<Reduction, Refusal> {
        let next = func.argument_for(body.back_edge, parameter);
        let op = match func.op(next) {
            Op::Sub => Op::Add,
            op @ (Op::Add | Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax) => op,
            Op::FAdd | Op::FSub | Op::FMul => return Err(Refusal::FloatReduction),
            _ => return Err(Refusal::CarriedValue),
        };

        // Follows the parameter to the back edge. Nothing else in the loop may see a partial result.
        let mut terms = SmallVec::new();
        let mut partial = parameter;
        while partial != next {
            let user = only_user(func, body, partial).ok_or(Refusal::CarriedValue)?;
            let subtracts = op == Op::Add && func.op(user) == Op::Sub && func.operand(user, 0) == partial;
            if func.op(user) != op && !subtracts {
                return Err(Refusal::CarriedValue);
            }

            let (left, right) = func.operand_pair(user);
            terms.push(Term { value: if left == partial { right } else { left }, op: func.op(user) });
            partial = user;
        }
        if body.use_count(func, next) != 1 {
            return Err(Refusal::CarriedValue);
        }
        Ok(Reduction { parameter, op, terms })
    }

    /// What changes nothing when it is combined with another number.
    pub fn identity(&self, ty: Type) -> u128 {
        match self.op {
            Op::And | Op::UMin => ty.mask(),
            Op::SMin => ty.sign_bit() - 1,
            Op::SMax => ty.sign_bit(),
            _ => 0,
        }
    }
}

/// The instruction that uses the value, if the loop has no other use for it.
fn only_user(func: &Function, body: SingleBlockLoop, value: Value) -> Option<Value> {
    if body.use_count(func, value) != 1 {
        return None;
    }
    func.instructions(body.block).find(|&user| func.operands(user).any(|operand| operand == value))
}
