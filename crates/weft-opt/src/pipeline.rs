//! The one table of passes, and the order in which they run.

use crate::context::{Changed, Context};
use crate::options::Level::{self, O1, O2};
use std::time::Instant;
use weft_base::activity;
use weft_ir::{Function, print_function, verify};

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
        $(const $constant: &Pass = &Pass { name: $name, from: $from, flags: &[$($flag),*], run: $run };)*
        const PASSES: &[&Pass] = &[$($constant),*];
    };
}

passes! {
    DEAD_CODE "dead-code" O1 ["tree-dce"] crate::dead_code::remove_dead_code;
    PREDICT "predict" O1 ["guess-branch-probability"] crate::predict::predict;
    ROTATE "rotate" O1 ["tree-ch"] crate::loops::rotate::rotate_loops;
    HOIST "hoist" O1 ["tree-loop-im", "move-loop-invariants"] crate::loops::hoist::hoist_invariants;
    UNROLL "unroll" O1 ["peel-loops"] crate::loops::unroll::unroll_small_loops;
    IDIOMS "idioms" O2 ["tree-loop-distribute-patterns"] crate::loops::idioms::replace_idioms;
    WIDEN "widen" O1 ["tree-loop-ivcanon"] crate::loops::widen::widen_counters;
    REDUCE "reduce" O1 ["ivopts"] crate::loops::reduce::reduce_strength;
    IF_CONVERT "if-convert" O1 ["if-conversion"] crate::flatten::if_convert;
}

#[derive(Clone, Copy)]
pub enum Step {
    Run(&'static Pass),
    /// Runs only if some other pass has changed the function since it last ran in this stage.
    Tidy(&'static Pass),
}

use Step::{Run, Tidy};

/// Before inlining, so that the inliner sees true sizes.
pub const EARLY: &[Step] = &[Run(DEAD_CODE)];

/// After a function's callees have been inlined into it, and before it is inlined into its callers.
pub const AFTER_INLINING: &[Step] = &[Tidy(DEAD_CODE)];

/// On each function that is emitted.
pub const LATE: &[Step] = &[
    Run(PREDICT),
    Run(ROTATE),
    Run(UNROLL),
    Run(WIDEN),
    Run(HOIST),
    Run(IDIOMS),
    Run(REDUCE),
    Run(IF_CONVERT),
    Tidy(DEAD_CODE),
];

/// The name that stands for the inliner, which works on the whole module, in `--passes`.
pub const INLINE: &str = "inline";

/// The names that `--passes` takes.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name).chain([INLINE])
}

/// The pass that `-fFLAG` and `-fno-FLAG` switch.
pub fn pass_for_flag(flag: &str) -> Option<&'static str> {
    let found = PASSES.iter().find(|pass| pass.flags.contains(&flag));
    found.map(|pass| pass.name).or((flag == INLINE).then_some(INLINE))
}

pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name)
}

pub fn run_stage(stage: &[Step], func: &mut Function, cx: &mut Context<'_>) {
    let mut up_to_date: Vec<&str> = Vec::new();
    for &step in stage {
        let (Run(pass) | Tidy(pass)) = step;
        if !cx.options.enables(pass.name, pass.from) || matches!(step, Tidy(_)) && up_to_date.contains(&pass.name) {
            continue;
        }
        if pass.apply(func, cx) == Changed::Yes {
            up_to_date.clear();
        }
        up_to_date.push(pass.name);
    }
}

impl Pass {
    pub fn apply(&self, func: &mut Function, cx: &mut Context<'_>) -> Changed {
        supervise(self.name, func, cx, self.run)
    }
}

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
