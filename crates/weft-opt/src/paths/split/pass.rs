//! Chooses the splits that pay, and makes them.

use super::partition::{Constant, Group, Keys, find_keys, partition};
use super::route::Route;
use super::simulation::{Balance, Stop, simulate};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::growth::Rate;
use crate::copier::{Copier, cut_after};
use crate::cost;
use crate::limits::paths::{SIMULATED_INSTRUCTIONS, SPLIT_REST_SIZE};
use crate::paths::survey::Survey;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Edge, Function, Op, Value};
use weft_range::PathSolver;

/// A route, a place on it to stop copying, and what each group would make of that.
struct Candidate {
    route: Route,
    last: Value,
    /// By group.
    balances: Vec<Balance>,
    /// Of the groups that gain more than they cost.
    profit: f32,
}

struct Split {
    route: Route,
    /// The last instruction that is copied, unless all are.
    last: Option<Value>,
    /// Each gets a copy.
    groups: Vec<Group>,
}

pub fn split_paths(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let splits = plan(func, cx);
    if splits.is_empty() {
        return Changed::Nothing;
    }

    for last in splits.iter().filter_map(|split| split.last) {
        cut_after(func, last);
    }
    let mut copier = Copier::new(func);
    for split in &splits {
        for group in &split.groups {
            copy_route(&mut copier, split.route, group);
        }
    }
    copier.finish(cx);
    Changed::Graph
}

fn copy_route(copier: &mut Copier<'_>, route: Route, group: &Group) {
    let join_copy = copy_block(copier, route.join, group, &group.edges);
    if let Some(onward) = route.onward {
        let func = copier.func();
        let successor = func.target(onward);
        let twin = func.outgoing(join_copy).iter().copied().find(|&edge| func.target(edge) == successor);
        copy_block(copier, successor, group, twin.as_slice());
    }
}

/// Makes a copy that uses the group's constants, and leads the edges to it.
fn copy_block(copier: &mut Copier<'_>, block: Block, group: &Group, edges: &[Edge]) -> Block {
    let copy = copier.copy(block);
    for &edge in edges {
        copier.lead(edge, copy);
    }
    for fact in &group.facts {
        if let Constant::Bits(bits) = fact.constant {
            copier.assume(block, copy, fact.key, bits);
        }
    }
    copy
}

fn plan(func: &Function, cx: &mut Context<'_>) -> Vec<Split> {
    let with_keys = func.blocks().map(|join| (join, find_keys(func, join)));
    let joins: Vec<(Block, Keys)> = with_keys.filter(|(_, keys)| !keys.is_empty()).collect();
    if joins.is_empty() {
        return Vec::new();
    }

    let dominators = cx.analyses.dominators(func);
    let survey = Survey::new(func, cx, &dominators);
    let may_write = |writer, load| survey.may_write(writer, load);
    let mut solver = PathSolver::new(cx.range_inputs(func, &dominators), &may_write);
    let rate = cx.rate(func);

    let mut splits = Vec::new();
    let mut is_copied_whole = vec![false; func.block_count()];
    for (join, keys) in joins {
        // Moving an edge out of a block that is itself copied would miss the copy's.
        let follows_copy = func.incoming(join).iter().any(|&edge| is_copied_whole[func.source(edge).index()]);
        if follows_copy || !dominators.is_reachable(join) || survey.loops().is_header(join) {
            continue;
        }

        let groups = partition(&survey, &mut solver, join, &keys);
        let Some(candidate) = best_candidate(&survey, &mut solver, rate, join, &groups) else { continue };
        let Some(split) = accept(func, cx, candidate, groups) else { continue };
        if split.last.is_none() {
            is_copied_whole[join.index()] = true;
            is_copied_whole[split.route.last_block(func).index()] = true;
        }
        splits.push(split);
    }
    splits
}

/// The route and the place to stop that leave the paying groups the most.
fn best_candidate(
    survey: &Survey<'_>,
    solver: &mut PathSolver<'_>,
    rate: Rate,
    join: Block,
    groups: &[Group],
) -> Option<Candidate> {
    let func = survey.func;
    let mut best: Option<Candidate> = None;
    for route in Route::all_from(func, join) {
        let by_group: Vec<Vec<Stop>> =
            groups.iter().map(|group| simulate(survey, solver, rate, route, group)).collect();
        for (index, &Stop { last, .. }) in by_group.first()?.iter().enumerate() {
            let stops = || by_group.iter().map(|stops| &stops[index]);

            // A truth value is not worth carrying across a join, and a tuple cannot be.
            let holds_test = stops().any(|stop| stop.holds_test);
            if func.next(last).is_some_and(|next| holds_test || func.op(next) == Op::Project) {
                continue;
            }

            let profit = stops().map(|stop| stop.balance.profit().max(0.0)).sum();
            if best.as_ref().is_none_or(|best| profit > best.profit) {
                best = Some(Candidate { route, last, balances: stops().map(|stop| stop.balance).collect(), profit });
            }
        }
    }
    best
}

/// Keeps the groups that pay, and charges their copies to the function's allowance.
fn accept(func: &Function, cx: &mut Context<'_>, candidate: Candidate, groups: Vec<Group>) -> Option<Split> {
    let location = func.location(candidate.last);
    if candidate.profit <= 0.0 {
        cx.remark_missed(location, || "not split: no group of edges gains what its copy would cost".to_owned());
        return None;
    }

    let rest = std::iter::successors(func.next(candidate.last), |&value| func.next(value));
    let rest_size: u32 = rest.take(SIMULATED_INSTRUCTIONS).map(|value| cost::size(func, value)).sum();
    let copies_rest = rest_size <= SPLIT_REST_SIZE;

    let mut paying = Vec::new();
    let mut gain = 0.0;
    let mut cost = 0.0;
    for (group, balance) in groups.into_iter().zip(candidate.balances) {
        if balance.profit() > 0.0 {
            paying.push(group);
            gain += balance.gain;
            cost += balance.cost + if copies_rest { rest_size as f32 } else { 0.0 };
        }
    }

    if !cx.allowance.take(func, cost as u32) {
        cx.remark_missed(location, || "not split: the function has used up its allowance".to_owned());
        return None;
    }
    if !cx.spend("joins split") {
        return None;
    }
    let count = paying.len();
    let plural = if count == 1 { "" } else { "s" };
    cx.count("copies", count as u64);
    cx.remark(location, || format!("split off {count} group{plural} of edges: gain {gain:.1}, cost {cost:.0}"));
    Some(Split { route: candidate.route, last: if copies_rest { None } else { Some(candidate.last) }, groups: paying })
}
