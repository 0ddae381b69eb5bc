//! Truths in the flags.
//!
//! A comparison is done again just before each branch, choice or `setcc` that uses it, so the flags are never live
//! for long; [`super::flags`] then deletes the repeats that nothing came between.
//!
//! ```text
//! %masked = and %x, 8
//! %any = ne %masked, 0          testb $8, %x
//! br %any, yes, no              jne yes
//! ```

use weft_ir::{Op, Promises, Type, Value};
use weft_mach::{Condition, Operand};

use super::parts::context::Context;
use super::parts::matcher::Matcher;
use super::parts::opcodes::{exact_width, fits_immediate, full_width, offset_by};
use super::x87::program::Step;
use super::{intrinsic, masks};
use crate::table::Width::{W8, W16, W32, W64};
use crate::table::{Cc, Op as X, Width};
use crate::target::{FLOAT_EQUAL, FLOAT_UNEQUAL, inverted};

/// How many negations in a row a test looks through.
const NEGATIONS_SKIPPED: usize = 4;

fn code_of(op: Op) -> Cc {
    match op {
        Op::Eq => Cc::E,
        Op::Ne => Cc::Ne,
        Op::SLt => Cc::L,
        Op::SLe => Cc::Le,
        Op::ULt => Cc::B,
        _ => Cc::Be,
    }
}

fn unsigned(cc: Cc) -> Cc {
    match cc {
        Cc::L => Cc::B,
        Cc::Le => Cc::Be,
        Cc::G => Cc::A,
        Cc::Ge => Cc::Ae,
        other => other,
    }
}

/// The same test against zero, if there is one: `test` is shorter, and often needless.
fn against_zero(cc: Cc, number: i64) -> Option<Cc> {
    Some(match (cc, number) {
        (Cc::E | Cc::Be, 0) | (Cc::B, 1) => Cc::E,
        (Cc::Ne | Cc::A, 0) | (Cc::Ae, 1) => Cc::Ne,
        (Cc::L, 0) | (Cc::Le, -1) => Cc::S,
        (Cc::Ge, 0) | (Cc::G, -1) => Cc::Ns,
        (Cc::Le, 0) | (Cc::L, 1) => Cc::Le,
        (Cc::G, 0) | (Cc::Ge, 1) => Cc::G,
        _ => return None,
    })
}

/// `bt` leaves in the carry what `test` would say with `Ne`.
fn after_bit_test(cc: Cc) -> Cc {
    if cc == Cc::Ne { Cc::B } else { Cc::Ae }
}

/// Whether a test is better done again here than kept in a register.
pub fn is_repeatable(matcher: &Matcher<'_>, test: Value) -> bool {
    let func = matcher.func();
    match func.op(test) {
        op if op.is_int_comparison() => {
            matcher.is_cheap_here(test) || func.operands(test).any(|operand| func.is_constant(operand))
        }
        Op::Trunc => true,
        // A call in between may look for the exception, or clear it.
        Op::FLt | Op::FLe if func.must_signal(func.instruction(test)) && matcher.is_behind_call(test) => false,
        op => op.is_test() && matcher.is_cheap_here(test),
    }
}

/// Sets the flags so that the condition holds exactly if the `i1` is true.
pub fn of_truth(cx: &mut Context<'_>, mut truth: Value) -> Condition {
    let func = cx.func;
    let epoch = cx.matcher.epoch();
    let mut is_negated = false;
    for _ in 0..NEGATIONS_SKIPPED {
        if func.op(truth) != Op::Xor || cx.matcher.number(func.operand(truth, 1)) != Some(1) {
            break;
        }
        cx.matcher.spare_loads_if_shared(truth);
        truth = func.operand(truth, 0);
        is_negated = !is_negated;
    }

    let condition = if is_repeatable(&cx.matcher, truth) {
        of_test(cx, truth)
    } else {
        compare_with_zero(cx, Cc::Ne, truth, W8).into()
    };
    cx.matcher.enter_epoch(epoch);
    if is_negated { inverted(condition) } else { condition }
}

/// Does the test itself.
pub fn of_test(cx: &mut Context<'_>, test: Value) -> Condition {
    let epoch = cx.matcher.epoch();
    cx.matcher.spare_loads_if_shared(test);

    let first = cx.func.operand(test, 0);
    let condition = match cx.func.op(test) {
        Op::Trunc => test_bits(cx, Cc::Ne, first, 1).into(),
        Op::FSignBit => test_sign(cx, first).into(),
        op if op.is_float_comparison() => compare_floats(cx, test),
        op if op.is_overflow_test() => test_overflow(cx, test).into(),
        op => compare(cx, code_of(op), first, cx.func.operand(test, 1)).into(),
    };
    cx.matcher.enter_epoch(epoch);
    condition
}

/// The operand of an extension that a comparison can do without.
fn unextended(matcher: &Matcher<'_>, value: Value) -> Option<Value> {
    let func = matcher.func();
    if !matches!(func.op(value), Op::ZExt | Op::SExt) || !matcher.is_absorbable(value) {
        return None;
    }
    Some(func.operand(value, 0)).filter(|&operand| func.ty(operand) != Type::I1)
}

fn compare(cx: &mut Context<'_>, mut cc: Cc, mut left: Value, mut right: Value) -> Cc {
    let func = cx.func;
    if func.op(left) == Op::Const {
        cc = cc.swapped();
        std::mem::swap(&mut left, &mut right);
    }
    if let Some(number) = cx.matcher.number(right) {
        return compare_with_number(cx, cc, left, number);
    }

    if func.op(left) == func.op(right)
        && let Some(narrow_left) = unextended(&cx.matcher, left)
        && let Some(narrow_right) = unextended(&cx.matcher, right)
        && func.ty(narrow_left) == func.ty(narrow_right)
    {
        if func.op(left) == Op::ZExt {
            cc = unsigned(cc);
        }
        left = narrow_left;
        right = narrow_right;
    }

    let width = exact_width(func.ty(left));
    let operands = match cx.reg_or_memory(right, width) {
        memory @ Operand::Mem(_) => [cx.reg(left).into(), memory],
        register => [cx.reg_or_memory(left, width), register],
    };
    cx.code.emit(X::Cmp.of(width), &operands);
    cc
}

fn compare_with_number(cx: &mut Context<'_>, mut cc: Cc, mut value: Value, mut number: i64) -> Cc {
    if let Some(narrow) = unextended(&cx.matcher, value) {
        let width = exact_width(cx.func.ty(narrow));
        let extension = cx.func.op(value);
        if extension == Op::ZExt && (0..1 << width.bits()).contains(&number) {
            cc = unsigned(cc);
            value = narrow;
            number = width.sign_extend(number);
        } else if extension == Op::SExt && width.sign_extend(number) == number {
            value = narrow;
        }
    }

    let width = exact_width(cx.func.ty(value));
    if let Some(cc) = masks::try_test(cx, cc, value, number) {
        return cc;
    }
    if let Some(cc) = against_zero(cc, number) {
        return compare_with_zero(cx, cc, value, width);
    }

    // A 16-bit immediate stalls the decoder.
    if width == W16 && i8::try_from(number).is_err() && cc == unsigned(cc) && !cx.matcher.is_loaded(value, width) {
        let extended = cx.zero_extended(value);
        cx.code.emit(X::Cmp.of(W32), &[extended.into(), Operand::Imm(number & 0xffff)]);
        return cc;
    }

    let constant = cx.code.number_operand(number);
    let compared = cx.reg_or_memory(value, width);
    cx.code.emit(X::Cmp.of(width), &[compared, constant]);
    cc
}

fn compare_with_zero(cx: &mut Context<'_>, cc: Cc, value: Value, width: Width) -> Cc {
    if matches!(cc, Cc::E | Cc::Ne) {
        if let Some(is_one) = intrinsic::absorb_flag(cx, value) {
            return if cc == Cc::Ne { is_one } else { is_one.inverted() };
        }
        if cx.matcher.absorb(value, Op::And).is_some() {
            return test_common_bits(cx, cc, value, width);
        }
    }

    // It becomes a `test` after allocation, if the value is in a register by then.
    let compared = cx.reg_or_memory(value, width);
    cx.code.emit(X::Cmp.of(width), &[compared, Operand::Imm(0)]);
    cc
}

/// If `left & right` picks one bit of a value by its position: that value, and the position.
fn picked_bit(matcher: &Matcher<'_>, left: Value, right: Value) -> Option<(Value, Value)> {
    let constant = matcher.func().as_bits(right);
    if constant == Some(1)
        && let Some(shifted) = matcher.absorb(left, Op::LShr).or_else(|| matcher.absorb(left, Op::AShr))
    {
        return Some(shifted);
    }
    match matcher.single_bit(right) {
        Some(position) => Some((left, position)),
        None => Some((right, matcher.single_bit(left)?)),
    }
}

fn test_common_bits(cx: &mut Context<'_>, cc: Cc, and: Value, width: Width) -> Cc {
    let (left, right) = cx.matcher.ordered_operands(and, width);
    if width >= W32
        && let Some((bits, position)) = picked_bit(&cx.matcher, left, right)
    {
        if let Some(position) = cx.matcher.number(position) {
            return test_bits(cx, cc, bits, 1 << (position as u32 % width.bits()));
        }
        let operands = [cx.reg(bits).into(), cx.count_register(position, width)];
        cx.code.emit(X::Bt.of(width), &operands);
        return after_bit_test(cc);
    }

    if let Some(mask) = cx.func.as_bits(right) {
        return test_bits(cx, cc, left, mask as u64);
    }
    let operands = [cx.reg_or_memory(right, width), cx.reg(left).into()];
    cx.code.emit(X::Test.of(width), &operands);
    cc
}

/// Tests as few bytes as the mask allows. `cc` is `Ne` for "any bit set", or `E`.
fn test_bits(cx: &mut Context<'_>, cc: Cc, mut value: Value, mask: u64) -> Cc {
    let func = cx.func;
    if let Some(narrow) = unextended(&cx.matcher, value)
        && mask >> func.ty(narrow).bits() == 0
    {
        value = narrow;
    }

    let lowest_byte = mask.trailing_zeros() / 8 % 8;
    if let Ok(byte_mask) = u8::try_from(mask >> (8 * lowest_byte))
        && let Some(load) = cx.matcher.absorbable_load(value, exact_width(func.ty(value)))
    {
        let byte = offset_by(cx.place_of(load), lowest_byte);
        cx.code.emit(X::Test.of(W8), &[byte.into(), Operand::Imm((byte_mask as i8).into())]);
        return cc;
    }

    let width = match mask {
        0..=0xff => W8,
        0x100..=0xffff_ffff => W32,
        _ => W64,
    };
    let number = width.sign_extend(mask as i64);
    if !fits_immediate(number) && mask.is_power_of_two() {
        let bits = cx.reg(value);
        cx.code.emit(X::Bt.of(W64), &[bits.into(), Operand::Imm(mask.trailing_zeros().into())]);
        return after_bit_test(cc);
    }

    let constant = cx.code.number_operand(number);
    let tested = cx.reg_or_memory(value, width);
    cx.code.emit(X::Test.of(width), &[tested, constant]);
    cc
}

/// Does the arithmetic, only for the flags that it sets.
fn test_overflow(cx: &mut Context<'_>, test: Value) -> Cc {
    let op = cx.func.op(test);
    let width = full_width(cx.func.ty(cx.func.operand(test, 0)));
    let (left, right) = cx.matcher.ordered_operands(test, width);
    let left = cx.reg(left).into();
    let right = if op == Op::UMulOverflow { cx.reg_or_memory(right, width) } else { cx.any_operand(right, width) };

    match op {
        Op::SSubOverflow | Op::USubOverflow => cx.code.emit(X::Cmp.of(width), &[left, right]),
        Op::SAddOverflow | Op::UAddOverflow => {
            cx.code.compute(X::Add, width, &[left, right]);
        }
        Op::SMulOverflow => {
            let instruction = if matches!(right, Operand::Imm(_)) { X::ImulImm } else { X::Imul };
            cx.code.compute(instruction, width, &[left, right]);
        }
        _ => {
            let high = cx.code.general(width).into();
            cx.code.compute(X::MulWide, width, &[high, left, right]);
        }
    }
    if matches!(op, Op::UAddOverflow | Op::USubOverflow) { Cc::B } else { Cc::O }
}

fn test_sign(cx: &mut Context<'_>, float: Value) -> Cc {
    let ty = cx.func.ty(float);
    let reg = cx.reg(float);
    let signs = cx.code.general(W32);
    cx.code.emit_to(X::Movmskp.of(exact_width(ty)), signs, &[reg.into()]);

    // The sign of an `f128` is that of the upper one of two doubles.
    let lane = if ty == Type::F128 { 2 } else { 1 };
    cx.code.emit(X::Test.of(W8), &[signs.into(), Operand::Imm(lane)]);
    Cc::Ne
}

/// Orderings are tested as "above", which a NaN makes false.
fn compare_floats(cx: &mut Context<'_>, test: Value) -> Condition {
    let op = cx.func.op(test);
    let ty = cx.func.ty(cx.func.operand(test, 0));
    let width = exact_width(ty);
    let (left, right) = cx.matcher.ordered_operands(test, width);
    let (first, second) = if matches!(op, Op::FLt | Op::FLe) { (right, left) } else { (left, right) };

    let signals = cx.func.promises(test).contains(Promises::SIGNALS);
    if ty == Type::F80 {
        let operands = [cx.x87_operand(first), cx.x87_operand(second)];
        cx.x87_step(Step::Compare { operands, signals });
    } else {
        let instruction = if signals { X::Comis } else { X::Ucomis };
        let operands = [cx.reg(first).into(), cx.reg_or_memory(second, width)];
        cx.code.emit(instruction.of(width), &operands);
    }

    match op {
        Op::FLt => Cc::A.into(),
        Op::FLe => Cc::Ae.into(),
        Op::FEq if left == right => Cc::Np.into(),
        Op::FEq => FLOAT_EQUAL,
        Op::FNe if left != right => FLOAT_UNEQUAL,
        _ => Cc::P.into(),
    }
}

/// The state of the carry, `B` or `Ae`, in which [`set_carry`] leaves a true test.
pub fn carry_condition(matcher: &Matcher<'_>, test: Value) -> Option<Cc> {
    let func = matcher.func();
    // A masked value is better tested by `test`, which leaves the carry clear.
    let compares_with_zero =
        || matcher.number(func.operand(test, 1)) == Some(0) && func.op(func.operand(test, 0)) != Op::And;
    match func.op(test) {
        _ if !matcher.is_cheap_here(test) => None,
        Op::ULt | Op::UAddOverflow | Op::USubOverflow => Some(Cc::B),
        Op::ULe => Some(Cc::Ae),
        Op::Eq if compares_with_zero() => Some(Cc::B),
        Op::Ne if compares_with_zero() => Some(Cc::Ae),
        _ => None,
    }
}

pub fn set_carry(cx: &mut Context<'_>, test: Value) {
    let op = cx.func.op(test);
    if op.is_overflow_test() {
        of_test(cx, test);
        return;
    }

    let epoch = cx.matcher.epoch();
    cx.matcher.spare_loads_if_shared(test);
    let (left, right) = cx.func.operand_pair(test);
    let width = exact_width(cx.func.ty(left));
    let operands = match op {
        Op::ULt => [cx.reg(left).into(), cx.any_operand(right, width)],
        Op::ULe => [cx.reg(right).into(), cx.any_operand(left, width)],
        _ => [cx.reg_or_memory(left, width), Operand::Imm(1)],
    };
    cx.code.emit(X::Cmp.of(width), &operands);
    cx.matcher.enter_epoch(epoch);
}
