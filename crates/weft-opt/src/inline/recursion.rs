//! Summaries of recursive functions, by iteration to a fixed point.
//!
//! ```c
//! static void count(const struct tree *t, int *n) {    // writes 4 bytes of argument 1, and keeps neither argument
//!     if (t) { ++*n; count(t->left, n); count(t->right, n); }
//! }
//! ```
//!
//! Each function of a cycle is first assumed to touch nothing and to keep nothing. Its summary is inferred under that
//! assumption, which is then weakened to cover what was found. Once no inference finds more, the assumptions hold by
//! induction over the depth of the calls. That says nothing about whether the recursion ends, so no function gains
//! `returns`, `pure` or `const` here, and no call of one is deleted.

use super::bodies::Bodies;
use crate::call_graph::direct_calls;
use crate::context::Session;
use crate::globals::Globals;
use crate::infer::infer_summary;
use crate::limits::inline::CYCLE_SWEEPS;
use crate::summary::{Detail, Regions, Summary};
use crate::supervise::supervise;
use rustc_hash::FxHashMap;
use weft_ir::{Function, Symbol, Symbols};

/// A function whose summary is being assumed.
struct Member {
    index: usize,
    symbol: Symbol,
    /// What holds without any assumption.
    proven: Summary,
    proven_globals: Globals,
    /// The number of the inference that last looked at it.
    inferred_at: Option<usize>,
}

/// The members must have been summarized once, each with the worst assumed of the calls that close the cycle.
pub fn summarize_cycle(bodies: &mut Bodies, cycle: usize, session: &mut Session, symbols: &Symbols) {
    let mut members = Vec::new();
    for &index in &bodies.graph.cycles[cycle].members {
        let Some(func) = &bodies.functions[index] else { continue };
        let summary = session.summaries.of(func.symbol);
        if summary.is_inferred() && !summary.returns && summary.writes == Regions::Anything {
            members.push(assume_the_best(session, index, func.symbol));
        }
    }

    if !reach_fixed_point(bodies, &mut members, session, symbols) {
        for member in members {
            session.summaries.set(member.symbol, member.proven, member.proven_globals);
        }
    }
}

fn assume_the_best(session: &mut Session, index: usize, symbol: Symbol) -> Member {
    let proven = session.summaries.of(symbol).clone();
    let proven_globals = session.summaries.take_globals(symbol);

    let assumed = session.summaries.of_mut(symbol);
    assumed.reads = Regions::none();
    assumed.writes = Regions::none();
    assumed.borrowed_arguments = u32::MAX;
    Member { index, symbol, proven, proven_globals, inferred_at: None }
}

/// False if it gives up, and the assumptions must be withdrawn.
fn reach_fixed_point(bodies: &mut Bodies, members: &mut [Member], session: &mut Session, symbols: &Symbols) -> bool {
    let has_several = members.len() > 1;
    // By function: the number of the inference that last weakened its summary.
    let mut weakened_at = FxHashMap::default();
    let mut inferences = 0;

    for _ in 0..CYCLE_SWEEPS {
        let mut is_stable = true;
        for member in members.iter_mut() {
            let func = bodies.functions[member.index].as_mut().expect("a finished member");
            if member.inferred_at.is_some_and(|time| !has_weakened_callee(func, &weakened_at, time)) {
                continue;
            }

            let (found, globals) = session
                .with_context(func, symbols, |func, cx| supervise("summarize", func, cx, |f, cx| infer_summary(f, cx)));
            // That would spread to every member, and leave too little to be worth more walks.
            if has_several && found.writes == Regions::Anything {
                return false;
            }

            // A pointer that moves with each call would bring new bytes for ever.
            let detail = if member.inferred_at.is_none() { Detail::Bytes } else { Detail::Objects };
            inferences += 1;
            member.inferred_at = Some(inferences);
            if session.summaries.weaken(member.symbol, &found, &globals, detail) {
                weakened_at.insert(member.symbol, inferences);
                is_stable = false;
            }
        }
        if is_stable {
            return true;
        }
    }
    false
}

fn has_weakened_callee(func: &Function, weakened_at: &FxHashMap<Symbol, usize>, since: usize) -> bool {
    direct_calls(func).any(|(_, callee)| weakened_at.get(&callee).is_some_and(|&time| time >= since))
}
