//! What one function returns and passes, given the ranges that are known across calls so far.

use super::wanted::{DirectCall, Wanted, has_range, numbered_arguments, returns};
use crate::context::Context;
use cranelift_entity::EntityRef;
use std::cell::OnceCell;
use weft_ir::{Function, Value};
use weft_range::{Point, Range};

/// The ranges that say something, each with the number of its argument.
pub type ArgumentRanges = Vec<(usize, Range)>;

pub struct Findings {
    /// None if it may be anything. Empty if the function never returns.
    pub result: Option<Range>,
    /// For each direct call.
    pub passed: Vec<ArgumentRanges>,
}

pub fn examine(func: &Function, cx: &mut Context<'_>, calls: &[DirectCall], wanted: &[Wanted]) -> Findings {
    // Many functions pass and return only constants, and need no engine.
    let dominators = OnceCell::new();
    let mut ranges = None;
    let mut range_before = |value: Value, user: Value| {
        if let Some(range) = weft_range::of_constant(func, cx.symbols, value) {
            return range;
        }
        let build = || cx.ranges(func, dominators.get_or_init(|| cx.analyses.dominators(func)));
        ranges.get_or_insert_with(build).at(value, Point::Before(user))
    };

    let result = if wanted[func.symbol.index()].result { result_range(func, &mut range_before) } else { None };
    let passed = calls.iter().map(|&call| argument_ranges(func, call, wanted, &mut range_before)).collect();

    let indexed_values = if ranges.is_some() { func.value_count() } else { 0 };
    drop(ranges);
    cx.count("values examined", indexed_values as u64);
    Findings { result, passed }
}

fn result_range(func: &Function, mut range_before: impl FnMut(Value, Value) -> Range) -> Option<Range> {
    let mut all = Range::empty(func.signature.result_type());
    for end in returns(func) {
        all = all.union(&range_before(func.operand(end, 0), end));
        if all.is_full() {
            return None;
        }
    }
    Some(all)
}

fn argument_ranges(
    func: &Function,
    call: DirectCall,
    wanted: &[Wanted],
    mut range_before: impl FnMut(Value, Value) -> Range,
) -> ArgumentRanges {
    let parameters = wanted[call.callee.index()].parameters;
    let mut known = ArgumentRanges::new();
    if parameters == 0 {
        return known;
    }

    for (number, argument) in numbered_arguments(func, call.call) {
        if parameters >> number & 1 == 0 || !can_have_range(func, call, number, argument) {
            continue;
        }
        let range = if is_passed_round(func, call, number, argument) {
            Range::empty(func.ty(argument))
        } else {
            range_before(argument, call.call)
        };
        if !range.is_full() {
            known.push((number, range));
        }
    }
    known
}

/// The guess that a call is never reached.
pub fn nothing_passed(func: &Function, call: DirectCall, wanted: &[Wanted]) -> ArgumentRanges {
    argument_ranges(func, call, wanted, |argument, _| Range::empty(func.ty(argument)))
}

/// What is known of a call before its function is examined: the parameters that it passes round add no values.
pub fn passed_round(func: &Function, call: DirectCall) -> ArgumentRanges {
    let mut known = ArgumentRanges::new();
    if call.callee != func.symbol {
        return known;
    }

    for (number, argument) in numbered_arguments(func, call.call) {
        if can_have_range(func, call, number, argument) && is_passed_round(func, call, number, argument) {
            known.push((number, Range::empty(func.ty(argument))));
        }
    }
    known
}

/// Whether the function calls itself with this parameter as it got it.
fn is_passed_round(func: &Function, call: DirectCall, number: usize, argument: Value) -> bool {
    call.callee == func.symbol && func.parameters(func.entry()).get(number) == Some(&argument)
}

/// A pointer that stands for a copy on the stack does not arrive as it was passed.
fn can_have_range(func: &Function, call: DirectCall, number: usize, argument: Value) -> bool {
    let by_value = &func.call_signature(call.call).by_value;
    has_range(func.ty(argument)) && by_value.iter().all(|copied| copied.argument as usize != number)
}
