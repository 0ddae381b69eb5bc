//! The blocks of one path, and what values and conditions stand for along it.

use super::interest::condition_of;
use super::survey::Step;
use crate::interval::{Interval, test_of};
use weft_ir::{Block, Edge, Function, Op, Value};
use weft_range::Orders;

const WIDEST_SWITCH_READ: usize = 64;

/// A value, and the place on the path where it was last computed; 0 for one from before.
pub type Term = (Value, usize);

/// Of integers or pointers.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub op: Op,
    pub left: Term,
    pub right: Term,
}

/// What a branch or a switch tests.
#[derive(Clone, Copy)]
pub struct Condition {
    pub term: Term,
    pub comparison: Option<Comparison>,
    /// For a comparison with a constant: one of its answers, and when it gives that one.
    pub bound: Option<(bool, Term, Interval)>,
}

impl Condition {
    /// What is compared with a constant, or else the whole.
    pub fn subject(&self) -> Term {
        self.bound.map_or(self.term, |bound| bound.1)
    }
}

/// An edge that was taken.
pub struct Fact {
    pub edge: Edge,
    /// The place of the edge's target.
    pub from: usize,
    pub condition: Condition,
    /// None after a switch.
    truth: Option<bool>,
    /// Where the edge says that the condition's subject lies.
    interval: Option<Interval>,
}

impl Fact {
    pub fn interval_of(&self, term: Term) -> Option<Interval> {
        self.interval.filter(|_| self.condition.subject() == term)
    }

    /// The one value that this leaves the term.
    pub fn pins(&self, term: Term) -> Option<u128> {
        let only = self.interval_of(term).filter(|interval| interval.span == 0).map(|interval| interval.low);
        only.or_else(|| self.truth.filter(|_| self.condition.term == term).map(u128::from))
    }

    /// How the sides of `asked` may stand to each other, if this compared the same two.
    pub fn orders_of(&self, asked: Comparison) -> Option<Orders> {
        let own = self.condition.comparison?;
        let orders = match (own.left, own.right) {
            sides if sides == (asked.left, asked.right) => Orders::when(own.op, self.truth?),
            sides if sides == (asked.right, asked.left) => Orders::when(own.op, self.truth?).swapped(),
            _ => return None,
        };
        let is_signed = |op| matches!(op, Op::SLt | Op::SLe);
        let has_sign = |op| !matches!(op, Op::Eq | Op::Ne);
        (!has_sign(own.op) || !has_sign(asked.op) || is_signed(own.op) == is_signed(asked.op)).then_some(orders)
    }
}

pub struct Trail<'a> {
    pub func: &'a Function,
    /// Each with the edge that led to it, if one did.
    pub blocks: Vec<(Block, Option<Edge>)>,
}

impl Trail<'_> {
    /// Takes up the path that begins with `entry`.
    pub fn follow(&mut self, entry: Edge, steps: impl Iterator<Item = Step>) {
        let func = self.func;
        self.blocks.clear();
        self.blocks.extend([(func.source(entry), None), (func.target(entry), Some(entry))]);
        self.blocks.extend(steps.map(|step| match step {
            Step::Along(edge) | Step::Decided(edge) => (func.target(edge), Some(edge)),
            Step::Leap { to, .. } => (to, None),
        }));
    }

    /// What the value stands for at the end of the block at this place.
    #[inline]
    pub fn resolve(&self, mut value: Value, mut place: usize) -> Term {
        while place != 0 {
            let Some(home) = self.func.block_of(value) else { return (value, 0) };
            place = self.blocks[..=place].iter().rposition(|it| it.0 == home).unwrap_or(0);
            match self.blocks[place].1 {
                Some(edge) if self.func.op(value) == Op::Param => value = self.func.argument_for(edge, value),
                _ => break,
            }
            place -= 1;
        }
        (value, place)
    }

    /// What `block` tests, where it stands at this place or, for place 0, above the path.
    pub fn condition(&self, block: Block, place: usize) -> Option<Condition> {
        let (func, term) = (self.func, self.resolve(condition_of(self.func, block)?, place));
        let op = func.op(term.0);
        let comparison = (op.is_int_comparison() && func.op(func.end_of(block)) == Op::Branch).then(|| {
            let (left, right) = func.operand_pair(term.0);
            Comparison { op, left: self.resolve(left, term.1), right: self.resolve(right, term.1) }
        });
        let comparison = comparison.filter(|it| func.op(it.left.0) != Op::Undef && func.op(it.right.0) != Op::Undef);
        let bound = comparison.and_then(|Comparison { op, left, right }| {
            let test = |truth| Some((truth, test_of(func, op, (left.0, right.0), truth)?));
            let (truth, test) = test(true).or_else(|| test(false))?;
            Some((truth, self.resolve(test.subject, left.1.max(right.1)), test.holds_in))
        });
        Some(Condition { term, comparison, bound })
    }

    /// What is known once the edge has led to the place `from`.
    pub fn fact(&self, edge: Edge, from: usize) -> Option<Fact> {
        let (func, source) = (self.func, self.func.source(edge));
        let (condition, end) = (self.condition(source, from.saturating_sub(1))?, func.end_of(source));
        let truth = (func.op(end) == Op::Branch).then(|| func.outgoing(source)[0] == edge);
        let interval = match (truth, condition.bound) {
            (Some(truth), Some((answer, _, interval))) if answer == truth => Some(interval),
            (Some(_), bound) => bound.and_then(|(_, subject, interval)| interval.complement(func.ty(subject.0).mask())),
            (None, _) => {
                let cases = Some(func.cases(end)).filter(|cases| cases.len() <= WIDEST_SWITCH_READ).unwrap_or_default();
                let mut own = cases.iter().filter(|case| func.outgoing(source)[case.successor as usize] == edge);
                let only = own.next().filter(|case| case.successor != 0 && own.next().is_none());
                only.map(|case| Interval { low: case.low.into(), span: (case.high - case.low).into() })
            }
        };
        Some(Fact { edge, from, condition, truth, interval })
    }
}
