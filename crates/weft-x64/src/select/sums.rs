//! Additions and subtractions, of integers and of pointers.
//!
//! `lea` does a sum of two registers, a small multiplication and a constant at once, and `adc` takes in a comparison.
//!
//! ```text
//! %twice = shl %b, 1
//! %sum = add %a, %twice
//! %more = add %sum, 5          leal 5(%a,%b,2), %more
//! ```

use weft_ir::{Op, Value};
use weft_mach::{Anchor, Mem, Operand, Reg};

use super::condition;
use super::parts::address_mode::{Scaled, Sum};
use super::parts::context::Context;
use super::parts::opcodes::{fits_immediate, full_width};
use crate::table::Width::W64;
use crate::table::{Cc, Op as X};

/// An instruction of two operands, the second of which may be an immediate or in memory.
pub fn define_binary(cx: &mut Context<'_>, value: Value, op: X, left: Value, right: Value) {
    let width = full_width(cx.func.ty(value));
    let operands = [cx.reg(left).into(), cx.any_operand(right, width)];
    cx.define(value, op.of(width), &operands);
}

/// One `lea`, with or without a base.
fn define_sum(cx: &mut Context<'_>, value: Value, base: Option<Value>, scaled: Scaled) {
    let index = cx.reg(scaled.value);
    let base = base.map_or(Reg::NONE, |base| cx.reg(base));
    let sum = Mem { index, scale: scaled.factor as u8, ..Mem::based(base, scaled.addend as i32) };
    cx.define(value, X::Lea.of(full_width(cx.func.ty(value))), &[sum.into()]);
}

pub fn add(cx: &mut Context<'_>, value: Value) {
    let width = full_width(cx.func.ty(value));
    let (left, right) = cx.matcher.ordered_operands(value, width);
    if let Some(addend) = cx.matcher.immediate(right) {
        match sum_with_constant(cx, left, addend) {
            Some((base, scaled)) => define_sum(cx, value, base, scaled),
            None => define_binary(cx, value, X::Add, left, right),
        }
        return;
    }

    for (base, other) in [(left, right), (right, left)] {
        if try_carry(cx, value, base, other) {
            return;
        }
        if let Some(subtrahend) = cx.matcher.negated(other) {
            return define_binary(cx, value, X::Sub, base, subtrahend);
        }

        let scaled = Scaled::for_sum(&cx.matcher, other);
        // A plain sum with a constant is no faster in one instruction, unless both terms stay in registers.
        let is_loaded = |term| cx.matcher.is_loaded(term, width);
        if scaled.factor > 1 || scaled.addend != 0 && !is_loaded(base) && !is_loaded(scaled.value) {
            return define_sum(cx, value, Some(base), scaled);
        }
    }
    define_binary(cx, value, X::Add, left, right);
}

/// `term + addend` as the base and the index of one `lea`, if that absorbs the term.
fn sum_with_constant(cx: &Context<'_>, term: Value, addend: i64) -> Option<(Option<Value>, Scaled)> {
    let matcher = &cx.matcher;
    let width = full_width(cx.func.ty(term));
    let is_in_register = |value| !cx.func.is_constant(value) && !matcher.is_loaded(value, width);
    let with_addend = |scaled: Scaled| {
        let addend = scaled.addend + addend;
        if fits_immediate(addend) { Some(Scaled { addend, ..scaled }) } else { None }
    };

    if let Some((left, right)) = matcher.absorb(term, Op::Add)
        && is_in_register(left)
        && is_in_register(right)
    {
        let (base, other) = if Scaled::for_sum(matcher, left).factor > 1 { (right, left) } else { (left, right) };
        return Some((Some(base), with_addend(Scaled::for_sum(matcher, other))?));
    }

    let scaled = with_addend(match matcher.absorb(term, Op::Mul) {
        Some((value, factor)) if let Some(factor @ (3 | 5 | 9)) = matcher.number(factor) => {
            Scaled { value, factor, addend: 0 }
        }
        _ => Scaled::for_sum(matcher, term),
    })?;
    match scaled.factor {
        2 | 3 | 5 | 9 => Some((Some(scaled.value), Scaled { factor: scaled.factor - 1, ..scaled })),
        4 | 8 => Some((None, scaled)),
        _ => None,
    }
}

/// Adds or subtracts a truth that the carry flag holds, together with the last term of `base`.
fn try_carry(cx: &mut Context<'_>, value: Value, base: Value, truth: Value) -> bool {
    let func = cx.func;
    if func.op(truth) != Op::ZExt || !cx.matcher.is_absorbable(truth) {
        return false;
    }
    let test = func.operand(truth, 0);
    let Some(when_true) = condition::carry_condition(&cx.matcher, test) else { return false };

    let op = func.op(value);
    let width = full_width(func.ty(value));
    let (with_carry, opposite) = if op == Op::Add { (X::Adc, X::Sbb) } else { (X::Sbb, X::Adc) };
    let (instruction, operands) = match cx.matcher.absorb(base, op) {
        // The truth is one less the carry.
        _ if when_true == Cc::Ae => (opposite, [cx.reg(base).into(), Operand::Imm(-1)]),
        Some((left, right)) => (with_carry, [cx.reg(left).into(), cx.any_operand(right, width)]),
        None => (with_carry, [cx.reg(base).into(), Operand::Imm(0)]),
    };

    condition::set_carry(cx, test);
    cx.define(value, instruction.of(width), &operands);
    true
}

pub fn subtract(cx: &mut Context<'_>, value: Value) {
    let (left, right) = cx.func.operand_pair(value);
    if cx.matcher.number(left) == Some(0) {
        let operand = cx.reg(right);
        cx.define(value, X::Neg.of(full_width(cx.func.ty(value))), &[operand.into()]);
    } else if !try_carry(cx, value, left, right) {
        define_binary(cx, value, X::Sub, left, right);
    }
}

pub fn pointer_sum(cx: &mut Context<'_>, value: Value) {
    let (base, offset) = cx.func.operand_pair(value);
    let sum = match cx.matcher.immediate(offset) {
        Some(displacement) => Sum { base, index: None, displacement },
        None => Sum { base, index: Some(offset), displacement: 0 },
    };
    let sum = sum.absorb_base(&cx.matcher);

    let has_two_terms = sum.base == base && sum.index.is_some() && cx.func.op(base) != Op::SlotAddress;
    if has_two_terms && try_two_terms(cx, value, base, offset) {
        return;
    }

    let mem = cx.address_of_sum(sum);
    if mem.anchor == Anchor::None && mem.index.is_none() {
        cx.define(value, X::Add.of(W64), &[mem.base.into(), Operand::Imm(mem.displacement.into())]);
    } else {
        cx.define(value, X::Lea, &[mem.into()]);
    }
}

/// A pointer and a variable offset, where plain arithmetic does better than a general address.
fn try_two_terms(cx: &mut Context<'_>, value: Value, base: Value, offset: Value) -> bool {
    if let Some(subtrahend) = cx.matcher.negated(offset) {
        define_binary(cx, value, X::Sub, base, subtrahend);
        return true;
    }

    let scaled = Scaled::for_sum(&cx.matcher, offset);
    if scaled.value == offset && Scaled::for_address(&cx.matcher, offset).value == offset {
        let (left, right) = if cx.matcher.is_loaded(base, W64) { (offset, base) } else { (base, offset) };
        let operands = [cx.reg(left).into(), cx.reg_or_memory(right, W64)];
        cx.define(value, X::Add.of(W64), &operands);
        return true;
    }
    if scaled.factor > 1 && !cx.func.is_constant(base) {
        define_sum(cx, value, Some(base), scaled);
        return true;
    }
    false
}
