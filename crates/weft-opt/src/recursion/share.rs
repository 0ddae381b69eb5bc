//! Overlapping subproblems: unfolds a recursion that writes nothing, and makes each distinct call in it once.
//!
//! ```text
//! f(n) = f(n - 1) + f(n - 2)    =>    f(n) = (f(n - 2) + f(n - 3)) + (f(n - 3) + f(n - 4))
//! ```
//!
//! Each copy has its own test for the base case, so of two equal calls neither need dominate the other. Equal calls
//! therefore share a flag and a result, as in memoization:
//!
//! ```text
//! %y = call @f(%less)           =>    if (!known) { result = call @f(%less); known = 1; }
//!                                     %y = result
//! ```
//!
//! The two are slots, which `scalars` turns into values. Most tests of a flag are then decided or threaded.

use super::own_calls::own_calls;
use super::unfold::Unfolding;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::recursion::{
    ARGUMENT_CHAIN_LENGTH, RESULT_IS_KNOWN, SHARING_UNFOLDED_SIZE, UNFOLDED_FUNCTION_VALUES,
};
use crate::summary::Regions;
use rustc_hash::FxHashMap;
use weft_ir::{Access, Builder, Function, Op, SlotData, SlotKind, Type, Value};

/// An argument that has one value throughout a call of the function: a parameter or a constant, plus a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Argument {
    base: Value,
    offset: i64,
}

/// The addresses of what the calls with one list of arguments share.
#[derive(Clone, Copy)]
struct Memo {
    is_known: Value,
    result: Value,
}

pub fn share_recursive_calls(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let summary = cx.summaries.of(func.symbol);
    let is_candidate = summary.writes == Regions::none()
        && func.signature.results.len() == 1
        && func.value_count() <= UNFOLDED_FUNCTION_VALUES;
    if !is_candidate {
        return Changed::Nothing;
    }

    let calls = own_calls(func);
    if !subproblems_overlap(func, cx, &calls) {
        return Changed::Nothing;
    }
    let location = func.location(calls[0]);
    // `inline-recursion` meets the same refusal, and reports it.
    let Ok(mut unfolding) = Unfolding::new(func, cx, calls, SHARING_UNFOLDED_SIZE) else { return Changed::Nothing };
    if !cx.spend("recursions that share calls") {
        return Changed::Nothing;
    }

    cx.remark(location, || format!("inlined into itself to a depth of {}, sharing equal calls", unfolding.levels));
    let mut memos = FxHashMap::default();
    share(func, &mut memos, &mut unfolding.calls);
    for _ in 0..unfolding.levels {
        unfolding.inline_level(func, cx);
        share(func, &mut memos, &mut unfolding.calls);
    }
    Changed::Graph
}

/// Whether two calls run one after the other, and only add constants to the parameters. Each then repeats the other's
/// step one level down, and the two orders meet.
fn subproblems_overlap(func: &Function, cx: &Context<'_>, calls: &[Value]) -> bool {
    let parameters = func.parameters(func.entry());
    let only_shifts = |call| {
        arguments(func, call).is_some_and(|it| it.iter().map(|argument| argument.base).eq(parameters.iter().copied()))
    };
    let blocks: Vec<_> =
        calls.iter().filter(|&&call| only_shifts(call)).filter_map(|&call| func.block_of(call)).collect();
    if blocks.len() < 2 {
        return false;
    }

    let dominators = cx.analyses.dominators(func);
    let count_above = |block| blocks.iter().filter(|&&other| dominators.dominates(other, block)).count();
    blocks.iter().any(|&block| count_above(block) > 1)
}

fn arguments(func: &Function, call: Value) -> Option<Vec<Argument>> {
    func.operands(call).skip(1).map(|argument| trace_argument(func, argument)).collect()
}

fn trace_argument(func: &Function, mut base: Value) -> Option<Argument> {
    let mut offset = 0_i64;
    for _ in 0..ARGUMENT_CHAIN_LENGTH {
        match func.op(base) {
            Op::Add | Op::PtrAdd if func.ty(base).bits() <= i64::BITS => {
                offset = offset.wrapping_add(func.as_i64(func.operand(base, 1))?);
                base = func.operand(base, 0);
            }
            Op::Const | Op::Address => return Some(Argument { base, offset }),
            Op::Param if func.block_of(base) == Some(func.entry()) => return Some(Argument { base, offset }),
            _ => return None,
        }
    }
    None
}

/// Puts each call behind the memo for its arguments, and leaves the new call in its place in the list.
fn share(func: &mut Function, memos: &mut FxHashMap<Vec<Argument>, Memo>, calls: &mut [Value]) {
    for call in calls {
        let ty = func.ty(*call);
        if let Some(arguments) = arguments(func, *call)
            && ty.is_first_class()
        {
            let memo = *memos.entry(arguments).or_insert_with(|| add_memo(func, ty));
            *call = call_unless_known(func, *call, memo);
        }
    }
}

fn add_memo(func: &mut Function, ty: Type) -> Memo {
    let memo = Memo { is_known: add_slot(func, Type::I8), result: add_slot(func, ty) };
    let first = func.first(func.entry()).expect("a finished block");
    let no = func.int(Type::I8, 0);
    Builder::before(func, first).store(memo.is_known, 0, no, Access::PLAIN);
    memo
}

fn add_slot(func: &mut Function, ty: Type) -> Value {
    let bytes = ty.bytes().next_power_of_two();
    let slot = func.slots.push(SlotData { kind: SlotKind::Plain, ..SlotData::new(bytes.into(), bytes) });
    func.slot_address(slot, 0)
}

/// Returns the call that takes the place of this one.
fn call_unless_known(func: &mut Function, call: Value, memo: Memo) -> Value {
    let head = func.block_of(call).expect("a call in a block");
    let location = func.location(call);
    let instruction = func.instruction(call);
    let operands: Vec<Value> = func.operands(call).collect();
    let join = func.split_block(call);
    let compute = func.add_block();

    let mut builder = Builder::at_end(func, head, location);
    let flag = builder.load(Type::I8, memo.is_known, 0, Access::PLAIN);
    let is_known = builder.with_immediate(Op::Ne, flag, 0);
    let [skip, enter] = builder.branch(is_known, join, compute);
    func.set_probability(skip, Some(RESULT_IS_KNOWN));
    func.set_probability(enter, Some(1.0 - RESULT_IS_KNOWN));

    let mut builder = Builder::at_end(func, compute, location);
    let new_call = builder.emit(instruction, &operands);
    let yes = builder.int(Type::I8, 1);
    builder.store(memo.result, 0, new_call, Access::PLAIN);
    builder.store(memo.is_known, 0, yes, Access::PLAIN);
    builder.jump(join, &[]);

    let result = Builder::before(func, call).load(instruction.ty, memo.result, 0, Access::PLAIN);
    func.replace(call, result);
    new_call
}
