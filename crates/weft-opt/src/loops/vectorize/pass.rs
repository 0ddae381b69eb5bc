//! Decides on every loop of a function, and only then changes it.

use super::candidate::{Candidate, check_body};
use super::emit::emit_vector_loop;
use super::plan::LoopPlan;
use super::refusal::Refusal;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::Copier;
use crate::cost;
use crate::limits::vectorize::{ARRAY_TRIP_COUNT_FACTOR, VECTOR_COST_SHARE};
use crate::loops::evolution::Evolution;
use crate::loops::nest::{Nest, SingleBlockLoop};
use weft_ir::{Block, Features, Function, FunctionFlags, Loop, Loops};
use weft_range::{Point, Ranges};

pub fn vectorize_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if cx.options.missed_remarks {
        remark_on_unfit_loops(func, cx);
    }
    if check_function(func, cx).is_err() || !SingleBlockLoop::all(func).any(|body| check_body(func, body).is_ok()) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let plans = plan_all(func, cx, &nest);
    if plans.is_empty() {
        return Changed::Nothing;
    }

    let mut copier = Copier::new(func);
    for plan in &plans {
        emit_vector_loop(&mut copier, plan);
    }
    copier.finish(cx);
    Changed::Graph
}

fn check_function(func: &Function, cx: &Context<'_>) -> Result<(), Refusal> {
    if cx.favours_size(func) {
        return Err(Refusal::FavoursSize);
    }
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) {
        return Err(Refusal::FaultsAreObserved);
    }
    Ok(())
}

/// The tests that need no preheader, and that most loops fail.
fn screen(func: &Function, cx: &Context<'_>, loops: &Loops, of: Loop) -> Result<SingleBlockLoop, Refusal> {
    check_function(func, cx)?;
    let &[block] = loops.blocks(of) else { return Err(Refusal::SeveralBlocks) };
    let body = SingleBlockLoop::of(func, block).ok_or(Refusal::UnknownTripCount)?;
    check_body(func, body)?;
    Ok(body)
}

/// Stands apart from the planning, because asking for remarks must not even add a preheader.
fn remark_on_unfit_loops(func: &Function, cx: &mut Context<'_>) {
    let loops = cx.analyses.loops(func);
    for of in loops.inner_first().filter(|&of| loops.height(of) == 0) {
        if let Err(refusal) = screen(func, cx, &loops, of) {
            remark_on_refusal(func, cx, loops.header(of), refusal);
        }
    }
}

fn remark_on_refusal(func: &Function, cx: &mut Context<'_>, header: Block, refusal: Refusal) {
    cx.remark_missed(func.location(func.end_of(header)), || format!("not vectorized: {refusal}"));
}

/// The plans that are to be carried out. Their growth is taken from the allowance.
fn plan_all(func: &Function, cx: &mut Context<'_>, nest: &Nest) -> Vec<LoopPlan> {
    let mut ranges = None;
    let mut plans = Vec::new();
    for of in nest.innermost() {
        let Ok(body) = screen(func, cx, &nest.loops, of) else { continue };
        match widest_plan(&Evolution { func, nest, of }, cx, body, &mut ranges) {
            Err(refusal) => remark_on_refusal(func, cx, body.block, refusal),
            Ok(plan) if !cx.allowance.take(func, plan.growth()) => {
                remark_on_refusal(func, cx, body.block, Refusal::AllowanceSpent);
            }
            Ok(plan) if cx.spend("loops vectorized") => {
                let location = func.location(func.end_of(body.block));
                cx.remark(location, || format!("vectorized {} iterations at a time", plan.candidate.factor));
                plans.push(plan);
            }
            Ok(_) => {}
        }
    }
    plans
}

/// Narrower vectors suit a loop with few iterations, or with a dependence over a short distance.
fn widest_plan<'a, 'cx: 'a>(
    evolution: &Evolution<'a>,
    cx: &Context<'cx>,
    body: SingleBlockLoop,
    ranges: &mut Option<Ranges<'a>>,
) -> Result<LoopPlan, Refusal> {
    let func = evolution.func;
    let vectors = &func.target.vectors;
    let narrowest = vectors.arithmetic_bytes(Features::BASELINE);
    let mut bytes = func.code_options.preferred_vector_bytes(vectors.arithmetic_bytes(func.features));
    loop {
        match plan_loop(evolution, cx, body, bytes, ranges) {
            Err(_) if bytes > narrowest => bytes /= 2,
            outcome => return outcome,
        }
    }
}

/// A plan that pays. The range engine is built only when some loop gets far enough to ask it.
fn plan_loop<'a, 'cx: 'a>(
    evolution: &Evolution<'a>,
    cx: &Context<'cx>,
    body: SingleBlockLoop,
    register_bytes: u32,
    ranges: &mut Option<Ranges<'a>>,
) -> Result<LoopPlan, Refusal> {
    let Evolution { func, nest, .. } = *evolution;
    let new_ranges = || cx.ranges(func, &nest.dominators);

    let candidate = Candidate::of(evolution, &cx.analyses, body, register_bytes)?;
    // Every iteration gets to the end of the block, so what is known there holds in every lane.
    let mut range_of = |value| ranges.get_or_insert_with(new_ranges).at(value, Point::End(body.block));
    let plan = LoopPlan::new(func, candidate, &mut range_of)?;
    if !pays(func, cx, &plan) {
        return Err(Refusal::Unprofitable);
    }

    let fewest_back_edges = plan.candidate.factor - 1 + u32::from(plan.candidate.must_run_last_iteration);
    let most_back_edges = ranges.get_or_insert_with(new_ranges).max_trips(body.block);
    if most_back_edges.is_some_and(|most| most < fewest_back_edges.into()) {
        return Err(Refusal::TooFewIterations);
    }
    Ok(plan)
}

fn pays(func: &Function, cx: &Context<'_>, plan: &LoopPlan) -> bool {
    // Both are for one scalar iteration.
    let block = plan.candidate.body.block;
    let scalar_cost = cost::block_size(func, block) as f32;
    let vector_cost = plan.iteration_cost() as f32 / plan.candidate.factor as f32;
    if vector_cost > VECTOR_COST_SHARE * scalar_cost {
        return false;
    }

    let saved = ARRAY_TRIP_COUNT_FACTOR * (scalar_cost - vector_cost);
    plan.growth() as f32 <= cx.rate(func).worth(saved, cx.analyses.frequencies(func).of(block))
}
