//! The second stage of a question: the ranges and relations that hold on a path.
//!
//! The engine knows what holds on every way to a point. A term's range on the path is what the engine knows of it
//! wherever the path passes, narrowed by the path's own conditions, and computed afresh if an operand has gained from
//! either. Nothing is written back to the engine.
//!
//! Cost: a step walks the slice of its condition, and computes ranges only if the path has touched it.

use super::steps::{Arrival, Path};
use crate::branches::{self, branch_operand};
use crate::domain::RangeId;
use crate::engine::{Cause, Engine};
use crate::infer::{
    Comparison, Comparisons, Fact, Inference, Term, Transfers, View, loaded_from_table, relates_values,
};
use crate::limits;
use crate::relations::{OpenConditions, ProofView};
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Op, Terminator, Value};

/// How many facts and comparisons there were before a step was assumed.
#[derive(Clone, Copy)]
struct Checkpoint {
    facts: usize,
    comparisons: usize,
}

/// What the second stage has learned from the first steps of the path.
pub struct Learned {
    facts: Vec<Fact>,
    comparisons: Vec<Comparison>,
    /// One for each step that has been assumed, but for the first.
    checkpoints: Vec<Checkpoint>,
    first_refuted_step: Option<u32>,
    /// The ranges computed since the end of the path last moved.
    memo: Vec<Fact>,
    /// By value: the latest path that may have learned more of it than the engine knows.
    marks: Vec<u32>,
    /// Numbers the paths, from 1.
    path_number: u32,
    /// The steps assumed and the ranges computed, over all paths.
    pub work: u64,
}

impl Learned {
    pub fn new(func: &Function) -> Learned {
        Learned {
            facts: Vec::new(),
            comparisons: Vec::new(),
            checkpoints: Vec::new(),
            first_refuted_step: None,
            memo: Vec::new(),
            marks: vec![0; func.value_count()],
            path_number: 1,
            work: 0,
        }
    }

    #[inline]
    pub fn begin_path(&mut self) {
        self.truncate(1);
        self.path_number += 1;
    }

    /// Forgets what came from the steps after so many.
    #[inline]
    pub fn truncate(&mut self, length: u32) {
        let kept = length as usize - 1;
        if let Some(checkpoint) = self.checkpoints.get(kept) {
            self.facts.truncate(checkpoint.facts);
            self.comparisons.truncate(checkpoint.comparisons);
            self.checkpoints.truncate(kept);
            self.first_refuted_step.take_if(|step| *step > length);
        }
        self.memo.clear();
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        self.marks[value.index()] = self.path_number;
    }

    #[inline]
    fn is_marked(&self, value: Value) -> bool {
        self.marks[value.index()] == self.path_number
    }
}

/// A point of the engine's index that the path passes.
#[derive(Clone, Copy)]
struct Waypoint {
    step: u32,
    block: Block,
    position: u32,
}

/// The path and the engine together, as seen from one point on the path.
pub struct Overlay<'o, 'a> {
    path: &'o mut Path<'a>,
    engine: &'o mut Engine<'a>,
    learned: &'o mut Learned,
    /// What lies after it is not known yet.
    here: Waypoint,
    /// The nested calls that are computing a range.
    depth: u32,
}

impl<'o, 'a> Overlay<'o, 'a> {
    /// Assumes the steps that are new, and stands at the end of the last block.
    pub fn new(path: &'o mut Path<'a>, engine: &'o mut Engine<'a>, learned: &'o mut Learned) -> Self {
        let length = path.length();
        let block = path.last_block();
        let end = Waypoint { step: length, block, position: engine.end(block) };
        let first_new = learned.checkpoints.len() as u32 + 2;

        let mut overlay = Overlay { path, engine, learned, here: end, depth: 0 };
        for step in first_new..=length {
            overlay.assume_step(step);
        }
        overlay.here = end;
        overlay
    }

    /// Leaves out what the last block's instructions imply by having run.
    pub fn stand_at_top(&mut self) {
        self.here.position = self.engine.index.start(self.here.block);
    }

    pub fn is_feasible(&self) -> bool {
        self.learned.first_refuted_step.is_none()
    }

    pub fn resolve(&mut self, value: Value) -> Term {
        self.path.resolve(value, self.here.step)
    }

    /// The only edge that the terminator here can take.
    pub fn taken_edge(&mut self) -> Option<Edge> {
        let func = self.path.func;
        let block = self.here.block;

        // A condition that the path has not touched gets no proof: the range pass has tried that.
        if let Terminator::Branch { condition, if_true, if_false } = func.terminator(block)
            && !self.touches(condition, self.here.step)
        {
            let truth = self.engine.range_at(condition, self.here.position).as_bool()?;
            return Some(if truth { if_true } else { if_false });
        }
        let operand = branch_operand(func, block).map(|operand| self.resolve(operand));
        branches::taken_edge(self, block, operand)
    }

    /// Whether the terminator here may take the edge.
    pub fn is_possible(&mut self, edge: Edge) -> bool {
        let operand = branch_operand(self.path.func, self.here.block).map(|operand| self.resolve(operand));
        branches::is_possible(self, edge, operand)
    }

    fn assume_step(&mut self, step: u32) {
        let learned = &mut *self.learned;
        learned.checkpoints.push(Checkpoint { facts: learned.facts.len(), comparisons: learned.comparisons.len() });
        learned.work += 1;
        if !self.is_feasible() {
            return;
        }

        let block = self.path.step(step).block;
        let is_possible = match self.path.step(step).arrival {
            Arrival::Start => true,
            Arrival::Along(edge) => {
                let is_possible = self.assume_edge(edge, step - 1);
                self.mark_arm(edge);
                is_possible
            }
            Arrival::Leap { from } => self.assume_leap(from, block, step),
        };
        if !is_possible {
            self.learned.first_refuted_step = Some(step);
        }
        self.learned.memo.clear();
    }

    /// Assumes the nearest conditions that every route of a leap meets.
    fn assume_leap(&mut self, from: Block, to: Block, step: u32) -> bool {
        let index = &self.engine.index;
        let departure = self.engine.end(from);
        let between = index.sites_at(index.start(to)).take_while(|(_, site)| site.start > departure);
        let edges = between.take(limits::MERGE_SEARCH).filter_map(|(_, site)| match site.cause {
            Cause::Edge(edge) => Some(edge),
            _ => None,
        });
        let edges: SmallVec<[Edge; limits::LEAP_CONDITIONS]> = edges.take(limits::LEAP_CONDITIONS).collect();

        edges.into_iter().rev().all(|edge| {
            let leaves_previous_step = self.path.func.source(edge) == from;
            self.assume_edge(edge, if leaves_previous_step { step - 1 } else { step })
        })
    }

    /// Assumes that an edge was taken from a block of this step. False if it cannot have been.
    fn assume_edge(&mut self, edge: Edge, step: u32) -> bool {
        let func = self.path.func;
        let block = func.source(edge);
        // The condition is assumed from where it is tested: further on, the engine takes it for granted.
        self.here = Waypoint { step, block, position: self.engine.end(block) };
        self.learned.memo.clear();

        // The engine knows already what an untouched condition implies.
        let Some(operand) = branch_operand(func, block).filter(|&operand| self.touches(operand, step)) else {
            return true;
        };
        let operand = self.resolve(operand);
        let needs_proof = func.op(operand.value).is_int_comparison()
            && func.operands(operand.value).all(|side| self.touches(side, step));
        if needs_proof && !branches::is_possible(self, edge, Some(operand)) {
            return false;
        }

        let mut inference = Inference::new(self);
        let is_possible = inference.take(edge, operand);
        for fact in inference.facts {
            self.record(fact);
        }
        is_possible
    }

    fn record(&mut self, fact: Fact) {
        let func = self.path.func;
        self.learned.facts.push(fact);
        self.learned.mark(fact.term.value);

        let op = func.op(fact.term.value);
        let is_comparison = op.is_int_comparison() || op.is_float_comparison();
        let Some(truth) = fact.range.as_bool().filter(|_| is_comparison) else { return };
        let left = self.operand(fact.term, 0);
        let right = self.operand(fact.term, 1);
        let both_vary = func.op(left.value) != Op::Const && func.op(right.value) != Op::Const;
        if both_vary || relates_values(func, fact.term.value) {
            self.learned.comparisons.push(Comparison { op, left, right, truth });
            self.learned.mark(left.value);
            self.learned.mark(right.value);
        }
    }

    /// Marks what the engine knows on an edge into a join, and forgets at the join.
    fn mark_arm(&mut self, edge: Edge) {
        let engine = &*self.engine;
        let join = engine.func.target(edge);
        if engine.func.incoming(join).len() == 1 {
            return;
        }

        let fork = engine.dominators.parent(join).map_or(0, |parent| engine.end(parent));
        let sites = engine.index.sites_at(engine.index.on(edge)).take_while(|(_, site)| site.start > fork);
        for (site, _) in sites.take(limits::ARM_SITES) {
            for entry in engine.index.entries_of(site) {
                self.learned.mark(entry.value);
            }
        }
    }

    /// Whether the path may say more of the value, as seen from a step, than the engine does. Most conditions on a
    /// path have nothing to do with the rest of it, and this is all that they cost.
    fn touches(&mut self, value: Value, step: u32) -> bool {
        let mut fuel = limits::PATH_SLICE;
        self.touches_within(value, step, &mut fuel)
    }

    fn touches_within(&mut self, value: Value, step: u32, fuel: &mut u32) -> bool {
        let func = self.path.func;
        let op = func.op(value);
        if op.is_constant() || *fuel == 0 {
            return false;
        }
        if self.learned.is_marked(value) {
            return true;
        }

        *fuel -= 1;
        if !matches!(op, Op::Param | Op::Load) {
            return Operation::is_transparent(op)
                && func.operands(value).any(|operand| self.touches_within(operand, step, fuel));
        }
        let term = self.path.instance(value, step);
        if term.step <= 1 {
            return false;
        }
        if self.path.resolve(value, step) != term {
            return true;
        }
        op == Op::Load && self.path.table_index(term).is_some_and(|index| self.touches_within(index, term.step, fuel))
    }

    /// The points at which the engine knows something of the term that no later point includes: the edges into joins,
    /// and the point where the overlay stands. They end where the term's value is defined anew.
    fn waypoints(&self, term: Term) -> SmallVec<[Waypoint; 8]> {
        let index = &self.engine.index;
        let mut waypoints = SmallVec::new();
        let Some(home) = self.path.func.block_of(term.value) else { return waypoints };
        let is_visible = |block| self.path.dominators.dominates(home, block);

        for step in term.step.max(1)..self.here.step {
            let block = self.path.step(step).block;
            let next = self.path.step(step + 1);
            if let Arrival::Along(edge) = next.arrival
                && index.on(edge) != index.start(next.block)
                && is_visible(block)
            {
                waypoints.push(Waypoint { step, block, position: index.on(edge) });
            }
            if self.path.runs(next, home) {
                return waypoints;
            }
        }
        if is_visible(self.here.block) {
            waypoints.push(self.here);
        }
        waypoints
    }

    fn compute(&mut self, term: Term) -> RangeId {
        self.learned.work += 1;
        let mut range = RangeId::FULL;
        if self.learned.is_marked(term.value)
            && let Some(fact) = self.learned.facts.iter().rfind(|fact| fact.term == term)
        {
            range = fact.range;
        }
        for waypoint in self.waypoints(term) {
            let there = self.engine.range_at(term.value, waypoint.position);
            range = self.transfers().store.intersection(range, there);
        }
        if self.depth == limits::PATH_DEPTH || !self.has_touched_operand(term) {
            return range;
        }

        self.depth += 1;
        let recomputed = match self.path.func.op(term.value) {
            Op::Load => loaded_from_table(self, term),
            _ => Inference::new(self).evaluate(term),
        };
        self.depth -= 1;
        self.transfers().store.intersection(range, recomputed)
    }

    fn has_touched_operand(&mut self, term: Term) -> bool {
        let func = self.path.func;
        match func.op(term.value) {
            Op::Load => self.path.table_index(term).is_some_and(|index| self.touches(index, term.step)),
            op => Operation::is_transparent(op) && func.operands(term.value).any(|it| self.touches(it, term.step)),
        }
    }
}

impl<'a> View<'a> for Overlay<'_, 'a> {
    #[inline]
    fn func(&self) -> &'a Function {
        self.path.func
    }

    #[inline]
    fn transfers(&mut self) -> &mut Transfers<'a> {
        &mut self.engine.transfers
    }

    #[inline]
    fn operand(&mut self, term: Term, index: usize) -> Term {
        self.path.operand(term, index)
    }

    fn range(&mut self, term: Term) -> RangeId {
        if self.path.func.is_constant(term.value) {
            return self.engine.definition(term.value);
        }
        if let Some(known) = self.learned.memo.iter().find(|known| known.term == term) {
            return known.range;
        }

        let range = self.compute(term);
        self.learned.memo.push(Fact { term, range });
        range
    }

    fn comparisons(&mut self, term: Term, found: &mut Comparisons) {
        found.extend(self.learned.comparisons.iter().rev().take(limits::RELATIONS_PER_VALUE).copied());
        for waypoint in self.waypoints(term) {
            let first = found.len();
            self.engine.comparisons(term.value, waypoint.position, found);
            for known in &mut found[first..] {
                known.left = self.path.resolve(known.left.value, waypoint.step);
                known.right = self.path.resolve(known.right.value, waypoint.step);
            }
        }
    }
}

impl<'a> ProofView<'a> for Overlay<'_, 'a> {
    fn engine(&mut self) -> &mut Engine<'a> {
        self.engine
    }

    /// The client tries the ways into a join itself, and the engine has done what induction can.
    fn looks_behind_joins(&self) -> bool {
        false
    }

    fn open_conditions(&mut self, _: Term) -> OpenConditions {
        OpenConditions::new()
    }

    fn is_related(&mut self, term: Term) -> bool {
        let is_related_on_path = !self.learned.comparisons.is_empty() && self.learned.is_marked(term.value);
        is_related_on_path
            || self.waypoints(term).iter().any(|waypoint| self.engine.is_related(term.value, waypoint.position))
    }
}
