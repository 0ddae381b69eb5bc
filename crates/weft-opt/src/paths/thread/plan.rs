//! The threads and folds accepted in one round, and their making.
//!
//! All copies are made first, from untouched originals, and wired afterwards. An edge that was given a thread gets it
//! in every copy of its source too, which is what closes the cycles of a state machine.

use super::profit::{DecidedFlow, decided_flows};
use super::step::{Step, region};
use super::tree::{Entry, Node, Tree};
use super::weights::{Feeder, Weights};
use crate::context::Context;
use crate::copier::{Copier, Reach};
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

/// An edge that is to lead to the copy of this number.
#[derive(Clone, Copy)]
pub struct Link {
    pub edge: Edge,
    pub to: usize,
}

pub struct PlannedCopy {
    original: Block,
    /// The one edge that the copy keeps, if its branch is decided.
    decided: Option<Edge>,
    /// The edges of the original that, in this copy only, lead to other copies.
    links: SmallVec<[Link; 2]>,
}

impl PlannedCopy {
    pub fn new(original: Block, decided: Option<Edge>) -> PlannedCopy {
        PlannedCopy { original, decided, links: SmallVec::new() }
    }
}

struct Redirection {
    edge: Edge,
    target: Block,
}

pub struct Plan {
    /// By edge.
    decisions: Vec<Decision>,
    threaded_edges: Vec<Edge>,
    copies: Vec<PlannedCopy>,
    /// The one edge that is left of each folded branch.
    folds: Vec<Edge>,
    weights: Weights,
}

impl Plan {
    pub fn new(func: &Function) -> Plan {
        Plan {
            decisions: vec![Decision::Open; func.edge_count()],
            threaded_edges: Vec::new(),
            copies: Vec::new(),
            folds: Vec::new(),
            weights: Weights::default(),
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

    /// Returns the number of the copy.
    pub fn add_copy(&mut self, copy: PlannedCopy) -> usize {
        self.copies.push(copy);
        self.copies.len() - 1
    }

    /// Makes an edge lead to a copy, in one copy of its source.
    pub fn link(&mut self, from: usize, link: Link) {
        self.copies[from].links.push(link);
    }

    /// Makes an edge lead to a copy, in the original and in every copy that has no link for it.
    pub fn thread(&mut self, link: Link) {
        self.decisions[link.edge.index()] = Decision::Threaded(link.to as u32);
        self.threaded_edges.push(link.edge);
    }

    /// Notes the share of a branch's runs that took this edge, and will go through a copy instead.
    pub fn divert(&mut self, edge: Edge, share: f32) {
        self.weights.divert(edge, share);
    }

    /// Takes over the kept nodes of a tree, and returns the number of their paths.
    pub fn adopt(&mut self, survey: &Survey<'_>, tree: &Tree, is_kept: &[bool]) -> usize {
        // By node: the number of its copy, if it is kept.
        let mut numbers = Vec::with_capacity(tree.nodes.len());
        for (&Node { step, next }, &is_kept) in tree.nodes.iter().zip(is_kept) {
            numbers.push(self.copies.len());
            if is_kept {
                self.add_step(survey, step, next.map(|next| numbers[next]));
            }
        }

        let before = self.threaded_edges.len();
        for &entry in &tree.entries {
            // Two paths from one edge may part later on; the second has to wait for another round.
            if !is_kept[entry.node] || self.decision(entry.edge) != Decision::Open {
                continue;
            }
            self.thread(Link { edge: entry.edge, to: numbers[entry.node] });
            for DecidedFlow { edge, flow } in decided_flows(survey, tree, entry) {
                self.divert(edge, flow / survey.frequency(survey.func.source(edge)));
            }
            if survey.func.profile().is_some() {
                self.note_feeders(survey, tree, entry, &numbers);
            }
        }
        self.threaded_edges.len() - before
    }

    /// `numbers` has the number of each node's copy.
    fn note_feeders(&mut self, survey: &Survey<'_>, tree: &Tree, entry: Entry, numbers: &[usize]) {
        let func = survey.func;
        let mut feeder = None;
        for node in std::iter::successors(Some(entry.node), |&node| tree.nodes[node].next) {
            match tree.nodes[node].step {
                Step::Along(edge) if func.outgoing(func.source(edge)).len() > 1 => {
                    feeder = Some(Feeder { edge, copy: Some(numbers[node]) });
                }
                Step::Decided(edge) => self.weights.feed(survey, entry.edge, feeder, edge),
                Step::Along(_) | Step::Leap { .. } => {}
            }
        }
    }

    /// Adds the copies for a step that leads to the copy `next`, or else back to original code.
    fn add_step(&mut self, survey: &Survey<'_>, step: Step, next: Option<usize>) {
        let (edge, decided) = match step {
            Step::Along(edge) => (edge, None),
            Step::Decided(edge) => (edge, Some(edge)),
            Step::Leap { from, to } => return self.add_leap(survey, from, to, next.expect("a path ends at a branch")),
        };

        let copy = self.add_copy(PlannedCopy::new(survey.func.source(edge), decided));
        if let Some(to) = next {
            self.link(copy, Link { edge, to });
        }
    }

    fn add_leap(&mut self, survey: &Survey<'_>, from: Block, to: Block, next: usize) {
        let func = survey.func;
        let inside = region(survey, from, to).expect("only small regions pay");
        let first_inside = self.copies.len() + 1;

        for &block in [from].iter().chain(&inside) {
            let copy = self.add_copy(PlannedCopy::new(block, None));
            for &edge in func.outgoing(block) {
                if func.target(edge) == to {
                    self.link(copy, Link { edge, to: next });
                } else if let Some(index) = inside.iter().position(|&inner| inner == func.target(edge)) {
                    self.link(copy, Link { edge, to: first_inside + index });
                }
            }
        }
    }

    pub fn apply(self, func: &mut Function, cx: &mut Context<'_>) {
        let reach = self.reach(func, cx);
        let mut copier = Copier::new(func);
        let mut made = Vec::with_capacity(self.copies.len());
        for planned in &self.copies {
            made.push(match planned.decided {
                Some(edge) => copier.copy_decided(edge),
                None => copier.copy(planned.original),
            });
        }
        let redirections = self.redirections(copier.func(), &made);

        self.weights.apply(&mut copier, &made);
        for Redirection { edge, target } in redirections {
            copier.lead(edge, target);
        }
        for taken in self.folds {
            copier.decide(taken);
        }
        copier.finish_within(cx, &reach);
    }

    /// Weighing the copies has mostly left both analyses in the cache.
    fn reach(&self, func: &Function, cx: &Context<'_>) -> Reach {
        if self.copies.is_empty() {
            return Reach::default();
        }
        let originals = self.copies.iter().map(|copy| copy.original);
        Reach::of(func, &cx.analyses.dominators(func), &cx.analyses.use_counts(func), originals)
    }

    /// Where the edges out of the copies, and the threaded edges, are to lead. `made` has the copies by number.
    fn redirections(&self, func: &Function, made: &[Block]) -> Vec<Redirection> {
        let mut redirections = Vec::new();
        for (planned, &copy) in self.copies.iter().zip(made) {
            let originals = match &planned.decided {
                Some(edge) => std::slice::from_ref(edge),
                None => func.outgoing(planned.original),
            };
            for (&original, &edge) in originals.iter().zip(func.outgoing(copy)) {
                let link = planned.links.iter().find(|link| link.edge == original);
                if let Some(number) = link.map(|link| link.to).or(self.thread_from(original)) {
                    redirections.push(Redirection { edge, target: made[number] });
                }
            }
        }

        for &edge in &self.threaded_edges {
            if let Some(number) = self.thread_from(edge) {
                redirections.push(Redirection { edge, target: made[number] });
            }
        }
        redirections
    }

    /// The number of the first copy of the thread that starts with the edge, if one does.
    fn thread_from(&self, edge: Edge) -> Option<usize> {
        match self.decision(edge) {
            Decision::Threaded(number) => Some(number as usize),
            Decision::Open | Decision::Removed => None,
        }
    }
}
