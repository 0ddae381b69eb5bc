//! What surrounds every pass.

use crate::changed::Changed;
use crate::context::Context;
use crate::pass::Pass;
use crate::watch::Sighting;
use std::time::Instant;
use weft_base::activity;
use weft_ir::{Function, print_function, verify};

/// Runs `work` under a pass's name: timed, verified, watched and named in a panic's report.
pub fn supervise<T>(
    name: &'static str,
    func: &mut Function,
    cx: &mut Context<'_>,
    work: impl FnOnce(&mut Function, &mut Context<'_>) -> T,
) -> T {
    activity::enter_pass(name);
    cx.pass = name;
    let start = cx.options.measure.then(Instant::now);
    let earlier_remarks = cx.report.remarks.len();

    let result = work(func, cx);

    for remark in &mut cx.report.remarks[earlier_remarks..] {
        remark.location = func.in_source(remark.location);
    }
    if let Some(start) = start {
        *cx.report.times.entry(name).or_default() += start.elapsed();
    }
    if cx.options.verify_each {
        check(name, func, cx);
    }
    if let Some(watch) = &cx.options.watch
        && watch.function.is_none_or(|watched| watched == func.symbol)
    {
        let remarks = &cx.report.remarks[earlier_remarks..];
        (watch.see)(&Sighting { pass: name, func, symbols: cx.symbols, calls: Some(cx.summaries), remarks });
    }
    result
}

fn check(name: &str, func: &Function, cx: &Context<'_>) {
    if let Err(fault) = verify(func, cx.symbols) {
        panic!("the IR is invalid after {name}: {fault}\n{}", print_function(func, cx.symbols));
    }
    if let Some(analysis) = cx.analyses.find_stale(func) {
        panic!("{name} left stale {analysis} in the cache");
    }
}

/// Runs [`Pass::Compact`] outside a stage.
pub fn compact(func: &mut Function, cx: &mut Context<'_>) {
    supervise(Pass::Compact.name(), func, cx, renumber);
}

/// The body of [`Pass::Compact`].
pub fn renumber(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    func.compact();
    cx.settled.forget();
    Changed::Graph
}
