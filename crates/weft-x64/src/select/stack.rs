//! The operations that read or move the stack pointer.

use weft_ir::{CodeFlags, Op, Value};
use weft_mach::{Anchor, Mem, Operand, Reg};

use super::parts::context::Context;
use super::parts::emitter::Emitter;
use crate::abi::{PAGE_BYTES, STACK_ALIGN};
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::{RBP, RSP};

pub fn return_address(cx: &mut Context<'_>, value: Value) {
    cx.define(value, X::Mov, &[Mem::at(Anchor::Incoming, -8).into()]);
}

/// `frame_address`, `stack_save`, `stack_restore` and `alloca`.
pub fn operation(cx: &mut Context<'_>, value: Value) {
    cx.code.require_frame_pointer();
    match cx.func.op(value) {
        Op::FrameAddress => cx.define(value, X::Lea, &[Mem::based(RBP.into(), 0).into()]),
        Op::StackSave => cx.define(value, X::Mov, &[RSP.into()]),
        Op::StackRestore => {
            cx.frame.disturb();
            let saved = cx.reg(cx.func.operand(value, 0));
            cx.code.emit(X::Mov, &[RSP.into(), saved.into()]);
        }
        _ => allocate(cx, value),
    }
}

fn allocate(cx: &mut Context<'_>, alloca: Value) {
    cx.frame.disturb();
    let size = cx.reg(cx.func.operand(alloca, 0));
    let align = cx.func.aux(alloca).max(STACK_ALIGN);
    let padded = cx.code.compute(X::Add, W64, &[size.into(), Operand::Imm((align - 1).into())]);
    let rounded = cx.code.compute(X::And, W64, &[padded.into(), Operand::Imm(-i64::from(STACK_ALIGN))]);
    if cx.func.code_options.has(CodeFlags::STACK_CLASH_PROTECTION) {
        lower_by_pages(&mut cx.code, rounded);
    } else {
        cx.code.emit(X::Sub, &[RSP.into(), RSP.into(), rounded.into()]);
    }

    let bottom = Mem::at(Anchor::AboveOutgoing, 0);
    let result = cx.result(alloca);
    if align == STACK_ALIGN {
        cx.code.emit_to(X::Lea, result, &[bottom.into()]);
    } else {
        cx.frame.round_up(&mut cx.code, result, bottom, align);
    }
}

/// Touches each page on the way, and up to one more.
fn lower_by_pages(code: &mut Emitter, bytes: Reg) {
    let top = code.compute(X::Mov, W64, &[RSP.into()]);
    let almost = code.compute(X::Or, W64, &[bytes.into(), Operand::Imm((PAGE_BYTES - 1).into())]);
    let negated_pages = code.compute(X::Not, W64, &[almost.into()]);
    let lowest = code.compute(X::Add, W64, &[negated_pages.into(), top.into()]);
    code.emit(X::ProbeLoop, &[lowest.into()]);

    let bottom = code.compute(X::Sub, W64, &[top.into(), bytes.into()]);
    code.emit(X::Mov, &[RSP.into(), bottom.into()]);
}
