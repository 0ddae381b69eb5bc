//! Chooses the splits that pay, and makes them.

use super::partition::{Group, Known, ask_edges, partition};
use super::region::Region;
use super::simulation::{Balance, Stop, simulate};
use super::uses::{Use, find_uses};
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::growth::Rate;
use crate::copier::{Copier, cut_after};
use crate::cost;
use crate::limits::paths::{SIMULATED_INSTRUCTIONS, SPLIT_REGIONS, SPLIT_REST_SIZE};
use crate::paths::survey::Survey;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Function, Op, Value};
use weft_range::PathSolver;

/// A place in a region to stop copying, and what each group would make of that.
struct Ending {
    last: Value,
    /// By group.
    balances: Vec<Balance>,
    /// Of the groups that gain more than they cost.
    profit: f32,
}

struct Candidate {
    region: Region,
    groups: Vec<Group>,
    ending: Ending,
}

struct Split {
    region: Region,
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
            copy_region(&mut copier, &split.region, group);
        }
    }
    copier.finish(cx);
    Changed::Graph
}

/// Makes a copy that uses the group's facts, and leads the group's edges to it.
fn copy_region(copier: &mut Copier<'_>, region: &Region, group: &Group) {
    let copies: SmallVec<[Block; 8]> = region.blocks().iter().map(|&block| copy_block(copier, block, group)).collect();
    for &edge in &group.edges {
        copier.lead(edge, copies[0]);
    }

    // An edge back to the join does not know the facts, so it stays with the original.
    for &copy in &copies {
        for index in 0..copier.func().outgoing(copy).len() {
            let edge = copier.func().outgoing(copy)[index];
            let target = copier.func().target(edge);
            if let Some(position @ 1..) = region.blocks().iter().position(|&block| block == target) {
                copier.lead(edge, copies[position]);
            }
        }
    }
}

fn copy_block(copier: &mut Copier<'_>, block: Block, group: &Group) -> Block {
    let copy = copier.copy(block);
    for fact in &group.facts {
        let value = fact.value();
        match fact.known {
            Known::Bits(bits) => copier.assume(block, copy, value, bits),
            Known::Unsigned if copier.func().block_of(value) == Some(block) => {
                let op = if copier.func().op(value) == Op::SDiv { Op::UDiv } else { Op::URem };
                copier.change_operation(value, op);
            }
            Known::Operand(index) if copier.func().block_of(value) == Some(block) => copier.keep_operand(value, index),
            // An address needs nothing: every edge into the copy passes it.
            Known::Unsigned | Known::Operand(_) | Known::Address(_) => {}
        }
    }
    copy
}

fn plan(func: &Function, cx: &mut Context<'_>) -> Vec<Split> {
    if !func.blocks().any(|block| func.incoming(block).len() > 1) {
        return Vec::new();
    }
    let dominators = cx.analyses.dominators(func);
    let uses = find_uses(func, cx.symbols, &dominators);
    if uses.is_empty() {
        return Vec::new();
    }

    let survey = Survey::new(func, cx, &dominators);
    let may_write = |writer, load| survey.may_write(writer, load);
    let mut solver = PathSolver::new(cx.range_inputs(func, &dominators), &may_write);

    let mut by_join: Vec<&[Use]> = uses.chunk_by(|one, other| one.join == other.join).collect();
    by_join.sort_unstable_by_key(|uses| dominators.order_index(uses[0].join));

    let mut splits = Vec::new();
    let mut copied = vec![Copied::Not; func.block_count()];
    for uses in by_join {
        // Moving an edge out of a block that is itself copied would miss the copy's.
        let join = uses[0].join;
        let follows_copy = func.incoming(join).iter().any(|&edge| copied[func.source(edge).index()] == Copied::Whole);
        if follows_copy {
            continue;
        }

        let mut regions = regions_to_uses(&survey, cx, uses);
        regions.retain(|region| region.blocks().iter().all(|block| copied[block.index()] == Copied::Not));
        let Some(candidate) = best_candidate(&survey, &mut solver, cx.rate(func), regions, uses) else { continue };
        let Some(split) = accept(func, cx, candidate) else { continue };

        for block in split.region.blocks() {
            copied[block.index()] = Copied::Whole;
        }
        if split.last.is_some() {
            copied[split.region.last_block().index()] = Copied::InPart;
        }
        splits.push(split);
    }
    splits
}

/// What the splits that are planned so far do with a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Copied {
    Not,
    InPart,
    Whole,
}

/// A region for each of the first blocks that have uses of one join.
fn regions_to_uses(survey: &Survey<'_>, cx: &mut Context<'_>, uses: &[Use]) -> Vec<Region> {
    let func = survey.func;
    let mut blocks: SmallVec<[Block; 8]> = uses.iter().map(|it| it.block).collect();
    blocks.dedup();
    blocks.sort_unstable_by_key(|&block| survey.dominators.order_index(block));

    let mut regions = Vec::new();
    for &block in blocks.iter().take(SPLIT_REGIONS) {
        match Region::between(survey, uses[0].join, block) {
            Ok(region) => regions.push(region),
            Err(refusal) => {
                cx.remark_missed(func.location(func.end_of(block)), || format!("not split: {}", refusal.reason()));
            }
        }
    }
    regions
}

/// The region and the place to stop that leave the paying groups the most.
fn best_candidate(
    survey: &Survey<'_>,
    solver: &mut PathSolver<'_>,
    rate: Rate,
    regions: Vec<Region>,
    uses: &[Use],
) -> Option<Candidate> {
    let join = regions.first()?.join();
    let is_in_any = |it: &Use| regions.iter().any(|region| region.contains(it.block));
    let uses: Vec<Use> = uses.iter().copied().filter(is_in_any).collect();
    let knowledge = ask_edges(survey, solver, join, &uses);

    let mut best: Option<Candidate> = None;
    for region in regions {
        let own_uses: Vec<Use> = uses.iter().copied().filter(|it| region.contains(it.block)).collect();
        let groups = partition(survey, &knowledge, &own_uses);
        let stops: Vec<Vec<Stop>> = groups.iter().map(|group| simulate(survey, solver, rate, &region, group)).collect();
        let Some(ending) = best_ending(survey.func, &stops) else { continue };
        if best.as_ref().is_none_or(|best| ending.profit > best.ending.profit) {
            best = Some(Candidate { region, groups, ending });
        }
    }
    best
}

/// All groups stop at one place, where their copies meet the original again.
fn best_ending(func: &Function, stops_by_group: &[Vec<Stop>]) -> Option<Ending> {
    let mut best: Option<Ending> = None;
    for (index, &Stop { last, .. }) in stops_by_group.first()?.iter().enumerate() {
        let stops = || stops_by_group.iter().map(|stops| &stops[index]);

        // A truth value is not worth carrying across a join, and a tuple cannot be.
        let holds_test = stops().any(|stop| stop.holds_test);
        if func.next(last).is_some_and(|next| holds_test || func.op(next) == Op::Project) {
            continue;
        }

        let profit = stops().map(|stop| stop.balance.profit().max(0.0)).sum();
        if best.as_ref().is_none_or(|best| profit > best.profit) {
            best = Some(Ending { last, balances: stops().map(|stop| stop.balance).collect(), profit });
        }
    }
    best
}

/// Keeps the groups that pay, and charges their copies to the function's allowance.
fn accept(func: &Function, cx: &mut Context<'_>, candidate: Candidate) -> Option<Split> {
    let Candidate { region, groups, ending } = candidate;
    let location = func.location(ending.last);
    if ending.profit <= 0.0 {
        cx.remark_missed(location, || "not split: no group of edges gains what its copy would cost".to_owned());
        return None;
    }

    let rest = std::iter::successors(func.next(ending.last), |&value| func.next(value));
    let rest_size: u32 = rest.take(SIMULATED_INSTRUCTIONS).map(|value| cost::size(func, value)).sum();
    let copies_rest = rest_size <= SPLIT_REST_SIZE;

    let mut paying = Vec::new();
    let mut gain = 0.0;
    let mut cost = 0.0;
    for (group, balance) in groups.into_iter().zip(ending.balances) {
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
    Some(Split { region, last: if copies_rest { None } else { Some(ending.last) }, groups: paying })
}
