//! How many rounds a loop runs, as an expression that can be computed before it.

use super::linear::{Counter, Linear};
use weft_ir::{Builder, Op, Promises, Terminator, Type, Value};

/// A loop that goes round again while a counter has not reached a bound.
#[derive(Clone, Copy)]
pub struct Rounds {
    counter: Counter,
    step: i64,
    /// Whether the test looks at the counter after its step.
    tests_next: bool,
    /// `Ne`, `SLt` or `ULt`, with the counter on the side that it moves away from.
    op: Op,
    bound: Value,
    /// Whether it goes round once more at the bound itself.
    is_inclusive: bool,
}

impl Rounds {
    /// Only for a loop that nothing but the test on its back edge can end.
    pub fn of(linear: &Linear<'_>) -> Option<Rounds> {
        let func = linear.func;
        let mut back_edges = linear.nest.back_edges(func, linear.of);
        let back_edge = back_edges.next().filter(|_| back_edges.next().is_none())?;
        let Terminator::Branch { condition, if_true, .. } = func.terminator(func.source(back_edge)) else {
            return None;
        };
        let opposite = func.op(condition).negated_and_swapped()?;
        let (left, right) = func.operand_pair(condition);
        let (op, left, right) =
            if if_true == back_edge { (func.op(condition), left, right) } else { (opposite, right, left) };
        let rises = linear.is_invariant(right);
        let (tested, bound) = if rises { (left, right) } else { (right, left) };
        // A widened counter is still tested by its low half.
        let narrow = func.ty(tested);
        let tested = if func.op(tested) == Op::Trunc { func.operand(tested, 0) } else { tested };
        let tests_next = matches!(func.op(tested), Op::Add | Op::PtrAdd);
        let counter = linear.counter(if tests_next { func.operand(tested, 0) } else { tested })?;
        let step = func.as_i64(counter.step)?;
        // Only a pointer can be trusted not to step past its bound and round the whole address space.
        let is_even = step.unsigned_abs() == 1 && narrow != Type::I128
            || narrow == Type::PTR && step.unsigned_abs().is_power_of_two();
        // An inclusive bound may be the type's last value, and only a promise rules out that the loop never ends.
        let (op, is_inclusive) = match op {
            Op::SLe if func.promises(counter.next).contains(Promises::NSW) => (Op::SLt, true),
            Op::ULe if func.promises(counter.next).contains(Promises::NUW) => (Op::ULt, true),
            _ => (op, false),
        };
        let approaches = op == Op::Ne || matches!(op, Op::SLt | Op::ULt) && rises == (step > 0);
        (is_even && approaches && linear.is_invariant(bound) && (!tests_next || tested == counter.next))
            .then_some(Rounds { counter, step, tests_next, op, bound, is_inclusive })
    }

    /// As an `i64`; at least one.
    pub fn emit(&self, builder: &mut Builder<'_>) -> Value {
        let mut number = |value: Value| match builder.ty(value) {
            Type::PTR => builder.convert(Op::PtrToInt, Type::I64, value),
            _ => value,
        };
        let (start, bound) = (number(self.counter.start), number(self.bound));
        let bound = builder.with_immediate(Op::Add, bound, if self.is_inclusive { self.step.signum() } else { 0 });
        let start = builder.resize(Op::ZExt, builder.ty(bound), start);
        let first = builder.with_immediate(Op::Add, start, if self.tests_next { self.step } else { 0 });
        let (low, high) = if self.step > 0 { (first, bound) } else { (bound, first) };
        let high = match self.op {
            Op::SLt => builder.binary(Op::SMax, low, high),
            Op::ULt => builder.binary(Op::UMax, low, high),
            _ => high,
        };
        let distance = builder.binary(Op::Sub, high, low);
        let distance = builder.resize(Op::ZExt, Type::I64, distance);
        let stride = self.step.abs();
        let rounded_up = builder.with_immediate(Op::Add, distance, stride - 1);
        let repeats = builder.with_immediate(Op::LShr, rounded_up, stride.trailing_zeros().into());
        builder.with_immediate(Op::Add, repeats, 1)
    }
}
