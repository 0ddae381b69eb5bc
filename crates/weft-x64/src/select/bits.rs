//! Bitwise operations, shifts and bit counts.
//!
//! ```text
//! %bit = shl 1, %n
//! %set = or %x, %bit          btsl %n, %set
//! ```

use weft_ir::{Op, Value};
use weft_mach::Operand;
use weft_target::x86_64::features::{BMI, BMI2, LZCNT, MOVBE};

use super::parts::context::Context;
use super::parts::opcodes::{exact_width, fits_immediate, full_width, updating, zero_extending};
use super::sums::define_binary;
use crate::table::Op as X;
use crate::table::Width::{W8, W16, W32, W64};

pub fn bitwise(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    let instruction = updating(cx.func.op(value)).expect("a bitwise operation");
    let (left, right) = cx.matcher.ordered_operands(value, full_width(ty));
    if let Some(bits) = cx.func.as_bits(right) {
        return with_constant(cx, value, instruction, left, bits as u64);
    }

    let is_idiom = ty.bits() >= 32 && (try_idiom(cx, value, left, right) || try_idiom(cx, value, right, left));
    if !is_idiom {
        define_binary(cx, value, instruction, left, right);
    }
}

/// The instruction that does to one bit what a bitwise operation does with a mask.
fn on_one_bit(op: Op) -> X {
    match op {
        Op::And => X::Btr,
        Op::Or => X::Bts,
        _ => X::Btc,
    }
}

/// The constant is zero-extended, so that a narrow result has no more bits than its operands.
fn with_constant(cx: &mut Context<'_>, value: Value, instruction: X, operand: Value, bits: u64) {
    let op = cx.func.op(value);
    let ty = cx.func.ty(value);
    let width = full_width(ty);
    if op == Op::And
        && let Some(kept) = [W8, W16, W32].into_iter().find(|kept| bits == (1 << kept.bits()) - 1)
    {
        let source = cx.reg_or_memory(operand, kept);
        return cx.define(value, zero_extending(kept), &[source]);
    }

    let source = cx.reg(operand).into();
    let immediate = Operand::Imm((bits as i32).into());
    let changed = if op == Op::And { !bits } else { bits };
    if op == Op::Xor && ty.bits() >= 32 && u128::from(bits) == ty.mask() {
        cx.define(value, X::Not.of(width), &[source]);
    } else if op == Op::And && bits >> 32 == 0 {
        cx.define(value, X::And.of(W32), &[source, immediate]);
    } else if width == W32 || fits_immediate(bits as i64) {
        cx.define(value, instruction.of(width), &[source, immediate]);
    } else if changed.is_power_of_two() {
        cx.define(value, on_one_bit(op), &[source, Operand::Imm(changed.trailing_zeros().into())]);
    } else {
        let constant = cx.code.integer(bits as i64);
        cx.define(value, instruction.of(W64), &[source, constant.into()]);
    }
}

/// Looks for an instruction that absorbs `other`.
fn try_idiom(cx: &mut Context<'_>, value: Value, plain: Value, other: Value) -> bool {
    let op = cx.func.op(value);
    let width = full_width(cx.func.ty(value));
    let complemented = if op == Op::And { cx.matcher.absorb_with_number(other, Op::Xor, -1) } else { None };
    let changed_bits = if op == Op::And { complemented } else { Some(other) };

    if let Some(position) = changed_bits.and_then(|bits| cx.matcher.single_bit(bits)) {
        let operands = [cx.reg(plain).into(), cx.count_register(position, width)];
        cx.define(value, on_one_bit(op).of(width), &operands);
        return true;
    }
    if let Some(inverse) = complemented
        && cx.has(BMI)
    {
        let operands = [cx.reg(inverse).into(), cx.reg_or_memory(plain, width)];
        cx.define(value, X::Andn.of(width), &operands);
        return true;
    }
    if op == Op::Or {
        return try_double_shift(cx, value, plain, other);
    }
    if cx.has(BMI) && cx.matcher.absorb_with_number(other, Op::Add, -1) == Some(plain) {
        let instruction = if op == Op::And { X::Blsr } else { X::Blsmsk };
        let operand = cx.reg(plain);
        cx.define(value, instruction.of(width), &[operand.into()]);
        return true;
    }
    if op == Op::And
        && cx.has(BMI)
        && let Some((zero, negated)) = cx.matcher.absorb(other, Op::Sub)
        && negated == plain
        && cx.matcher.number(zero) == Some(0)
    {
        let operand = cx.reg(plain);
        cx.define(value, X::Blsi.of(width), &[operand.into()]);
        return true;
    }
    false
}

/// `high << n | low >> (width - n)`.
fn try_double_shift(cx: &mut Context<'_>, value: Value, raised: Value, lowered: Value) -> bool {
    let width = full_width(cx.func.ty(value));
    let Some((high, up)) = cx.matcher.absorb(raised, Op::Shl) else { return false };
    let Some((low, down)) = cx.matcher.absorb(lowered, Op::LShr) else { return false };
    let Some(up @ 1..64) = cx.matcher.number(up) else { return false };
    let Some(down @ 1..64) = cx.matcher.number(down) else { return false };
    if up + down != width.bits().into() {
        return false;
    }

    let high = cx.reg(high);
    let low = cx.reg(low);
    if high == low {
        cx.define(value, X::Rol.of(width), &[high.into(), Operand::Imm(up)]);
    } else {
        cx.define(value, X::Shld.of(width), &[high.into(), low.into(), Operand::Imm(up)]);
    }
    true
}

pub fn shift(cx: &mut Context<'_>, value: Value) {
    let op = cx.func.op(value);
    let ty = cx.func.ty(value);
    let operand = cx.func.operand(value, 0);
    let count = cx.shift_count(value);
    let source = match op {
        Op::LShr if ty.bits() < 32 => cx.zero_extended(operand),
        Op::AShr if ty.bits() < 32 => cx.sign_extended(operand),
        _ => cx.reg(operand),
    };

    let width = full_width(ty);
    let instruction = updating(op).expect("a shift");
    let opcode = match (op, count) {
        (Op::RotL | Op::RotR, _) => instruction.of(exact_width(ty)),
        (Op::Shl, Operand::Imm(1)) => return cx.define(value, X::Add.of(width), &[source.into(), source.into()]),
        (Op::Shl, Operand::Reg(_)) if cx.has(BMI2) => X::Shlx.of(width),
        (Op::LShr, Operand::Reg(_)) if cx.has(BMI2) => X::Shrx.of(width),
        (Op::AShr, Operand::Reg(_)) if cx.has(BMI2) => X::Sarx.of(width),
        _ => instruction.of(width),
    };
    cx.define(value, opcode, &[source.into(), count]);
}

/// `clz`, `ctz`, `popcount` and `bswap`.
pub fn bit_function(cx: &mut Context<'_>, value: Value) {
    let width = exact_width(cx.func.ty(value));
    // At 16 bits `movbe` would wait for the rest of its register.
    if cx.func.op(value) == Op::ByteSwap
        && cx.has(MOVBE)
        && width != W16
        && let Some(load) = cx.matcher.absorbable_load(cx.func.operand(value, 0), width)
    {
        let place = cx.place_of(load);
        return cx.define(value, X::Movbe.of(width), &[place.into()]);
    }

    let operand = cx.reg(cx.func.operand(value, 0)).into();
    match cx.func.op(value) {
        Op::ByteSwap if width == W16 => cx.define(value, X::Rol.of(W16), &[operand, Operand::Imm(8)]),
        Op::ByteSwap => cx.define(value, X::Bswap.of(width), &[operand]),
        Op::Popcount => cx.define(value, X::Popcnt.of(width), &[operand]),
        Op::Ctz => cx.define(value, X::Tzcnt.of(width), &[operand]),
        _ if cx.has(LZCNT) => cx.define(value, X::Lzcnt.of(width), &[operand]),
        _ => {
            let highest = cx.code.compute(X::Bsr, width, &[operand]);
            cx.define(value, X::Xor.of(W32), &[highest.into(), Operand::Imm((width.bits() - 1).into())]);
        }
    }
}
