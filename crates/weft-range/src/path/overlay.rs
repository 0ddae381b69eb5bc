//! The steps of a path, and the ranges and relations that hold at its end.

use crate::domain::RangeId;
use crate::engine::Engine;
use crate::infer::{
    Comparison, Comparisons, Fact, Inference, Term, Transfers, View, loaded_from_table, relates_values,
};
use crate::limits;
use crate::ranges::Ranges;
use crate::relations::Standpoint;
use crate::transfer::Operation;
use weft_ir::{Block, Edge, Function, Op, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Beginning,
    Along(Edge),
    /// By any route from the last execution of this dominator.
    Leap(Block),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub block: Block,
    pub arrival: Arrival,
    /// How many facts and comparisons there were before it.
    pub facts: usize,
    pub comparisons: usize,
}

pub struct Overlay<'a> {
    pub ranges: Ranges<'a>,
    /// Whether the first instruction may change what the second, a load, reads.
    pub may_write: &'a dyn Fn(Value, Value) -> bool,
    /// Step number `n` is `steps[n - 1]`.
    pub steps: Vec<Step>,
    pub facts: Vec<Fact>,
    pub comparisons: Vec<Comparison>,
    /// The ranges computed since the path last changed.
    pub memo: Vec<Fact>,
    /// What each load that was asked about stands for.
    pub loads: Vec<(Term, Term)>,
    /// The nested calls that compute a range or resolve a load.
    pub depth: u32,
    pub work: u64,
}

impl<'a> Overlay<'a> {
    pub fn now(&self) -> u32 {
        self.steps.len() as u32
    }

    /// Whether the step runs the block's instructions.
    #[inline]
    fn runs(&self, step: &Step, block: Block) -> bool {
        let dominators = self.ranges.engine.dominators;
        step.block == block
            || matches!(step.arrival, Arrival::Leap(from)
                if from != block && dominators.dominates(from, block) && dominators.dominates(block, step.block))
    }

    /// The latest execution of the value, up to and including a step.
    #[inline]
    pub fn instance(&self, value: Value, step: u32) -> Term {
        let latest = |block| self.steps[..step as usize].iter().rposition(|step| self.runs(step, block));
        Term { value, step: self.func().block_of(value).and_then(latest).map_or(0, |index| index as u32 + 1) }
    }

    /// What the value stands for at a step: a bound parameter is its argument, a load what it reads.
    pub fn resolve(&mut self, value: Value, step: u32) -> Term {
        let (func, mut term) = (self.func(), self.instance(value, step));
        while term.step != 0 {
            match (func.op(term.value), self.steps[term.step as usize - 1].arrival) {
                (Op::Param, Arrival::Along(edge)) if func.op(func.argument_for(edge, term.value)) != Op::Undef => {
                    term = self.instance(func.argument_for(edge, term.value), term.step - 1);
                }
                (Op::Load, _) => return self.resolve_load(term),
                _ => break,
            }
        }
        term
    }

    /// Visits the steps at whose end the engine knows something of the term that no later step includes.
    #[inline]
    fn each_vantage(&mut self, term: Term, mut visit: impl FnMut(&mut Self, u32, u32)) {
        let (func, dominators) = (self.func(), self.ranges.engine.dominators);
        let Some(home) = func.block_of(term.value) else { return };
        for index in term.step.saturating_sub(1) as usize..self.steps.len() {
            let (step, next) = (self.steps[index], self.steps.get(index + 1));
            let is_replaced = next.is_some_and(|next| self.runs(next, home));
            let is_included =
                next.is_some_and(|next| next.block != step.block && dominators.dominates(step.block, next.block));
            if (is_replaced || !is_included) && dominators.dominates(home, step.block) {
                visit(self, index as u32 + 1, self.ranges.engine.index.position(func.end_of(step.block)));
            }
            if is_replaced {
                break;
            }
        }
    }

    fn compute(&mut self, term: Term) -> RangeId {
        self.work += 1;
        let mut range = self.facts.iter().rfind(|fact| fact.term == term).map_or(RangeId::FULL, |fact| fact.range);
        self.each_vantage(term, |this, _, position| {
            let there = this.ranges.engine.range_at(term.value, position);
            range = this.transfers().store.intersection(range, there);
        });
        let op = self.func().op(term.value);
        if self.depth == limits::PATH_DEPTH || self.steps.len() == 1 || op != Op::Load && !Operation::is_transparent(op)
        {
            return range;
        }
        self.depth += 1;
        let recomputed =
            if op == Op::Load { loaded_from_table(self, term) } else { Inference::new(self).evaluate(term) };
        self.depth -= 1;
        self.transfers().store.intersection(range, recomputed)
    }

    /// Assumes that an edge was taken at a step. False if it cannot have been.
    pub fn take(&mut self, edge: Edge, subject: Term) -> bool {
        let mut inference = Inference::new(self);
        let (possible, facts) = (inference.take(edge, subject), inference.facts);
        for fact in facts {
            self.facts.push(fact);
            let op = self.func().op(fact.term.value);
            if let Some(truth) = fact.range.as_bool().filter(|_| op.is_int_comparison() || op.is_float_comparison()) {
                let (left, right) = (self.operand(fact.term, 0), self.operand(fact.term, 1));
                let varies = |term: Term| self.func().op(term.value) != Op::Const;
                if varies(left) && varies(right) || relates_values(self.func(), fact.term.value) {
                    self.comparisons.push(Comparison { op, left, right, truth });
                }
            }
        }
        self.memo.clear();
        possible
    }
}

impl<'a> View<'a> for Overlay<'a> {
    #[inline]
    fn func(&self) -> &'a Function {
        self.ranges.engine.func
    }

    #[inline]
    fn transfers(&mut self) -> &mut Transfers<'a> {
        &mut self.ranges.engine.transfers
    }

    #[inline]
    fn operand(&mut self, term: Term, index: usize) -> Term {
        self.resolve(self.func().operand(term.value, index), term.step)
    }

    fn range(&mut self, term: Term) -> RangeId {
        if self.func().is_constant(term.value) {
            return self.ranges.engine.definition(term.value);
        } else if let Some(known) = self.memo.iter().find(|known| known.term == term) {
            return known.range;
        }
        let range = self.compute(term);
        self.memo.push(Fact { term, range });
        range
    }

    fn comparisons(&mut self, term: Term, found: &mut Comparisons) {
        found.extend(self.comparisons.iter().rev().take(limits::RELATIONS_PER_VALUE).copied());
        self.each_vantage(term, |this, step, position| {
            let first = found.len();
            this.ranges.engine.comparisons(term.value, position, found);
            for known in &mut found[first..] {
                (known.left, known.right) =
                    (this.resolve(known.left.value, step), this.resolve(known.right.value, step));
            }
        });
    }
}

impl<'a> Standpoint<'a> for Overlay<'a> {
    fn engine(&mut self) -> &mut Engine<'a> {
        &mut self.ranges.engine
    }

    fn is_related(&mut self, term: Term) -> bool {
        let mut related = !self.comparisons.is_empty();
        self.each_vantage(term, |this, _, position| related |= this.ranges.engine.is_related(term.value, position));
        related
    }
}
