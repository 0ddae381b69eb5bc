//! The plan: which register each value should be in, and where it should rather be in memory.
//!
//! The plan is advice. Assignment follows it where it can and is correct whatever it says, so nothing here need
//! know every constraint of every instruction.

mod board;
mod crowding;
mod gaps;
mod globals;
mod locals;
mod occupancy;
mod price;
mod region;

pub use board::Plan;

use self::gaps::Demand;
use self::globals::Facts;
use self::locals::Locals;
use self::occupancy::Occupancy;
use super::liveness::{Extent, Liveness};
use super::program::{Origin, POINTS_PER_STEP, Part, Program, use_point};
use super::webs::Webs;
use crate::mir::{Class, InstFlags, Reg};

pub fn plan(program: &Program<'_>, liveness: &Liveness, webs: &Webs) -> Plan {
    let mut plan = Plan {
        occupancy: Occupancy::new(program),
        homes: vec![None; program.mentions.len()],
        entries: Vec::new(),
        unsaved: program.registers.callee_saved,
        work: 0,
    };
    let (global, mut local) = sort_webs(program, liveness, webs);
    let locals = Locals { program, liveness };
    local.retain(|&leader| !locals.place_as_demanded(&mut plan, webs.members(leader)));
    if !global.is_empty() {
        let mut is_global = vec![false; program.values.len()];
        global.iter().flat_map(|&leader| webs.members(leader)).for_each(|value| is_global[value.index()] = true);
        let demands = demands(program, liveness, webs, &is_global);
        for class in Class::ALL {
            if global.iter().any(|&leader| program.values[leader].class == class) {
                plan.occupancy.set_aside(program, class, short_lived(program, liveness, &demands, &is_global, class));
            }
        }
        globals::plan_globals(Facts { program, liveness, webs, demands: &demands }, &global, &mut plan);
    }
    local.sort_by_key(|&leader| program.values[leader].defined_at);
    for &leader in local.iter() {
        locals.place(&mut plan, webs.members(leader));
    }
    plan
}

/// The leaders of the webs that cross a block or a call, and of the other webs worth planning.
fn sort_webs(program: &Program<'_>, liveness: &Liveness, webs: &Webs) -> (Vec<Reg>, Vec<Reg>) {
    let mut calls = 0;
    let calls_before: Vec<u32> = (program.steps.iter())
        .map(|step| {
            calls += u32::from(step.flags.contains(InstFlags::CALL));
            calls - u32::from(step.flags.contains(InstFlags::CALL))
        })
        .collect();
    let is_short = |&value: &Reg| {
        liveness.extents[value] == Extent::Local && program.values[value].origin != Origin::Parameter && {
            let segment = liveness.segments(value)[0];
            let [first, last] = [segment.from + 1, segment.to - 1].map(|point| (point / POINTS_PER_STEP) as usize);
            calls_before[first] >= calls_before[last]
        }
    };
    let planned = |&leader: &Reg| {
        matches!(liveness.extents[leader], Extent::Local | Extent::Global) && !webs.members(leader).is_empty()
    };
    program.values.keys().filter(planned).partition(|&leader| !webs.members(leader).iter().all(is_short))
}

fn demands(program: &Program<'_>, liveness: &Liveness, webs: &Webs, is_global: &[bool]) -> Vec<Demand> {
    let mut demands: Vec<Demand> = (program.mentions.iter())
        .map(|mention| {
            let may_be_in_memory = is_global[mention.value.index()] || liveness.is_resident(mention.value);
            if mention.part == Part::Argument || !mention.role.is_def() && mention.fixed().is_some() {
                Demand::Loaded
            } else if may_be_in_memory && program.folded_opcode(mention).is_some() {
                Demand::Folded
            } else {
                Demand::Register
            }
        })
        .collect();
    for (block, data) in &program.func.blocks {
        let parameters = data.edges.iter().flat_map(|edge| &program.func.blocks[edge.to].parameters);
        for (index, &parameter) in program.mention_range(program.exit_step(block)).zip(parameters) {
            if webs.leader(parameter) == webs.leader(program.mentions[index].value) {
                demands[index] = Demand::Joined;
            }
        }
    }
    demands
}

/// How many registers each point needs for local values, and for instructions to reach the others.
fn short_lived(
    program: &Program<'_>,
    liveness: &Liveness,
    demands: &[Demand],
    is_global: &[bool],
    class: Class,
) -> Vec<i32> {
    let mut counts = vec![0; use_point(program.step_count()) as usize + 1];
    for (value, _) in program.values.iter().filter(|(_, data)| data.class == class) {
        if !is_global[value.index()] && !liveness.is_resident(value) {
            for segment in liveness.segments(value) {
                counts[segment.from as usize] += 1;
                counts[segment.to as usize] -= 1;
            }
            continue;
        }
        let mut counted = None;
        for &index in program.mentions_of(value).iter().filter(|&&index| demands[index as usize] == Demand::Register) {
            let point = program.mentions[index as usize].point();
            if counted.replace(point) != Some(point) {
                counts[point as usize] += 1;
                counts[point as usize + 1] -= 1;
            }
        }
    }
    let mut total = 0;
    for count in &mut counts {
        total += *count;
        *count = total;
    }
    counts
}
