//! Atomic operations, fences and prefetches. The machine keeps every order but that of a load after a store.

use weft_ir::{AtomicOperation, MemoryOrder, Value};
use weft_target::x86_64::features::PRFCHW;

use super::memory;
use super::parts::context::Context;
use super::parts::opcodes::{exact_width, full_width, loading};
use super::results::{Outcome, define_projections};
use crate::table::Op as X;
use crate::table::Width::W64;

fn is_sequential(cx: &Context<'_>, value: Value) -> bool {
    cx.func.instruction(value).order() == MemoryOrder::Sequential
}

pub fn fence(cx: &mut Context<'_>, value: Value) {
    if is_sequential(cx, value) {
        cx.code.emit(X::Mfence, &[]);
    }
}

pub fn prefetch(cx: &mut Context<'_>, value: Value) {
    let place = cx.address(cx.func.operand(value, 0), 0);
    let by_locality = [X::PrefetchNta, X::PrefetchT2, X::PrefetchT1, X::PrefetchT0];
    let hint = cx.func.aux(value) as usize;
    let is_for_write = hint >= by_locality.len();
    let op = if is_for_write && cx.has(PRFCHW) { X::Prefetchw } else { by_locality[hint % by_locality.len()] };
    cx.code.emit(op, &[place.into()]);
}

pub fn load(cx: &mut Context<'_>, value: Value) {
    let place = cx.address(cx.func.operand(value, 0), 0);
    cx.define(value, loading(cx.func.ty(value)), &[place.into()]);
}

pub fn store(cx: &mut Context<'_>, value: Value) {
    let (pointer, stored) = cx.func.operand_pair(value);
    let place = cx.address(pointer, 0);
    if is_sequential(cx, value) {
        let reg = cx.reg(stored);
        cx.code.compute(X::Xchg, exact_width(cx.func.ty(stored)), &[reg.into(), place.into()]);
    } else {
        memory::store_at(cx, place, stored);
    }
}

pub fn compare_exchange(cx: &mut Context<'_>, value: Value) {
    let place = cx.address(cx.func.operand(value, 0), 0);
    let expected = cx.reg(cx.func.operand(value, 1));
    let desired = cx.reg(cx.func.operand(value, 2));
    let opcode = X::LockCmpxchg.of(exact_width(cx.func.ty(value)));
    cx.define(value, opcode, &[expected.into(), place.into(), desired.into()]);
}

pub fn compare_exchange_pair(cx: &mut Context<'_>, value: Value) {
    let place = cx.address(cx.func.operand(value, 0), 0);
    let [expected_low, expected_high, low, high] = [1, 2, 3, 4].map(|at| cx.reg(cx.func.operand(value, at)).into());
    let found_low = cx.code.general(W64);
    let found_high = cx.code.general(W64);

    let operands = [found_low.into(), found_high.into(), expected_low, expected_high, place.into(), low, high];
    cx.code.emit(X::LockCmpxchg16, &operands);
    define_projections(cx, value, &[Outcome::Register(found_low), Outcome::Register(found_high)]);
}

/// Legalization has left a bitwise update only if nothing uses the old value.
pub fn update(cx: &mut Context<'_>, value: Value) {
    let (pointer, operand) = cx.func.operand_pair(value);
    let place = cx.address(pointer, 0);
    let ty = cx.func.ty(value);
    let instruction = match cx.func.instruction(value).atomic_operation() {
        AtomicOperation::Exchange => X::Xchg,
        AtomicOperation::Add => X::Add,
        AtomicOperation::Sub => X::Sub,
        AtomicOperation::And => X::And,
        AtomicOperation::Or => X::Or,
        AtomicOperation::Xor => X::Xor,
        AtomicOperation::Nand => panic!("legalization makes a loop of an atomic nand"),
    };
    if instruction != X::Xchg && cx.matcher.uses().count(value) == 0 {
        let source = cx.reg_or_immediate(operand);
        return cx.code.emit(instruction.locked(exact_width(ty)), &[place.into(), source]);
    }

    let source = match (instruction, cx.matcher.number(operand)) {
        (X::Sub, Some(number)) => cx.code.integer(number.wrapping_neg()),
        (X::Sub, None) => {
            let reg = cx.reg(operand);
            cx.code.compute(X::Neg, full_width(ty), &[reg.into()])
        }
        _ => cx.reg(operand),
    };
    let exchange = if instruction == X::Xchg { X::Xchg } else { X::LockXadd };
    cx.define(value, exchange.of(exact_width(ty)), &[source.into(), place.into()]);
}
