//! The two kinds of path that need no ranges: a constant reaches the test, or the test repeats an earlier one.
//!
//! These are most of the threads in real code, and answering them here means that most functions never
//! build a range engine for the threader. Cost: the path's length squared, which is bounded, in comparisons.

use super::survey::{Step, Survey};
use super::trail::{Comparison, Condition, Fact, Term, Trail};
use crate::interval::Interval;
use weft_ir::{Edge, Op, Value, evaluate};
use weft_range::Orders;

const DEEPEST_CONSTANT: u32 = 4;
const DEEPEST_LOAD: u32 = 3;
/// How many dominators of the path's first block are read for conditions.
const DOMINATORS_READ: usize = 6;

#[derive(Clone, Copy)]
pub enum Verdict {
    Impossible,
    Takes(Edge),
    Unknown(Prospect),
}

/// The hope that is left for a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prospect {
    /// The test is of what a call on the path returned, so a longer path would tell no more.
    None,
    /// Only conditions say anything about the subject, and those have been read.
    LongerPath,
    Solver,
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
        taken.map_or_else(|| Verdict::Unknown(self.prospect((subject, place))), Verdict::Takes)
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

    fn prospect(&self, (subject, place): Term) -> Prospect {
        let func = self.trail.func;
        match func.op(subject) {
            Op::Call if func.block_of(subject) == Some(self.trail.blocks[place].0) => Prospect::None,
            Op::Call | Op::Project | Op::Undef => Prospect::LongerPath,
            Op::Param if func.block_of(subject) != Some(func.entry()) => Prospect::LongerPath,
            Op::Load if place == 0 => Prospect::LongerPath,
            // Tests of different flags in one word say nothing of each other.
            Op::And if self.is_flag_of_earlier_load((subject, place)) => Prospect::LongerPath,
            _ if self.hangs_on_new_load((subject, place), DEEPEST_LOAD) => Prospect::LongerPath,
            _ => Prospect::Solver,
        }
    }

    fn is_flag_of_earlier_load(&self, (masked, place): Term) -> bool {
        let (func, (word, mask)) = (self.trail.func, self.trail.func.operand_pair(masked));
        let (word, place) = self.trail.resolve(word, place);
        place == 0 && func.op(word) == Op::Load && func.as_bits(mask).is_some_and(u128::is_power_of_two)
    }

    /// Whether the term is as unknown as a load in the last block, of a place that the path has not touched.
    fn hangs_on_new_load(&self, (value, place): Term, depth: u32) -> bool {
        let (func, op) = (self.trail.func, self.trail.func.op(value));
        let hangs = |operand| self.hangs_on_new_load(self.trail.resolve(operand, place), depth - 1);
        match op {
            _ if place + 1 != self.trail.blocks.len() || depth == 0 => false,
            Op::Load => !self.trail.may_have_touched(value),
            Op::ZExt | Op::SExt | Op::Add | Op::Sub => func.operands(value).any(hangs),
            Op::And => func.is_constant(func.operand(value, 1)) && hangs(func.operand(value, 0)),
            _ => {
                op.is_int_comparison()
                    && !func.operands(value).any(|it| self.is_pinned(it, place))
                    && func.operands(value).any(hangs)
            }
        }
    }

    fn is_pinned(&self, value: Value, place: usize) -> bool {
        self.trail.func.is_constant(self.trail.resolve(value, place).0)
    }
}

/// The answer that earlier comparisons of the same two values leave.
fn compare(comparison: Comparison, facts: &[Fact]) -> Option<bool> {
    let possible = if comparison.left == comparison.right { Orders::EQUAL } else { Orders::all() };
    let orders = facts.iter().filter_map(|fact| fact.orders_of(comparison)).fold(possible, Orders::intersection);
    [true, false].into_iter().find(|&truth| !orders.intersects(Orders::when(comparison.op, !truth)))
}
