//! Keeps each function's count true through specialization and inlining, and marks the hot and the cold functions.
//!
//! ```text
//! @step calls 1000:  900 from @run, 100 from elsewhere      =>      @step calls 100, once @run has taken it in
//! ```
//!
//! An inlined body needs nothing: its probabilities are relative, so it is scaled by the count of its place. The
//! original loses the calls that no longer come to it. They are found by counting the module's direct calls before and
//! after.

use crate::call_graph::{CallGraph, direct_calls};
use crate::context::Session;
use crate::limits::profile::LEAST_KEPT_COUNTS;
use crate::options::Level;
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Function, Module, Profile, Symbols};

fn is_measured(module: &Module) -> bool {
    module.functions.iter().any(|func| func.profile().is_some())
}

/// Notes how often each function is entered by other means than the direct calls in measured functions.
pub fn note_outside_calls(session: &mut Session, module: &Module) {
    if !is_measured(module) {
        return;
    }

    let mut direct = vec![0.0; module.symbols.count()];
    for func in &module.functions {
        add_direct_calls(session, &module.symbols, func, &mut direct);
    }

    session.outside_calls = vec![0.0; module.symbols.count()];
    for func in &module.functions {
        let calls = func.profile().map_or(0.0, |profile| profile.calls);
        session.outside_calls[func.symbol.index()] = (calls - direct[func.symbol.index()]).max(0.0);
    }
}

pub fn scale_counts(session: &mut Session, module: &mut Module) {
    if !is_measured(module) {
        return;
    }

    let mut calls = std::mem::take(&mut session.outside_calls);
    calls.resize(module.symbols.count(), 0.0);
    let graph = CallGraph::new(module);
    for &index in graph.levels.iter().rev().flatten() {
        let func = &mut module.functions[index];
        // Some of the calls of a recursive function come from below, and are not counted yet.
        let remaining = if graph.closes_cycle[index] { f32::MAX } else { calls[func.symbol.index()] };
        scale(session, &module.symbols, func, remaining);
        add_direct_calls(session, &module.symbols, func, &mut calls);

        if func.own_level().unwrap_or(session.options.level) > Level::O0 {
            mark_by_heat(func, &mut module.symbols);
        }
    }
}

/// `calls` has a count for each symbol.
fn add_direct_calls(session: &Session, symbols: &Symbols, func: &Function, calls: &mut [f32]) {
    let Some(profile) = func.profile().filter(|profile| profile.has_run()) else { return };
    let frequencies = session.context(symbols).analyses.frequencies(func);
    for (call, callee) in direct_calls(func) {
        calls[callee.index()] += func.block_of(call).map_or(0.0, |block| profile.calls * frequencies.of(block));
    }
}

fn scale(session: &Session, symbols: &Symbols, func: &mut Function, remaining_calls: f32) {
    let Some(profile) = func.profile().filter(|profile| profile.has_run()) else { return };
    let greatest_frequency = session.context(symbols).analyses.frequencies(func).greatest();
    let calls = remaining_calls.max(profile.calls * LEAST_KEPT_COUNTS).max(1.0).min(profile.calls);
    func.set_profile(Profile { calls, greatest_count: calls * greatest_frequency, ..profile });
}

/// The attributes choose a function's section. What was measured wins over what the source says.
fn mark_by_heat(func: &Function, symbols: &mut Symbols) {
    let Some(profile) = func.profile() else { return };
    let attributes = &mut symbols[func.symbol].attributes;
    attributes.set(Attributes::HOT, profile.is_hot());
    attributes.set(Attributes::COLD, !profile.has_run());
}
