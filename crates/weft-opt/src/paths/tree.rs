//! The paths found for one branch, merged by their common ends, and the choice among them.
//!
//! A node is one copy of one block. Paths that end alike share nodes, so the nodes form trees with an
//! outcome at each root, and edges with the same outcome share a copy. One pass from the leaves finds the
//! subtrees whose entries gain more than their copies cost.

use super::survey::{Step, Survey, UNCOPYABLE};
use crate::copier::growth::Rate;
use crate::flatten::encloses_selection;
use rustc_hash::{FxHashMap, FxHashSet};
use weft_ir::{Block, Edge, Function, Op};

/// Of a misprediction, the share that a branch is expected to cost, and a switch.
const BRANCH_DOUBT: f32 = 0.1;
const SWITCH_DOUBT: f32 = 0.5;
/// A join counts as wholly threaded if this many of its edges are.
const EDGES_CHECKED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    /// How the copy is left.
    pub step: Step,
    /// The copy that the step leads to; none if it leads back to original code.
    pub next: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub edge: Edge,
    pub node: u32,
}

#[derive(Default)]
pub struct Tree {
    /// Each after its `next`.
    pub nodes: Vec<Node>,
    pub entries: Vec<Entry>,
    numbers: FxHashMap<Node, u32>,
}

/// The verdict on a tree. Gains and costs are in instructions of growth.
pub struct Choice {
    /// By node.
    pub kept: Vec<bool>,
    pub gain: f32,
    pub cost: f32,
    pub refused_gain: f32,
    pub refused_cost: f32,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.entries.clear();
        self.numbers.clear();
    }

    /// Adds a path that begins with `edge`, given the steps after that from the last to the first.
    pub fn add(&mut self, edge: Edge, steps_backward: impl Iterator<Item = Step>) {
        let first = steps_backward.fold(None, |next, step| {
            let node = Node { step, next };
            Some(*self.numbers.entry(node).or_insert_with(|| {
                self.nodes.push(node);
                self.nodes.len() as u32 - 1
            }))
        });
        self.entries.push(Entry { edge, node: first.expect("a path decides a branch") });
    }

    /// Drops the entries that would keep a branch from becoming a selection, and returns whether there were any.
    /// A switch costs more than any selection saves.
    pub fn spare_selections(&mut self, survey: &Survey<'_>) -> bool {
        let func = survey.func;
        let mut threaded: Vec<Edge> = self.entries.iter().map(|entry| entry.edge).collect();
        threaded.sort_unstable();
        let are_threaded =
            |edges: &[Edge]| edges.iter().take(EDGES_CHECKED).all(|it| threaded.binary_search(it).is_ok());
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|entry| {
            if self.path_from(entry.node).any(|step| matches!(step, Step::Decided(edge) if is_switch(func, edge))) {
                return true;
            }
            let source = func.source(entry.edge);
            let fork = match (func.incoming(source), func.outgoing(source)) {
                (&[before], [_]) => func.source(before),
                _ => source,
            };
            let starts_in_one = (survey.selectable_edges(fork).is_some_and(|edges| edges.contains(&entry.edge))
                || encloses_selection(func, fork, entry.edge))
                && !only_tests(survey, func.target(entry.edge));
            let mut passed = self.path_from(entry.node).filter(|step| !matches!(step, Step::Leap { .. }));
            // With every way into the join threaded, the test after it vanishes, which makes up for one of them.
            match passed.find(|step| survey.selectable_edges(step.source(func)).is_some()) {
                Some(Step::Along(_)) => false,
                Some(_) if starts_in_one => false,
                None if !starts_in_one => true,
                _ => are_threaded(func.incoming(func.target(entry.edge))) && !self.may_part(func, entry.node),
            }
        });
        self.entries = entries;
        self.entries.len() < threaded.len()
    }

    /// Whether a run that takes the path's first edge may leave it before its test.
    fn may_part(&self, func: &Function, node: u32) -> bool {
        self.path_from(node).any(|step| matches!(step, Step::Along(edge) if func.outgoing(func.source(edge)).len() > 1))
    }

    pub fn path_from(&self, node: u32) -> impl Iterator<Item = Step> + '_ {
        let nodes = std::iter::successors(Some(self.nodes[node as usize]), |it| Some(self.nodes[it.next? as usize]));
        nodes.map(|node| node.step)
    }

    pub fn choose(&self, survey: &Survey<'_>, rate: Rate) -> Choice {
        let costs = self.costs(survey);
        let mut gains = vec![0.0; self.nodes.len()];
        for entry in &self.entries {
            let mut flow = survey.flow(entry.edge);
            for step in self.path_from(entry.node) {
                match step {
                    Step::Along(edge) => flow *= survey.func.probability(edge),
                    Step::Decided(edge) => gains[entry.node as usize] += rate.worth(saved_cycles(survey, edge), flow),
                    Step::Leap { .. } => {}
                }
            }
        }
        // None for a node that no paying entry reaches.
        let mut balances: Vec<Option<f32>> = vec![None; self.nodes.len()];
        self.entries.iter().for_each(|entry| balances[entry.node as usize] = Some(0.0));
        for (index, node) in self.nodes.iter().enumerate().rev() {
            balances[index] = balances[index].map(|it| it + gains[index] - costs[index]).filter(|&it| it >= 0.0);
            if let (Some(balance), Some(next)) = (balances[index], node.next) {
                *balances[next as usize].get_or_insert(0.0) += balance;
            }
        }
        let mut choice = Choice { kept: Vec::new(), gain: 0.0, cost: 0.0, refused_gain: 0.0, refused_cost: 0.0 };
        for (index, node) in self.nodes.iter().enumerate() {
            let kept = balances[index].is_some() && node.next.is_none_or(|next| choice.kept[next as usize]);
            choice.kept.push(kept);
            *if kept { &mut choice.gain } else { &mut choice.refused_gain } += gains[index];
            *if kept { &mut choice.cost } else { &mut choice.refused_cost } += costs[index];
        }
        choice
    }

    /// By node. Where no edge would be left to an original, its copies share the room that it frees.
    fn costs(&self, survey: &Survey<'_>) -> Vec<f32> {
        #[derive(Default)]
        struct Original {
            copies: u32,
            lost_edges: usize,
        }
        let func = survey.func;
        let mut originals: FxHashMap<Block, Original> = FxHashMap::default();
        self.nodes.iter().for_each(|node| originals.entry(node.step.source(func)).or_default().copies += 1);
        let mut lost: FxHashSet<Edge> = self.entries.iter().map(|entry| entry.edge).collect();
        lost.iter().for_each(|&edge| originals.entry(func.target(edge)).or_default().lost_edges += 1);
        let mut costs = vec![0.0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let block = node.step.source(func);
            let Original { copies, lost_edges } = originals[&block];
            let (size, dies) = (copy_size(survey, node.step), lost_edges >= func.incoming(block).len());
            let share = if dies && size < UNCOPYABLE / 2 { (copies - 1) as f32 / copies as f32 } else { 1.0 };
            costs[index] = size as f32 * share;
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
}

/// Whether the join does nothing with what it is given but branch on it, so that a selection would save no branch.
fn only_tests(survey: &Survey<'_>, join: Block) -> bool {
    matches!(*survey.func.parameters(join), [parameter] if survey.use_count(parameter) == 1)
        && survey.size(join) <= survey.test_cost(join).0
}

fn is_switch(func: &Function, edge: Edge) -> bool {
    func.op(func.end_of(func.source(edge))) == Op::Switch
}

fn saved_cycles(survey: &Survey<'_>, decided: Edge) -> f32 {
    let block = survey.func.source(decided);
    let doubt = if is_switch(survey.func, decided) { SWITCH_DOUBT } else { BRANCH_DOUBT };
    survey.test_cost(block).1 as f32 + doubt * survey.func.target.costs.misprediction
}

pub fn copy_size(survey: &Survey<'_>, step: Step) -> u32 {
    let block = step.source(survey.func);
    match step {
        Step::Along(_) => survey.size(block),
        Step::Decided(_) => survey.size(block) - survey.test_cost(block).0.min(survey.size(block)),
        Step::Leap { from, to } => match survey.region(from, to) {
            Some(region) => region.iter().map(|&inner| survey.size(inner)).sum::<u32>() + survey.size(block),
            None => UNCOPYABLE,
        },
    }
}
