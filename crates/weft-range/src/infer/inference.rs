//! What follows from an assumption, and what an instruction gives under it.
//!
//! ```text
//! %y = add nsw %x, 5         and from that, %x is at most 4
//! %c = slt %y, 10            so %y is at most 9
//!                            Assume %c, and read upward:
//! ```
//!
//! [`Inference::assume`] narrows a value and runs the backward transfer functions through what feeds it, as GORI does
//! in GCC's Ranger. Where the value may have come about in two ways, as a false `&&` may, it follows both and keeps
//! what they agree on. Cost: at most [`limits::NARROWINGS`] narrowings.

use super::orders::forward_with_orders;
use super::view::{Term, View};
use crate::domain::{Range, RangeId, Store};
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Edge, Function, Op, Terminator, Type};

#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub term: Term,
    pub range: RangeId,
}

type Facts = SmallVec<[Fact; 8]>;

/// Assumptions laid over a view. Of two facts about one term, the later includes the earlier.
///
/// Each method that assumes something returns false if that contradicts what is known.
pub struct Inference<'v, V> {
    view: &'v mut V,
    pub facts: Facts,
    fuel: u32,
}

impl<'a, 'v, V: View<'a>> Inference<'v, V> {
    #[inline]
    pub fn new(view: &'v mut V) -> Self {
        Inference { view, facts: Facts::new(), fuel: limits::NARROWINGS }
    }

    #[inline]
    fn store<'s>(&'s mut self) -> &'s mut Store
    where
        'a: 's,
    {
        &mut self.view.transfers().store
    }

    #[inline]
    fn known(&mut self, term: Term) -> RangeId {
        match self.facts.iter().rfind(|fact| fact.term == term) {
            Some(fact) => fact.range,
            None => self.view.range(term),
        }
    }

    /// Assumes that the edge is taken. `operand` is what its terminator tests.
    pub fn take(&mut self, edge: Edge, operand: Term) -> bool {
        let func = self.view.func();
        let allowed = match func.terminator(func.source(edge)) {
            Terminator::Branch { if_true, .. } => RangeId::truth(edge == if_true),
            Terminator::Switch { .. } => {
                let range = self.known(operand);
                self.view.transfers().switched(edge, range)
            }
            _ => return true,
        };
        self.assume(operand, allowed)
    }

    /// Assumes that the term lies in `allowed`.
    pub fn assume(&mut self, term: Term, allowed: RangeId) -> bool {
        let before = self.known(term);
        self.narrow(term, before, allowed)
    }

    /// Derives afresh, under the other assumptions, what a term's known range implies.
    pub fn reassume(&mut self, term: Term, range: RangeId) -> bool {
        self.narrow(term, RangeId::FULL, range)
    }

    fn narrow(&mut self, term: Term, before: RangeId, allowed: RangeId) -> bool {
        let range = self.store().intersection(before, allowed);
        if range == RangeId::EMPTY {
            return false;
        }
        let op = self.view.func().op(term.value);
        if range == before || op.is_constant() || self.fuel == 0 {
            return true;
        }

        self.fuel -= 1;
        self.facts.push(Fact { term, range });
        match op {
            Op::Select => self.narrow_select(term, range),
            Op::And | Op::Or if self.has_two_causes(term, range) => self.narrow_by_cases(term, range),
            _ if Operation::is_transparent(op) => self.narrow_operands(term, range),
            _ => true,
        }
    }

    /// One of the arms was chosen, and lies in the result.
    fn narrow_select(&mut self, select: Term, result: RangeId) -> bool {
        let condition = self.view.operand(select, 0);
        self.either(|this, truth| {
            let arm = this.arm(select, truth);
            this.assume(condition, RangeId::truth(truth)) && this.assume(arm, result)
        })
    }

    fn arm(&mut self, select: Term, truth: bool) -> Term {
        self.view.operand(select, if truth { 1 } else { 2 })
    }

    /// Whether the term is a false `and` or a true `or` of truth values, which either operand may have caused.
    fn has_two_causes(&mut self, term: Term, result: RangeId) -> bool {
        let func = self.view.func();
        let ambiguous_result = if func.op(term.value) == Op::Or { 1 } else { 0 };
        if self.store().as_constant(result) != Some(ambiguous_result) {
            return false;
        }

        let ty = func.ty(term.value);
        let first = self.view.operand(term, 0);
        let range = self.known(first);
        ty == Type::I1 || self.store().get(range, ty).unsigned_bounds() == Some((0, 1))
    }

    /// Tries both values of the first operand, each of which says more of the second.
    fn narrow_by_cases(&mut self, term: Term, result: RangeId) -> bool {
        let ty = self.view.func().ty(term.value);
        let first = self.view.operand(term, 0);
        self.either(|this, truth| {
            let value = this.store().intern(&Range::constant(ty, truth.into()));
            this.assume(first, value) && this.narrow_operands(term, result)
        })
    }

    fn narrow_operands(&mut self, term: Term, result: RangeId) -> bool {
        let func = self.view.func();
        let (operation, operands) = self.operation(term);
        if relates_addresses(func, operation, operands) {
            return true;
        }

        let ty = func.ty(operands[0].value);
        let mut ranges = [self.known(operands[0]), self.known(operands[1])];
        let distinct = if operands[0] == operands[1] { 1 } else { 2 };
        for (index, &operand) in operands[..distinct].iter().enumerate() {
            // A constant can only refute, which the other operand does too unless it is constant as well.
            if func.is_constant(operand.value) && !func.is_constant(operands[1 - index].value) {
                continue;
            }

            let allowed = self.view.transfers().backward(operation, ty, result, ranges, index);
            // Narrowing the first operand may have narrowed the second.
            let before = if index == 0 { ranges[0] } else { self.known(operand) };
            if !self.narrow(operand, before, allowed) {
                return false;
            }
            ranges[index] = self.store().intersection(ranges[index], allowed);
        }
        true
    }

    /// An operation of one operand, which is then given twice, or two.
    #[inline]
    fn operation(&mut self, term: Term) -> (Operation, [Term; 2]) {
        let func = self.view.func();
        let first = self.view.operand(term, 0);
        if func.op(term.value).arity() != Some(2) {
            return (Operation::of(func, term.value, false), [first, first]);
        }

        let second = self.view.operand(term, 1);
        let same_operands = first == second && func.op(first.value) != Op::Undef;
        (Operation::of(func, term.value, same_operands), [first, second])
    }

    /// Assumes that one of two alternatives holds: the closure assumes the first for true, and the second for false.
    fn either(&mut self, assume_alternative: impl Fn(&mut Self, bool) -> bool) -> bool {
        let start = self.facts.len();
        let first_holds = assume_alternative(self, true);
        let first: Facts = self.facts.drain(start..).collect();
        let second_holds = assume_alternative(self, false);
        if !first_holds {
            return second_holds;
        }

        let second: Facts = self.facts.drain(start..).collect();
        if !second_holds {
            self.facts.extend(first);
            return true;
        }
        for Fact { term, range } in first {
            if let Some(other) = second.iter().rfind(|other| other.term == term) {
                let range = self.store().union(range, other.range);
                self.facts.push(Fact { term, range });
            }
        }
        true
    }

    /// What a transparent operation gives.
    #[inline]
    pub fn evaluate(&mut self, term: Term) -> RangeId {
        self.compute(term, limits::RECOMPUTE_DEPTH)
    }

    fn compute(&mut self, term: Term, depth: u32) -> RangeId {
        let func = self.view.func();
        if func.op(term.value) == Op::Select {
            let if_true = self.range_if_chosen(term, true, depth);
            let if_false = self.range_if_chosen(term, false, depth);
            return self.store().union(if_true, if_false);
        }

        let (operation, operands) = self.operation(term);
        if relates_addresses(func, operation, operands) {
            return forward_with_orders(self.view, operation, operands, [RangeId::FULL; 2]);
        }
        let first = self.refreshed(operands[0], depth);
        let second = match operation.instruction.op {
            _ if operands[0] == operands[1] => first,
            // Only whether the base is null matters, unless it is a known number.
            Op::PtrAdd if self.store().as_constant(first).is_none() => RangeId::FULL,
            _ => self.refreshed(operands[1], depth),
        };
        forward_with_orders(self.view, operation, operands, [first, second])
    }

    /// The range of a select's arm, given that the condition chooses it.
    fn range_if_chosen(&mut self, select: Term, truth: bool, depth: u32) -> RangeId {
        let condition = self.view.operand(select, 0);
        let arm = self.arm(select, truth);
        if self.view.func().is_constant(arm.value) {
            return if self.known(condition) == RangeId::truth(!truth) { RangeId::EMPTY } else { self.view.range(arm) };
        }

        let start = self.facts.len();
        let may_be_chosen = self.assume(condition, RangeId::truth(truth));
        let range = if may_be_chosen { self.refreshed(arm, depth) } else { RangeId::EMPTY };
        self.facts.truncate(start);
        range
    }

    /// The term's range, recomputed if the assumptions bear on what it came from.
    #[inline]
    fn refreshed(&mut self, term: Term, depth: u32) -> RangeId {
        let range = self.known(term);
        if self.facts.is_empty() || self.fuel == 0 || !self.has_narrowed_operand(term, depth) {
            return range;
        }

        self.fuel -= 1;
        let recomputed = self.compute(term, depth - 1);
        self.store().intersection(range, recomputed)
    }

    fn has_narrowed_operand(&mut self, term: Term, depth: u32) -> bool {
        let op = self.view.func().op(term.value);
        if depth == 0 || !Operation::is_transparent(op) {
            return false;
        }
        (0..op.arity().unwrap_or(0)).any(|index| {
            let operand = self.view.operand(term, index);
            self.facts.iter().any(|fact| fact.term == operand) || self.has_narrowed_operand(operand, depth - 1)
        })
    }
}

/// Whether the operation orders or subtracts two addresses. Their ranges say nothing of that, and finding them can
/// mean solving every loop that moves a pointer.
#[inline]
fn relates_addresses(func: &Function, operation: Operation, operands: [Term; 2]) -> bool {
    let is_pointer = |term: &Term| func.ty(term.value) == Type::PTR && func.op(term.value) != Op::Const;
    match operation.instruction.op {
        Op::ULt | Op::ULe => operands.iter().all(is_pointer),
        Op::Sub => operands.iter().all(|term| func.op(term.value) == Op::PtrToInt),
        _ => false,
    }
}
