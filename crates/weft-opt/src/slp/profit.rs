//! Weighs the packs. Those that share a vector or a scalar form a *group*, which is emitted whole or not at all.

use super::grow::{move_cost, scalar_cost};
use super::pack::{Facts, Kind, Pack, Packs};
use super::scalars::Survivors;
use super::stalls::would_stall;
use crate::limits::slp::{LEAST_FLOAT_SAVING, LEAST_INTEGER_SAVING, PACKED_COST_SHARE};
use cranelift_entity::EntityRef;
use std::fmt;
use weft_ir::Op;

#[derive(Clone, Copy)]
pub enum Refusal {
    Stall,
    Unprofitable,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Refusal::Stall => "a wide load would wait for a narrower store",
            Refusal::Unprofitable => "the vectors would save too little",
        })
    }
}

/// The groups, each in the order in which its packs were made. The seeds of one run are also weighed together.
pub fn find_groups(packs: &Packs, seeds_by_run: &[Vec<Pack>]) -> Vec<Vec<Pack>> {
    let mut neighbours: Vec<Vec<Pack>> = vec![Vec::new(); packs.count()];
    let mut connect = |one: Pack, other: Pack| {
        neighbours[one.index()].push(other);
        neighbours[other.index()].push(one);
    };
    for pack in packs.since(0) {
        let holders = packs[pack].scalars.iter().filter_map(|&scalar| Some(packs.lane_of(scalar)?.pack));
        for other in holders.chain(packs[pack].operands.iter().copied()) {
            connect(pack, other);
        }
    }
    for pair in seeds_by_run.iter().flat_map(|seeds| seeds.windows(2)) {
        connect(pair[0], pair[1]);
    }

    let mut is_placed = vec![false; packs.count()];
    let mut groups = Vec::new();
    for first in packs.since(0) {
        let mut group = Vec::new();
        let mut pending = vec![first];
        while let Some(pack) = pending.pop() {
            if !std::mem::replace(&mut is_placed[pack.index()], true) {
                group.push(pack);
                pending.extend(&neighbours[pack.index()]);
            }
        }
        if !group.is_empty() {
            group.sort_unstable();
            groups.push(group);
        }
    }
    groups
}

/// Costs are in machine instructions, by how often they run.
pub fn weigh(facts: &Facts<'_>, packs: &Packs, group: &[Pack], survivors: &Survivors) -> Result<(), Refusal> {
    let mut vector_cost = 0.0;
    let mut saved = 0.0;
    let mut highest_frequency = 0.0_f32;
    for &pack in group {
        let data = &packs[pack];
        if matches!(data.kind, Kind::Load(_)) && would_stall(facts, packs, pack) {
            return Err(Refusal::Stall);
        }

        let frequency = facts.frequency(data.point);
        highest_frequency = highest_frequency.max(frequency);
        vector_cost += data.cost as f32 * frequency;
        for scalar in packs.own_scalars(pack).filter(|scalar| !survivors.kept.contains(scalar)) {
            saved += scalar_cost(facts, scalar);
            if let Some(&needed) = survivors.extracted.get(&scalar) {
                // An extraction that is seldom needed sinks to its uses.
                vector_cost += move_cost(facts.func, Op::Extract, data.ty, data.ty) as f32 * needed.min(frequency);
            }
        }
    }

    let has_floats = group.iter().any(|&pack| packs[pack].ty.lane().is_float());
    let least_saving = if has_floats { LEAST_FLOAT_SAVING } else { LEAST_INTEGER_SAVING };
    // The sums are rounded, so half an instruction is forgiven.
    let saves_enough = saved - vector_cost >= (least_saving - 0.5) * highest_frequency;
    if saves_enough && vector_cost <= PACKED_COST_SHARE * saved { Ok(()) } else { Err(Refusal::Unprofitable) }
}
