//! What the bottom-up sweep inlines into one function, whose callees are finished.

use super::bodies::{Bodies, Callee};
use super::measured;
use super::policy::{self, Eligibility, Refusal};
use crate::call_graph::direct_calls;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::Obstacle;
use crate::copier::growth::{Allowance, Purpose};
use crate::limits::inline::FORCED_BOTTOM_UP_SIZE;
use weft_ir::{Function, Symbol, Value};

/// Inlines the calls at which that pays.
pub fn inline_small_callees(bodies: &Bodies, func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let symbols = cx.symbols;
    let mut allowance = Allowance::new(Purpose::Inlining);
    let mut chosen = Vec::new();
    for (call, symbol) in calls_in_turn(bodies, func, cx) {
        match bodies.callee(cx, func, call) {
            Ok(callee) if callee.eligibility == Eligibility::IfOnlyCall => {
                cx.remark_missed(func.location(call), || {
                    let reason = Obstacle::AsmDefinesLabel.reason();
                    format!("not inlined {}, unless this is its only call: {reason}", symbols[symbol].name)
                })
            }
            Ok(callee) if is_wanted(func, cx, call, &callee, &mut allowance) => chosen.push((call, callee)),
            // The top-down sweep may yet take the first, and the second is every call of a library.
            Ok(_) | Err(Refusal::NoBody) => {}
            Err(refusal) => cx.remark_missed(func.location(call), || {
                format!("not inlined {}: {}", symbols[symbol].name, refusal.reason())
            }),
        }
    }

    chosen.sort_by_key(|&(call, _)| call);
    for (call, callee) in chosen.iter().rev() {
        callee.inline(func, cx, *call, &mut Vec::new());
    }
    Changed::Graph.only_if(!chosen.is_empty())
}

/// The direct calls, in the order in which they may draw on the allowance.
fn calls_in_turn(bodies: &Bodies, func: &Function, cx: &Context<'_>) -> Vec<(Value, Symbol)> {
    let mut calls: Vec<(Value, Symbol)> = direct_calls(func).collect();
    if func.profile().is_some() {
        let finished = |symbol| bodies.finished(bodies.graph.body_of(symbol)?);
        measured::sort_by_gain(cx, func, &mut calls, |symbol| finished(symbol).map_or(0, |(_, it)| it.size));
    }
    calls
}

fn is_wanted(
    func: &Function,
    cx: &mut Context<'_>,
    call: Value,
    callee: &Callee<'_>,
    allowance: &mut Allowance,
) -> bool {
    if callee.eligibility == Eligibility::Forced {
        return callee.estimate.size <= FORCED_BOTTOM_UP_SIZE;
    }

    let growth = callee.estimate.growth_at(func, call);
    policy::pays(cx, func, call, callee.body, callee.estimate, growth)
        && allowance.take_with_frame(func, growth, callee.estimate.frame_bytes)
        && cx.spend("small functions")
}

/// For a function marked `flatten`: inlines every callee, and theirs, except where that would recur.
pub fn inline_all_callees(bodies: &Bodies, func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut allowance = Allowance::new(Purpose::Flattening);
    let mut pending: Vec<Value> = direct_calls(func).map(|(call, _)| call).collect();
    let mut changed = Changed::Nothing;
    while let Some(call) = pending.pop() {
        let Ok(callee) = bodies.callee(cx, func, call) else { continue };
        if callee.eligibility == Eligibility::IfOnlyCall {
            continue;
        }

        // Even an empty body costs something, or a tree of them would never use up the allowance.
        let size = callee.estimate.size.max(1);
        if !bodies.graph.closes_cycle[callee.index] && allowance.take(func, size) && cx.spend("flattened calls") {
            callee.inline(func, cx, call, &mut pending);
            changed = Changed::Graph;
        }
    }
    changed
}
