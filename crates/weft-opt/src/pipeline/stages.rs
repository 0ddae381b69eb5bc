//! The order of the passes. `constraints.rs` says why it is this one.
//!
//! ```text
//! ON_ENTRY -> WHOLE_MODULE ------------------------------> ON_EXIT -> LATE -> back end
//!               EARLY on each function                                on each function
//!               the inliner, with AFTER_INLINING
//! ```

use crate::pass::Pass::{self, *};

/// A step of a stage on one function. None runs a pass that the function's options turn off.
#[derive(Clone, Copy)]
pub enum Step {
    Run(Pass),
    /// Runs only if some other pass has changed the function since this one last ran in the stage.
    Tidy(Pass),
    /// Runs only if the step before it changed the function.
    Then(Pass),
    /// Runs, and if that changes the function, runs the steps and then starts again, a few times at most.
    Repeat(Pass, &'static [Step]),
}

/// A step of a stage on the module.
#[derive(Clone, Copy)]
pub enum ModuleStep {
    Whole(Pass),
    Each(Functions, &'static [Step]),
    /// Counts the memory that the IR takes, if that is asked for.
    Measure(Moment),
}

/// Which functions a stage is for.
#[derive(Clone, Copy)]
pub enum Functions {
    /// All, unless the module is a link of units.
    OfUnit,
    /// All, if the module is a link of units.
    OfLink,
    /// Those at `-O0`.
    Unoptimized,
}

#[derive(Clone, Copy)]
pub enum Moment {
    BeforeInlining,
    AfterInlining,
}

use ModuleStep::{Each, Measure, Whole};
use Step::{Repeat, Run, Then, Tidy};

/// On every module as it was lowered, at any level and even with `--passes`. Instrumentation that must see each access
/// and each branch of the source belongs here.
pub const ON_ENTRY: &[ModuleStep] = &[Whole(ApplyProfile), Whole(ReturnsTwice)];

#[rustfmt::skip]
pub const WHOLE_MODULE: &[ModuleStep] = &[
    Whole(PinStatics),
    Each(Functions::OfUnit, EARLY),
    Each(Functions::OfLink, &[Run(Compact)]),
    Whole(SwitchTables), Whole(CrcTables),
    Whole(OutsideCalls), Whole(Specialize),
    Measure(Moment::BeforeInlining),
    Whole(Inline),
    Each(Functions::Unoptimized, EVIDENTLY_DEAD),
    Whole(InlineOnly), Whole(Unreferenced), Whole(UnpinStatics),
    Whole(ScaleCounts), Whole(CallRanges), Whole(DeclareSincos),
];

/// In place of [`WHOLE_MODULE`] at `-O0`, unless some function must be inlined or asks to be optimized.
pub const UNOPTIMIZED_MODULE: &[ModuleStep] = &[Each(Functions::Unoptimized, EVIDENTLY_DEAD), Whole(OnDemand)];

/// On every module, last. Instrumentation that should see only what inlining has left belongs here.
pub const ON_EXIT: &[ModuleStep] =
    &[Whole(InlineOnly), Whole(Redzones), Whole(StartThreadSanitizer), Measure(Moment::AfterInlining)];

const EVIDENTLY_DEAD: &[Step] = &[Run(Evident), Then(Compact)];

/// Before inlining, so that the inliner sees true sizes.
#[rustfmt::skip]
pub const EARLY: &[Step] = &[
    Run(Evident),
    Run(Scalars), Run(Simplify), Run(Checks), Run(DeadCode), Run(LibraryCalls), Then(Simplify),
    Run(Scalars), Then(Simplify), Then(DeadCode),
    Run(LinearRecursion), Then(Simplify),
    Run(Relax), Run(Predict), Run(ThreadEarly), Then(Simplify), Then(DeadCode),
    Run(Compact),
];

/// After a function's callees have been inlined into it, and before it is inlined into its callers.
#[rustfmt::skip]
pub const AFTER_INLINING: &[Step] = &[
    Run(KnownSizes), Then(Simplify),
    Run(Scalars), Run(Simplify), Run(Checks), Run(DeadCode), Run(Elide), Then(Simplify),
    Run(Scalars), Then(Simplify), Then(DeadCode), Run(Relax),
];

/// On each function that is emitted.
#[rustfmt::skip]
pub const LATE: &[Step] = &[
    Run(ObjectSizes), Then(Simplify), Then(Scalars), Run(Hints), Run(LateChecks), Run(Elide), Run(Simplify),
    Run(LibraryCalls), Then(Simplify), Then(Scalars),
    Run(Unpack), Then(DeadCode), Tidy(Simplify),
    Run(ShareRecursion), Then(Scalars), Then(Simplify),
    Run(TailRecursion), Then(Simplify), Then(DeadCode), Run(InlineRecursion), Then(Simplify),
    Run(Ranges), Then(Simplify),
    Run(Predict), Run(SelectBounds), Then(Simplify), Run(Thread), Then(Simplify), Run(Isolate), Run(DeadAllocations), Run(DeadStores),
    Run(Rotate), Tidy(Simplify), Run(Unroll), Then(Simplify), Then(Scalars), Then(Simplify),
    Run(UnrollArrays), Then(Simplify), Then(Scalars), Then(Simplify), Run(Peel), Then(Simplify), Tidy(DeadCode),
    Run(Widen), Run(Hoist), Repeat(Screen, &[Run(Simplify), Run(Hoist)]),
    Repeat(Unswitch, &[Run(Simplify), Run(DeadCode), Run(Widen), Run(Hoist)]),
    Run(JoinLoads), Run(Idioms), Run(EmptyLoops), Run(Jam), Then(Simplify), Then(DeadCode), Run(Reduce),
    Run(Reciprocals), Run(Recurrences), Run(Sincos),
    Run(ThreadLoops), Run(Unreachable), Tidy(Simplify), Tidy(DeadCode),
    Run(IfConvert), Run(Split), Tidy(Simplify), Run(Vectorize), Then(Simplify),
    Repeat(LastUnroll, &[Run(Simplify), Run(Scalars), Then(Simplify), Run(DeadCode), Run(Hoist)]), Run(Carry),
    Run(PartialUnroll), Then(Simplify),
    Run(ThreadRegions), Run(LastRanges), Then(Simplify),
    Run(CheckAccesses), Run(ReportAccesses),
    Run(Divide), Run(Merge), Tidy(Simplify), Run(Slp), Then(Simplify),
    Run(Countdown), Tidy(DeadCode), Run(Sink), Run(LastChecks),
    Run(GuardFrame), Run(Compact),
];

/// In place of [`LATE`], on a function that asks for no optimization in a unit that is optimized.
pub const UNOPTIMIZED: &[Step] = &[
    Run(Hints),
    Run(LateChecks),
    Run(Evident),
    Run(CheckAccesses),
    Run(ReportAccesses),
    Run(GuardFrame),
    Run(Compact),
];

/// In place of [`LATE`] when `--passes` chooses the rest: what the back end cannot do without.
pub const REQUIRED: &[Step] = &[Run(Hints), Run(CheckAccesses), Run(ReportAccesses), Run(GuardFrame), Run(Compact)];
