//! What reasoning needs from the place where it stands, which is a point of the function or the end of a path.

use super::transfers::Transfers;
use crate::domain::RangeId;
use crate::transfer::Orders;
use smallvec::SmallVec;
use weft_ir::{Function, Op, Value};

/// One execution of a value. A path that goes around a loop sees several of the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub value: Value,
    /// The step of the path that defined it, counted from 1; or 0 for what was defined before.
    pub step: u32,
}

impl From<Value> for Term {
    #[inline]
    fn from(value: Value) -> Term {
        Term { value, step: 0 }
    }
}

/// A comparison, and the answer that it is known to have given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub op: Op,
    pub left: Term,
    pub right: Term,
    pub truth: bool,
}

pub type Comparisons = SmallVec<[Comparison; 8]>;

impl Comparison {
    /// How its left side may stand to its right.
    #[inline]
    pub fn orders(self) -> Orders {
        Orders::when(self.op, self.truth)
    }

    /// How `one` may stand to `other`, if this compared just those two.
    #[inline]
    pub fn orders_of(self, one: Term, other: Term) -> Option<Orders> {
        if self.left == one && self.right == other {
            Some(self.orders())
        } else if self.left == other && self.right == one {
            Some(self.orders().swapped())
        } else {
            None
        }
    }

    /// What the term was compared with, if it is one of the sides.
    #[inline]
    pub fn other_side(self, term: Term) -> Option<Term> {
        if self.left == term {
            Some(self.right)
        } else if self.right == term {
            Some(self.left)
        } else {
            None
        }
    }

    /// What this says that the term equals.
    #[inline]
    pub fn equal_to(self, term: Term) -> Option<Term> {
        self.other_side(term).filter(|_| self.orders() == Orders::EQUAL)
    }
}

pub trait View<'a> {
    fn func(&self) -> &'a Function;
    fn transfers(&mut self) -> &mut Transfers<'a>;
    /// The execution of an operand that this execution of the instruction used.
    fn operand(&mut self, term: Term, index: usize) -> Term;
    fn range(&mut self, term: Term) -> RangeId;
    /// Adds known comparisons that involve the term, directly or through arithmetic, and perhaps others.
    fn comparisons(&mut self, term: Term, found: &mut Comparisons);
}

/// Whether this is a comparison that says more than ranges can keep, as `a < b` and `a + b < 10` do.
#[inline]
pub fn relates_values(func: &Function, value: Value) -> bool {
    let op = func.op(value);
    if !op.is_int_comparison() && !op.is_float_comparison() {
        return false;
    }
    let (left, right) = func.operand_pair(value);
    both_vary(func, value) || is_sum_of_variables(func, left) || is_sum_of_variables(func, right)
}

#[inline]
fn both_vary(func: &Function, instruction: Value) -> bool {
    let (left, right) = func.operand_pair(instruction);
    func.op(left) != Op::Const && func.op(right) != Op::Const
}

#[inline]
fn is_sum_of_variables(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Add | Op::Sub) && both_vary(func, value)
}
