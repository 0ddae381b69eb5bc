//! Running a stage on one function.

use super::bodies::{Body, body};
use super::stages::Step;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::loops::REPETITIONS;
use crate::limits::scalar::VALUES_PER_STRAY;
use crate::pass::{Pass, PassSet};
use crate::supervise::{compact, supervise};
use weft_ir::Function;

pub fn run_stage(stage: &[Step], func: &mut Function, cx: &mut Context<'_>) {
    let compact_size = func.value_count();
    Progress { up_to_date: PassSet::default(), last_change: Changed::Nothing, compact_size }.run_steps(stage, func, cx);
}

/// What a stage remembers of its earlier steps.
struct Progress {
    /// The passes that have run since the last change, and would find nothing.
    up_to_date: PassSet,
    last_change: Changed,
    /// The function's values when it was last compact.
    compact_size: usize,
}

impl Progress {
    fn run_steps(&mut self, steps: &[Step], func: &mut Function, cx: &mut Context<'_>) {
        for &step in steps {
            match step {
                Step::Run(pass) => self.run(pass, func, cx),
                Step::Tidy(pass) if !self.up_to_date.contains(pass) => self.run(pass, func, cx),
                Step::Then(pass) if self.last_change.is_something() => self.run(pass, func, cx),
                Step::Tidy(_) | Step::Then(_) => self.last_change = Changed::Nothing,
                Step::Repeat(pass, after_change) => self.repeat(pass, after_change, func, cx),
            }
        }
    }

    fn repeat(&mut self, pass: Pass, after_change: &[Step], func: &mut Function, cx: &mut Context<'_>) {
        for _ in 0..REPETITIONS {
            self.run(pass, func, cx);
            if !self.last_change.is_something() {
                return;
            }
            self.run_steps(after_change, func, cx);
        }
    }

    fn run(&mut self, pass: Pass, func: &mut Function, cx: &mut Context<'_>) {
        if !cx.options.enables(pass) {
            self.last_change = Changed::Nothing;
            return;
        }

        self.last_change = run_pass(pass, func, cx);
        if self.last_change.is_something() {
            self.up_to_date = PassSet::default();
        }
        self.up_to_date.insert(pass);

        // New values are numbered last, far from their neighbours, which slows every walk of a large function.
        if func.is_large() && func.value_count() > self.compact_size + self.compact_size / VALUES_PER_STRAY {
            compact(func, cx);
            self.compact_size = func.value_count();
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
