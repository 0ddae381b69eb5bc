//! The first stage of a question: a constant reaches the test, or the test repeats an assumption.
//!
//! ```text
//!     %small = slt %x, 4                 Along the first edge %y is 1, so the second test is folded.
//!     br %small, join(1), join(%x)       Along the other %y is %x, which is assumed to be 4 or more.
//! join(%y):
//!     %positive = slt 0, %y
//! ```
//!
//! Every function here takes `now`, a step, and uses only the assumptions up to it. Cost: the length of the path for
//! each value looked at, to a depth of [`limits::FOLDING_DEPTH`].

use super::assumption::{Assumption, Test};
use super::steps::Path;
use crate::domain::Interval;
use crate::infer::{Comparison, KnownOrders, Term};
use crate::limits;
use crate::transfer::Orders;
use weft_ir::{Edge, FunctionFlags, Instruction, Op, Type, evaluate, is_nan};

/// The operand of the branch or the switch that ends a block.
#[derive(Clone, Copy)]
pub struct Choice {
    pub operand: Term,
    /// None for a switch.
    pub test: Option<Test>,
}

impl Path<'_> {
    /// None unless the last block ends in a branch or a switch.
    pub fn last_choice(&mut self) -> Option<Choice> {
        let end = self.func.end_of(self.last_block());
        let op = self.func.op(end);
        if !matches!(op, Op::Branch | Op::Switch) {
            return None;
        }

        let operand = self.resolve(self.func.operand(end, 0), self.length());
        let test = if op == Op::Branch { Some(self.read_test(operand)) } else { None };
        Some(Choice { operand, test })
    }

    /// The only edge that the last block's branch or switch can take.
    pub fn taken_edge(&mut self, choice: Choice) -> Option<Edge> {
        let block = self.last_block();
        let now = self.length();
        match choice.test {
            Some(test) => {
                let truth = self.decide(test, now, limits::FOLDING_DEPTH)?;
                Some(self.func.outgoing(block)[if truth { 0 } else { 1 }])
            }
            None => {
                let bits = self.constant(choice.operand, now, limits::FOLDING_DEPTH)?;
                Some(self.func.switch_edge(block, bits as u64))
            }
        }
    }

    /// False if an edge contradicts the path before it. The first edge is not checked: were it impossible, it would be
    /// so on every path, which is for the range pass to find.
    pub fn is_feasible(&mut self) -> bool {
        let length = self.length();
        let first_unchecked = self.steps_checked.max(2) + 1;
        if first_unchecked > length {
            return true;
        }

        self.read_steps(length);
        for index in 0..self.assumptions.len() {
            let assumption = self.assumptions[index];
            if assumption.step >= first_unchecked && self.is_refuted(assumption) {
                return false;
            }
        }
        self.steps_checked = length;
        true
    }

    fn is_refuted(&mut self, assumption: Assumption) -> bool {
        let before = assumption.step - 1;
        if assumption.truth.is_some() {
            return self.decide(assumption.test, before, limits::FOLDING_DEPTH) == Some(false);
        }

        let block = self.func.source(assumption.edge);
        let bits = self.constant(assumption.operand, before, limits::FOLDING_DEPTH);
        bits.is_some_and(|bits| self.func.switch_edge(block, bits as u64) != assumption.edge)
    }

    /// Decides a comparison, which need be no instruction, at the end of the path.
    pub fn comparison_holds(&mut self, op: Op, left: Term, right: Term) -> Option<bool> {
        let now = self.length();
        if op.is_int_comparison() {
            let test = self.read_comparison(op, left, right);
            return self.decide(test, now, limits::FOLDING_DEPTH);
        }
        if self.func.op(left.value) == Op::Undef || self.func.op(right.value) == Op::Undef {
            return None;
        }

        self.read_steps(now);
        for index in 0..self.assumptions.len() {
            let Assumption { operand: tested, truth, .. } = self.assumptions[index];
            if self.func.op(tested.value) == op && self.operand(tested, 0) == left && self.operand(tested, 1) == right {
                return truth;
            }
        }
        None
    }

    fn decide(&mut self, test: Test, now: u32, depth: u32) -> Option<bool> {
        match test {
            Test::Always(truth) => Some(truth),
            Test::Within { subject, interval } => self.lies_within(subject, interval, now, depth),
            Test::Relation(comparison) => self.relation_holds(comparison, now, depth),
        }
    }

    fn lies_within(&mut self, subject: Term, interval: Interval, now: u32, depth: u32) -> Option<bool> {
        if let Some(bits) = self.folded(subject, now, depth) {
            return Some(interval.contains(bits as u64));
        }
        if self.is_object(subject) {
            return interval.encloses(Interval::non_zero(Type::PTR));
        }
        self.find_in_assumptions(subject, now, |assumed| interval.encloses(assumed))
    }

    /// Whether the term is the address of something that cannot lie at zero.
    fn is_object(&self, term: Term) -> bool {
        let func = self.func;
        match func.op(term.value) {
            Op::SlotAddress => func.as_slot_address(term.value).is_some_and(|(_, offset)| offset == 0),
            Op::Address if !func.flags.contains(FunctionFlags::NULL_IS_VALID) => func
                .as_address(term.value)
                .is_some_and(|(symbol, offset)| offset == 0 && !self.symbols[symbol].may_be_null()),
            _ => false,
        }
    }

    /// Shows `answer` each interval in which the term is assumed to lie, until it gives one.
    #[inline]
    fn find_in_assumptions<T>(&mut self, term: Term, now: u32, answer: impl Fn(Interval) -> Option<T>) -> Option<T> {
        self.read_assumptions_on(term, now);
        for index in 0..self.assumptions.len() {
            let assumption = &self.assumptions[index];
            let interval = match (assumption.truth, assumption.test) {
                _ if assumption.step > now => continue,
                (Some(truth), _) if assumption.operand == term => Interval::new(Type::I1, truth.into(), truth.into()),
                (_, Test::Within { subject, interval }) if self.are_same(subject, term) => interval,
                _ => continue,
            };
            // `undef` need not be what it was when it was tested.
            if let Some(found) = answer(interval).filter(|_| self.func.op(term.value) != Op::Undef) {
                return Some(found);
            }
        }
        None
    }

    /// Nothing before the definition of a term can speak of it.
    #[inline]
    fn read_assumptions_on(&mut self, term: Term, now: u32) {
        if term.step < now {
            self.read_steps(now);
        }
        if term.step == 0
            && let Some(home) = self.func.block_of(term.value)
        {
            self.read_dominators(home);
        }
    }

    /// Whether two terms are one, or the same operation on the same operands: value numbering along the path.
    #[inline]
    fn are_same(&mut self, one: Term, other: Term) -> bool {
        one == other
            || self.func.op(one.value) == self.func.op(other.value)
                && self.are_congruent(one, other, limits::CONGRUENCE_DEPTH)
    }

    fn are_congruent(&mut self, one: Term, other: Term, depth: u32) -> bool {
        use Op::*;
        let func = self.func;
        let op = func.op(one.value);
        if one == other {
            return op != Undef;
        }

        let is_plain = matches!(op, And | Or | Xor | Add | Sub | Shl | LShr | AShr | ZExt | SExt | Trunc);
        if depth == 0 || !is_plain || func.instruction(one.value) != func.instruction(other.value) {
            return false;
        }
        // The last operand is most often a constant, and the quickest to differ.
        (0..func.operands(one.value).len()).rev().all(|index| {
            let ours = self.operand(one, index);
            let theirs = self.operand(other, index);
            self.are_congruent(ours, theirs, depth - 1)
        })
    }

    /// Decides by earlier comparisons of the same two terms, or by their values.
    pub fn relation_holds(&mut self, asked: Comparison, now: u32, depth: u32) -> Option<bool> {
        let func = self.func;
        if func.op(asked.left.value) == Op::Undef || func.op(asked.right.value) == Op::Undef {
            return None;
        }

        if let Some(left) = self.constant(asked.left, now, depth)
            && let Some(right) = self.constant(asked.right, now, depth)
        {
            let result = evaluate(Instruction::new(asked.op, Type::I1), func.ty(asked.left.value), &[left, right]);
            return result.value().map(|bits| (bits != 0) == asked.truth);
        }

        self.read_assumptions_on(asked.right, now);
        let relations = self.assumptions.iter().filter_map(|assumption| match assumption.test {
            Test::Relation(known) if assumption.step <= now => Some(known),
            _ => None,
        });
        let possible = if asked.left == asked.right {
            Orders::EQUAL
        } else {
            KnownOrders::given(relations, asked.left, asked.right).seen_by(asked.op)
        };
        if !possible.intersects(Orders::when(asked.op, !asked.truth)) {
            Some(true)
        } else if !possible.intersects(Orders::when(asked.op, asked.truth)) {
            Some(false)
        } else {
            None
        }
    }

    /// The term's value, if constants and assumptions leave it only one.
    pub fn constant(&mut self, term: Term, now: u32, depth: u32) -> Option<u128> {
        let folded = self.folded(term, now, depth);
        if folded.is_some() || self.func.is_constant(term.value) {
            return folded;
        }
        self.find_in_assumptions(term, now, Interval::as_constant).map(u128::from)
    }

    /// The term's value, if that is known already or follows from its operands.
    #[inline]
    fn folded(&mut self, term: Term, now: u32, depth: u32) -> Option<u128> {
        let op = self.func.op(term.value);
        if op.is_constant() {
            return self.func.as_bits(term.value);
        }
        if let Some(known) = self.constants.iter().find(|known| known.term == term) {
            return Some(known.bits);
        }
        let ty = self.func.ty(term.value);
        if depth == 0 || !op.is_arithmetic() || !(ty.is_int_or_ptr() || ty.is_float()) {
            return None;
        }

        if op.is_int_comparison() {
            let test = self.read_test(term);
            return self.decide(test, now, depth - 1).map(u128::from);
        }
        // What was computed before the first edge has been folded as far as it can be. But a truth value is often
        // kept in a wider variable, and a test of a sum is read as one of its operand.
        if term.step <= 1 && !matches!(op, Op::ZExt | Op::Add) {
            return None;
        }
        self.evaluate(term, now, depth - 1)
    }

    fn evaluate(&mut self, term: Term, now: u32, depth: u32) -> Option<u128> {
        let func = self.func;
        let instruction = func.instruction(term.value);
        let count = instruction.op.arity().filter(|&count| count > 0)?;

        let mut operands = [0; 3];
        for (index, bits) in operands[..count].iter_mut().enumerate() {
            let operand = self.operand(term, index);
            *bits = self.constant(operand, now, depth)?;
        }

        let bits = evaluate(instruction, func.ty(func.operand(term.value, 0)), &operands[..count]).value()?;
        // The program's rounding mode and its NaNs may not be the evaluator's.
        let may_differ =
            func.depends_on_rounding(instruction) || (instruction.ty.is_float() && is_nan(instruction.ty, bits));
        if may_differ { None } else { Some(bits) }
    }
}
