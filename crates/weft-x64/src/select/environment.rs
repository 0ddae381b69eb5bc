//! The operations that save and restore the processor's state: `set_jump` and its kin, and the float environment.
//!
//! The buffer of a jump is GCC's: the frame pointer, the address at which to go on, the shadow stack pointer under
//! `-fcf-protection`, and the stack pointer. A jump restores these and no other register.

use weft_ir::{CodeFlags, Value};
use weft_mach::{Mem, Operand};

use super::parts::context::Context;
use super::x87::program::Step;
use crate::abi::{ALLOCATABLE, SYSTEM_V};
use crate::table::Op as X;
use crate::table::Width::{W32, W64};
use crate::table::registers::{RBP, RSP};

const SAVED_FRAME: i32 = 0;
/// [`X::SetJump`] writes this one.
const SAVED_TARGET: i32 = 8;
const SAVED_SHADOW_STACK: i32 = 16;

/// The places in a held float environment: SSE's control word, the same with every trap masked, and the x87's state.
const SSE_CONTROL: i32 = 0;
const MASKED_SSE_CONTROL: i32 = 4;
const X87_ENVIRONMENT: i32 = 8;
const SSE_TRAP_MASKS: i64 = 0x1f80;

fn has_shadow_stack(cx: &Context<'_>) -> bool {
    cx.func.code_options.has(CodeFlags::CF_PROTECTION)
}

fn saved_stack_offset(cx: &Context<'_>) -> i32 {
    if has_shadow_stack(cx) { SAVED_SHADOW_STACK + 8 } else { SAVED_SHADOW_STACK }
}

pub fn set_jump(cx: &mut Context<'_>, value: Value) {
    let buffer = cx.reg(cx.func.operand(value, 0));
    let word = |offset| Operand::Mem(Mem::based(buffer, offset));
    cx.code.require_frame_pointer();
    cx.code.emit(X::Store, &[word(SAVED_FRAME), RBP.into()]);
    cx.code.emit(X::Store, &[word(saved_stack_offset(cx)), RSP.into()]);
    if has_shadow_stack(cx) {
        let shadow_stack = cx.code.compute(X::ReadShadowStack, W64, &[]);
        cx.code.emit(X::Store, &[word(SAVED_SHADOW_STACK), shadow_stack.into()]);
    }

    cx.x87_step(Step::Empty);
    cx.define(value, X::SetJump, &[buffer.into(), Operand::Clobbers(ALLOCATABLE)]);
}

pub fn long_jump(cx: &mut Context<'_>, value: Value) {
    let buffer = cx.reg(cx.func.operand(value, 0));
    let word = |offset| Operand::Mem(Mem::based(buffer, offset));
    cx.x87_step(Step::Empty);
    if has_shadow_stack(cx) {
        let shadow_stack = cx.code.compute(X::Mov, W64, &[word(SAVED_SHADOW_STACK)]);
        cx.code.emit(X::PopShadowStack, &[shadow_stack.into()]);
    }

    let offsets = [SAVED_TARGET, SAVED_FRAME, saved_stack_offset(cx)];
    let saved = offsets.map(|offset| cx.code.compute(X::Mov, W64, &[word(offset)]).into());
    cx.code.emit(X::LongJump, &saved);
}

/// The prologue saves whatever an instruction destroys.
pub fn save_registers(cx: &mut Context<'_>) {
    cx.code.emit(X::Clobber, &[Operand::Clobbers(SYSTEM_V.callee_saved)]);
}

pub fn hold_float_exceptions(cx: &mut Context<'_>, value: Value) {
    let pointer = cx.reg(cx.func.operand(value, 0));
    let place = |offset| Operand::Mem(Mem::based(pointer, offset));
    cx.code.emit(X::Stmxcsr, &[place(SSE_CONTROL)]);
    cx.code.emit(X::Stmxcsr, &[place(MASKED_SSE_CONTROL)]);
    cx.code.emit(X::Or.in_memory(W32), &[place(MASKED_SSE_CONTROL), Operand::Imm(SSE_TRAP_MASKS)]);
    cx.code.emit(X::Ldmxcsr, &[place(MASKED_SSE_CONTROL)]);
    // Storing it also masks every trap.
    move_x87_environment(cx, value, X::X87StoreEnvironment, place(X87_ENVIRONMENT));
}

pub fn restore_float_environment(cx: &mut Context<'_>, value: Value) {
    let pointer = cx.reg(cx.func.operand(value, 0));
    let place = |offset| Operand::Mem(Mem::based(pointer, offset));
    cx.code.emit(X::Ldmxcsr, &[place(SSE_CONTROL)]);
    move_x87_environment(cx, value, X::X87LoadEnvironment, place(X87_ENVIRONMENT));
}

/// Only floats wider than 64 bits involve the x87: libgcc raises some exceptions of `f128` there too.
fn move_x87_environment(cx: &mut Context<'_>, value: Value, op: X, place: Operand) {
    if cx.func.aux(value) > 64 {
        // The environment says which of its registers are in use, so none may be.
        cx.x87_step(Step::Empty);
        cx.code.emit(op, &[place]);
    }
}
