//! Truths as numbers, and the changes of width that take an instruction.

use weft_ir::{Op, Type, Value};
use weft_mach::{Condition, Operand, Reg};

use super::condition::{self, is_repeatable};
use super::parts::context::Context;
use super::parts::emitter::Emitter;
use super::parts::opcodes::{exact_width, full_width, sign_extending, zero_extending};
use crate::table::Width::{W32, W64};
use crate::table::{Cc, Op as X};
use crate::target::{FLOAT_EQUAL, FLOAT_UNEQUAL};

/// Puts a test's result in the low byte of its register.
pub fn truth(cx: &mut Context<'_>, test: Value) {
    let condition = condition::of_test(cx, test);
    let result = cx.result(test);
    set_byte(&mut cx.code, condition, result);
}

fn set_byte(code: &mut Emitter, condition: Condition, result: Reg) {
    let (tests, combine) = match condition {
        FLOAT_EQUAL => ([Cc::E, Cc::Np], X::And),
        FLOAT_UNEQUAL => ([Cc::Ne, Cc::P], X::Or),
        _ => return code.emit_to(X::Set, result, &[Operand::Condition(condition)]),
    };
    let parts = tests.map(|cc| code.compute(X::Set, W64, &[cc.into()]).into());
    code.emit_to(combine.of(W32), result, &parts);
}

/// Makes the whole of `result` 0 or 1.
fn widen_truth(cx: &mut Context<'_>, truth: Value, result: Reg) {
    let func = cx.func;
    let op = func.op(truth);
    let is_negated_test =
        op == Op::Xor && is_repeatable(&cx.matcher, func.operand(truth, 0)) && func.is_constant(func.operand(truth, 1));

    if !is_repeatable(&cx.matcher, truth) && !is_negated_test {
        let byte = cx.reg(truth);
        cx.code.emit_to(X::Movzx8.of(W32), result, &[byte.into()]);
    } else if op.is_int_comparison() {
        // Clearing first takes the extension off the path from the comparison.
        let cleared = cx.code.compute(X::Zero, W64, &[]);
        let condition = condition::of_truth(cx, truth);
        cx.code.emit_to(X::SetInto, result, &[cleared.into(), Operand::Condition(condition)]);
    } else {
        let condition = condition::of_truth(cx, truth);
        let byte = cx.code.general(W32);
        set_byte(&mut cx.code, condition, byte);
        cx.code.emit_to(X::Movzx8.of(W32), result, &[byte.into()]);
    }
}

/// `zext`, `sext`, and `trunc` to an `i1`.
pub fn resize(cx: &mut Context<'_>, value: Value) {
    let op = cx.func.op(value);
    let operand = cx.func.operand(value, 0);
    let from = cx.func.ty(operand);
    let to = full_width(cx.func.ty(value));

    if op == Op::Trunc {
        let source = cx.reg(operand);
        cx.define(value, X::And.of(W32), &[source.into(), Operand::Imm(1)]);
    } else if from != Type::I1 {
        let from = exact_width(from);
        let opcode = if op == Op::SExt { sign_extending(from, to) } else { zero_extending(from) };
        let source = cx.reg_or_memory(operand, from);
        cx.define(value, opcode, &[source]);
    } else if op == Op::ZExt {
        let result = cx.result(value);
        widen_truth(cx, operand, result);
    } else {
        let truth = cx.code.general(to);
        widen_truth(cx, operand, truth);
        cx.define(value, X::Neg.of(to), &[truth.into()]);
    }
}
