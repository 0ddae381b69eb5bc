//! Running a stage on one function.

use super::bodies::{Body, body};
use super::stages::Step;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::scalar::VALUES_PER_STRAY;
use crate::pass::{Pass, PassSet};
use crate::supervise::{compact, supervise};
use weft_ir::Function;

pub fn run_stage(stage: &[Step], func: &mut Function, cx: &mut Context<'_>) {
    // The passes that have run since the last change, and would find nothing.
    let mut up_to_date = PassSet::default();
    let mut last_change = Changed::Nothing;
    let mut compact_size = func.value_count();

    for &step in stage {
        let (pass, is_due) = match step {
            Step::Run(pass) => (pass, true),
            Step::Tidy(pass) => (pass, !up_to_date.contains(pass)),
            Step::Then(pass) => (pass, last_change.is_something()),
        };
        if !is_due || !cx.options.enables(pass) {
            last_change = Changed::Nothing;
            continue;
        }

        last_change = run_pass(pass, func, cx);
        if last_change.is_something() {
            up_to_date = PassSet::default();
        }
        up_to_date.insert(pass);

        // New values are numbered last, far from their neighbours, which slows every walk of a large function.
        if func.is_large() && func.value_count() > compact_size + compact_size / VALUES_PER_STRAY {
            compact(func, cx);
            compact_size = func.value_count();
        }
    }
}

/// Runs a pass on functions, whatever the options say of it.
pub fn run_pass(pass: Pass, func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Body::OnFunction(run) = body(pass) else { panic!("{} works on a module", pass.name()) };
    cx.baseline.set(func.revision());
    let claimed = supervise(pass.name(), func, cx, run);

    if cx.options.verify_each {
        let counted = Changed::between(cx.baseline.get(), func.revision());
        assert!(claimed >= counted, "{} changed {counted:?}, but says {claimed:?}", pass.name());
    }
    claimed
}
