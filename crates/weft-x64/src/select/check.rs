//! Checks. [`crate::checks`] says what becomes of them after layout.
//!
//! A program's addresses have their top bit clear, and a step of a sane length from such an address cannot wrap upward.
//! So the sign of a pointer serves as a filter, which the test for null shares, and the handler makes the exact tests.
//!
//! ```text
//! check pointer null wraps_up align 8 (@handler, %p, 16)          testq %p, %p; jle stub; testb $7, %p; jne stub
//! ```

use weft_ir::{PointerOperands, PointerTests, Reaction, Step, Test, Value};
use weft_mach::{Condition, Mem, Operand, Reg, Role};

use super::condition;
use super::parts::context::Context;
use crate::checks::pending::{self, Comparison, PointerFilter, Report};
use crate::table::Width::{W32, W64};
use crate::table::{Cc, Op as X};

/// A constant step that is longer is treated like a variable one.
const LONGEST_CONSTANT_STEP: i64 = 1 << 30;

pub fn select(cx: &mut Context<'_>, value: Value) {
    let func = cx.func;
    let check = func.check(value);
    match check.test {
        Test::Condition => {
            let report = report(cx, value, func.operands(value).skip(2));
            let condition = condition::of_truth(cx, func.operand(value, 1));
            cx.code.emit(X::Check, &pending::on_condition(report, condition));
        }
        Test::Pointer(tests) if check.reaction == Reaction::Trap => {
            test_exactly(cx, tests, func.pointer_operands(value))
        }
        Test::Pointer(tests) => {
            let operands = func.pointer_operands(value);
            let filter = filter(cx, tests, operands);
            if filter.pointer.is_none() && filter.element.is_none() && filter.low_bits == 0 {
                return;
            }
            let values = [operands.pointer].into_iter().chain(operands.step.map(|step| step.index));
            let mut report = report(cx, value, values).expect("a check that does not trap has a handler");
            report.values[0] = cx.reg_with_role(operands.pointer, Role::Use);
            cx.code.emit(X::CheckPointer, &filter.operands(report));
        }
    }
}

fn report(cx: &mut Context<'_>, check: Value, values: impl Iterator<Item = Value>) -> Option<Report> {
    let (handler, _) = cx.func.as_address(cx.func.operand(check, 0))?;
    let entry = cx.runtime.check_entries.find(handler, cx.func);
    let mut report = Report { entry, site: cx.func.check(check).site, values: [pending::NOTHING; 2] };
    for (operand, value) in report.values.iter_mut().zip(values) {
        *operand = cx.matcher.immediate(value).map_or_else(|| cx.reg_with_role(value, Role::Use), Operand::Imm);
    }
    Some(report)
}

fn constant_bytes(cx: &Context<'_>, step: Step) -> Option<i64> {
    let bytes = cx.matcher.number(step.index)?.checked_mul(step.scale)?;
    (-LONGEST_CONSTANT_STEP..=LONGEST_CONSTANT_STEP).contains(&bytes).then_some(bytes)
}

fn filter(cx: &mut Context<'_>, tests: PointerTests, operands: PointerOperands) -> PointerFilter {
    let mut filter = PointerFilter { pointer: None, element: None, low_bits: i64::from(tests.align) - 1 };
    let with_zero = |cc| Some(Comparison { cc, number: 0 });
    if tests.wraps_up {
        filter.pointer = with_zero(Cc::S);
    }

    let below = if tests.null { Cc::Le } else { Cc::L };
    match operands.step {
        Some(step)
            if (tests.null || tests.wraps_down)
                && let Some(bytes @ ..0) = constant_bytes(cx, step) =>
        {
            filter.pointer = Some(Comparison { cc: below, number: -bytes });
        }
        Some(step) if tests.wraps_down && constant_bytes(cx, step).is_none() => {
            let element = add_step(cx, operands.pointer, step);
            filter.element = Some((Operand::Extra(element, Role::Use), below));
        }
        None if tests.null && !tests.wraps_up => filter.pointer = with_zero(Cc::E),
        _ if tests.null => filter.pointer = with_zero(Cc::Le),
        _ => {}
    }
    filter
}

fn add_step(cx: &mut Context<'_>, pointer: Value, step: Step) -> Reg {
    let sum = Mem { index: cx.reg(step.index), scale: step.scale as u8, ..Mem::based(cx.reg(pointer), 0) };
    cx.code.compute(X::Lea, W64, &[sum.into()])
}

/// For a check that traps, where no handler can take a false alarm back.
fn test_exactly(cx: &mut Context<'_>, tests: PointerTests, operands: PointerOperands) {
    let pointer: Operand = cx.reg(operands.pointer).into();
    if tests.null {
        cx.code.emit(X::Cmp.of(W64), &[pointer, Operand::Imm(0)]);
        trap_if(cx, Cc::E);
    }
    if tests.align > 1 {
        cx.code.emit(X::Test.of(W32), &[pointer, Operand::Imm(i64::from(tests.align) - 1)]);
        trap_if(cx, Cc::Ne);
    }

    match operands.step {
        Some(step) if tests.wraps_up || tests.wraps_down => trap_if_step_wraps(cx, pointer, step, tests),
        None if tests.wraps_up && operands.offset > 0 => {
            cx.code.emit(X::Cmp.of(W64), &[pointer, Operand::Imm(-operands.offset)]);
            trap_if(cx, Cc::Ae);
        }
        _ => {}
    }
}

/// A step forward must not carry, and a step back must.
fn trap_if_step_wraps(cx: &mut Context<'_>, pointer: Operand, step: Step, tests: PointerTests) {
    if let Some(bytes) = constant_bytes(cx, step) {
        if bytes != 0 {
            cx.code.emit(X::Cmp.of(W64), &[pointer, Operand::Imm(-bytes)]);
            trap_if(cx, if bytes > 0 { Cc::Ae } else { Cc::B });
        }
        return;
    }

    let mut bytes = cx.reg(step.index);
    if step.scale > 1 {
        bytes = cx.code.compute(X::Shl, W64, &[bytes.into(), Operand::Imm(step.scale.ilog2().into())]);
    }
    if !tests.wraps_down {
        cx.code.compute(X::Add, W64, &[bytes.into(), pointer]);
        return trap_if(cx, Cc::B);
    }
    let sign = cx.code.compute(X::Sar, W64, &[bytes.into(), Operand::Imm(63)]);
    cx.code.compute(X::Add, W64, &[bytes.into(), pointer]);
    cx.code.compute(X::Adc, W64, &[sign.into(), Operand::Imm(0)]);
    trap_if(cx, Cc::Ne);
}

fn trap_if(cx: &mut Context<'_>, cc: Cc) {
    cx.code.emit(X::Check, &pending::on_condition(None, Condition::from(cc)));
}
