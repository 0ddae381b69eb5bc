//! What a loop computes again and again only because one of its stores might change it.
//!
//! ```text
//! head(%i):
//!     %data = load.ptr %buffer[8]        uniform, unless the store hits `%buffer`
//!     store %data[%i], i8 0
//!     %length = load.i64 %buffer         the same
//! ```
//!
//! These values are computed once before the vector loop, and the checks for overlap make sure that no store touches
//! what they load. The analyses take them as invariants, so they may be pointers and bounds.

use super::body::Body;
use crate::analyses::Analyses;
use weft_ir::{Class, Function, Op, Value};

/// In the order of the body.
pub fn find_uniforms(func: &Function, analyses: &Analyses<'_>, body: &Body) -> Vec<Value> {
    let mut uniforms = Vec::new();
    // Until the checks have passed, these may differ from what the first iteration would find.
    let mut tentative = Vec::new();
    let mut follows_store = false;

    for &value in &body.values {
        let op = func.op(value);
        follows_store |= op == Op::Store;
        let is_fixed = |operand: Value| body.home(func, operand).is_none() || uniforms.contains(&operand);
        if !func.operands(value).all(is_fixed) {
            continue;
        }

        let has_tentative_operand = func.operands(value).any(|operand| tentative.contains(&operand));
        let runs_anyway =
            !has_tentative_operand && func.block_of(value).is_some_and(|it| body.is_certain(func, it, &body.exits));
        let may_run_early = match op {
            Op::Load => runs_anyway || analyses.aliases(func).can_load(func, value),
            Op::Intrinsic => false,
            _ => op.class() == Class::Pure && (runs_anyway || !func.may_raise(value)),
        };
        if may_run_early {
            uniforms.push(value);
            if has_tentative_operand || op == Op::Load && follows_store {
                tentative.push(value);
            }
        }
    }
    uniforms
}
