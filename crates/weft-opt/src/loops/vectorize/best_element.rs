//! Keeps the best element so far in a register, where a loop remembers only its index and loads it again and again.
//!
//! ```text
//! head(%i, %best):                               head(%i, %best, %least):
//!     %x = load a[%i]                                %x = load a[%i]
//!     %least = load a[%best]             =>          %is_less = flt %x, %least
//!     %is_less = flt %x, %least                      %new_best = select %is_less, %i, %best
//!     %new_best = select %is_less, %i, %best         %new_least = select %is_less, %x, %least
//! ```
//!
//! That is a selection with a key. It pays in scalar code too, where each iteration would wait for the load.

use super::body::Body;
use super::selections::{Update, as_update};
use crate::context::Context;
use crate::limits::vectorize::REPEATED_EXPRESSION_DEPTH;
use weft_ir::{Builder, Class, Function, Op, Value};

/// Returns whether it changed the loop.
pub fn carry_best_element(func: &mut Function, cx: &mut Context<'_>, body: &Body) -> bool {
    if body.values.iter().any(|&value| func.op(value) == Op::Store) {
        return false;
    }

    for parameter in func.parameters(body.header()).to_vec() {
        let Some((test, update)) = as_update(func, body, parameter) else { continue };
        let op = func.op(test.condition);
        if !op.is_int_comparison() && !op.is_float_comparison() {
            continue;
        }

        let (left, right) = func.operand_pair(test.condition);
        for (best, challenger) in [(left, right), (right, left)] {
            let is_element = best != parameter && best != challenger;
            let is_repeated = is_element && becomes(func, body, update, best, challenger, REPEATED_EXPRESSION_DEPTH);
            if is_repeated && cx.spend("best elements carried") {
                let preheader = &mut Builder::before(func, func.end_of(func.source(body.entry)));
                let first = body.emit_first_value(preheader, best, &[]);
                let carried = func.add_parameter(body.header(), func.ty(best));
                let (if_true, if_false) = if test.truth { (challenger, carried) } else { (carried, challenger) };
                let next = Builder::before(func, func.end_of(body.latch())).select(test.condition, if_true, if_false);

                func.push_argument(body.entry, first);
                func.push_argument(body.back_edge, next);
                func.replace(best, carried);
                return true;
            }
        }
    }
    false
}

/// Whether `old`, which the header computes from the parameter, would be `new` if it had the replacement instead.
fn becomes(func: &Function, body: &Body, update: Update, old: Value, new: Value, depth: u32) -> bool {
    if old == update.parameter {
        return new == update.replacement;
    }
    if body.home(func, old).is_none() {
        return old == new;
    }

    let op = func.op(old);
    let is_repeatable = op == Op::Load || op.class() == Class::Pure && op != Op::Intrinsic;
    let is_alike = op == func.op(new) && func.ty(old) == func.ty(new) && func.aux(old) == func.aux(new);
    if depth == 0 || !is_repeatable || !is_alike || func.block_of(old) != Some(body.header()) {
        return false;
    }
    func.operands(old).zip(func.operands(new)).all(|(old, new)| becomes(func, body, update, old, new, depth - 1))
}
