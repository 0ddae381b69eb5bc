//! Loads, stores and updates in place.
//!
//! ```text
//! %old = load.i32 %p
//! %new = add %old, %n
//! store %p, %new               addl %n, (%p)
//! ```

use weft_ir::{Op, Type, Value};
use weft_mach::{Mem, Opcode, Operand};
use weft_target::x86_64::features::MOVBE;

use super::copy;
use super::masks;
use super::parts::context::Context;
use super::parts::opcodes::{exact_width, fits_immediate, loading, offset_by, sign_extending, storing, updating};
use super::vector::lanes;
use super::x87::program::Step;
use crate::table::Op as X;
use crate::table::Width::{W16, W64};

pub fn load(cx: &mut Context<'_>, load: Value) {
    let ty = cx.func.ty(load);
    let from = cx.place_of(load);
    if ty == Type::F80 {
        cx.x87_step(Step::Load { result: load, opcode: X::X87Load80.into(), from });
    } else if let Some(to) = cx.matcher.uses().sign_extension(load) {
        cx.define(load, sign_extending(exact_width(ty), to), &[from.into()]);
    } else {
        cx.define(load, loading(ty), &[from.into()]);
    }
}

pub fn store(cx: &mut Context<'_>, store: Value) {
    let place = cx.place_of(store);
    if !try_update(cx, store, place) {
        store_at(cx, place, cx.func.operand(store, 1));
    }
}

pub fn store_at(cx: &mut Context<'_>, place: Mem, mut value: Value) {
    let func = cx.func;
    if func.op(value) == Op::Bitcast && cx.matcher.is_absorbable(value) {
        value = func.operand(value, 0);
    }

    let ty = func.ty(value);
    let width = exact_width(ty);
    match func.op(value) {
        Op::Undef => {}
        _ if ty == Type::F80 => store_extended(cx, place, value),
        Op::Extract if func.aux(value) == 0 && ty.bytes() >= 4 && cx.matcher.is_absorbable(value) => {
            let vector = cx.reg(func.operand(value, 0));
            cx.code.emit(X::FStore.of(width), &[place.into(), vector.into()]);
        }
        Op::ByteSwap if cx.has(MOVBE) && cx.matcher.is_absorbable(value) => {
            let reg = cx.reg(func.operand(value, 0));
            cx.code.emit(X::MovbeStore.of(width), &[place.into(), reg.into()]);
        }
        Op::Shuffle if lanes::try_store_part(cx, place, value) => {}
        Op::FConvert if is_rounded_by_store(cx, value) => {
            store_from_x87(cx, func.operand(value, 0), X::X87Store.of(width), place);
        }
        Op::Const
            if ty.bytes() <= 8
                && let Some(bits) = func.as_bits(value)
                && fits_immediate(width.sign_extend(bits as i64)) =>
        {
            cx.code.emit(X::Store.of(width), &[place.into(), Operand::Imm(width.sign_extend(bits as i64))]);
        }
        _ if masks::try_store(cx, place, value) => {}
        _ => {
            let reg = cx.reg(value);
            cx.code.emit(storing(ty), &[place.into(), reg.into()]);
        }
    }
}

/// Whether a store from the x87 stack can stand for a conversion. A call in between may have a say in the rounding.
fn is_rounded_by_store(cx: &Context<'_>, conversion: Value) -> bool {
    cx.func.ty(cx.func.operand(conversion, 0)) == Type::F80
        && !cx.matcher.uses().is_used_in_other_block(conversion)
        && !cx.is_needed(conversion)
        && !cx.matcher.is_behind_call(conversion)
}

pub fn store_from_x87(cx: &mut Context<'_>, value: Value, opcode: Opcode, to: Mem) {
    let value = cx.x87_operand(value);
    cx.x87_step(Step::Store { value, opcode, to });
}

/// An `f80` that is still in memory, or a constant, is copied without the x87 stack.
fn store_extended(cx: &mut Context<'_>, to: Mem, value: Value) {
    let func = cx.func;
    if !cx.options.fp_moves.allows_integer_moves() {
        store_from_x87(cx, value, X::X87Store80.into(), to);
    } else if let Some(bits) = func.as_bits(value) {
        let significand = cx.code.integer(bits as i64);
        let sign_and_exponent = Operand::Imm(((bits >> 64) as i16).into());
        cx.code.emit(X::Store.of(W64), &[to.into(), significand.into()]);
        cx.code.emit(X::Store.of(W16), &[offset_by(to, 8).into(), sign_and_exponent]);
    } else if let Some(from) = cx.x87.home(value) {
        copy::overlapping(&mut cx.code, to, from, Type::F80.bytes());
    } else if func.op(value) == Op::Load && cx.matcher.is_fresh_load(value, W64) {
        let from = cx.place_of(value);
        copy::overlapping(&mut cx.code, to, from, Type::F80.bytes());
    } else {
        store_from_x87(cx, value, X::X87Store80.into(), to);
    }
}

/// Turns a load, an operation and a store to the same place into one instruction.
fn try_update(cx: &mut Context<'_>, store: Value, place: Mem) -> bool {
    let func = cx.func;
    let (pointer, stored) = func.operand_pair(store);
    let op = func.op(stored);
    let Some(instruction) = updating(op) else { return false };
    if cx.matcher.uses().count(stored) != 1 || func.ty(stored) == Type::I1 || func.access(store).volatile {
        return false;
    }

    let width = exact_width(func.ty(stored));
    let reads_same_place = |load| func.operand(load, 0) == pointer && func.offset(load) == func.offset(store);
    let is_old = |value| cx.matcher.absorbable_load(value, width).is_some_and(reads_same_place);
    let (left, right) = func.operand_pair(stored);
    let other = match op {
        _ if is_old(left) => right,
        _ if op.is_commutative() && is_old(right) => left,
        Op::Sub if cx.matcher.number(left) == Some(0) && is_old(right) => {
            cx.code.emit(X::Neg.in_memory(width), &[place.into()]);
            return true;
        }
        _ => return false,
    };

    let is_shift = matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR);
    let source = if is_shift { cx.shift_count(stored) } else { cx.reg_or_immediate(other) };
    cx.code.emit(instruction.in_memory(width), &[place.into(), source]);
    true
}
