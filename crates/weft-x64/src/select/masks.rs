//! Integers in mask registers.
//!
//! The IR has no type for masks. An integer is *born in* a mask register if an intrinsic leaves it there, or if it is
//! logic on such integers, or a block's parameter that is given nothing else. It stays there for the users that want it
//! there, and is copied out only if another asks.
//!
//! ```text
//! %less = intrinsic _mm512_cmplt_epi32_mask(%a, %b)       vpcmpltd %b, %a, %k1
//! %same = intrinsic _mm512_cmpeq_epi32_mask(%c, %d)       vpcmpeqd %d, %c, %k2
//! %either = or %less, %same
//! %any = ne %either, 0                                    kortestw %k2, %k1
//! ```
//!
//! Any other integer is moved in where it is defined, unless its user runs no more often. So a mask that does not change
//! in a loop is moved once, before it.

use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Class, Mem, Operand, Reg};
use weft_target::x86_64::features::{AVX512BW, AVX512F};

use super::parts::context::Context;
use super::parts::intrinsic_use::IntrinsicUse;
use super::parts::mask_homes::MaskHome;
use super::parts::opcodes::exact_width;
use crate::table::Width::W16;
use crate::table::{Cc, Length, Op as X, Width};

/// How many levels of logic are searched for the intrinsics that a value comes from.
const LOGIC_DEPTH: u32 = 4;
/// A parameter of a block with more predecessors than this is not examined, since each of its edges asks again.
const MOST_PREDECESSORS: usize = 4;

/// Asks for a value in a mask register. The bits above its type are unspecified.
pub fn register(cx: &mut Context<'_>, value: Value) -> Reg {
    let func = cx.func;
    if func.is_constant(value) {
        return cx.code.lane_mask(func.as_bits(value).unwrap_or(0) as u64);
    }

    let value = birth_of(func, value, LOGIC_DEPTH).unwrap_or(value);
    if let Some(&(MaskHome::Computed(mask) | MaskHome::Moved(mask))) = cx.masks.get(&value) {
        return mask;
    }
    if is_born(func, value, LOGIC_DEPTH) || born_operands(func, value, LOGIC_DEPTH) > 0 {
        cx.request(value);
        return result(cx, value);
    }

    let mask = new_mask(cx, value);
    let is_elsewhere = func.block_of(value) != Some(cx.matcher.block());
    // Nothing may stand between an `asm goto`, its results and its jumps.
    if is_elsewhere && cx.matcher.is_cheap_here(value) || func.op(value) == Op::Project {
        move_from_general_register(cx, value, mask);
    } else {
        cx.masks.insert(value, MaskHome::Moved(mask));
    }
    mask
}

/// The mask register that the instruction's own code must define.
pub fn result(cx: &mut Context<'_>, value: Value) -> Reg {
    if let Some(&MaskHome::Computed(mask)) = cx.masks.get(&value) {
        return mask;
    }
    let mask = new_mask(cx, value);
    cx.masks.insert(value, MaskHome::Computed(mask));
    mask
}

/// Follows the code that defines a [`result`]. It does nothing unless a user has asked for a general register.
pub fn copy_to_general_register(cx: &mut Context<'_>, value: Value) {
    if cx.assigned(value).is_some() {
        let mask = result(cx, value);
        cx.define(value, X::KmovFromMask.of(transfer_width(cx.func, value)), &[mask.into()]);
    }
}

/// Emits what follows the definition of a value that [`register`] has chosen to move there.
pub fn move_after_definition(cx: &mut Context<'_>, value: Value) {
    let Some(&MaskHome::Moved(mask)) = cx.masks.get(&value) else { return };
    let func = cx.func;
    cx.move_to(value);
    if func.op(value) == Op::Load && !cx.is_needed(value) && has(func, X::Kmov, func.ty(value)) {
        let place = cx.place_of(value);
        cx.code.emit_to(X::Kmov.of(exact_width(func.ty(value))), mask, &[place.into()]);
    } else {
        move_from_general_register(cx, value, mask);
    }
}

/// Does an `and`, an `or` or an `xor` in mask registers, if it is wanted there or both its operands are there.
#[inline]
pub fn try_logic(cx: &mut Context<'_>, value: Value) -> bool {
    if !cx.has(AVX512F) {
        return false;
    }
    let is_wanted = matches!(cx.masks.get(&value), Some(MaskHome::Computed(_)));
    if !is_wanted && born_operands(cx.func, value, LOGIC_DEPTH) < 2 {
        return false;
    }

    let (op, sources) = logic_instruction(cx, value);
    let sources: Vec<Operand> = sources.into_iter().map(|source| register(cx, source).into()).collect();
    let mask = result(cx, value);
    cx.code.emit_to(op.of(exact_width(cx.func.ty(value))), mask, &sources);
    copy_to_general_register(cx, value);
    true
}

fn logic_instruction(cx: &Context<'_>, value: Value) -> (X, Vec<Value>) {
    let (left, right) = cx.func.operand_pair(value);
    let complemented = |operand| cx.matcher.absorb_with_number(operand, Op::Xor, -1);
    match cx.func.op(value) {
        Op::And if let Some(negated) = complemented(left) => (X::Kandn, vec![negated, right]),
        Op::And if let Some(negated) = complemented(right) => (X::Kandn, vec![negated, left]),
        Op::And => (X::Kand, vec![left, right]),
        Op::Or => (X::Kor, vec![left, right]),
        _ if cx.matcher.number(right) == Some(-1) => (X::Knot, vec![left]),
        _ => (X::Kxor, vec![left, right]),
    }
}

/// Tests a mask for none or for all of its bits, without a copy to a general register. `cc` compares it with the number.
#[inline]
pub fn try_test(cx: &mut Context<'_>, cc: Cc, value: Value, number: i64) -> Option<Cc> {
    if !cx.has(AVX512F) || !matches!(cc, Cc::E | Cc::Ne) || !matches!(number, 0 | -1) {
        return None;
    }
    if cx.assigned(value).is_some() {
        return None;
    }

    let (op, (left, right)) = test_instruction(cx, value, number)?;
    let operands = [register(cx, left).into(), register(cx, right).into()];
    cx.code.emit(op.of(exact_width(cx.func.ty(left))), &operands);

    let is_equal = if number == 0 { Cc::E } else { Cc::B };
    Some(if cc == Cc::E { is_equal } else { is_equal.inverted() })
}

/// The instruction that tests the value, and its two masks, if those are born in mask registers.
fn test_instruction(cx: &Context<'_>, value: Value, number: i64) -> Option<(X, (Value, Value))> {
    let func = cx.func;
    for (logic, test) in [(Op::Or, X::Kortest), (Op::And, X::Ktest)] {
        let Some(mut sources) = cx.matcher.absorb(value, logic) else { continue };
        if number == 0 {
            sources = unpromoted(func, sources);
        }

        let (left, right) = sources;
        let are_born = [left, right].iter().all(|&source| birth_of(func, source, LOGIC_DEPTH).is_some());
        if are_born && has(func, test, func.ty(left)) && (number == 0 || test == X::Kortest) {
            return Some((test, sources));
        }
    }

    let is_testable = is_born(func, value, LOGIC_DEPTH) && has(func, X::Kortest, func.ty(value));
    if is_testable { Some((X::Kortest, (value, value))) } else { None }
}

/// Two masks of one type as they were before C's promotion to `int`.
fn unpromoted(func: &Function, (left, right): (Value, Value)) -> (Value, Value) {
    if func.op(left) != Op::ZExt || func.op(right) != Op::ZExt {
        return (left, right);
    }
    let narrow_left = func.operand(left, 0);
    let narrow_right = func.operand(right, 0);
    if func.ty(narrow_left) == func.ty(narrow_right) { (narrow_left, narrow_right) } else { (left, right) }
}

/// Stores a mask from its register, unless it is in a general one as well.
#[inline]
pub fn try_store(cx: &mut Context<'_>, place: Mem, value: Value) -> bool {
    let func = cx.func;
    let is_only_mask = cx.has(AVX512F) && cx.assigned(value).is_none() && is_born(func, value, LOGIC_DEPTH);
    if !is_only_mask || !has(func, X::KmovStore, func.ty(value)) {
        return false;
    }
    let mask = register(cx, value);
    cx.code.emit(X::KmovStore.of(exact_width(func.ty(value))), &[place.into(), mask.into()]);
    true
}

/// Whether the edges pass this parameter in a mask register. They and its block must agree, so only the IR decides.
#[inline]
pub fn is_mask_parameter(func: &Function, parameter: Value) -> bool {
    func.features.contains(AVX512F) && receives_only_masks(func, parameter)
}

fn receives_only_masks(func: &Function, parameter: Value) -> bool {
    let incoming = func.block_of(parameter).map_or(&[][..], |block| func.incoming(block));
    if !func.ty(parameter).is_int() || incoming.len() > MOST_PREDECESSORS {
        return false;
    }

    let mut receives_mask = false;
    for &edge in incoming {
        let argument = func.argument_for(edge, parameter);
        let is_given = |value| is_given_by_intrinsic(func, value);
        if is_given(argument) || is_logic(func, argument) && func.operands(argument).any(is_given) {
            receives_mask = true;
        } else if argument != parameter && !func.is_constant(argument) {
            return false;
        }
    }
    receives_mask
}

/// The value born in a mask register whose low bits are those of this one, if there is one.
fn birth_of(func: &Function, mut value: Value, depth: u32) -> Option<Value> {
    // In this order only: an extension relies on the zeros above a born value, which a truncation lacks.
    if func.op(value) == Op::Trunc {
        value = func.operand(value, 0);
    }
    if func.op(value) == Op::ZExt {
        value = func.operand(value, 0);
    }
    if is_born(func, value, depth) { Some(value) } else { None }
}

fn is_born(func: &Function, value: Value, depth: u32) -> bool {
    match born_operands(func, value, depth) {
        0 if func.op(value) == Op::Param => is_mask_parameter(func, value),
        0 => is_given_by_intrinsic(func, value),
        1 => func.operands(value).any(|operand| func.is_constant(operand)),
        _ => true,
    }
}

fn is_given_by_intrinsic(func: &Function, value: Value) -> bool {
    func.op(value) == Op::Intrinsic && IntrinsicUse::new(func, value).gives_mask()
}

/// Whether it is logic that mask registers can do.
fn is_logic(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::And | Op::Or | Op::Xor) && has(func, X::Kand, func.ty(value))
}

/// For such logic, how many of its operands are born in mask registers. For anything else, none.
fn born_operands(func: &Function, value: Value, depth: u32) -> usize {
    if depth == 0 || !is_logic(func, value) {
        return 0;
    }
    func.operands(value).filter(|&operand| birth_of(func, operand, depth - 1).is_some()).count()
}

/// Whether the function has the instruction at exactly this type.
fn has(func: &Function, op: X, ty: Type) -> bool {
    ty != Type::I1 && op.at(exact_width(ty), Length::Legacy).exists(func.features)
}

fn new_mask(cx: &mut Context<'_>, value: Value) -> Reg {
    cx.code.new_virtual(Class::Mask, transfer_width(cx.func, value).bytes().max(4))
}

fn move_from_general_register(cx: &mut Context<'_>, value: Value, mask: Reg) {
    let source = cx.reg(value);
    cx.code.emit_to(X::KmovToMask.of(transfer_width(cx.func, value)), mask, &[source.into()]);
}

/// Without AVX512BW, no instruction uses more than 16 bits of a mask.
fn transfer_width(func: &Function, value: Value) -> Width {
    if func.features.contains(AVX512BW) { exact_width(func.ty(value)).max(W16) } else { W16 }
}
