//! The one table of passes, and the order in which they run.

use crate::changed::Changed;
use crate::context::Context;
use crate::options::Level::{self, O0, O1, O2, Os};
use crate::supervise::{compact, supervise};
use crate::switch_tables;
use weft_ir::Function;

pub struct Pass {
    pub name: &'static str,
    /// The lowest level at which it runs.
    from: Level,
    /// GCC's `-f` flags that turn it on and off.
    flags: &'static [&'static str],
    run: fn(&mut Function, &mut Context<'_>) -> Changed,
}

/// Defines a constant for each pass, and `PASSES`, the list of them all.
macro_rules! passes {
    ($($constant:ident $name:literal $from:ident [$($flag:literal),*] $run:path;)*) => {
        $(pub const $constant: &Pass = &Pass { name: $name, from: $from, flags: &[$($flag),*], run: $run };)*
        const PASSES: &[&Pass] = &[$($constant),*];
    };
}

passes! {
    SCALARS "scalars" O1 ["tree-sra"] crate::scalars::replace_scalars;
    SIMPLIFY "simplify" O1 ["tree-fre"] crate::simplify::simplify;
    KNOWN_SIZES "known-sizes" O1 [] crate::object_size::settle_known_sizes;
    OBJECT_SIZES "object-sizes" O1 [] crate::object_size::settle_object_sizes;
    HINTS "hints" O0 [] crate::hints::settle_hints;
    EVIDENT "evident" O0 [] crate::ranges::evident::decide_evident_branches;
    DEAD_CODE "dead-code" O1 ["tree-dce"] crate::dead_code::remove_dead_code;
    DEAD_STORES "dead-stores" O1 ["tree-dse"] crate::dead_stores::remove_dead_stores;
    ELIDE "elide" O1 [] crate::elide::elide_copies;
    JOIN_LOADS "join-loads" Os ["tree-pre"] crate::join_loads::forward_loads_at_joins;
    MERGE "merge" Os ["store-merging"] crate::merge::merge_accesses;
    DIVIDE "divide" O1 [] crate::divide::expand_divisions;
    UNREACHABLE "unreachable" O1 [] crate::unreachable::drop_impossible_branches;
    SINK "sink" O1 ["tree-sink"] crate::sink::sink;
    RELAX "relax" O1 [] crate::relax::relax_promises;
    RANGES "ranges" O1 ["tree-vrp"] crate::ranges::propagate::propagate_ranges;
    LAST_RANGES "last-ranges" Os [] crate::ranges::propagate::propagate_ranges_last;
    PREDICT "predict" O1 ["guess-branch-probability"] crate::predict::predict;
    ROTATE "rotate" O1 ["tree-ch"] crate::loops::rotate::rotate_loops;
    HOIST "hoist" O1 ["tree-loop-im", "move-loop-invariants"] crate::loops::hoist::hoist_invariants;
    UNROLL "unroll" O1 ["peel-loops"] crate::loops::unroll::unroll_small_loops;
    IDIOMS "idioms" O2 ["tree-loop-distribute-patterns"] crate::loops::idioms::replace_idioms;
    EMPTY_LOOPS "empty-loops" O1 [] crate::loops::empty::delete_empty_loops;
    WIDEN "widen" O1 ["tree-loop-ivcanon"] crate::loops::widen::widen_counters;
    REDUCE "reduce" O1 ["ivopts"] crate::loops::reduce::reduce_strength;
    COUNTDOWN "countdown" O1 [] crate::loops::countdown::test_after_step;
    VECTORIZE "vectorize" O2 ["tree-vectorize", "tree-loop-vectorize"] crate::loops::vectorize::vectorize_loops;
    THREAD "thread" O1 ["thread-jumps"] crate::paths::thread::thread_jumps;
    THREAD_EARLY "thread-early" Os [] crate::paths::thread::thread_jumps_early;
    THREAD_LOOPS "thread-loops" O1 [] crate::paths::thread::thread_jumps_through_loops;
    SPLIT "split" O2 ["split-paths"] crate::paths::split::split_paths;
    ISOLATE "isolate" O2 ["isolate-erroneous-paths-dereference"] crate::paths::isolate::isolate_erroneous_paths;
    IF_CONVERT "if-convert" O1 ["if-conversion"] crate::flatten::if_convert;
}

#[derive(Clone, Copy)]
pub enum Step {
    Run(&'static Pass),
    /// Runs only if some other pass has changed the function since it last ran in this stage.
    Tidy(&'static Pass),
    /// Runs only if the step before it changed the function.
    Then(&'static Pass),
}

use Step::{Run, Then, Tidy};

/// Before inlining, so that the inliner sees true sizes.
///
/// Here and after inlining, `RELAX` stands between the making of SSA values and the first question about their ranges.
#[rustfmt::skip]
pub const EARLY: &[Step] = &[
    // Unused functions go before the late passes run, so a call that links at -O0 must not wait for those.
    Run(EVIDENT),
    Run(SCALARS), Run(SIMPLIFY), Run(DEAD_CODE),
    Run(SCALARS), Then(SIMPLIFY), Then(DEAD_CODE),
    Run(RELAX), Run(PREDICT), Run(THREAD_EARLY), Then(SIMPLIFY), Then(DEAD_CODE),
];

/// After a function's callees have been inlined into it, and before it is inlined into its callers.
#[rustfmt::skip]
pub const AFTER_INLINING: &[Step] = &[
    Run(KNOWN_SIZES), Then(SIMPLIFY),
    Run(SCALARS), Run(SIMPLIFY), Run(DEAD_CODE), Run(ELIDE), Then(SIMPLIFY),
    Run(SCALARS), Then(SIMPLIFY), Then(DEAD_CODE), Run(RELAX),
];

/// On each function that is emitted.
#[rustfmt::skip]
pub const LATE: &[Step] = &[
    Run(OBJECT_SIZES), Then(SIMPLIFY), Then(SCALARS), Run(HINTS), Run(ELIDE), Run(SIMPLIFY),
    Run(RANGES), Then(SIMPLIFY),
    Run(PREDICT), Run(THREAD), Then(SIMPLIFY), Run(ISOLATE), Run(DEAD_STORES),
    Run(ROTATE), Tidy(SIMPLIFY), Run(UNROLL), Then(SIMPLIFY), Then(SCALARS), Then(SIMPLIFY), Tidy(DEAD_CODE),
    Run(WIDEN), Run(HOIST), Run(JOIN_LOADS), Run(IDIOMS), Run(EMPTY_LOOPS), Run(REDUCE),
    Run(THREAD_LOOPS), Run(UNREACHABLE), Tidy(SIMPLIFY), Tidy(DEAD_CODE),
    Run(IF_CONVERT), Run(SPLIT), Then(SIMPLIFY), Run(VECTORIZE), Then(SIMPLIFY), Then(UNROLL), Then(SIMPLIFY),
    Run(LAST_RANGES), Then(SIMPLIFY),
    Run(DIVIDE), Run(MERGE), Tidy(SIMPLIFY), Run(COUNTDOWN), Tidy(DEAD_CODE), Run(SINK),
];

/// In place of [`LATE`], on a function that asks for no optimization in a unit that is optimized.
pub const UNOPTIMIZED: &[Step] = &[Run(HINTS), Run(EVIDENT)];

/// What the back end needs even when `--passes` chooses the rest.
pub const REQUIRED: &[Step] = &[Run(HINTS)];

/// The name that stands for the inliner, which works on the whole module, in `--passes`.
pub const INLINE: &str = "inline";

/// The name under which learning what a function reads and writes is turned off.
pub const SUMMARIES: &str = "summaries";

/// The names that `--passes` takes.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name).chain([INLINE, switch_tables::NAME])
}

/// Each of GCC's `-f` flags that switches a pass, with that pass.
pub fn pass_flags() -> impl Iterator<Item = (&'static str, &'static str)> {
    let on_modules = [
        ("inline", INLINE),
        ("tree-switch-conversion", switch_tables::NAME),
        ("ipa-modref", SUMMARIES),
        ("ipa-pure-const", SUMMARIES),
    ];
    PASSES.iter().flat_map(|pass| pass.flags.iter().map(|&flag| (flag, pass.name))).chain(on_modules)
}

/// The pass that `-fFLAG` and `-fno-FLAG` switch.
pub fn pass_for_flag(flag: &str) -> Option<&'static str> {
    pass_flags().find(|row| row.0 == flag).map(|row| row.1)
}

pub fn switch_named(name: &str) -> Option<&'static str> {
    pass_names().chain([SUMMARIES]).find(|&known| known == name)
}

pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name)
}

/// A large function is renumbered once it has grown by one value in this many.
const MOST_STRAYS: usize = 8;

pub fn run_stage(stage: &[Step], func: &mut Function, cx: &mut Context<'_>) {
    let (mut up_to_date, mut last): (Vec<&str>, _) = (Vec::new(), Changed::Nothing);
    let mut tidy_size = func.value_count();
    for &step in stage {
        let (pass, is_due) = match step {
            Run(pass) => (pass, true),
            Tidy(pass) => (pass, !up_to_date.contains(&pass.name)),
            Then(pass) => (pass, last.is_something()),
        };
        last = Changed::Nothing;
        if is_due && cx.options.enables(pass.name, pass.from) {
            last = pass.apply(func, cx);
            if last.is_something() {
                up_to_date.clear();
            }
            up_to_date.push(pass.name);
            // New values are numbered last, far from their neighbours.
            if func.is_large() && func.value_count() > tidy_size + tidy_size / MOST_STRAYS {
                compact(func, cx);
                tidy_size = func.value_count();
            }
        }
    }
}

impl Pass {
    pub fn apply(&self, func: &mut Function, cx: &mut Context<'_>) -> Changed {
        cx.baseline.set(func.revision());
        let claimed = supervise(self.name, func, cx, self.run);
        if cx.options.verify_each {
            let counted = Changed::between(cx.baseline.get(), func.revision());
            assert!(claimed >= counted, "{} changed {counted:?}, but says {claimed:?}", self.name);
        }
        claimed
    }
}
