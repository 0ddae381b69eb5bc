//! The threads and folds accepted in one round, and their making.
//!
//! All copies are made first, from untouched originals, and wired afterwards. An edge that was given a thread gets it
//! in every copy of its source too, which is what closes the cycles of a state machine.

use super::profit::{DecidedFlow, decided_flows};
use super::step::{Region, Step, region};
use super::tree::Tree;
use crate::context::Context;
use crate::copier::Copier;
use crate::paths::survey::Survey;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function};

/// What the plan does with an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// Nothing so far.
    Open,
    /// It will lead to the copy of this number.
    Threaded(u32),
    /// Its branch is folded the other way.
    Removed,
}

/// A node of some tree that was accepted.
struct PlannedCopy {
    step: Step,
    /// The copy that the step leads to; none if it leads back to original code.
    next: Option<usize>,
    /// The blocks inside a leap.
    region: Region,
}

/// A block and its copy.
#[derive(Clone, Copy)]
struct Twins {
    original: Block,
    copy: Block,
}

/// The blocks made for a [`PlannedCopy`].
struct MadeCopy {
    head: Twins,
    region: SmallVec<[Twins; 2]>,
}

struct Redirection {
    edge: Edge,
    target: Block,
}

/// The share of a branch's runs that took this edge, and will go through a copy instead.
struct Diversion {
    edge: Edge,
    share: f32,
}

pub struct Plan {
    /// By edge.
    decisions: Vec<Decision>,
    threaded_edges: Vec<Edge>,
    copies: Vec<PlannedCopy>,
    /// The one edge that is left of each folded branch.
    folds: Vec<Edge>,
    diversions: Vec<Diversion>,
}

impl Plan {
    pub fn new(func: &Function) -> Plan {
        Plan {
            decisions: vec![Decision::Open; func.edge_count()],
            threaded_edges: Vec::new(),
            copies: Vec::new(),
            folds: Vec::new(),
            diversions: Vec::new(),
        }
    }

    /// The number of paths and folds.
    pub fn changes(&self) -> usize {
        self.threaded_edges.len() + self.folds.len()
    }

    #[inline]
    pub fn decision(&self, edge: Edge) -> Decision {
        self.decisions[edge.index()]
    }

    pub fn fold(&mut self, func: &Function, taken: Edge) {
        for &edge in func.outgoing(func.source(taken)) {
            if edge != taken {
                self.decisions[edge.index()] = Decision::Removed;
            }
        }
        self.folds.push(taken);
    }

    /// Takes over the kept nodes of a tree, and returns the number of their paths.
    pub fn adopt(&mut self, survey: &Survey<'_>, tree: &Tree, is_kept: &[bool]) -> usize {
        // By node: the number of its copy, if it is kept.
        let mut numbers = Vec::with_capacity(tree.nodes.len());
        for (node, &is_kept) in tree.nodes.iter().zip(is_kept) {
            numbers.push(self.copies.len());
            if is_kept {
                let region = match node.step {
                    Step::Leap { from, to } => region(survey, from, to).expect("only small regions pay"),
                    Step::Along(_) | Step::Decided(_) => Region::new(),
                };
                self.copies.push(PlannedCopy { step: node.step, next: node.next.map(|next| numbers[next]), region });
            }
        }

        let before = self.threaded_edges.len();
        for &entry in &tree.entries {
            // Two paths from one edge may part later on; the second has to wait for another round.
            if !is_kept[entry.node] || self.decision(entry.edge) != Decision::Open {
                continue;
            }
            self.decisions[entry.edge.index()] = Decision::Threaded(numbers[entry.node] as u32);
            self.threaded_edges.push(entry.edge);
            for DecidedFlow { edge, flow } in decided_flows(survey, tree, entry) {
                self.diversions.push(Diversion { edge, share: flow / survey.frequency(survey.func.source(edge)) });
            }
        }
        self.threaded_edges.len() - before
    }

    pub fn apply(mut self, func: &mut Function, cx: &mut Context<'_>) {
        let mut copier = Copier::new(func);
        let made: Vec<MadeCopy> = self.copies.iter().map(|planned| make_copy(&mut copier, planned)).collect();
        let redirections = self.redirections(copier.func(), &made);

        self.adjust_probabilities(&mut copier);
        for Redirection { edge, target } in redirections {
            copier.lead(edge, target);
        }
        for taken in self.folds {
            copier.decide(taken);
        }
        copier.finish(cx);
    }

    /// Where the edges out of the copies, and the threaded edges, are to lead.
    fn redirections(&self, func: &Function, made: &[MadeCopy]) -> Vec<Redirection> {
        let mut redirections = Vec::new();
        for (number, planned) in self.copies.iter().enumerate() {
            for twins in [&made[number].head].into_iter().chain(&made[number].region) {
                let originals = match &planned.step {
                    Step::Decided(edge) => std::slice::from_ref(edge),
                    Step::Along(_) | Step::Leap { .. } => func.outgoing(twins.original),
                };
                for (&original, &edge) in originals.iter().zip(func.outgoing(twins.copy)) {
                    if let Some(target) = self.target_in_copy(func, made, number, original) {
                        redirections.push(Redirection { edge, target });
                    }
                }
            }
        }

        for &edge in &self.threaded_edges {
            if let Some(target) = self.thread_from(made, edge) {
                redirections.push(Redirection { edge, target });
            }
        }
        redirections
    }

    /// Where the twin of an edge leads in the copy of this number. None if that is where the original leads.
    fn target_in_copy(&self, func: &Function, made: &[MadeCopy], number: usize, edge: Edge) -> Option<Block> {
        let planned = &self.copies[number];
        let is_on_path = match planned.step {
            Step::Along(taken) | Step::Decided(taken) => edge == taken,
            Step::Leap { to, .. } => func.target(edge) == to,
        };
        if is_on_path && let Some(next) = planned.next {
            return Some(made[next].head.copy);
        }

        match made[number].region.iter().find(|twins| twins.original == func.target(edge)) {
            Some(inside_leap) => Some(inside_leap.copy),
            None => self.thread_from(made, edge),
        }
    }

    /// The first copy of the thread that starts with the edge, if one does.
    fn thread_from(&self, made: &[MadeCopy], edge: Edge) -> Option<Block> {
        match self.decision(edge) {
            Decision::Threaded(number) => Some(made[number as usize].head.copy),
            Decision::Open | Decision::Removed => None,
        }
    }

    /// What was threaded no longer takes the original edge. Both sides of the subtraction are guesses, so an edge keeps
    /// at least half its weight.
    fn adjust_probabilities(&mut self, copier: &mut Copier<'_>) {
        let func = copier.func();
        self.diversions.sort_by_key(|diversion| (func.source(diversion.edge), diversion.edge));

        let mut chances = Vec::new();
        for diversions in self.diversions.chunk_by(|one, other| func.source(one.edge) == func.source(other.edge)) {
            let &[first, second] = func.outgoing(func.source(diversions[0].edge)) else { continue };
            if func.known_probability(diversions[0].edge).is_none() {
                continue;
            }
            let weight = |edge: Edge| {
                let diverted: f32 = diversions.iter().filter(|it| it.edge == edge).map(|it| it.share).sum();
                (func.probability(edge) - diverted).max(func.probability(edge) / 2.0)
            };
            let chance = weight(first) / (weight(first) + weight(second));
            chances.extend([(first, chance), (second, 1.0 - chance)]);
        }

        for (edge, chance) in chances {
            copier.set_probability(edge, chance);
        }
    }
}

fn make_copy(copier: &mut Copier<'_>, planned: &PlannedCopy) -> MadeCopy {
    let original = planned.step.source(copier.func());
    let copy = match planned.step {
        Step::Decided(edge) => copier.copy_decided(edge),
        Step::Along(_) | Step::Leap { .. } => copier.copy(original),
    };
    let region = planned.region.iter().map(|&original| Twins { original, copy: copier.copy(original) }).collect();
    MadeCopy { head: Twins { original, copy }, region }
}
