//! The range pass: folds what ranges and relations decide, and makes operations cheaper where they allow.
//!
//! Comparisons, branches and overflow checks fold; switches lose cases; masks, extensions, minima and
//! maxima that change nothing go; divisions become unsigned or narrower. Everything is decided on the
//! unchanged function, in one walk that skips the blocks which decided branches have cut off.

use super::plan::Planner;
use crate::changed::Changed;
use crate::context::Context;
use crate::cost::tapered;
use cranelift_entity::EntityRef;
use weft_ir::Function;

/// A run may use so many steps, more for the instructions passed, and more for each success.
struct Budget {
    base: u64,
    per_hundred_instructions: u64,
}

const FIRST_RUN: Budget = Budget { base: 50_000, per_hundred_instructions: 500 };
/// It finds little, and only a decided branch counts as a success.
const LAST_RUN: Budget = Budget { base: 200, per_hundred_instructions: 12 };
const STEPS_PER_SUCCESS: u64 = 150;
/// So many earn steps at the full rate.
const FULL_INSTRUCTIONS: u64 = 16_000;

pub fn propagate_ranges(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    run(func, cx, false)
}

/// For after the loop passes.
pub fn propagate_ranges_last(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    run(func, cx, true)
}

fn run(func: &mut Function, cx: &mut Context<'_>, is_last_run: bool) -> Changed {
    let dominators = cx.analyses.dominators(func);
    let mut planner = Planner {
        func,
        ranges: cx.ranges(func, &dominators),
        edits: Vec::new(),
        decided: Vec::new(),
        symbols: cx.symbols,
        compares_addresses: false,
        has_exclusive_pointers: None,
        tries_tests: true,
        is_last_run,
    };
    let mut is_reached = vec![false; func.block_count()];
    is_reached[func.entry().index()] = true;
    let (budget, mut passed, mut decided) = (if is_last_run { LAST_RUN } else { FIRST_RUN }, 0, 0);
    for &block in dominators.order() {
        if !is_reached[block.index()] {
            continue;
        }
        let work = planner.ranges.work();
        let steps = work.evaluations + work.recomputations + work.goals;
        let granted = budget.base + STEPS_PER_SUCCESS * if is_last_run { decided } else { planner.edits.len() as u64 };
        let earned = budget.per_hundred_instructions * tapered(passed, FULL_INSTRUCTIONS) / 100;
        let is_affordable = steps < granted + earned;
        // The last run keeps half of what instructions earn for making operations cheaper.
        planner.tries_tests = if is_last_run { steps < granted + earned / 2 } else { is_affordable };
        if planner.tries_tests {
            planner.parameters(block);
        }
        for instruction in func.instructions(block) {
            passed += 1;
            if is_affordable {
                planner.instruction(instruction);
            }
        }
        let taken = if planner.tries_tests { planner.terminator(block) } else { None };
        decided += u64::from(taken.is_some());
        let open = func.outgoing(block).iter().filter(|&&edge| taken.is_none_or(|taken| taken == edge));
        open.for_each(|&edge| is_reached[func.target(edge).index()] = true);
    }
    let (work, edits) = (planner.ranges.work(), planner.edits);
    drop(planner.ranges);
    cx.count("index entries", work.entries);
    cx.count("evaluations", work.evaluations);
    cx.count("recomputations", work.recomputations);
    cx.count("proof goals", work.goals);
    let changed = edits.into_iter().fold(false, |changed, edit| edit.apply(func, cx) | changed);
    if changed {
        dominators.order().iter().for_each(|&block| func.retain_parameters(block, |_| true));
        func.remove_unreachable_blocks();
    }
    // A new promise leaves nothing to clean up.
    cx.disregard_edits(func);
    Changed::Graph.only_if(changed)
}
