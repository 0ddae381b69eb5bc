//! The steps of a path, and the ranges and relations that hold at its end.

use crate::domain::RangeId;
use crate::engine::Engine;
use crate::infer::{
    Comparison, Comparisons, Fact, Inference, Term, Transfers, View, loaded_from_table, relates_values,
};
use crate::limits;
use crate::ranges::Ranges;
use crate::relations::{OpenConditions, Standpoint};
use crate::transfer::Operation;
use cranelift_entity::EntityRef;
use weft_ir::{Block, Edge, Function, Op, Value};

/// The values visited to find whether the path bears on a condition.
const SLICE: u32 = 24;

#[derive(Clone, Copy)]
pub struct Step {
    pub block: Block,
    /// None at the beginning, and after a leap.
    pub arrival: Option<Edge>,
    /// The first point and the last of what it runs. A leap runs the dominators that it passes.
    pub first: u32,
    pub last: u32,
    /// How many facts and comparisons there were before it.
    pub facts: usize,
    pub comparisons: usize,
}

impl Step {
    /// Right for any value that is visible from the step or a later one.
    #[inline]
    fn defines(&self, position: u32) -> bool {
        self.first <= position && position <= self.last
    }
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
    /// By value: the last path that may have learned more of it than the engine knows at its end.
    pub marks: Vec<u32>,
    /// Numbers the paths, from 1.
    pub serial: u32,
    /// The nested calls that compute a range or resolve a load.
    pub depth: u32,
    pub work: u64,
}

impl<'a> Overlay<'a> {
    pub fn now(&self) -> u32 {
        self.steps.len() as u32
    }

    /// The latest execution of the value, up to and including a step.
    #[inline]
    pub fn instance(&self, value: Value, step: u32) -> Term {
        let position = self.ranges.engine.index.position(value);
        let latest = self.steps[..step as usize].iter().rposition(|step| step.defines(position));
        Term { value, step: latest.map_or(0, |index| index as u32 + 1) }
    }

    /// What the value stands for at a step: a bound parameter is its argument, a load what it reads.
    pub fn resolve(&mut self, value: Value, step: u32) -> Term {
        let (func, mut term) = (self.func(), self.instance(value, step));
        while term.step != 0 {
            match (func.op(term.value), self.steps[term.step as usize - 1].arrival) {
                (Op::Param, Some(edge)) if func.op(func.argument_for(edge, term.value)) != Op::Undef => {
                    term = self.instance(func.argument_for(edge, term.value), term.step - 1);
                }
                (Op::Load, _) => return self.resolve_load(term),
                _ => break,
            }
        }
        term
    }

    /// Marks what the engine knows on an edge into a join, and forgets at the join.
    pub fn mark_arm(&mut self, edge: Edge) {
        let engine = &self.ranges.engine;
        let fork = engine.dominators.parent(engine.func.target(edge)).map_or(0, |parent| engine.end(parent));
        let sites = engine.index.sites_at(engine.index.on(edge)).take_while(|(_, site)| site.start > fork);
        for (site, _) in sites.take(limits::ARM_SITES) {
            engine.index.entries_of(site).for_each(|entry| self.marks[entry.value.index()] = self.serial);
        }
    }

    #[inline]
    fn is_marked(&self, value: Value) -> bool {
        self.marks[value.index()] == self.serial
    }

    /// Whether the path may say more of the value, as seen from a step, than the engine does. Most
    /// conditions on a path have nothing to do with the rest of it, and this is all that they cost.
    pub fn touches(&mut self, value: Value, step: u32) -> bool {
        self.touches_within(value, step, &mut { SLICE })
    }

    fn touches_within(&mut self, value: Value, step: u32, fuel: &mut u32) -> bool {
        let (func, op) = (self.func(), self.func().op(value));
        if op.is_constant() || *fuel == 0 {
            return false;
        } else if self.is_marked(value) {
            return true;
        }
        *fuel -= 1;
        match op {
            Op::Param | Op::Load => {
                let term = self.instance(value, step);
                term.step > 1
                    && (self.resolve(value, step) != term || op == Op::Load && self.reads_touched_table(term, fuel))
            }
            _ => Operation::is_transparent(op) && func.operands(value).any(|it| self.touches_within(it, step, fuel)),
        }
    }

    fn reads_touched_table(&mut self, load: Term, fuel: &mut u32) -> bool {
        let (func, pointer) = (self.func(), self.func().operand(load.value, 0));
        func.op(pointer) == Op::PtrAdd
            && func.op(func.operand(pointer, 0)) == Op::Address
            && self.touches_within(func.operand(pointer, 1), load.step, fuel)
    }

    /// Visits the points at which the engine knows something of the term that no later point includes:
    /// the edges into joins, and the end of the path. Each comes with the number of its step.
    #[inline]
    fn each_vantage(&mut self, term: Term, mut visit: impl FnMut(&mut Self, u32, u32)) {
        let (func, dominators) = (self.func(), self.ranges.engine.dominators);
        let Some(home) = func.block_of(term.value) else { return };
        let position = self.ranges.engine.index.position(term.value);
        for index in term.step.saturating_sub(1) as usize..self.steps.len() {
            let (step, next) = (self.steps[index], self.steps.get(index + 1).copied());
            let vantage = match next {
                Some(next) => next.arrival.map(|edge| self.ranges.engine.index.on(edge)).filter(|&on| on != next.first),
                None => Some(step.last),
            };
            if let Some(vantage) = vantage.filter(|_| dominators.dominates(home, step.block)) {
                visit(self, index as u32 + 1, vantage);
            }
            if next.is_some_and(|next| next.defines(position)) {
                break;
            }
        }
    }

    fn compute(&mut self, term: Term) -> RangeId {
        self.work += 1;
        let fact = if self.is_marked(term.value) { self.facts.iter().rfind(|fact| fact.term == term) } else { None };
        let mut range = fact.map_or(RangeId::FULL, |fact| fact.range);
        self.each_vantage(term, |this, _, position| {
            let there = this.ranges.engine.range_at(term.value, position);
            range = this.transfers().store.intersection(range, there);
        });
        let (func, op) = (self.func(), self.func().op(term.value));
        let is_stale = match op {
            _ if self.depth == limits::PATH_DEPTH => false,
            Op::Load => self.reads_touched_table(term, &mut { SLICE }),
            _ => Operation::is_transparent(op) && func.operands(term.value).any(|it| self.touches(it, term.step)),
        };
        if !is_stale {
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
            self.marks[fact.term.value.index()] = self.serial;
            let op = self.func().op(fact.term.value);
            if let Some(truth) = fact.range.as_bool().filter(|_| op.is_int_comparison() || op.is_float_comparison()) {
                let (left, right) = (self.operand(fact.term, 0), self.operand(fact.term, 1));
                let varies = |term: Term| self.func().op(term.value) != Op::Const;
                if varies(left) && varies(right) || relates_values(self.func(), fact.term.value) {
                    self.comparisons.push(Comparison { op, left, right, truth });
                    [left, right].iter().for_each(|side| self.marks[side.value.index()] = self.serial);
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

    /// The client tries the ways into a join itself, and the engine has done what induction can.
    fn looks_behind_joins(&self) -> bool {
        false
    }

    fn open_conditions(&mut self, _: Term) -> OpenConditions {
        OpenConditions::new()
    }

    fn is_related(&mut self, term: Term) -> bool {
        let mut related = !self.comparisons.is_empty() && self.is_marked(term.value);
        self.each_vantage(term, |this, _, position| related |= this.ranges.engine.is_related(term.value, position));
        related
    }
}
