//! Decides on every loop of a function, and only then changes it.

use super::accesses::UnknownSteps;
use super::best_element::carry_best_element;
use super::body::Body;
use super::candidate::Candidate;
use super::emit::emit_vector_loops;
use super::plan::{LoopPlan, Planner};
use super::refusal::Refusal;
use super::screen::{back_edges, screen};
use super::uniforms::find_uniforms;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::Copier;
use crate::copier::growth::Allowance;
use crate::loops::evolution::Evolution;
use crate::loops::nest::{Nest, may_have_loop};
use crate::options::Level;
use weft_ir::{Function, Loc, Loop, Loops, Op};
use weft_range::Ranges;

pub fn vectorize_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.code_options.avoids_vectors() || !may_have_loop(func) || !screen_all(func, cx) {
        return Changed::Nothing;
    }
    let Some(mut nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut bodies = find_bodies(func, cx, &nest);
    let mut changed = Changed::Nothing;
    for body in bodies.iter().filter_map(|(_, body)| body.as_ref().ok()) {
        if carry_best_element(func, cx, body) {
            changed = Changed::Graph;
        }
    }
    if changed != Changed::Nothing {
        bodies = find_bodies(func, cx, &nest);
    }

    let candidates = find_candidates(func, cx, &mut nest, bodies);
    let plans = plan_all(func, cx, &nest, candidates);
    if plans.is_empty() {
        return changed;
    }

    let mut copier = Copier::new(func);
    for (candidate, plan) in &plans {
        emit_vector_loops(&mut copier, candidate, plan);
    }
    copier.finish(cx);
    Changed::Graph
}

/// Whether any loop passes [`screen`]. It has no preheader yet, because most functions get no further.
fn screen_all(func: &Function, cx: &mut Context<'_>) -> bool {
    let loops = cx.analyses.loops(func);
    let mut has_passed = false;
    for of in loops.inner_first().filter(|&of| loops.height(of) == 0) {
        match screen(func, cx, &loops, of) {
            Ok(()) => has_passed = true,
            Err(refusal) => remark_on_refusal(cx, location_of(func, &loops, of), refusal),
        }
    }
    has_passed
}

/// That of the test at the loop's end.
fn location_of(func: &Function, loops: &Loops, of: Loop) -> Loc {
    let latch = back_edges(func, loops, of).next().map_or(loops.header(of), |edge| func.source(edge));
    let is_test = func.op(func.end_of(latch)) == Op::Branch;
    func.location(func.end_of(if is_test { latch } else { loops.header(of) }))
}

fn remark_on_refusal(cx: &mut Context<'_>, location: Loc, refusal: Refusal) {
    cx.remark_missed(location, || format!("not vectorized: {refusal}"));
}

fn find_bodies(func: &Function, cx: &Context<'_>, nest: &Nest) -> Vec<(Loop, Result<Body, Refusal>)> {
    let use_counts = cx.analyses.use_counts(func);
    let screened = nest.innermost().filter(|&of| screen(func, cx, &nest.loops, of).is_ok());
    screened.map(|of| (of, Body::of(func, nest, of, &use_counts))).collect()
}

/// The hottest first, since the allowance may not last.
fn find_candidates(
    func: &Function,
    cx: &mut Context<'_>,
    nest: &mut Nest,
    bodies: Vec<(Loop, Result<Body, Refusal>)>,
) -> Vec<(Loop, Candidate)> {
    let unknown_steps = if cx.options.level == Level::O3 { UnknownSteps::SupposeOne } else { UnknownSteps::Refuse };
    let mut candidates = Vec::new();
    for (of, body) in bodies {
        let candidate = body.and_then(|body| {
            let uniforms = find_uniforms(func, &cx.analyses, &body);
            nest.suppose_invariant(of, &uniforms);
            Candidate::of(&Evolution { func, nest, of }, &cx.analyses.aliases(func), body, uniforms, unknown_steps)
        });
        match candidate {
            Ok(candidate) => candidates.push((of, candidate)),
            Err(refusal) => remark_on_refusal(cx, location_of(func, &nest.loops, of), refusal),
        }
    }

    if candidates.len() > 1 {
        let frequencies = cx.analyses.frequencies(func);
        let frequency = |(of, _): &(Loop, Candidate)| frequencies.of(nest.loops.header(*of));
        candidates.sort_by(|one, other| frequency(other).total_cmp(&frequency(one)));
    }
    candidates
}

/// The plans that are to be carried out.
fn plan_all(
    func: &Function,
    cx: &mut Context<'_>,
    nest: &Nest,
    candidates: Vec<(Loop, Candidate)>,
) -> Vec<(Candidate, LoopPlan)> {
    // Threading must not use up what these loops need. At `-O3` it is enough that each grows by a bounded amount.
    let mut allowance = Allowance::default();
    let mut ranges = None;
    let mut plans = Vec::new();
    for (of, candidate) in candidates {
        let location = location_of(func, &nest.loops, of);
        match plan_loop(func, cx, nest, &candidate, &mut ranges) {
            Err(refusal) => remark_on_refusal(cx, location, refusal),
            Ok(plan) if cx.options.level != Level::O3 && !allowance.take(func, plan.growth(&candidate)) => {
                remark_on_refusal(cx, location, Refusal::AllowanceSpent);
            }
            Ok(plan) if cx.spend("loops vectorized") => {
                cx.remark(location, || format!("vectorized {} iterations at a time", plan.stages[0].factor));
                plans.push((candidate, plan));
            }
            Ok(_) => {}
        }
    }
    plans
}

/// The range engine is built only when some loop gets far enough to ask it.
fn plan_loop<'a, 'cx: 'a>(
    func: &'a Function,
    cx: &Context<'cx>,
    nest: &'a Nest,
    candidate: &Candidate,
    ranges: &mut Option<Ranges<'a>>,
) -> Result<LoopPlan, Refusal> {
    if cx.options.level != Level::O3 {
        if candidate.is_likely_to_end_soon(func) {
            return Err(Refusal::ShortSearch);
        }
        if candidate.is_unrolled_copy(func) {
            return Err(Refusal::ShortCopy);
        }
    }

    let ranges = ranges.get_or_insert_with(|| cx.ranges(func, &nest.dominators));
    let most_iterations = ranges.max_trips(candidate.body.header()).and_then(|back_edges| back_edges.checked_add(1));
    Planner::new(func, cx, candidate, most_iterations, &mut |value, point| ranges.at(value, point)).plan()
}
