//! Choices without a branch: conditional moves for integers, and masks for floats.
//!
//! ```text
//! %less = flt signals %a, %b
//! %least = select %less, %a, %b          minsd %b, %least
//! ```

use weft_ir::{Op, Promises, Value};
use weft_mach::{Condition, Operand, Reg};
use weft_target::x86_64::features::AVX;

use super::condition;
use super::parts::context::Context;
use super::parts::emitter::Emitter;
use super::parts::opcodes::{exact_width, float_predicate, full_width};
use crate::table::{Cc, Op as X, Width};
use crate::target::{FLOAT_EQUAL, FLOAT_UNEQUAL, inverted};

/// The two sides of a choice.
struct Arms {
    if_true: Operand,
    if_false: Operand,
}

fn move_if(code: &mut Emitter, condition: Condition, width: Width, result: Reg, arms: Arms) {
    let cmov = X::Cmov.of(width);
    let (if_unequal, if_equal) = match condition {
        FLOAT_EQUAL => (arms.if_false, arms.if_true),
        FLOAT_UNEQUAL => (arms.if_true, arms.if_false),
        _ => return code.emit_to(cmov, result, &[arms.if_false, arms.if_true, Operand::Condition(condition)]),
    };
    let if_ordered = code.compute(X::Cmov, width, &[if_equal, if_unequal, Cc::Ne.into()]);
    code.emit_to(cmov, result, &[if_ordered.into(), if_unequal, Cc::P.into()]);
}

pub fn between_integers(cx: &mut Context<'_>, value: Value) {
    let [truth, mut if_true, mut if_false] = [0, 1, 2].map(|index| cx.func.operand(value, index));
    let width = full_width(cx.func.ty(value));
    let mut condition = condition::of_truth(cx, truth);
    // Only the side that is moved can be in memory.
    if condition != FLOAT_UNEQUAL && cx.matcher.is_loaded(if_false, width) {
        std::mem::swap(&mut if_true, &mut if_false);
        condition = inverted(condition);
    }

    let is_one_move = Cc::from_condition(condition).is_some();
    let if_true = if is_one_move { cx.reg_or_memory(if_true, width) } else { cx.reg(if_true).into() };
    let if_false = cx.reg(if_false).into();
    let result = cx.result(value);
    move_if(&mut cx.code, condition, width, result, Arms { if_true, if_false });
}

/// The minimum, the maximum and the absolute value of integers.
pub fn extreme(cx: &mut Context<'_>, value: Value) {
    let op = cx.func.op(value);
    let width = full_width(cx.func.ty(value));
    let left = cx.reg(cx.func.operand(value, 0));
    if op == Op::Abs {
        let negated = cx.code.compute(X::Neg, width, &[left.into()]);
        return cx.define(value, X::Cmov.of(width), &[negated.into(), left.into(), Cc::S.into()]);
    }

    // Unsigned tests that read only the carry cost half as much in a conditional move. One that reads only the sign
    // can use the flags of the arithmetic before it.
    let second = cx.func.operand(value, 1);
    let right_wins = match op {
        Op::SMax if cx.func.as_bits(second) == Some(0) => Cc::S,
        Op::SMin => Cc::G,
        Op::SMax => Cc::L,
        Op::UMin => Cc::Ae,
        _ => Cc::B,
    };
    let right = cx.reg(second);
    let compared = [left.into(), cx.reg_or_immediate(second)];
    cx.code.emit(X::Cmp.of(width), &compared);
    cx.define(value, X::Cmov.of(width), &[left.into(), right.into(), right_wins.into()]);
}

pub fn between_floats(cx: &mut Context<'_>, value: Value) {
    let func = cx.func;
    let [truth, if_true, if_false] = [0, 1, 2].map(|index| func.operand(value, index));
    let arms = Arms { if_true: cx.reg(if_true).into(), if_false: cx.reg(if_false).into() };

    let test = func.op(truth);
    let is_alike = test.is_float_comparison() && func.ty(func.operand(truth, 0)) == func.ty(value);
    // `minsd` signals on a NaN, and before AVX so do the orderings that yield a mask.
    let is_quiet = matches!(test, Op::FLt | Op::FLe) && !func.promises(truth).contains(Promises::SIGNALS);
    if !is_alike || is_quiet && !cx.has(AVX) {
        return through_general_registers(cx, value, arms);
    }
    if is_quiet {
        return through_mask(cx, value, arms);
    }

    let width = exact_width(func.ty(value));
    let compared = func.operand_pair(truth);
    if test == Op::FLt && compared == (if_true, if_false) {
        cx.define(value, X::FMin.of(width), &[arms.if_true, arms.if_false]);
    } else if test == Op::FLt && compared == (if_false, if_true) {
        cx.define(value, X::FMax.of(width), &[arms.if_true, arms.if_false]);
    } else {
        through_mask(cx, value, arms);
    }
}

fn through_general_registers(cx: &mut Context<'_>, value: Value, arms: Arms) {
    let width = exact_width(cx.func.ty(value));
    let if_true = cx.code.compute(X::MovFromXmm, width, &[arms.if_true]).into();
    let if_false = cx.code.compute(X::MovFromXmm, width, &[arms.if_false]).into();

    let condition = condition::of_truth(cx, cx.func.operand(value, 0));
    let chosen = cx.code.general(width);
    move_if(&mut cx.code, condition, width, chosen, Arms { if_true, if_false });
    cx.define(value, X::MovToXmm.of(width), &[chosen.into()]);
}

fn through_mask(cx: &mut Context<'_>, value: Value, arms: Arms) {
    let func = cx.func;
    let ty = func.ty(value);
    let [truth, if_true, if_false] = [0, 1, 2].map(|index| func.operand(value, index));
    let predicate = float_predicate(func.instruction(truth), func.features);
    let (left, right) = func.operand_pair(truth);
    let compared = [cx.reg(left).into(), cx.reg(right).into(), Operand::Imm(predicate)];
    let mask = cx.code.compute_as(ty, X::FCmpMask.of(exact_width(ty)), &compared).into();

    if func.as_bits(if_false) == Some(0) {
        cx.define(value, X::Andps, &[mask, arms.if_true]);
    } else if func.as_bits(if_true) == Some(0) {
        cx.define(value, X::Andnps, &[mask, arms.if_false]);
    } else if cx.has(AVX) {
        cx.define(value, X::Blendvp.of(exact_width(ty)), &[arms.if_false, arms.if_true, mask]);
    } else {
        let kept_if_true = cx.code.compute_as(ty, X::Andps, &[arms.if_true, mask]);
        let kept_if_false = cx.code.compute_as(ty, X::Andnps, &[mask, arms.if_false]);
        cx.define(value, X::Orps, &[kept_if_true.into(), kept_if_false.into()]);
    }
}
