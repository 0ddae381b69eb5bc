//! Sibling call optimization: a call whose results are returned at once becomes a jump.
//!
//! ```text
//! %result = call @f(%x) -> i32
//! ret %result                          jmp f
//! ```

use smallvec::smallvec;
use weft_ir::{CodeFlags, Edge, Function, Op, Terminator, Type, Value};
use weft_mach::Role;

use super::call::{NO_CALLEE, Operands, measure_arguments, pass_arguments, returned_pointer};
use super::library;
use super::parts::context::Context;
use crate::abi::RegisterRoles;
use crate::reserved;
use crate::table::Op as X;
use crate::table::registers::R11;

/// The call just before this `ret` or `jump`, if it can become a jump.
pub fn find(cx: &Context<'_>, end: Value) -> Option<Value> {
    let func = cx.func;
    let is_idle = |value: &Value| matches!(func.op(*value), Op::EndLifetime | Op::Project);
    let call = std::iter::successors(func.previous(end), |&value| func.previous(value)).find(|it| !is_idle(it))?;
    if func.op(call) != Op::Call || !may_leave_frame(cx) || library::replacement(cx, call).is_some() {
        return None;
    }

    let edge = match func.terminator(cx.matcher.block()) {
        Terminator::Jump(edge) => Some(edge),
        _ => None,
    };
    let ret = match edge {
        Some(edge) => func.instructions(func.target(edge)).find(|&value| func.op(value) != Op::EndLifetime)?,
        None => end,
    };
    let is_tail_call =
        func.op(ret) == Op::Return && returns_results_of(func, call, ret, edge) && conventions_allow_jump(func, call);
    if is_tail_call { Some(call) } else { None }
}

/// Whether the frame may be gone while the callee runs.
fn may_leave_frame(cx: &Context<'_>) -> bool {
    let options = cx.func.code_options;
    let uses = cx.matcher.uses();
    // `longjmp` comes back into the frame that called `setjmp`.
    let needs_frame = uses.calls_returns_twice() || uses.frame_escapes() || options.stack_protector.is_some();

    !needs_frame
        && !options.flags.intersects(CodeFlags::NO_TAIL_CALLS | CodeFlags::REALIGN_STACK)
        && !cx.options.goal.keeps_to_source()
}

/// Whether `ret`, which `edge` may lead to, leaves the call's results where they are.
fn returns_results_of(func: &Function, call: Value, ret: Value, edge: Option<Edge>) -> bool {
    let results = &func.call_signature(call).results;
    let has_same_results = *results == func.signature.results;
    if results.contains(&Type::F80) && !has_same_results {
        // They would be left on the x87 stack.
        return false;
    }

    func.operands(ret).enumerate().all(|(index, mut returned)| {
        if let Some(edge) = edge
            && func.op(returned) == Op::Param
            && func.block_of(returned) == Some(func.target(edge))
        {
            returned = func.argument_for(edge, returned);
        }
        let is_projection = func.op(returned) == Op::Project && func.operand(returned, 0) == call;
        returned == call && index == 0 || is_projection && func.aux(returned) as usize == index && has_same_results
    })
}

/// Whether the callee can take over this function's duties to its caller, and needs no more stack for its arguments
/// than the shadow space that this function was given.
fn conventions_allow_jump(func: &Function, call: Value) -> bool {
    let own = &func.signature;
    let callee = func.call_signature(call);
    let unsaved = RegisterRoles::of(own.convention).callee_saved - RegisterRoles::of(callee.convention).callee_saved;
    let hands_back = |pointer| callee.has_result_pointer && func.operand(call, 1) == pointer;
    let shadow_bytes = func.target.convention(own.convention).shadow_bytes;

    let can_reach_callee = func.callee(call).is_some() || !reserved::of(func).contains(R11);

    unsaved.is_empty()
        && can_reach_callee
        && returned_pointer(func).is_none_or(hands_back)
        && measure_arguments(func, call).stack_bytes <= shadow_bytes.into()
}

pub fn jump(cx: &mut Context<'_>, call: Value) {
    cx.move_to(call);
    let mut operands: Operands = smallvec![NO_CALLEE];
    pass_arguments(cx, call, &mut operands);
    operands[0] = match cx.func.callee(call) {
        Some(symbol) => cx.callee(symbol),
        // No convention passes an argument in it, or has the epilogue restore it.
        None => cx.reg_with_role(cx.func.operand(call, 0), Role::UseIn(R11)),
    };
    cx.code.emit(X::TailCall, &operands);
}
