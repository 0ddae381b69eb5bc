//! The trip count in closed form, for a loop that repeats while an induction variable has not reached a bound.
//!
//! The formula is written once, over any [`Arithmetic`]. A pass runs it on a builder, to compute the count before the
//! loop. On ranges it gives a bound, or for constants the count itself.

use super::recurrence::InductionVariable;
use crate::domain::Range;
use crate::transfer::{Operation, forward};
use weft_ir::{Builder, Edge, Function, Op, Promises, Terminator, Type, Value};

/// An integer comparison that holds whenever a back edge is taken.
#[derive(Clone, Copy)]
pub struct Condition {
    pub op: Op,
    pub left: Value,
    pub right: Value,
}

impl Condition {
    /// The comparison that makes the edge's own branch take it.
    pub fn of_edge(func: &Function, edge: Edge) -> Option<Condition> {
        let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(edge)) else { return None };
        let opposite = func.op(condition).negated_and_swapped()?;
        let (left, right) = func.operand_pair(condition);
        if edge == if_true {
            Some(Condition { op: func.op(condition), left, right })
        } else {
            Some(Condition { op: opposite, left: right, right: left })
        }
    }
}

/// How the variable is compared with its bound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Only for equality, so it may wrap round on its way.
    Unordered,
    Signed,
    Unsigned,
}

/// How often a condition lets a loop repeat.
///
/// That is exact if nothing else ends the loop, and otherwise a bound.
#[derive(Clone, Copy, PartialEq)]
pub struct TripCount {
    /// The induction variable.
    pub parameter: Value,
    /// Does not change in the loop.
    pub bound: Value,
    step: i64,
    order: Order,
    /// Whether the condition looks at the variable after its step.
    tests_next: bool,
    /// Whether the loop repeats once more at the bound itself.
    is_inclusive: bool,
    /// Of the variable and of the bound, with pointers as `i64`. A widened variable is still tested by its low half.
    variable_type: Type,
    bound_type: Type,
}

impl TripCount {
    /// `variable_of` gives the induction variable that a value is, if it is one of this loop.
    pub fn new(
        func: &Function,
        condition: Condition,
        is_invariant: impl Fn(Value) -> bool,
        variable_of: impl Fn(Value) -> Option<InductionVariable>,
    ) -> Option<TripCount> {
        let step_of = |step| func.as_i64(step);
        let count = TripCount::at_least(func, condition, is_invariant, &variable_of, step_of)?;

        // An inclusive bound may be the type's last value, and only a promise rules out that the loop never ends.
        let promises = func.promises(variable_of(count.parameter)?.next);
        let is_passed = match condition.op {
            Op::SLe => promises.contains(Promises::NSW),
            Op::ULe => promises.contains(Promises::NUW),
            _ => true,
        };
        if is_passed && meets_its_bound(func.ty(count.bound), count.step) { Some(count) } else { None }
    }

    /// The same for any step that `step_of` knows. The variable may then jump over its bound or wrap round, so the
    /// condition may let the loop repeat more often than the count says, though never less.
    pub fn at_least(
        func: &Function,
        condition: Condition,
        is_invariant: impl Fn(Value) -> bool,
        variable_of: impl Fn(Value) -> Option<InductionVariable>,
        step_of: impl Fn(Value) -> Option<i64>,
    ) -> Option<TripCount> {
        let bound_is_above = is_invariant(condition.right);
        let mut tested = if bound_is_above { condition.left } else { condition.right };
        let bound = if bound_is_above { condition.right } else { condition.left };
        if !is_invariant(bound) {
            return None;
        }

        if func.op(tested) == Op::Trunc {
            tested = func.operand(tested, 0);
        }
        let stepped = || func.operands(tested).filter_map(&variable_of).find(|variable| variable.next == tested);
        let variable = if func.op(tested) == Op::Param { variable_of(tested)? } else { stepped()? };
        let step = step_of(variable.step).filter(|&step| step != 0 && func.ty(variable.step) != Type::I128)?;

        let order = match condition.op {
            Op::Ne => Order::Unordered,
            Op::SLt | Op::SLe => Order::Signed,
            Op::ULt | Op::ULe => Order::Unsigned,
            _ => return None,
        };
        if order != Order::Unordered && bound_is_above != (step > 0) {
            return None;
        }

        let number_type = |value| if func.ty(value) == Type::PTR { Type::I64 } else { func.ty(value) };
        Some(TripCount {
            parameter: variable.parameter,
            bound,
            step,
            order,
            tests_next: tested == variable.next,
            is_inclusive: matches!(condition.op, Op::SLe | Op::ULe),
            variable_type: number_type(variable.parameter),
            bound_type: number_type(bound),
        })
    }

    /// The back edges taken, as an `i64`, given the variable's first value and the bound as integers.
    fn back_edges<A: Arithmetic>(&self, math: &mut A, start: A::Number, mut bound: A::Number) -> A::Number {
        let ty = self.bound_type;
        let mut first_tested = math.resize(start, self.variable_type, ty);
        if self.tests_next {
            first_tested = math.with_constant(Op::Add, ty, first_tested, self.step);
        }
        if self.is_inclusive {
            bound = math.with_constant(Op::Add, ty, bound, self.step.signum());
        }

        let (low, high) = if self.step > 0 { (first_tested, bound) } else { (bound, first_tested) };
        // A variable that starts beyond its bound has no way to go.
        let high = match self.order {
            Order::Unordered => high,
            Order::Signed => math.binary(Op::SMax, ty, low.clone(), high),
            Order::Unsigned => math.binary(Op::UMax, ty, low.clone(), high),
        };
        let distance = math.binary(Op::Sub, ty, high, low);
        let distance = math.resize(distance, ty, Type::I64);

        let stride = self.step.unsigned_abs();
        if stride == 1 {
            return distance;
        }
        let rounded_up = math.with_constant(Op::Add, Type::I64, distance, (stride - 1) as i64);
        if stride.is_power_of_two() {
            math.with_constant(Op::LShr, Type::I64, rounded_up, stride.ilog2().into())
        } else {
            math.with_constant(Op::UDiv, Type::I64, rounded_up, stride as i64)
        }
    }

    /// Computes the trip count as an `i64`, given the variable's first value. The loop must have no other way out.
    pub fn emit(&self, builder: &mut Builder<'_>, start: Value) -> Value {
        let start = builder.reinterpret(self.variable_type, start);
        let bound = builder.reinterpret(self.bound_type, self.bound);
        let back_edges = self.back_edges(builder, start, bound);
        builder.with_immediate(Op::Add, back_edges, 1)
    }

    /// The trip count, if the variable's first value and the bound are constants.
    pub fn constant(&self, func: &Function, start: Value) -> Option<u128> {
        let start = Range::constant(self.variable_type, func.as_bits(start)?);
        let bound = Range::constant(self.bound_type, func.as_bits(self.bound)?);
        Some(self.back_edges_between(start, bound)?.as_constant()? + 1)
    }

    /// The back edges that the condition allows, given the ranges of the variable's first value and of the bound.
    ///
    /// None if it may allow any number: nothing passes an inclusive bound that is its type's last value, and a loop
    /// with another way out can afford such a test.
    pub(crate) fn back_edges_between(&self, start: Range, bound: Range) -> Option<Range> {
        if self.is_inclusive && bound.contains(self.last_value()) {
            return None;
        }
        Some(self.back_edges(&mut OnRanges, start, bound))
    }

    /// The end of the bound's type that the variable moves towards.
    fn last_value(&self) -> u128 {
        let least = if self.order == Order::Signed { self.bound_type.sign_bit() } else { 0 };
        if self.step > 0 { least.wrapping_sub(1) & self.bound_type.mask() } else { least }
    }
}

/// Whether a variable with this step is sure not to jump over its bound and go round its whole type.
fn meets_its_bound(ty: Type, step: i64) -> bool {
    match ty {
        // A pointer stays within its object.
        Type::PTR => step.unsigned_abs().is_power_of_two(),
        _ => step.unsigned_abs() == 1,
    }
}

/// Wrapping arithmetic on integers, or on something that stands for them.
trait Arithmetic {
    type Number: Clone;

    fn binary(&mut self, op: Op, ty: Type, left: Self::Number, right: Self::Number) -> Self::Number;

    fn with_constant(&mut self, op: Op, ty: Type, left: Self::Number, right: i64) -> Self::Number;

    /// Truncates, or extends with zeros.
    fn resize(&mut self, number: Self::Number, from: Type, to: Type) -> Self::Number;
}

impl Arithmetic for Builder<'_> {
    type Number = Value;

    fn binary(&mut self, op: Op, _: Type, left: Value, right: Value) -> Value {
        Builder::binary(self, op, left, right)
    }

    fn with_constant(&mut self, op: Op, _: Type, left: Value, right: i64) -> Value {
        self.with_immediate(op, left, right)
    }

    fn resize(&mut self, number: Value, _: Type, to: Type) -> Value {
        Builder::resize(self, Op::ZExt, to, number)
    }
}

struct OnRanges;

impl Arithmetic for OnRanges {
    type Number = Range;

    fn binary(&mut self, op: Op, ty: Type, left: Range, right: Range) -> Range {
        forward(Operation::plain(op, ty), &[left, right])
    }

    fn with_constant(&mut self, op: Op, ty: Type, left: Range, right: i64) -> Range {
        self.binary(op, ty, left, Range::constant(ty, right as u128 & ty.mask()))
    }

    fn resize(&mut self, number: Range, from: Type, to: Type) -> Range {
        if from == to {
            return number;
        }
        let op = if from.bits() < to.bits() { Op::ZExt } else { Op::Trunc };
        forward(Operation::plain(op, to), &[number])
    }
}
