//! Decides on all the packs of a function, and only then changes it.

use super::emit::{Group, emit_groups};
use super::grow::Grower;
use super::order::Order;
use super::pack::{Facts, Kind, Pack, Packs};
use super::profit::{find_groups, weigh};
use super::scalars::Survivors;
use super::seeds::{Run, find_runs};
use crate::changed::Changed;
use crate::context::Context;
use crate::dead_code::remove_dead_code;
use crate::loops::{Nest, SingleBlockLoop};
use weft_ir::{Function, FunctionFlags, Op, Users};

pub fn vectorize_straight_lines(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if cx.favours_size(func)
        || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS)
        || func.code_options.avoids_vectors()
    {
        return Changed::Nothing;
    }
    let mut runs = find_runs(func);
    if runs.is_empty() {
        return Changed::Nothing;
    }

    // A dead user would keep a scalar alive.
    if remove_dead_code(func, cx).is_something() {
        runs = find_runs(func);
    }
    make_room_for_extractions(func, &runs);
    cx.disregard_edits(func);
    let nest = Nest::prepare(func, cx);
    let order = Order::new(func, &cx.analyses.dominators(func));
    let aliases = cx.analyses.aliases(func);
    let frequencies = cx.analyses.frequencies(func);
    let facts = Facts { func, order: &order, aliases: &aliases, frequencies: &frequencies, nest: nest.as_ref() };

    let mut grower = Grower::new(&facts);
    let seeds_by_run: Vec<Vec<Pack>> = runs.iter().map(|run| grower.grow_run(run)).collect();
    let packs = grower.packs;
    if packs.count() == 0 {
        return Changed::Nothing;
    }

    let groups = choose_groups(&facts, cx, &packs, &seeds_by_run);
    emit_groups(func, &order, &packs, &groups);
    Changed::Graph.only_if(!groups.is_empty())
}

/// Gives the exit of each loop with accumulators a block of its own, to which the extraction of their results can sink.
fn make_room_for_extractions(func: &mut Function, runs: &[Run]) {
    for run in runs {
        let first = run.scalars[0];
        if func.op(first) == Op::Param
            && let Some(body) = func.block_of(first).and_then(|block| SingleBlockLoop::of(func, block))
            && func.arguments(body.exit).len() > 0
        {
            func.split_edge(body.exit);
        }
    }
}

fn choose_groups(facts: &Facts<'_>, cx: &mut Context<'_>, packs: &Packs, seeds_by_run: &[Vec<Pack>]) -> Vec<Group> {
    let users = Users::new(facts.func);
    let mut chosen = Vec::new();
    for group in find_groups(packs, seeds_by_run) {
        let is_store = |&&pack: &&Pack| matches!(packs[pack].kind, Kind::Store(_));
        let shown = &packs[*group.iter().find(is_store).unwrap_or(&group[0])];
        let statement =
            if matches!(shown.kind, Kind::Store(_)) { shown.scalars[0] } else { facts.order.at(shown.point) };
        let location = facts.func.location(statement);

        let survivors = Survivors::of(facts, &users, packs, &group);
        match weigh(facts, packs, &group, &survivors) {
            Err(refusal) => cx.remark_missed(location, || format!("statements not vectorized: {refusal}")),
            Ok(()) if cx.spend("groups packed") => {
                cx.remark(location, || format!("vectorized {} statements at a time", shown.scalars.len()));
                chosen.push(Group { packs: group, survivors });
            }
            Ok(()) => {}
        }
    }
    chosen
}
