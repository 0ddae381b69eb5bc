//! The intrinsics that take several instructions, or touch state that selection keeps track of.

use smallvec::SmallVec;
use weft_mach::{Anchor, Class, Mem, Operand};

use super::operands::{condition_of, define_by_flag, inputs_of, register_for};
use crate::select::memory;
use crate::select::parts::context::Context;
use crate::select::parts::intrinsic_use::IntrinsicUse;
use crate::select::x87::program::Step;
use crate::table::Width::{W32, W64};
use crate::table::registers::LOW_VECTOR;
use crate::table::{Form, Op as X};

/// Returns whether the intrinsic is one of these.
pub fn try_select(cx: &mut Context<'_>, used: IntrinsicUse) -> bool {
    let value = used.value;
    match used.form.op {
        X::Mov => cx.define(value, X::Mov, &[Mem::at(Anchor::Thread, 0).into()]),
        X::Ldmxcsr => {
            let place = cx.frame.transfer_place(&mut cx.code);
            memory::store_at(cx, place, cx.func.operand(value, 0));
            cx.code.emit(X::Ldmxcsr, &[place.into()]);
        }
        X::Stmxcsr => {
            let place = cx.frame.transfer_place(&mut cx.code);
            cx.code.emit(X::Stmxcsr, &[place.into()]);
            cx.define(value, X::Mov.of(W32), &[place.into()]);
        }
        X::Emms => {
            // It marks every x87 register as empty, so like a call it must find none in use.
            cx.x87_step(Step::Give(SmallVec::new()));
            cx.code.emit(X::Emms, &[]);
            cx.x87_step(Step::Receive(SmallVec::new()));
        }
        // A variable keeps its upper half all the same, so it must be elsewhere meanwhile.
        X::Vzeroupper => cx.code.emit(X::Vzeroupper, &[Operand::Clobbers(LOW_VECTOR)]),
        X::Rdrand | X::Rdseed => read_random_number(cx, used),
        _ if gives_halves(used.form) => join_halves(cx, used),
        _ => return false,
    }
    true
}

/// The number goes where the operand points, and the result is whether there was one.
fn read_random_number(cx: &mut Context<'_>, used: IntrinsicUse) {
    let place = cx.address(cx.func.operand(used.value, 0), 0);
    let number = cx.code.compute(used.form.op, used.form.width, &[]);
    cx.code.emit(X::Store.of(used.form.width), &[place.into(), number.into()]);
    define_by_flag(cx, used.value, condition_of(used).expect("the row names its flag"));
}

/// Whether the result comes in two registers of 32 bits each, as a time stamp does.
fn gives_halves(form: Form) -> bool {
    form.field(1).is_some_and(|field| field.role.is_def() && field.class == Class::General)
}

/// `rdtscp` also gives the processor's number, which goes where the operand points.
fn join_halves(cx: &mut Context<'_>, used: IntrinsicUse) {
    let low = cx.code.general(W64);
    let high = cx.code.general(W64);
    if used.form.op == X::Rdtscp {
        let processor = cx.code.general(W32);
        cx.code.emit(X::Rdtscp, &[low.into(), high.into(), processor.into()]);
        let place = cx.address(cx.func.operand(used.value, 0), 0);
        cx.code.emit(X::Store.of(W32), &[place.into(), processor.into()]);
    } else if let Some(&selector) = inputs_of(cx, used).first() {
        let selector = register_for(cx, selector, used.form, 2);
        cx.code.emit(used.form, &[low.into(), high.into(), selector.into()]);
    } else {
        cx.code.emit(used.form, &[low.into(), high.into()]);
    }

    let raised = cx.code.compute(X::Shl, W64, &[high.into(), Operand::Imm(32)]);
    cx.define(used.value, X::Or.of(W64), &[raised.into(), low.into()]);
}
