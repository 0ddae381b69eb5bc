//! Which of the paths found for one branch are worth their copies.
//!
//! A path gains the time of the branches that it decides, and each node of the tree costs the size of its copy. Both
//! are measured in instructions of growth. Paths share nodes, so one pass from the leaves finds the subtrees whose
//! entries gain more than their copies cost, and one pass from the roots keeps those that lead to a kept node.

use super::step::Step;
use super::tree::{Entry, Tree};
use crate::copier::growth::Rate;
use crate::limits::paths::{BRANCH_MISS_RATE, SWITCH_MISS_RATE, UNCOPYABLE};
use crate::paths::survey::Survey;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op};

#[derive(Clone, Copy, Default)]
pub struct Balance {
    pub gain: f32,
    pub cost: f32,
}

impl Balance {
    pub fn profit(self) -> f32 {
        self.gain - self.cost
    }
}

pub struct Selection {
    /// By node.
    pub is_kept: Vec<bool>,
    pub kept: Balance,
    pub refused: Balance,
}

/// A decided edge of a path, and how often in one call the path gets there.
pub struct DecidedFlow {
    pub edge: Edge,
    pub flow: f32,
}

pub fn decided_flows(survey: &Survey<'_>, tree: &Tree, entry: Entry) -> SmallVec<[DecidedFlow; 2]> {
    let mut decided = SmallVec::new();
    let mut flow = survey.flow(entry.edge);
    for step in tree.steps(entry) {
        match step {
            Step::Along(edge) => flow *= survey.func.probability(edge),
            Step::Decided(edge) => decided.push(DecidedFlow { edge, flow }),
            Step::Leap { .. } => {}
        }
    }
    decided
}

pub fn select_paths(survey: &Survey<'_>, tree: &Tree, rate: Rate) -> Selection {
    let costs = copy_costs(survey, tree);

    // By node: the gain of the paths that start there, and the profit of the paying subtrees that lead there.
    let mut gains = vec![0.0; tree.nodes.len()];
    let mut inflows: Vec<Option<f32>> = vec![None; tree.nodes.len()];
    for &entry in &tree.entries {
        inflows[entry.node] = Some(0.0);
        for DecidedFlow { edge, flow } in decided_flows(survey, tree, entry) {
            gains[entry.node] += rate.worth(saved_cycles(survey, survey.func.source(edge)), flow);
        }
    }

    let mut is_kept = vec![false; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let Some(inflow) = inflows[index] else { continue };
        let profit = inflow + gains[index] - costs[index];
        is_kept[index] = profit >= 0.0;
        if let Some(next) = node.next.filter(|_| is_kept[index]) {
            *inflows[next].get_or_insert(0.0) += profit;
        }
    }

    let mut kept = Balance::default();
    let mut refused = Balance::default();
    for (index, node) in tree.nodes.iter().enumerate() {
        is_kept[index] &= node.next.is_none_or(|next| is_kept[next]);
        let total = if is_kept[index] { &mut kept } else { &mut refused };
        total.gain += gains[index];
        total.cost += costs[index];
    }
    Selection { is_kept, kept, refused }
}

/// What a run saves if the block's branch or switch is decided.
pub fn saved_cycles(survey: &Survey<'_>, block: Block) -> f32 {
    let func = survey.func;
    let miss_rate = if func.op(func.end_of(block)) == Op::Switch { SWITCH_MISS_RATE } else { BRANCH_MISS_RATE };
    survey.test_cost(block).cycles as f32 + miss_rate * func.target.costs.misprediction
}

/// What would become of a block that is copied.
#[derive(Clone, Copy, Default)]
struct Original {
    copies: u32,
    lost_edges: usize,
}

/// By node. Where no edge would be left to an original, its copies share the room that it frees.
fn copy_costs(survey: &Survey<'_>, tree: &Tree) -> Vec<f32> {
    let func = survey.func;
    let mut originals: FxHashMap<Block, Original> = FxHashMap::default();
    for node in &tree.nodes {
        originals.entry(node.step.source(func)).or_default().copies += 1;
    }
    let mut lost: FxHashSet<Edge> = FxHashSet::default();
    for entry in &tree.entries {
        if lost.insert(entry.edge) {
            originals.entry(func.target(entry.edge)).or_default().lost_edges += 1;
        }
    }

    let mut costs = vec![0.0; tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let block = node.step.source(func);
        let Original { copies, lost_edges } = originals[&block];
        let size = node.step.copy_size(survey);
        let dies = lost_edges >= func.incoming(block).len();
        let share = if dies && size < UNCOPYABLE / 2 { (copies - 1) as f32 / copies as f32 } else { 1.0 };
        costs[index] = size as f32 * share;

        // An original that dies takes its edges along.
        match node.step {
            Step::Along(edge) if dies && lost.insert(edge) => {
                originals.entry(func.target(edge)).or_default().lost_edges += 1;
            }
            Step::Leap { to, .. } if dies => originals.entry(to).or_default().lost_edges = func.incoming(to).len(),
            _ => {}
        }
    }
    costs
}
