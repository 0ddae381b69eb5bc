//! What follows from an assumption, and what an instruction gives under it.
//!
//! [`Inference::assume`] narrows a value and runs the backward transfer functions down through what
//! feeds it. Where the value may have come about in two ways, as a false `&&` may, it follows both
//! and keeps what they agree on. Cost: at most [`limits::NARROWINGS`] narrowings.

use super::view::{Comparisons, Term, View};
use crate::domain::{Floats, Nans, Range, RangeId};
use crate::limits;
use crate::transfer::{Operation, Orders};
use smallvec::SmallVec;
use weft_ir::{Edge, Function, Op, Promises, Terminator, Type};

#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub term: Term,
    pub range: RangeId,
}

/// Assumptions laid over a view. Of two facts about one term, the later includes the earlier.
pub struct Inference<'v, V> {
    view: &'v mut V,
    pub facts: SmallVec<[Fact; 8]>,
    fuel: u32,
}

impl<'a, 'v, V: View<'a>> Inference<'v, V> {
    #[inline]
    pub fn new(view: &'v mut V) -> Self {
        Inference { view, facts: SmallVec::new(), fuel: limits::NARROWINGS }
    }

    #[inline]
    fn known(&mut self, term: Term) -> RangeId {
        match self.facts.iter().rfind(|fact| fact.term == term) {
            Some(fact) => fact.range,
            None => self.view.range(term),
        }
    }

    /// Assumes that the edge is taken. `subject` is what its terminator tests. False if that cannot be.
    pub fn take(&mut self, edge: Edge, subject: Term) -> bool {
        let func = self.view.func();
        let allowed = match func.terminator(func.source(edge)) {
            Terminator::Branch { if_true, .. } => RangeId::truth(edge == if_true),
            Terminator::Switch { .. } => {
                let range = self.known(subject);
                self.view.transfers().switched(edge, range)
            }
            _ => return true,
        };
        self.assume(subject, allowed)
    }

    /// False if the term cannot lie in `allowed`.
    pub fn assume(&mut self, term: Term, allowed: RangeId) -> bool {
        let before = self.known(term);
        self.narrow(term, before, allowed)
    }

    /// Derives afresh, under the other assumptions, what a condition's known value implies. False if it conflicts.
    pub fn reassume(&mut self, condition: Term, truth: bool) -> bool {
        self.narrow(condition, RangeId::FULL, RangeId::truth(truth))
    }

    fn narrow(&mut self, term: Term, before: RangeId, allowed: RangeId) -> bool {
        let (range, op) = (self.view.transfers().store.intersection(before, allowed), self.view.func().op(term.value));
        if range == RangeId::EMPTY {
            return false;
        } else if range == before || op.is_constant() || self.fuel == 0 {
            return true;
        }
        self.fuel -= 1;
        self.facts.push(Fact { term, range });
        match op {
            Op::Select => {
                let condition = self.view.operand(term, 0);
                self.either(|this, truth| {
                    let arm = this.view.operand(term, if truth { 1 } else { 2 });
                    this.assume(condition, RangeId::truth(truth)) && this.assume(arm, range)
                })
            }
            Op::And | Op::Or if self.joins_conditions(term, range) => {
                let (first, ty) = (self.view.operand(term, 0), self.view.func().ty(term.value));
                self.either(|this, truth| {
                    let member = this.view.transfers().store.intern(&Range::constant(ty, truth.into()));
                    this.assume(first, member) && this.narrow_operands(term, range)
                })
            }
            _ => !Operation::is_transparent(op) || self.narrow_operands(term, range),
        }
    }

    /// Whether an `and` or an `or` of truth values has a result that either operand may have caused.
    fn joins_conditions(&mut self, term: Term, result: RangeId) -> bool {
        let (func, first) = (self.view.func(), self.view.operand(term, 0));
        let (ty, open_result) = (func.ty(term.value), u128::from(func.op(term.value) == Op::Or));
        if self.view.transfers().store.as_constant(result) != Some(open_result) {
            return false;
        }
        let range = self.known(first);
        ty == Type::I1 || self.view.transfers().store.get(range, ty).unsigned_bounds() == Some((0, 1))
    }

    fn narrow_operands(&mut self, term: Term, result: RangeId) -> bool {
        let (operation, operands) = self.operation(term);
        let func = self.view.func();
        if relates_addresses(func, operation, operands) {
            return true;
        }
        let mut ranges = [self.known(operands[0]), self.known(operands[1])];
        let distinct = if operands[0] == operands[1] { 1 } else { 2 };
        for (index, &operand) in operands[..distinct].iter().enumerate() {
            // A constant can only refute, which the other operand does too unless it is constant as well.
            if func.is_constant(operand.value) && !func.is_constant(operands[1 - index].value) {
                continue;
            }
            let allowed = self.view.transfers().backward(operation, func.ty(operands[0].value), result, ranges, index);
            // Narrowing the first operand may have narrowed the second.
            let feasible =
                if index == 0 { self.narrow(operand, ranges[0], allowed) } else { self.assume(operand, allowed) };
            if !feasible {
                return false;
            }
            ranges[index] = self.view.transfers().store.intersection(ranges[index], allowed);
        }
        true
    }

    /// An operation of one operand, which is then given twice, or two.
    #[inline]
    fn operation(&mut self, term: Term) -> (Operation, [Term; 2]) {
        let (func, first) = (self.view.func(), self.view.operand(term, 0));
        let binary = func.op(term.value).arity() == Some(2);
        let second = if binary { self.view.operand(term, 1) } else { first };
        let same = binary && first == second && func.op(first.value) != Op::Undef;
        (Operation::of(func, term.value, same), [first, second])
    }

    /// Assumes that one of two alternatives holds.
    fn either(&mut self, alternative: impl Fn(&mut Self, bool) -> bool) -> bool {
        let mark = self.facts.len();
        let first_holds = alternative(self, true);
        let first: SmallVec<[Fact; 8]> = self.facts.drain(mark..).collect();
        let second_holds = alternative(self, false);
        if !first_holds {
            return second_holds;
        }
        let second: SmallVec<[Fact; 8]> = self.facts.drain(mark..).collect();
        for fact in first {
            match second.iter().rfind(|other| other.term == fact.term) {
                _ if !second_holds => self.facts.push(fact),
                Some(other) => {
                    let range = self.view.transfers().store.union(fact.range, other.range);
                    self.facts.push(Fact { range, ..fact });
                }
                None => {}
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
        if self.view.func().op(term.value) == Op::Select {
            let (chosen, other) = (self.arm(term, true, depth), self.arm(term, false, depth));
            return self.view.transfers().store.union(chosen, other);
        }
        let (operation, operands) = self.operation(term);
        if relates_addresses(self.view.func(), operation, operands) {
            return apply(self.view, operation, operands, [RangeId::FULL; 2]);
        }
        let first = self.derived(operands[0], depth);
        let second = match operation.instruction.op {
            _ if operands[0] == operands[1] => first,
            // Only whether the base is null matters, unless it is a known number.
            Op::PtrAdd if self.view.transfers().store.as_constant(first).is_none() => RangeId::FULL,
            _ => self.derived(operands[1], depth),
        };
        apply(self.view, operation, operands, [first, second])
    }

    /// The range of a select's arm when it is chosen.
    fn arm(&mut self, select: Term, truth: bool, depth: u32) -> RangeId {
        let (condition, arm) = (self.view.operand(select, 0), self.view.operand(select, if truth { 1 } else { 2 }));
        if self.view.func().is_constant(arm.value) {
            return if self.known(condition) == RangeId::truth(!truth) { RangeId::EMPTY } else { self.view.range(arm) };
        }
        let mark = self.facts.len();
        let range =
            if self.assume(condition, RangeId::truth(truth)) { self.derived(arm, depth) } else { RangeId::EMPTY };
        self.facts.truncate(mark);
        range
    }

    /// The term's range, recomputed if the assumptions bear on what it came from.
    #[inline]
    fn derived(&mut self, term: Term, depth: u32) -> RangeId {
        let range = self.known(term);
        if self.facts.is_empty() || self.fuel == 0 || !self.is_affected(term, depth) {
            return range;
        }
        self.fuel -= 1;
        let recomputed = self.compute(term, depth - 1);
        self.view.transfers().store.intersection(range, recomputed)
    }

    fn is_affected(&mut self, term: Term, depth: u32) -> bool {
        let op = self.view.func().op(term.value);
        let count = if depth > 0 && Operation::is_transparent(op) { op.arity().unwrap_or(0) } else { 0 };
        (0..count).any(|index| {
            let operand = self.view.operand(term, index);
            self.facts.iter().any(|fact| fact.term == operand) || self.is_affected(operand, depth - 1)
        })
    }
}

/// Whether the operation orders or subtracts two addresses. Their ranges say nothing of that, and finding
/// them can mean solving every loop that moves a pointer.
#[inline]
fn relates_addresses(func: &Function, operation: Operation, operands: [Term; 2]) -> bool {
    match operation.instruction.op {
        Op::ULt | Op::ULe => operands.iter().all(|it| func.ty(it.value) == Type::PTR && func.op(it.value) != Op::Const),
        Op::Sub => operands.iter().all(|it| func.op(it.value) == Op::PtrToInt),
        _ => false,
    }
}

/// Runs a forward transfer function, with what is known of how the two operands compare.
#[inline]
fn apply<'a>(view: &mut impl View<'a>, operation: Operation, operands: [Term; 2], ranges: [RangeId; 2]) -> RangeId {
    let (func, op) = (view.func(), operation.instruction.op);
    let ty = func.ty(operands[0].value);
    let range = view.transfers().forward(operation, ty, ranges);
    let is_comparison = op.is_int_comparison() || op.is_float_comparison();
    let may_help = if is_comparison { range == RangeId::FULL } else { matches!(op, Op::Sub | Op::FSub) };
    if !may_help || operands.iter().any(|operand| func.op(operand.value) == Op::Const) {
        return range;
    }
    let [signed, unsigned] = direct_orders(view, operands[0], operands[1]);
    if signed == Orders::all() && unsigned == Orders::all() {
        return range;
    }
    let implied = match op {
        Op::Sub => difference(operation.instruction.promises(), ty, signed, unsigned),
        Op::FSub => float_difference(ty, signed),
        Op::ULt | Op::ULe => unsigned.test(op),
        _ => signed.test(op),
    };
    let implied = view.transfers().store.intern(&implied);
    let range = view.transfers().store.intersection(range, implied);
    if op != Op::Sub || unsigned.contains(Orders::LESS) {
        return range;
    }
    let instruction = operation.instruction.with_promises(Promises::NUW);
    let unwrapped = view.transfers().forward(Operation { instruction, ..operation }, ty, ranges);
    view.transfers().store.intersection(range, unwrapped)
}

/// How two terms may stand, by the comparisons of just these two: signed or as floats, and unsigned.
pub fn direct_orders<'a>(view: &mut impl View<'a>, left: Term, right: Term) -> [Orders; 2] {
    let (mut found, mut orders) = (Comparisons::new(), [Orders::all(); 2]);
    view.comparisons(left, &mut found);
    for known in found {
        let seen = match Orders::when(known.op, known.truth) {
            seen if (known.left, known.right) == (left, right) => seen,
            seen if (known.left, known.right) == (right, left) => seen.swapped(),
            _ => continue,
        };
        orders[usize::from(matches!(known.op, Op::ULt | Op::ULe))] &= seen;
    }
    // The two readings agree on equality.
    let shared = |orders: Orders| match orders {
        Orders::EQUAL => Orders::EQUAL,
        _ => orders | !Orders::EQUAL,
    };
    [orders[0] & shared(orders[1]), orders[1] & shared(orders[0])]
}

fn difference(promises: Promises, ty: Type, signed: Orders, unsigned: Orders) -> Range {
    let differ = Orders::LESS | Orders::GREATER;
    let signs = match signed {
        _ if !signed.intersects(differ) || !unsigned.intersects(differ) => Orders::EQUAL,
        _ if promises.contains(Promises::NSW) => signed,
        _ => signed | differ,
    };
    let parts =
        [(Orders::LESS, ty.sign_bit(), ty.mask()), (Orders::EQUAL, 0, 0), (Orders::GREATER, 1, ty.sign_bit() - 1)];
    let possible = parts.into_iter().filter(|part| signs.contains(part.0));
    possible.fold(Range::empty(ty), |all, (_, low, high)| all.union(&Range::unsigned(ty, low, high)))
}

/// Equal infinities give a NaN, and equal numbers a zero whose sign the rounding mode decides.
fn float_difference(ty: Type, orders: Orders) -> Range {
    let zero = if orders.contains(Orders::EQUAL) { 0.0 } else { -0.0 };
    let low = if orders.contains(Orders::LESS) { f64::NEG_INFINITY } else { -zero };
    let high = if orders.contains(Orders::GREATER) { f64::INFINITY } else { zero };
    Floats::new(ty, low, high, if orders.intersects(Orders::OF_ITSELF) { Nans::all() } else { Nans::empty() }).into()
}
