//! A function's calls of itself, and what keeps its body from standing in for them.

use crate::call_graph::direct_calls;
use crate::context::Context;
use crate::copier::{Destination, Obstacle, obstacle};
use crate::inline::agrees;
use weft_ir::{Function, Value};

pub fn own_calls(func: &Function) -> Vec<Value> {
    direct_calls(func).filter(|&(_, callee)| callee == func.symbol).map(|(call, _)| call).collect()
}

/// Why these calls of the function must each get a frame of their own, if they must.
pub fn check_body_may_stand_in(func: &Function, cx: &Context<'_>, calls: &[Value]) -> Result<(), &'static str> {
    if !cx.symbols.definition_is_final(func.symbol) {
        return Err("another definition may replace it");
    }
    if func.signature.variadic || !func.signature.by_value.is_empty() {
        return Err("it has variadic parameters, or a structure on the stack");
    }
    if !calls.iter().all(|&call| agrees(func, call, func)) {
        return Err("a call does not agree with its definition");
    }
    if !func.labels.is_empty() {
        return Err(Obstacle::LabelAddresses.reason());
    }
    match func.all_instructions().find_map(|value| obstacle(func, cx.symbols, value, Destination::Caller)) {
        Some(obstacle) => Err(obstacle.reason()),
        None => Ok(()),
    }
}
