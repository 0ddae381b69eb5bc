//! From the IR's operations on `f80` to the steps of [`super::x87`].

use weft_ir::{Op, Type, Value};
use weft_mach::{Mem, Operand};

use super::memory;
use super::parts::context::Context;
use super::parts::opcodes::{exact_width, loading, offset_by};
use super::x87::program::Step;
use crate::table::Op as X;
use crate::table::Width::{W16, W32, W64};

/// The bits of the control word that make conversions round toward zero.
const ROUND_TOWARD_ZERO: i64 = 0xc00;

pub fn arithmetic(cx: &mut Context<'_>, value: Value) {
    let operand = cx.x87_operand(cx.func.operand(value, 0));
    let unary = |op| Step::Unary { result: value, op: Some(op), operand };
    let step = match cx.func.op(value) {
        Op::FNeg => unary(X::X87Negate),
        Op::FAbs => unary(X::X87Abs),
        Op::FSqrt => unary(X::X87Sqrt),
        op => Step::Binary { result: value, op, operands: [operand, cx.x87_operand(cx.func.operand(value, 1))] },
    };
    cx.x87_step(step);
}

/// `rintl`
pub fn round(cx: &mut Context<'_>, result: Value, number: Value) {
    let operand = cx.x87_operand(number);
    cx.x87_step(Step::Unary { result, op: Some(X::X87Round), operand });
}

/// `lrintl`
pub fn round_to_integer(cx: &mut Context<'_>, result: Value, number: Value) {
    let place = cx.frame.transfer_place(&mut cx.code);
    memory::store_from_x87(cx, number, X::X87StoreInt.of(W64), place);
    cx.define(result, loading(Type::I64), &[place.into()]);
}

/// The stack exchanges values with the other registers only through memory.
pub fn conversion(cx: &mut Context<'_>, value: Value) {
    let operand = cx.func.operand(value, 0);
    let to = cx.func.ty(value);
    if to == Type::F80 {
        return widen(cx, value, operand);
    }

    let place = cx.frame.transfer_place(&mut cx.code);
    if to.is_float() {
        memory::store_from_x87(cx, operand, X::X87Store.of(exact_width(to)), place);
    } else {
        store_truncated(cx, operand, to, place);
    }
    cx.define(value, loading(to), &[place.into()]);
}

fn widen(cx: &mut Context<'_>, result: Value, operand: Value) {
    let ty = cx.func.ty(operand);
    let from = match cx.matcher.absorbable_load(operand, exact_width(ty)) {
        Some(load) => cx.place_of(load),
        None => {
            let place = cx.frame.transfer_place(&mut cx.code);
            memory::store_at(cx, place, operand);
            place
        }
    };
    let load = if ty.is_int() { X::X87LoadInt } else { X::X87Load };
    cx.x87_step(Step::Load { result, opcode: load.of(exact_width(ty)), from });
}

/// Changes the rounding mode for one store. The two control words wait in the upper half of `place`.
fn store_truncated(cx: &mut Context<'_>, operand: Value, to: Type, place: Mem) {
    let usual = offset_by(place, 8).into();
    let truncating = offset_by(place, 12).into();
    cx.code.emit(X::X87StoreControl, &[usual]);
    let control = cx.code.compute(X::Movzx16, W32, &[usual]);
    let control = cx.code.compute(X::Or, W32, &[control.into(), Operand::Imm(ROUND_TOWARD_ZERO)]);
    cx.code.emit(X::Store.of(W16), &[truncating, control.into()]);

    cx.code.emit(X::X87LoadControl, &[truncating]);
    memory::store_from_x87(cx, operand, X::X87StoreInt.of(exact_width(to)), place);
    cx.code.emit(X::X87LoadControl, &[usual]);
}
