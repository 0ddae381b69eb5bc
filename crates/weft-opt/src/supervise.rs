//! What surrounds every pass.

use crate::context::Context;
use std::time::Instant;
use weft_base::activity;
use weft_ir::{Function, print_function, verify};

/// Runs `work` under a pass's name: timed, verified and named in a panic's report.
pub fn supervise<T>(
    name: &'static str,
    func: &mut Function,
    cx: &mut Context<'_>,
    work: impl FnOnce(&mut Function, &mut Context<'_>) -> T,
) -> T {
    activity::enter_pass(name);
    cx.pass = name;
    let start = cx.options.measure.then(Instant::now);
    let result = work(func, cx);
    if let Some(start) = start {
        *cx.report.times.entry(name).or_default() += start.elapsed();
    }
    if cx.options.verify_each
        && let Err(fault) = verify(func, cx.symbols)
    {
        panic!("the IR is invalid after {name}: {fault}\n{}", print_function(func, cx.symbols));
    }
    result
}
