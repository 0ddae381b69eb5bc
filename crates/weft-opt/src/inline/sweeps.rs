//! Runs the two sweeps over the module, with the functions of each step in parallel.

use super::bodies::Bodies;
use super::bottom_up::{inline_all_callees, inline_small_callees};
use super::recursion::summarize_cycle;
use super::speculation::{Speculator, inline_likely_targets};
use super::top_down::{inline_planned_callees, plan};
use crate::changed::Changed;
use crate::context::{Context, Session};
use crate::infer::infer_summary;
use crate::pass::Pass;
use crate::references::References;
use crate::supervise::{compact, supervise};
use crate::workers::{self, Workers};
use weft_ir::{Attributes, CodeFlags, Function, Module, Op, Symbols, Value};

/// What is run on a function into which something was inlined.
pub type CleanUp<'a> = &'a (dyn Fn(&mut Function, &mut Context<'_>) + Sync);

/// The bodies must be compact, and stay so.
pub fn inline_module(session: &mut Session, module: &mut Module, workers: &dyn Workers, clean_up: CleanUp<'_>) {
    let mut bodies = Bodies::take_from(module);
    let mut next_cycle = 0;
    for (number, level) in bodies.graph.levels.clone().iter().enumerate() {
        finish_level(&mut bodies, level, session, &module.symbols, workers, clean_up);
        while bodies.graph.cycles.get(next_cycle).is_some_and(|cycle| cycle.level == number) {
            summarize_cycle(&mut bodies, next_cycle, session, &module.symbols);
            next_cycle += 1;
        }
    }

    let references = References::new(module, bodies.functions.iter().flatten());
    let emitted = sweep_top_down(&mut bodies, &references, session, module, workers, clean_up);
    speculate(&mut bodies, &references, &emitted, session, &module.symbols, clean_up);
    module.functions.extend(bodies.functions.into_iter().flatten());
}

/// One step of the bottom-up sweep: inlines into the functions of one level, and summarizes them for their callers.
fn finish_level(
    bodies: &mut Bodies,
    level: &[usize],
    session: &mut Session,
    symbols: &Symbols,
    workers: &dyn Workers,
    clean_up: CleanUp<'_>,
) {
    let taken = level.iter().filter_map(|&index| bodies.functions[index].take()).collect();
    let finished = workers::map(workers, taken, |mut func: Function| {
        let (estimate, summary) = session.with_context(&mut func, symbols, |func, cx| {
            if cx.symbols[func.symbol].has(Attributes::FLATTEN) {
                inline_and_clean_up(func, cx, clean_up, |func, cx| inline_all_callees(bodies, func, cx));
            }
            inline_and_clean_up(func, cx, clean_up, |func, cx| inline_small_callees(bodies, func, cx));
            supervise("summarize", func, cx, |func, cx| (bodies.estimate(func, cx), infer_summary(func, cx)))
        });
        (func, estimate, summary)
    });

    for (&index, (func, estimate, (summary, globals))) in level.iter().zip(finished) {
        session.summaries.set(func.symbol, summary, globals);
        bodies.functions[index] = Some(func);
        bodies.estimates[index] = Some(estimate);
    }
}

/// Returns the functions that will be emitted.
fn sweep_top_down(
    bodies: &mut Bodies,
    references: &References,
    session: &Session,
    module: &Module,
    workers: &dyn Workers,
    clean_up: CleanUp<'_>,
) -> Vec<usize> {
    let decisions = plan(bodies, &session.context(&module.symbols), references);

    let mut hosts = Vec::new();
    let mut taken = Vec::new();
    for (index, decision) in decisions.iter().enumerate() {
        if decision.has_inlined_callee {
            let body = &mut bodies.functions[index];
            // A host that is also inlined elsewhere must stay readable.
            taken.extend(if decision.is_inlined { body.clone() } else { body.take() });
            hosts.push(index);
        }
    }

    let finished = workers::map(workers, taken, |mut func: Function| {
        session.with_context(&mut func, &module.symbols, |func, cx| {
            inline_and_clean_up(func, cx, clean_up, |func, cx| inline_planned_callees(bodies, &decisions, func, cx));
        });
        func
    });
    for (index, func) in hosts.into_iter().zip(finished) {
        // Its old estimate no longer describes it.
        bodies.estimates[index] = None;
        bodies.functions[index] = Some(func);
    }
    (0..decisions.len()).filter(|&index| decisions[index].is_emitted).collect()
}

/// Inlines the likely targets of indirect calls. Each is copied as it was before this step.
fn speculate(
    bodies: &mut Bodies,
    references: &References,
    emitted: &[usize],
    session: &Session,
    symbols: &Symbols,
    clean_up: CleanUp<'_>,
) {
    let speculator = Speculator::new(bodies, symbols, references, emitted);
    if !speculator.has_any_target() {
        return;
    }

    let mut finished = Vec::new();
    for &index in emitted {
        let Some(original) = &bodies.functions[index] else { continue };
        let planned = session.examine(original, symbols, |cx| {
            cx.pass = Pass::Speculate.name();
            speculator.plan(original, cx)
        });
        if planned.is_empty() {
            continue;
        }

        let mut func = original.clone();
        session.with_context(&mut func, symbols, |func, cx| {
            inline_and_clean_up(func, cx, clean_up, |func, cx| inline_likely_targets(bodies, &planned, func, cx));
        });
        finished.push((index, func));
    }
    for (index, func) in finished {
        bodies.functions[index] = Some(func);
    }
}

fn inline_and_clean_up(
    func: &mut Function,
    cx: &mut Context<'_>,
    clean_up: CleanUp<'_>,
    inline: impl FnOnce(&mut Function, &mut Context<'_>) -> Changed,
) {
    if supervise("inline", func, cx, inline) == Changed::Nothing {
        return;
    }

    // The slots of an inlined body have just been given lifetimes, by which the back end would let them share room.
    if func.code_options.has(CodeFlags::NO_SLOT_REUSE) {
        let ends: Vec<Value> = func.instructions_with(Op::EndLifetime).collect();
        for end in ends {
            func.remove(end);
        }
    }
    clean_up(func, cx);
    compact(func, cx);
}
