//! What reasoning needs from the place where it stands.

use super::transfers::Transfers;
use crate::domain::RangeId;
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

pub trait View<'a> {
    fn func(&self) -> &'a Function;
    fn transfers(&mut self) -> &mut Transfers<'a>;
    fn operand(&mut self, term: Term, index: usize) -> Term;
    fn range(&mut self, term: Term) -> RangeId;
    /// Adds known comparisons that involve the term, directly or through arithmetic, and perhaps others.
    fn comparisons(&mut self, term: Term, found: &mut Comparisons);
}

/// Whether this is a comparison that says more than ranges can keep.
#[inline]
pub fn relates_values(func: &Function, value: Value) -> bool {
    let op = func.op(value);
    if !op.is_int_comparison() && !op.is_float_comparison() {
        return false;
    }
    let varies = |value| func.op(value) != Op::Const;
    let combines = |value| {
        matches!(func.op(value), Op::Add | Op::Sub) && varies(func.operand(value, 0)) && varies(func.operand(value, 1))
    };
    let (left, right) = func.operand_pair(value);
    varies(left) && varies(right) || combines(left) || combines(right)
}
