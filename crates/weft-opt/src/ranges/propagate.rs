//! Value range propagation: folds what ranges and relations decide, and makes operations cheaper where they allow.
//!
//! ```text
//!     br (ult %i, 10), body, out                 br (ult %i, 10), body, out
//! body:                                      body:
//!     %half = sdiv %i, 2              =>         %half = udiv %i, 2
//!     br (slt %half, 5), yes, no                 jump yes
//! ```
//!
//! Comparisons, branches and overflow checks fold; switches lose cases; masks, extensions, minima and maxima that
//! change nothing go; divisions become unsigned or narrower. Everything is decided on the unchanged function, in one
//! walk that skips the blocks which decided branches have cut off.

use super::edit::Edit;
use super::plan::{Planner, Run};
use crate::changed::Changed;
use crate::context::Context;
use crate::cost::tapered;
use crate::limits::ranges::{
    BASE_LAST_RANGE_STEPS, BASE_RANGE_STEPS, FULL_RATE_INSTRUCTIONS, LAST_RANGE_STEPS_PER_HUNDRED,
    RANGE_STEPS_PER_HUNDRED, RANGE_STEPS_PER_SUCCESS,
};
use cranelift_entity::EntityRef;
use weft_ir::{Dominators, Function};

pub fn propagate_ranges(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    propagate(func, cx, Run::First)
}

/// For after the loop passes.
pub fn propagate_ranges_last(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    propagate(func, cx, Run::Last)
}

fn propagate(func: &mut Function, cx: &mut Context<'_>, run: Run) -> Changed {
    let dominators = cx.analyses.dominators(func);
    let mut needs_clean_up = false;
    for edit in plan(func, cx, &dominators, run) {
        needs_clean_up |= edit.apply(func, cx);
    }

    if needs_clean_up {
        // Parameters that became constants are dropped from their blocks.
        for &block in dominators.order() {
            func.retain_parameters(block, |_| true);
        }
        func.remove_unreachable_blocks();
    }
    // A new promise leaves nothing to clean up.
    cx.disregard_edits(func);
    Changed::Graph.only_if(needs_clean_up)
}

/// What the walk has done so far, which is what it earns steps by.
#[derive(Default)]
struct Progress {
    instructions: u64,
    decided_branches: u64,
}

/// What the budget leaves room for in one block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Affordable {
    Nothing,
    CheaperOperations,
    Everything,
}

fn affordable(planner: &Planner<'_>, progress: &Progress) -> Affordable {
    let (base, per_hundred, successes) = match planner.run {
        Run::First => (BASE_RANGE_STEPS, RANGE_STEPS_PER_HUNDRED, planner.edits.len() as u64),
        Run::Last => (BASE_LAST_RANGE_STEPS, LAST_RANGE_STEPS_PER_HUNDRED, progress.decided_branches),
    };
    let granted = base + RANGE_STEPS_PER_SUCCESS * successes;
    let earned = per_hundred * tapered(progress.instructions, FULL_RATE_INSTRUCTIONS) / 100;

    // The last run keeps half of what instructions earn for making operations cheaper.
    let spent = planner.ranges.work().steps();
    if spent >= granted + earned {
        Affordable::Nothing
    } else if planner.run == Run::Last && spent >= granted + earned / 2 {
        Affordable::CheaperOperations
    } else {
        Affordable::Everything
    }
}

fn plan(func: &Function, cx: &mut Context<'_>, dominators: &Dominators, run: Run) -> Vec<Edit> {
    let mut planner = Planner::new(func, cx.symbols, cx.ranges(func, dominators), run);
    let mut progress = Progress::default();
    let mut is_reached = vec![false; func.block_count()];
    is_reached[func.entry().index()] = true;

    for &block in dominators.order() {
        if !is_reached[block.index()] {
            continue;
        }
        let taken = match affordable(&planner, &progress) {
            Affordable::Everything => planner.plan_block(block),
            Affordable::CheaperOperations => {
                planner.plan_cheaper_operations(block);
                None
            }
            Affordable::Nothing => None,
        };

        progress.instructions += func.instructions(block).count() as u64;
        progress.decided_branches += u64::from(taken.is_some());
        for &edge in func.outgoing(block) {
            is_reached[func.target(edge).index()] |= taken.is_none_or(|taken| taken == edge);
        }
    }

    let work = planner.ranges.work();
    cx.count("index entries", work.entries);
    cx.count("evaluations", work.evaluations);
    cx.count("recomputations", work.recomputations);
    cx.count("proof goals", work.goals);
    planner.edits
}
