//! The two kinds of path that need no ranges: a constant reaches the test, or the test repeats an earlier one.
//!
//! These are most of the threads in real code, and answering them here means that most functions never
//! build a range engine for the threader. Cost: the path's length squared, which is bounded, in comparisons.

use super::interest::condition_of;
use super::survey::{Step, Survey};
use crate::interval::{Interval, as_test};
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Function, Op, Value, evaluate};

const DEEPEST_CONSTANT: u32 = 4;
/// How many dominators of the path's first block are read for conditions.
const DOMINATORS_READ: usize = 6;
const WIDEST_SWITCH_READ: usize = 64;

/// A value, and the place on the path where it was last computed; 0 for one from before.
type Term = (Value, usize);

/// An edge that was taken.
struct Fact {
    edge: Edge,
    /// The place of the edge's target.
    from: usize,
    condition: Term,
    /// What the edge says of some value.
    bound: Option<(Term, Interval)>,
}

pub struct Shortcut<'a> {
    survey: &'a Survey<'a>,
    func: &'a Function,
    /// Each with the edge that led to it, if one did.
    blocks: Vec<(Block, Option<Edge>)>,
    facts: Vec<Fact>,
}

impl<'a> Shortcut<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Shortcut { survey, func: survey.func, blocks: Vec::new(), facts: Vec::new() }
    }

    /// Takes up the path that begins with `entry`.
    pub fn follow(&mut self, entry: Edge, steps: impl Iterator<Item = Step>) {
        let func = self.func;
        self.blocks.clear();
        self.facts.clear();
        self.blocks.extend([(func.source(entry), None), (func.target(entry), Some(entry))]);
        self.blocks.extend(steps.map(|step| match step {
            Step::Along(edge) | Step::Decided(edge) => (func.target(edge), Some(edge)),
            Step::Leap { to, .. } => (to, None),
        }));
        self.read_conditions();
    }

    /// Reads the conditions on the path and just above it.
    fn read_conditions(&mut self) {
        let (func, dominators) = (self.func, self.survey.dominators);
        let (first, (subject, place)) = (self.blocks[0].0, self.subject());
        // Nothing above a value's definition speaks of it, but the nearest condition may rule the path out.
        let top = if place == 0 { func.block_of(subject) } else { Some(first) };
        for block in std::iter::successors(Some(first), |&it| dominators.parent(it)).take(DOMINATORS_READ) {
            if let &[edge] = func.incoming(block) {
                self.learn(edge, 0);
            }
            if Some(block) == top {
                break;
            }
        }
        for place in 1..self.blocks.len() {
            if let Some(edge) = self.blocks[place].1 {
                self.learn(edge, place);
            }
        }
    }

    fn learn(&mut self, edge: Edge, from: usize) {
        let (func, source) = (self.func, self.func.source(edge));
        let Some(condition) = condition_of(func, source) else { return };
        let (condition, end) = (self.resolve(condition, from.saturating_sub(1)), func.end_of(source));
        let bound = if func.op(end) == Op::Branch {
            self.bound(condition, func.outgoing(source)[0] == edge)
        } else {
            let cases = Some(func.cases(end)).filter(|cases| cases.len() <= WIDEST_SWITCH_READ).unwrap_or_default();
            let mut own = cases.iter().filter(|case| func.outgoing(source)[case.successor as usize] == edge);
            let only = own.next().filter(|case| case.successor != 0 && own.next().is_none());
            only.map(|case| (condition, Interval { low: case.low.into(), span: (case.high - case.low).into() }))
        };
        self.facts.push(Fact { edge, from, condition, bound });
    }

    fn bound(&self, (condition, place): Term, truth: bool) -> Option<(Term, Interval)> {
        as_test(self.func, condition, truth).map(|test| (self.resolve(test.subject, place), test.holds_in))
    }

    /// What the value stands for at the end of the block at this place.
    fn resolve(&self, mut value: Value, mut place: usize) -> Term {
        loop {
            let Some(home) = self.func.block_of(value) else { return (value, 0) };
            place = self.blocks[..=place].iter().rposition(|it| it.0 == home).unwrap_or(0);
            match self.blocks[place].1 {
                Some(edge) if self.func.op(value) == Op::Param => value = self.func.argument_for(edge, value),
                _ => return (value, place),
            }
            place -= 1;
        }
    }

    fn bits(&self, (value, place): Term, depth: u32) -> Option<u128> {
        let func = self.func;
        if place == 0 || depth == 0 || !func.op(value).is_arithmetic() || func.op(value) == Op::ThreadAddress {
            return func.as_bits(value);
        }
        let mut operands: SmallVec<[u128; 3]> = SmallVec::new();
        for operand in func.operands(value) {
            operands.push(self.bits(self.resolve(operand, place), depth - 1)?);
        }
        // The rounding mode may not be the evaluator's.
        let is_exact = !func.ty(value).is_float();
        evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands).value().filter(|_| is_exact)
    }

    /// The edge that the block at this place must take, given that its terminator tests `condition`.
    fn decide(&self, place: usize, condition: Term) -> Option<Edge> {
        let (func, block) = (self.func, self.blocks[place].0);
        let known = self.bits(condition, DEEPEST_CONSTANT);
        let mut facts = self.facts.iter().take_while(|fact| fact.from <= place);
        if func.op(func.end_of(block)) == Op::Switch {
            let pinned = facts.find_map(|fact| fact.bound.filter(|it| it.0 == condition && it.1.span == 0));
            return known.or(pinned.map(|bound| bound.1.low)).map(|bits| func.switch_edge(block, bits as u64));
        }
        let truth = known.map(|bits| bits != 0).or_else(|| {
            let own = self.bound(condition, true);
            let implied_by = |subject: Term, interval: Interval| {
                let (_, holds_in) = own.filter(|own| own.0 == subject)?;
                holds_in.verdict_on(interval, func.ty(subject.0).mask())
            };
            let is_object = |it: Value| match func.as_address(it) {
                Some((symbol, offset)) => offset == 0 && !self.survey.symbols[symbol].may_be_null(),
                None => func.as_slot_address(it).is_some_and(|(_, offset)| offset == 0),
            };
            if let Some((subject, _)) = own.filter(|own| is_object(own.0.0)) {
                return implied_by(subject, Interval { low: 1, span: u128::from(u64::MAX) - 1 });
            }
            facts.find_map(|fact| match func.outgoing(func.source(fact.edge)) {
                _ if fact.condition != condition => fact.bound.and_then(|bound| implied_by(bound.0, bound.1)),
                edges => (func.op(func.end_of(func.source(fact.edge))) == Op::Branch).then(|| edges[0] == fact.edge),
            })
        })?;
        Some(func.outgoing(block)[usize::from(!truth)])
    }

    fn last_condition(&self) -> (usize, Term) {
        let place = self.blocks.len() - 1;
        let condition = condition_of(self.func, self.blocks[place].0).expect("a path ends at a branch");
        (place, self.resolve(condition, place))
    }

    pub fn taken_edge(&self) -> Option<Edge> {
        let (place, condition) = self.last_condition();
        self.decide(place, condition)
    }

    pub fn is_impossible(&self) -> bool {
        let mut inner = self.facts.iter().filter(|fact| fact.from > 1);
        inner.any(|fact| self.decide(fact.from - 1, fact.condition).is_some_and(|taken| taken != fact.edge))
    }

    /// What the last test compares with a constant, or else its whole condition.
    fn subject(&self) -> Term {
        let (_, condition) = self.last_condition();
        self.bound(condition, true).map_or(condition, |bound| bound.0)
    }

    /// Whether the last test is of what a call on the path returned.
    pub fn tests_fresh_result(&self) -> bool {
        let (subject, place) = self.subject();
        self.func.op(subject) == Op::Call && self.func.block_of(subject) == Some(self.blocks[place].0)
    }

    /// Whether the subject is one that only conditions say anything about, so that the solver would seldom
    /// know more.
    pub fn is_opaque(&self) -> bool {
        let (subject, place) = self.subject();
        match self.func.op(subject) {
            Op::Call | Op::Project | Op::Undef => true,
            Op::Param => self.func.block_of(subject) != Some(self.func.entry()),
            Op::Load => place == 0,
            _ => false,
        }
    }
}
