//! The threads and folds accepted in one round, and their making.
//!
//! All copies are made first, from untouched originals, and wired afterwards. An edge that was given a
//! thread gets it in every copy of its source too, which is what closes the cycles of a state machine.

use super::survey::{Step, Survey};
use super::tree::{Node, Tree};
use crate::context::Context;
use crate::copier::Copier;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Open,
    /// Leads to the copy of this number.
    Threaded(u32),
    /// Its branch was folded the other way.
    Dead,
}

pub struct Plan {
    fates: Vec<Fate>,
    entries: Vec<Edge>,
    nodes: Vec<Node>,
    /// By node: the blocks inside its leap.
    regions: Vec<SmallVec<[Block; 8]>>,
    folds: Vec<Edge>,
    /// For a decided edge, the share of its source's runs that no longer come through the original.
    diverted: Vec<(Edge, f32)>,
}

impl Plan {
    pub fn new(func: &Function) -> Plan {
        let fates = vec![Fate::Open; func.edge_count()];
        Plan { fates, entries: vec![], nodes: vec![], regions: vec![], folds: vec![], diverted: vec![] }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.folds.is_empty()
    }

    pub fn fate(&self, edge: Edge) -> Fate {
        self.fates[edge.index()]
    }

    pub fn fold(&mut self, func: &Function, taken: Edge) {
        let others = func.outgoing(func.source(taken)).iter().filter(|&&edge| edge != taken);
        others.for_each(|edge| self.fates[edge.index()] = Fate::Dead);
        self.folds.push(taken);
    }

    /// Takes over the kept part of a tree, and returns the number of its paths.
    pub fn adopt(&mut self, survey: &Survey<'_>, tree: &Tree, kept: &[bool]) -> usize {
        let mut numbers = Vec::with_capacity(tree.nodes.len());
        for (node, &kept) in tree.nodes.iter().zip(kept) {
            numbers.push(self.nodes.len() as u32);
            if kept {
                self.nodes.push(Node { step: node.step, next: node.next.map(|next| numbers[next as usize]) });
                self.regions.push(match node.step {
                    Step::Leap { from, to } => survey.region(from, to).expect("only small regions pay"),
                    _ => SmallVec::new(),
                });
            }
        }
        let before = self.entries.len();
        for entry in tree.entries.iter().filter(|entry| kept[entry.node as usize]) {
            // Two paths from one edge may part later on; the second has to wait for another round.
            if self.fate(entry.edge) != Fate::Open {
                continue;
            }
            self.fates[entry.edge.index()] = Fate::Threaded(numbers[entry.node as usize]);
            self.entries.push(entry.edge);
            let mut flow = survey.flow(entry.edge);
            for step in tree.path_from(entry.node) {
                match step {
                    Step::Along(edge) => flow *= survey.func.probability(edge),
                    Step::Decided(edge) => {
                        self.diverted.push((edge, flow / survey.frequency(survey.func.source(edge))))
                    }
                    Step::Leap { .. } => {}
                }
            }
        }
        self.entries.len() - before
    }

    pub fn apply(mut self, func: &mut Function, cx: &mut Context<'_>) {
        let mut copier = Copier::new(func);
        let mut copies: Vec<SmallVec<[(Block, Block); 2]>> = Vec::with_capacity(self.nodes.len());
        for (node, region) in self.nodes.iter().zip(&self.regions) {
            let source = node.step.source(copier.func());
            let head =
                if let Step::Decided(edge) = node.step { copier.copy_decided(edge) } else { copier.copy(source) };
            copies.push([(source, head)].into_iter().chain(region.iter().map(|&it| (it, copier.copy(it)))).collect());
        }
        let mut leads: Vec<(Edge, Block)> = Vec::new();
        let folds = std::mem::take(&mut self.folds);
        let head = |node: u32| copies[node as usize][0].1;
        let thread_of = |edge| if let Fate::Threaded(node) = self.fate(edge) { Some(head(node)) } else { None };
        let func = copier.func();
        for (node, own) in self.nodes.iter().zip(&copies) {
            let copied = |block| match &node.step {
                Step::Decided(edge) => std::slice::from_ref(edge),
                _ => func.outgoing(block),
            };
            let edges = own.iter().flat_map(|&(block, copy)| copied(block).iter().zip(func.outgoing(copy)));
            for (&edge, &twin) in edges {
                let on_path = match node.step {
                    Step::Along(taken) | Step::Decided(taken) => edge == taken,
                    Step::Leap { to, .. } => func.target(edge) == to,
                };
                let inside = || own[1..].iter().find(|pair| pair.0 == func.target(edge)).map(|pair| pair.1);
                let target = node.next.filter(|_| on_path).map(head).or_else(inside).or_else(|| thread_of(edge));
                leads.extend(target.map(|target| (twin, target)));
            }
        }
        leads.extend(self.entries.iter().filter_map(|&edge| Some((edge, thread_of(edge)?))));
        self.rebalance(&mut copier);
        leads.into_iter().for_each(|(edge, target)| copier.lead(edge, target));
        folds.into_iter().for_each(|edge| copier.decide(edge));
        copier.finish(cx);
    }

    /// What was threaded no longer takes the original edge. Both sides of the subtraction are guesses, so
    /// an edge keeps at least half its weight.
    fn rebalance(&mut self, copier: &mut Copier<'_>) {
        self.diverted.sort_by_key(|&(edge, _)| (copier.func().source(edge), edge));
        let mut rest = &self.diverted[..];
        while let Some(&(first, _)) = rest.first() {
            let (func, own);
            func = copier.func();
            let block = func.source(first);
            (own, rest) = rest.split_at(rest.partition_point(|&(edge, _)| func.source(edge) == block));
            if let (&[one, other], Some(_)) = (func.outgoing(block), func.known_probability(first)) {
                let weight = |edge: Edge| {
                    let gone: f32 = own.iter().filter(|it| it.0 == edge).map(|it| it.1).sum();
                    (func.probability(edge) - gone).max(func.probability(edge) / 2.0)
                };
                let chance = weight(one) / (weight(one) + weight(other));
                copier.set_probability(one, chance);
                copier.set_probability(other, 1.0 - chance);
            }
        }
    }
}
