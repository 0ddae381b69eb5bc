//! `end_try` and `resume`. [`weft_mach::Exit::Unwind`] says what becomes of the edge.

use weft_ir::{Edge, Type, Value};
use weft_mach::{Cause, Exit, Operand, Role};

use super::edges;
use super::parts::context::Context;
use super::x87::program::Step;
use crate::table::Op as X;
use crate::table::Width::W64;
use crate::table::registers::RDI;

pub fn end_try(cx: &mut Context<'_>, returning: Edge, unwinding: Edge) -> Exit {
    cx.code.exception_place();
    for edge in [returning, unwinding] {
        edges::add(cx, edge);
    }
    Exit::Unwind(if cx.func.faults_unwind() { Cause::Fault } else { Cause::Call })
}

/// The last operand for a call, if it is the one that its block's second edge belongs to.
#[inline]
pub fn mark(cx: &Context<'_>, call: Value) -> Option<Operand> {
    let func = cx.func;
    if !func.ends_in_try(cx.matcher.block()) || func.faults_unwind() {
        return None;
    }
    if func.enclosed(cx.matcher.block()).find(|&value| cx.symbols.may_unwind(func, value)) != Some(call) {
        return None;
    }
    let on_x87_stack = func.call_signature(call).results.iter().filter(|&&ty| ty == Type::F80);
    Some(Operand::Unwinds { hidden_results: on_x87_stack.count() as u8 })
}

pub fn resume(cx: &mut Context<'_>) -> Exit {
    let place = cx.code.exception_place();
    let exception = cx.code.compute(X::Mov, W64, &[place.into()]);
    let unwinder = cx.callee(cx.runtime.get("_Unwind_Resume"));
    cx.x87_step(Step::Empty);
    cx.code.emit(X::Call, &[unwinder, Operand::Extra(exception, Role::UseIn(RDI))]);
    Exit::Unreachable
}
