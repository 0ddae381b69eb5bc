//! Recognizes an expression that is written twice, as in `x - x`, `x & ~x` and `x + 1 < x`.

use crate::limits::ranges::{EVIDENT_STEPS, TWIN_LOAD_DISTANCE};
use crate::memory::split_address;
use std::cmp::Ordering;
use weft_ir::{Function, Op, Promises, Value};

/// Holds the budget for one branch.
pub struct Twins {
    pub steps_left: u32,
}

impl Twins {
    pub fn new() -> Twins {
        Twins { steps_left: EVIDENT_STEPS }
    }

    pub fn are_same(&mut self, func: &Function, one: Value, other: Value) -> bool {
        if one == other {
            return true;
        }
        let op = func.op(one);
        let is_repeatable = op == Op::Load || op.is_arithmetic();
        if self.steps_left == 0 || !is_repeatable || func.instruction(one) != func.instruction(other) {
            return false;
        }

        self.steps_left -= 1;
        if func.operands(one).zip(func.operands(other)).all(|(left, right)| self.are_same(func, left, right)) {
            let reads_state = op == Op::Load || func.depends_on_rounding(func.instruction(one));
            return !reads_state || follows_quietly(func, one, other) || follows_quietly(func, other, one);
        }
        op.is_commutative()
            && self.are_same(func, func.operand(one, 0), func.operand(other, 1))
            && self.are_same(func, func.operand(one, 1), func.operand(other, 0))
    }

    /// Whether one value is the other with every bit inverted.
    pub fn are_complements(&mut self, func: &Function, one: Value, other: Value) -> bool {
        let mut inverts = |inverse: Value, plain: Value| {
            func.op(inverse) == Op::Xor
                && func.as_i64(func.operand(inverse, 1)) == Some(-1)
                && self.are_same(func, func.operand(inverse, 0), plain)
        };
        inverts(one, other) || inverts(other, one)
    }

    /// How two signed values compare, if they are one expression but for added constants that do not overflow.
    pub fn signed_order(&mut self, func: &Function, left: Value, right: Value) -> Option<Ordering> {
        let (left_base, left_addend) = split_exact_sum(func, left);
        let (right_base, right_addend) = split_exact_sum(func, right);
        if left_addend != right_addend && self.are_same(func, left_base, right_base) {
            Some(left_addend.cmp(&right_addend))
        } else {
            None
        }
    }

    /// The bits of `left - right`, if they are one expression but for an added constant.
    pub fn distance(&mut self, func: &Function, left: Value, right: Value) -> Option<u128> {
        let (left_base, left_offset) = split_offset(func, left);
        let (right_base, right_offset) = split_offset(func, right);
        let is_one_object = matches!(func.op(left_base), Op::Address | Op::SlotAddress)
            && func.op(left_base) == func.op(right_base)
            && func.aux(left_base) == func.aux(right_base);
        if !is_one_object && !self.are_same(func, left_base, right_base) {
            return None;
        }
        Some((i128::from(left_offset) - i128::from(right_offset)) as u128 & func.ty(left).mask())
    }
}

/// Whether one instruction comes soon after another, with no effect in between.
fn follows_quietly(func: &Function, later: Value, earlier: Value) -> bool {
    let before = std::iter::successors(Some(later), |&value| func.previous(value)).take(TWIN_LOAD_DISTANCE);
    before.take_while(|&value| !func.has_effect(value)).any(|value| value == earlier)
}

/// A value as a base, and a constant that is added to it without signed overflow.
fn split_exact_sum(func: &Function, value: Value) -> (Value, i128) {
    let op = func.op(value);
    if matches!(op, Op::Add | Op::Sub)
        && func.promises(value).contains(Promises::NSW)
        && let Some(constant) = func.as_i64(func.operand(value, 1))
    {
        let constant = i128::from(constant);
        return (func.operand(value, 0), if op == Op::Add { constant } else { -constant });
    }
    (value, 0)
}

/// A number or an address as a base and a constant, whose sum may wrap.
fn split_offset(func: &Function, value: Value) -> (Value, i64) {
    match func.op(value) {
        Op::Add => match func.as_i64(func.operand(value, 1)) {
            Some(offset) => (func.operand(value, 0), offset),
            None => (value, 0),
        },
        Op::PtrToInt => split_address(func, func.operand(value, 0)),
        _ => split_address(func, value),
    }
}
