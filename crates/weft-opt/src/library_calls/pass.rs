//! Finds the calls, and rewrites each until no rule applies.

use super::functions::{LibraryFunctions, Prototype};
use super::planner::Planner;
use super::rewrite::{Call, Rewrite};
use super::{checked, copying, emit, examining, printing};
use crate::changed::Changed;
use crate::context::Context;
use crate::options::Level;
use weft_ir::{Computation, Function, Op, Signature, Value};

pub fn simplify_library_calls(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    // A sanitizer checks all that the source's call reads. A copy within `memcpy` would be a call of itself.
    if cx.library.is_empty() || func.watches_accesses() || cx.symbols[func.symbol].implements_block_operation() {
        return Changed::Nothing;
    }

    let mut calls = Vec::new();
    for value in func.instructions_with(Op::Call) {
        if let Some(function) = job_of(func, cx.library, value) {
            calls.push((value, function));
        }
    }

    // A rewrite gives new uses only to what the call has used, so a count of none or of one test stays true.
    let needs_counts = calls.iter().any(|&(call, function)| depends_on_uses(func, call, function));
    let counts = if needs_counts { Some(cx.analyses.use_counts(func)) } else { None };

    let start = func.revision();
    for (call, function) in calls {
        let uses = counts.as_ref().map(|counts| counts[call.as_u32() as usize]);
        if let Some(test) = emptiness_test(func, call, function)
            && uses == Some(1)
            && cx.spend("lengths compared with zero")
        {
            emit::test_first_byte(func, call, test);
        } else {
            rewrite_fully(func, cx, call, uses != Some(0));
        }
    }
    Changed::between(start, func.revision())
}

/// What an ordinary call of a library function computes. A program may call one through a declaration of another type.
fn job_of(func: &Function, library: &LibraryFunctions, call: Value) -> Option<Computation> {
    let function = library.job_of(func.callee(call)?)?;
    let prototype = Prototype::of(function);

    let named_count = if prototype.is_variadic { prototype.parameters.len() } else { usize::MAX };
    let named = func.operands(call).skip(1).take(named_count).map(|argument| func.ty(argument));
    let signature = func.call_signature(call);
    let is_ordinary = named.eq(prototype.parameters.iter().copied())
        && *signature == Signature { variadic: signature.variadic, ..prototype.signature() }
        && !func.is_enclosed(call);
    if is_ordinary { Some(function) } else { None }
}

fn depends_on_uses(func: &Function, call: Value, function: Computation) -> bool {
    matches!(function, Computation::Sprintf | Computation::SprintfChk | Computation::Fputs)
        || copying::returning_start(function).is_some()
        || emptiness_test(func, call, function).is_some()
}

/// The next instruction, if it compares the length of a string with zero.
fn emptiness_test(func: &Function, call: Value, function: Computation) -> Option<Value> {
    let test = func.next(call)?;
    if function != Computation::StringLength || !matches!(func.op(test), Op::Eq | Op::Ne) {
        return None;
    }
    let (left, right) = func.operand_pair(test);
    if left == call && func.as_bits(right) == Some(0) { Some(test) } else { None }
}

/// This ends, since each new call is of a function that does less: `__strncat_chk`, `__strcat_chk`; `stpcpy`, `strcpy`.
fn rewrite_fully(func: &mut Function, cx: &mut Context<'_>, first: Value, is_result_used: bool) {
    let mut next = Some(first);
    while let Some(value) = next {
        let Some(function) = job_of(func, cx.library, value) else { return };
        let call = Call { function, arguments: func.operands(value).skip(1).collect(), is_result_used };

        let favours_size = cx.options.level == Level::Os;
        let mut planner = Planner { func, symbols: cx.symbols, library: cx.library, favours_size };
        let Some(rewrite) = plan(&mut planner, &call) else { return };
        if !cx.spend("simplified library calls") {
            return;
        }

        let callee = &cx.symbols[func.callee(value).expect("a direct call")];
        cx.remark(func.location(value), || format!("call of '{}' simplified", callee.name));
        next = emit::apply(func, value, rewrite, is_result_used);
    }
}

fn plan(planner: &mut Planner<'_>, call: &Call) -> Option<Rewrite> {
    let families = [examining::plan, checked::plan, copying::plan, printing::plan, copying::plan_without_end];
    families.into_iter().find_map(|plan| plan(planner, call))
}
