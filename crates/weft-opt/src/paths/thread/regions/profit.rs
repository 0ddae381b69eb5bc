//! Which members of a region are worth a copy, for each outcome of its branch.
//!
//! A run that leaves the copies goes on in the original code, and meets the branch there. So any set of members is
//! correct, and a few are compared: all of them, and only those on the frequent ways.

use super::super::profit::{Balance, saved_cycles};
use super::region::{BRANCH, Knowledge, Members, Region};
use crate::copier::growth::Rate;
use crate::limits::paths::{INNERMOST_REGION_WEIGHT, REGION_FLOW_CUTOFFS, REGION_WEIGHT, UNCOPYABLE};
use crate::paths::survey::Survey;
use smallvec::{SmallVec, smallvec};

/// The copies that remember one outcome.
#[derive(Clone, Copy)]
pub struct Version {
    pub outcome: bool,
    pub members: Members,
    /// The share of the branch's runs that go through them.
    pub share: f32,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub versions: [Version; 2],
    pub balance: Balance,
}

impl Choice {
    /// Each member that is copied, once for each copy.
    pub fn copies(self) -> impl Iterator<Item = usize> {
        self.versions.into_iter().flat_map(|version| version.members.iter())
    }
}

/// The choices of copies, the most profitable first. Even that may not pay.
pub fn rank_choices(survey: &Survey<'_>, region: &Region, rate: Rate) -> Vec<Choice> {
    let if_true = versions(survey, region, true);
    let if_false = versions(survey, region, false);
    let full_gain = gain_of_every_run(survey, region, rate);

    let mut choices = Vec::new();
    for &one in &if_true {
        for &other in &if_false {
            if one.members.is_empty() && other.members.is_empty() {
                continue;
            }
            let versions = [one, other];
            let gain = full_gain * (one.share + other.share).min(1.0);
            choices.push(Choice { versions, balance: Balance { gain, cost: growth(survey, region, versions) } });
        }
    }
    choices.sort_by(|one, other| other.balance.profit().total_cmp(&one.balance.profit()));
    choices
}

/// What it is worth that the branch is never run.
fn gain_of_every_run(survey: &Survey<'_>, region: &Region, rate: Rate) -> f32 {
    let branch = region.blocks[BRANCH];
    let loops = survey.loops();
    let is_innermost = loops.of(branch).is_some_and(|home| loops.height(home) == 0);
    let weight = if is_innermost { INNERMOST_REGION_WEIGHT } else { REGION_WEIGHT };
    weight * rate.worth(saved_cycles(survey, branch), survey.frequency(branch))
}

/// The candidates for one outcome, the empty one included.
fn versions(survey: &Survey<'_>, region: &Region, outcome: bool) -> SmallVec<[Version; 4]> {
    let mut versions = smallvec![Version { outcome, members: Members::default(), share: 0.0 }];
    let carrying = region.carrying(outcome, Members::ALL);
    if carrying.is_empty() {
        return versions;
    }

    let all_flows = flows(survey, region, outcome, carrying);
    for cutoff in REGION_FLOW_CUTOFFS {
        let mut allowed = Members::default();
        for member in carrying.iter() {
            if all_flows[member] >= cutoff * all_flows[BRANCH] && survey.size(region.blocks[member]) < UNCOPYABLE {
                allowed.insert(member);
            }
        }

        let members = if allowed == carrying { carrying } else { region.carrying(outcome, allowed) };
        if versions.iter().any(|version| version.members == members) {
            continue;
        }
        let flow =
            if members == carrying { all_flows[BRANCH] } else { flows(survey, region, outcome, members)[BRANCH] };
        versions.push(Version { outcome, members, share: (flow / survey.frequency(region.blocks[BRANCH])).min(1.0) });
    }
    versions
}

/// By member: how often in one call its copy for the outcome would run.
fn flows(survey: &Survey<'_>, region: &Region, outcome: bool, copied: Members) -> [f32; Members::CAPACITY] {
    let mut flows = [0.0; Members::CAPACITY];
    for inflow in region.inflows.iter().filter(|inflow| copied.contains(inflow.to)) {
        flows[inflow.to] += match inflow.brings {
            Knowledge::From(from) => flows[from] * survey.func.probability(inflow.edge),
            Knowledge::Outcome(brought) if brought == outcome => survey.flow(inflow.edge),
            Knowledge::Outcome(_) | Knowledge::Nothing => 0.0,
        };
    }
    flows
}

/// The size of the copies, less that of the originals that they replace.
fn growth(survey: &Survey<'_>, region: &Region, versions: [Version; 2]) -> f32 {
    let surviving = surviving_originals(region, versions);
    let mut replaced = Members::default();
    let mut growth = 0;
    for member in versions.into_iter().flat_map(|version| version.members.iter()) {
        if surviving.contains(member) || replaced.contains(member) {
            growth += survey.size(region.blocks[member]);
        } else {
            replaced.insert(member);
        }
    }

    let decided_copies = versions.iter().filter(|version| !version.members.is_empty()).count() as u32;
    growth.saturating_sub(decided_copies * survey.test_cost(region.blocks[BRANCH]).size) as f32
}

/// The members whose originals some run still reaches.
fn surviving_originals(region: &Region, versions: [Version; 2]) -> Members {
    let mut surviving = Members::default();
    for inflow in &region.inflows {
        let mut without_copy = versions.iter().filter(|version| !version.members.contains(inflow.to));
        let reaches_original = match inflow.brings {
            Knowledge::Nothing => true,
            Knowledge::Outcome(outcome) => without_copy.any(|version| version.outcome == outcome),
            Knowledge::From(from) => {
                surviving.contains(from) || without_copy.any(|version| version.members.contains(from))
            }
        };
        if reaches_original {
            surviving.insert(inflow.to);
        }
    }
    surviving
}
