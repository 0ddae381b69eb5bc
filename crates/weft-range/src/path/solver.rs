//! Building a path step by step, and asking about its end.

use super::overlay::{Overlay, Step};
use crate::domain::Range;
use crate::engine::{Cause, Point};
use crate::infer::{Term, View};
use crate::limits;
use crate::ranges::{self, Ranges, subject_of};
use crate::relations::compare;
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op, Terminator, Value};

/// One solver serves any number of paths. Every question is about the end of the path's last block.
pub struct PathSolver<'a> {
    path: Overlay<'a>,
}

impl<'a> PathSolver<'a> {
    /// `may_write` tells whether its first argument, an instruction, may change what the second, a load, reads.
    pub fn new(ranges: Ranges<'a>, may_write: &'a dyn Fn(Value, Value) -> bool) -> Self {
        let (steps, facts, comparisons, memo, loads) = Default::default();
        let marks = vec![0; ranges.engine.func.value_count()];
        let path =
            Overlay { ranges, may_write, steps, facts, comparisons, memo, loads, marks, serial: 0, depth: 0, work: 0 };
        PathSolver { path }
    }

    pub fn ranges(&mut self) -> &mut Ranges<'a> {
        &mut self.path.ranges
    }

    /// Starts a new path at the top of a block, with all that the engine knows there.
    pub fn begin(&mut self, block: Block) {
        self.path.steps.clear();
        self.forget_since(0, 0);
        self.path.serial += 1;
        self.push(self.next_step(block, None));
    }

    fn forget_since(&mut self, facts: usize, comparisons: usize) {
        self.path.facts.truncate(facts);
        self.path.comparisons.truncate(comparisons);
        self.path.memo.clear();
        self.path.loads.clear();
    }

    fn next_step(&self, block: Block, arrival: Option<Edge>) -> Step {
        let (engine, facts, comparisons) =
            (&self.path.ranges.engine, self.path.facts.len(), self.path.comparisons.len());
        Step { block, arrival, first: engine.index.start(block), last: engine.end(block), facts, comparisons }
    }

    fn push(&mut self, step: Step) {
        self.path.work += 1;
        self.path.steps.push(step);
        self.path.memo.clear();
    }

    fn last(&self) -> Block {
        self.path.steps.last().expect("a path that has begun").block
    }

    fn resolve(&mut self, value: Value) -> Term {
        self.path.resolve(value, self.path.now())
    }

    fn subject(&mut self, block: Block) -> Option<Term> {
        subject_of(self.path.func(), block).map(|subject| self.resolve(subject))
    }

    /// What the block's terminator tests, if the path bears on it.
    fn touched_subject(&mut self, block: Block) -> Option<Term> {
        let subject = subject_of(self.path.func(), block)?;
        self.path.touches(subject, self.path.now()).then(|| self.resolve(subject))
    }

    /// Assumes that an edge of the last block was taken. The engine knows what an untouched one teaches.
    fn take(&mut self, edge: Edge) -> bool {
        let Some(subject) = self.touched_subject(self.last()) else { return true };
        let (func, now) = (self.path.func(), self.path.now());
        let is_comparison = func.op(subject.value).is_int_comparison();
        let needs_proof = is_comparison && func.operands(subject.value).all(|side| self.path.touches(side, now));
        (!needs_proof || ranges::is_possible(&mut self.path, edge, Some(subject))) && self.path.take(edge, subject)
    }

    /// Goes along an edge of the last block. False if no execution can; the step is made all the same.
    pub fn extend(&mut self, edge: Edge) -> bool {
        let func = self.path.func();
        debug_assert_eq!(func.source(edge), self.last(), "a path goes on from its last block");
        let step = self.next_step(func.target(edge), Some(edge));
        let possible = self.take(edge);
        if func.incoming(step.block).len() > 1 {
            self.path.mark_arm(edge);
        }
        self.push(step);
        possible
    }

    /// Goes by any route to a block that the last one strictly dominates. False if there can be none.
    pub fn leap(&mut self, block: Block) -> bool {
        let (from, index) = (self.last(), &self.path.ranges.engine.index);
        let left_at = index.position(self.path.func().end_of(from));
        let between = index.sites_at(index.start(block)).take_while(|(_, site)| site.start > left_at);
        let edges = between.take(limits::MERGE_SEARCH).filter_map(|(_, site)| match site.cause {
            Cause::Edge(edge) => Some(edge),
            _ => None,
        });
        let conditions: SmallVec<[Edge; limits::LEAP_CONDITIONS]> = edges.take(limits::LEAP_CONDITIONS).collect();
        let (step, length) = (Step { first: left_at + 1, ..self.next_step(block, None) }, self.path.steps.len());
        // Each condition is assumed from where it is tested: further on, the engine takes it for granted.
        let possible = conditions.into_iter().rev().all(|edge| {
            let source = self.path.func().source(edge);
            if source != from {
                self.push(Step { block: source, last: self.path.ranges.engine.end(source), ..step });
            }
            let possible = self.take(edge);
            self.path.steps.truncate(length);
            possible
        });
        self.push(step);
        possible
    }

    /// Undoes the last [`Self::extend`] or [`Self::leap`].
    pub fn retreat(&mut self) {
        let step = self.path.steps.pop().expect("a step to undo");
        self.forget_since(step.facts, step.comparisons);
    }

    /// Begins at the source of the first edge and goes along them all. False if no execution can.
    pub fn follow(&mut self, edges: &[Edge]) -> bool {
        self.begin(self.path.func().source(edges[0]));
        edges.iter().all(|&edge| self.extend(edge))
    }

    /// The only edge that the last block's terminator can take.
    pub fn taken_edge(&mut self) -> Option<Edge> {
        let (func, block) = (self.path.func(), self.last());
        match (self.touched_subject(block), func.terminator(block)) {
            (None, Terminator::Branch { condition, if_true, if_false }) => self
                .ranges()
                .constant(condition, Point::End(block))
                .map(|truth| if truth != 0 { if_true } else { if_false }),
            (touched, _) => {
                let subject = touched.or_else(|| self.subject(block));
                ranges::taken_edge(&mut self.path, block, subject)
            }
        }
    }

    /// Whether the last block's terminator may take this edge.
    pub fn is_possible(&mut self, edge: Edge) -> bool {
        let subject = self.subject(self.last());
        ranges::is_possible(&mut self.path, edge, subject)
    }

    pub fn range(&mut self, value: Value) -> Range {
        let term = self.resolve(value);
        let range = self.path.range(term);
        self.path.ranges.expand(range, value)
    }

    pub fn constant(&mut self, value: Value) -> Option<u128> {
        let term = self.resolve(value);
        let range = self.path.range(term);
        self.path.transfers().store.as_constant(range)
    }

    /// The answer that the comparison `op` of two values would give.
    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Option<bool> {
        let (left, right) = (self.resolve(left), self.resolve(right));
        compare(&mut self.path, op, left, right)
    }

    /// What a parameter or a load stands for, unless that has been redefined since; else the value itself.
    pub fn same_as(&mut self, value: Value) -> Value {
        let term = self.resolve(value);
        if self.path.instance(term.value, self.path.now()) == term { term.value } else { value }
    }

    /// A count of the work so far, the engine's included, for a client's budget.
    pub fn steps(&self) -> u64 {
        let work = self.path.ranges.work();
        self.path.work + work.evaluations + work.recomputations + work.goals
    }
}
