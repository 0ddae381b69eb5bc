//! Turns the counts of a training run into probabilities, and gives each function its profile.
//!
//! ```text
//! br %c, b1, b2      with the counts 30 and 10      =>      br %c, b1 ~0.75, b2 ~0.25
//! ```
//!
//! A branch that never ran is left for `predict` to guess.

use super::values::{Targets, promote_switch_value, promote_targets};
use crate::context::Session;
use crate::feedback::Feedback;
use crate::limits::profile::{HOT_COUNT_DIVISOR, LEAST_HOT_COUNT, UNTAKEN_COUNT};
use crate::options::Level;
use crate::pass::Pass;
use weft_gcov::Measured;
use weft_ir::{Block, Function, Module, Profile};

pub fn apply_feedback(session: &mut Session, module: &mut Module) {
    let Some(feedback) = session.options.feedback.take() else { return };
    let hot_count = hot_count(&feedback);

    for (index, measured) in &feedback.functions {
        let func = &mut module.functions[*index];
        if func.own_level().unwrap_or(session.options.level) == Level::O0 {
            continue;
        }

        // A function that `fork` or `longjmp` has returned into may have run without an entry.
        let greatest_count = greatest_count(measured) as f32;
        let calls = (measured.entry as f32).max(greatest_count.min(1.0));
        func.set_profile(Profile { calls, greatest_count, hot_count });
        for block in func.blocks().collect::<Vec<Block>>() {
            set_probabilities(func, block, measured);
        }
    }

    let targets = Targets::new(module, &feedback.targets);
    let promotes =
        |func: &Function| func.profile().is_some() && session.options.for_function(func).enables(Pass::PromoteValues);
    for (index, measured) in &feedback.functions {
        if promotes(&module.functions[*index]) {
            promote_targets(session, module, *index, &measured.indirect_calls, &targets);
            for histogram in &measured.switches {
                promote_switch_value(session, &module.symbols, &mut module.functions[*index], histogram);
            }
        }
    }
}

fn greatest_count(measured: &Measured) -> u64 {
    measured.blocks.values().flatten().copied().fold(measured.entry, u64::max)
}

fn hot_count(feedback: &Feedback) -> f32 {
    let own = feedback.functions.iter().map(|(_, measured)| greatest_count(measured));
    let greatest = own.fold(feedback.greatest_count, u64::max);
    (greatest as f32 / HOT_COUNT_DIVISOR).max(LEAST_HOT_COUNT)
}

fn set_probabilities(func: &mut Function, block: Block, measured: &Measured) {
    if func.outgoing(block).len() < 2 {
        return;
    }
    let edges = func.outgoing(block).to_vec();
    let Some(counts) = edges.iter().map(|&edge| measured.edges[edge]).collect::<Option<Vec<u64>>>() else { return };
    if counts.iter().all(|&count| count == 0) {
        return;
    }

    let weights = counts.iter().map(|&count| (count as f32).max(UNTAKEN_COUNT));
    let total: f32 = weights.clone().sum();
    for (edge, weight) in edges.into_iter().zip(weights) {
        func.set_probability(edge, Some(weight / total));
    }
}
