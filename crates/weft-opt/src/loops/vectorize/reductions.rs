//! Reductions: sums, products, extremes and bitwise combinations. Where their order is free, each lane can gather its
//! own, and the lanes are combined after the loop.
//!
//! ```text
//! head(%sum):                          vector(%sums):
//!     %new = add %sum, %x      =>          %new = add %sums, %v
//!                                      finish:
//!                                          %total = reduce add %new
//! ```
//!
//! A term that counts only in some iterations is replaced by the identity in the others.
//!
//! Nothing here asks whether other code of the loop looks at a partial result. Translating that code would fail.

use super::body::Body;
use crate::limits::vectorize::WAYS_PER_TERM;
use rustc_hash::FxHashMap;
use weft_ir::{Edge, Function, FunctionFlags, Op, Promises, Type, Value, float_from_f64};

/// A parameter that each iteration combines with terms that do not depend on it.
pub struct Reduction {
    pub parameter: Value,
    /// Commutative.
    pub op: Op,
    /// In the order of the body.
    pub terms: Vec<Term>,
    /// Whether the terms must be taken one by one, because the operation rounds.
    pub is_ordered: bool,
}

pub struct Term {
    pub value: Value,
    /// That of the reduction, or in a sum a subtraction.
    pub op: Op,
    /// It counts if all the conditions of one of these hold.
    pub ways: Vec<Way>,
}

pub type Way = Vec<Condition>;

#[derive(Clone, Copy)]
pub enum Condition {
    /// The iteration takes this edge.
    Takes(Edge),
    Is(Value, bool),
}

/// The operation of a reduction that has this one among its steps.
fn combining_op(op: Op) -> Option<Op> {
    match op {
        Op::Sub => Some(Op::Add),
        Op::FSub => Some(Op::FAdd),
        Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::FAdd | Op::FMul => Some(op),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax => Some(op),
        _ => None,
    }
}

/// The right operand with which an operation changes nothing.
pub fn identity(op: Op, ty: Type) -> u128 {
    match op {
        Op::And | Op::UMin => ty.mask(),
        Op::SMin => ty.sign_bit() - 1,
        // Adding a positive zero would change a negative one.
        Op::SMax | Op::FAdd => ty.sign_bit(),
        Op::Mul => 1,
        Op::FMul => float_from_f64(ty, 1.0),
        _ => 0,
    }
}

impl Term {
    pub fn is_conditional(&self) -> bool {
        self.ways.iter().any(|way| !way.is_empty())
    }
}

impl Reduction {
    /// Goes back from the back edge to the parameter, through the partial results.
    pub fn of(func: &Function, body: &Body, parameter: Value) -> Option<Reduction> {
        let partials = body.dependents(func, parameter);
        let mut terms = Vec::new();
        let mut may_regroup = true;
        // The partial results that are still to be explained, each with the ways by which it reaches the back edge.
        let mut pending = FxHashMap::from_iter([(body.next(func, parameter), vec![Way::new()])]);

        for &value in body.values.iter().rev() {
            let Some(mut ways) = pending.remove(&value) else { continue };
            if pending.is_empty() {
                ways = vec![Way::new()];
            }

            let sources = match func.op(value) {
                Op::Select | Op::Param => alternatives(func, value),
                op => {
                    let (left, right) = combining_op(op).map(|_| func.operand_pair(value))?;
                    may_regroup &= func.promises(value).contains(Promises::REGROUP);
                    let is_swapped = op.is_commutative() && !partials.contains(&left);
                    terms.push(Term { value: if is_swapped { left } else { right }, op, ways: ways.clone() });
                    vec![(if is_swapped { right } else { left }, None)]
                }
            };
            for (source, condition) in sources {
                let known = pending.entry(source).or_default();
                known.extend(ways.iter().map(|way| way.iter().copied().chain(condition).collect()));
                if !partials.contains(&source) || known.len() > WAYS_PER_TERM {
                    return None;
                }
            }
        }

        terms.reverse();
        let op = combining_op(terms.first()?.op)?;
        let is_ordered = func.ty(parameter).is_float() && !may_regroup && !func.may_reassociate_floats();
        // When rounding down, no number is an identity for both zeros.
        let lacks_identity = is_ordered && func.flags.contains(FunctionFlags::ROUNDING_MATH);
        let fits = |term: &Term| combining_op(term.op) == Some(op) && !(lacks_identity && term.is_conditional());
        let starts_at_parameter = pending.keys().all(|&source| source == parameter);
        if starts_at_parameter && terms.iter().all(fits) {
            Some(Reduction { parameter, op, terms, is_ordered })
        } else {
            None
        }
    }
}

/// What a select or the parameter of a join chooses from, and when.
fn alternatives(func: &Function, choice: Value) -> Vec<(Value, Option<Condition>)> {
    if func.op(choice) == Op::Select {
        let when = |truth| Some(Condition::Is(func.operand(choice, 0), truth));
        return vec![(func.operand(choice, 1), when(true)), (func.operand(choice, 2), when(false))];
    }
    let edges = func.block_of(choice).into_iter().flat_map(|join| func.incoming(join));
    edges.map(|&edge| (func.argument_for(edge, choice), Some(Condition::Takes(edge)))).collect()
}
