//! The two kinds of path that need no ranges: a constant reaches the test, or the test repeats an earlier one.
//!
//! These are most of the threads in real code, and answering them here means that most functions never
//! build a range engine for the threader. Cost: the path's length squared, which is bounded, in comparisons.

use super::prospect::{Prospect, prospect};
use super::survey::{Step, Survey};
use super::trail::{Comparison, Condition, Fact, Term, Trail};
use crate::interval::Interval;
use weft_ir::{Edge, Op, evaluate};
use weft_range::Orders;

const DEEPEST_CONSTANT: u32 = 4;
/// How many dominators of the path's first block are read for conditions.
const DOMINATORS_READ: usize = 6;

#[derive(Clone, Copy)]
pub enum Verdict {
    Impossible,
    Takes(Edge),
    Unknown(Prospect),
}

pub struct Shortcut<'a> {
    survey: &'a Survey<'a>,
    trail: Trail<'a>,
    /// In the order of their places.
    facts: Vec<Fact>,
}

impl<'a> Shortcut<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        Shortcut { survey, trail: Trail { func: survey.func, blocks: Vec::new() }, facts: Vec::new() }
    }

    /// For the path that begins with `entry`. Unless the branch `may_fold`, an undecided path is not worth proving
    /// impossible.
    pub fn judge(&mut self, entry: Edge, steps: impl Iterator<Item = Step>, may_fold: bool) -> Verdict {
        self.trail.follow(entry, steps);
        self.facts.clear();
        let (func, last) = (self.trail.func, self.trail.blocks.len() - 1);
        let condition = self.trail.condition(self.trail.blocks[last].0, last).expect("a path ends at a branch");
        let mut taken = self.decide(last, &condition);
        let (subject, place) = condition.subject();
        let may_be_known = taken.is_none() && (place != last || func.op(subject).is_arithmetic());
        let may_be_impossible = last > 1 && (may_fold || taken.is_some());
        if may_be_known || may_be_impossible {
            self.read_facts(&condition);
            taken = taken.or_else(|| self.decide(last, &condition));
            if (may_fold || taken.is_some()) && self.is_impossible() {
                return Verdict::Impossible;
            }
        }
        taken.map_or_else(|| Verdict::Unknown(prospect(self.survey, &self.trail, (subject, place))), Verdict::Takes)
    }

    /// Reads the conditions on the path and just above it.
    fn read_facts(&mut self, condition: &Condition) {
        let (func, dominators, trail) = (self.trail.func, self.survey.dominators, &self.trail);
        let (first, (subject, place)) = (trail.blocks[0].0, condition.subject());
        // Nothing above a value's definition speaks of it, but the nearest condition may rule the path out.
        let narrow = if func.op(subject) == Op::ZExt { func.operand(subject, 0) } else { subject };
        let top = if place == 0 { func.block_of(narrow).unwrap_or(first) } else { first };
        for block in std::iter::successors(Some(first), |&it| dominators.parent(it)).take(DOMINATORS_READ) {
            if let &[edge] = func.incoming(block) {
                self.facts.extend(trail.fact(edge, 0));
            }
            if block == top {
                break;
            }
        }
        for (place, &(_, arrival)) in trail.blocks.iter().enumerate() {
            self.facts.extend(arrival.and_then(|edge| trail.fact(edge, place)));
        }
    }

    /// The term's value, if constants and `facts` leave it only one.
    fn bits(&self, term @ (value, place): Term, facts: &[Fact], depth: u32) -> Option<u128> {
        let (func, op) = (self.trail.func, self.trail.func.op(value));
        if op.is_constant() {
            return func.as_bits(value);
        } else if let Some(bits) = facts.iter().find_map(|fact| fact.pins(term)) {
            return Some(bits);
        }
        // What was computed before the path is folded already, but a truth value is often kept in a wider variable.
        if place == 0 && op != Op::ZExt || depth == 0 || !op.is_arithmetic() || op == Op::ThreadAddress {
            return None;
        }
        let (mut operands, count) = ([0; 3], func.operands(value).len());
        for (bits, operand) in operands.iter_mut().zip(func.operands(value)) {
            *bits = self.bits(self.trail.resolve(operand, place), facts, depth - 1)?;
        }
        // The rounding mode may not be the evaluator's.
        let outcome = evaluate(func.instruction(value), func.ty(func.operand(value, 0)), &operands[..count]);
        outcome.value().filter(|_| !func.ty(value).is_float())
    }

    /// The edge that the block at this place must take.
    fn decide(&self, place: usize, condition: &Condition) -> Option<Edge> {
        let (func, block) = (self.trail.func, self.trail.blocks[place].0);
        let facts = &self.facts[..self.facts.partition_point(|fact| fact.from <= place)];
        let known = || self.bits(condition.term, facts, DEEPEST_CONSTANT);
        if func.op(func.end_of(block)) == Op::Switch {
            return known().map(|bits| func.switch_edge(block, bits as u64));
        }
        let truth = match (condition.bound, condition.comparison) {
            (Some((answer, subject, interval)), _) => self.lies_in(subject, interval, facts).map(|it| it == answer),
            (None, Some(comparison)) => compare(comparison, facts).or_else(|| Some(known()? != 0)),
            (None, None) => known().map(|bits| bits != 0),
        };
        Some(func.outgoing(block)[usize::from(!truth?)])
    }

    fn lies_in(&self, subject: Term, interval: Interval, facts: &[Fact]) -> Option<bool> {
        let (func, mask) = (self.trail.func, self.trail.func.ty(subject.0).mask());
        let is_object = || match func.as_address(subject.0) {
            Some((symbol, offset)) => offset == 0 && !self.survey.symbols[symbol].may_be_null(),
            None => func.as_slot_address(subject.0).is_some_and(|(_, offset)| offset == 0),
        };
        let widest = match self.bits(subject, facts, DEEPEST_CONSTANT) {
            Some(low) => Interval { low, span: 0 },
            None if is_object() => Interval { low: 1, span: mask - 1 },
            None => Interval::all(mask),
        };
        let known = facts.iter().filter_map(|fact| fact.interval_of(subject));
        [widest].into_iter().chain(known).find_map(|known| interval.verdict_on(known, mask))
    }

    fn is_impossible(&self) -> bool {
        let mut inner = self.facts.iter().filter(|fact| fact.from > 1);
        inner.any(|fact| self.decide(fact.from - 1, &fact.condition).is_some_and(|taken| taken != fact.edge))
    }
}

/// The answer that earlier comparisons of the same two values leave.
fn compare(comparison: Comparison, facts: &[Fact]) -> Option<bool> {
    let possible = if comparison.left == comparison.right { Orders::EQUAL } else { Orders::all() };
    let orders = facts.iter().filter_map(|fact| fact.orders_of(comparison)).fold(possible, Orders::intersection);
    [true, false].into_iter().find(|&truth| !orders.intersects(Orders::when(comparison.op, !truth)))
}
