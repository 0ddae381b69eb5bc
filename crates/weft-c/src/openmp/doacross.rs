//! *Doacross* loops, whose iterations wait for earlier ones: `ordered depend(sink: i - 1)` and `depend(source)`.
//!
//! libgomp knows an iteration by its numbers in each loop, where the collapsed loops count as one.

use super::builder::{Builder, Operand};
use super::clauses::{Clauses, Object, SinkTerm};
use super::directive::{CanonicalLoop, LoopNest};
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind};
use crate::types::Type;

impl Builder<'_, '_> {
    /// The first arguments of the call that starts the loop: how many dimensions there are, and their sizes.
    pub fn doacross_dimensions(&mut self, nest: &LoopNest) -> Vec<ExprId> {
        let mut sizes = vec![nest.trip_count];
        sizes.extend(nest.loops[nest.collapsed..].iter().map(|inner| inner.trip_count));
        vec![self.constant(sizes.len() as u128, Type::UINT), self.array_of(Type::ULONG, &sizes)]
    }

    /// `ordered` with `depend`, which is the innermost construct.
    pub fn order_iterations(&mut self, clauses: &Clauses) {
        let Some(nest) = self.state.open.iter().rev().nth(1).and_then(|open| open.doacross.clone()) else {
            return self.error("'ordered' with 'depend' must be closely nested inside a loop with 'ordered(n)'");
        };
        let current: Vec<ExprId> = nest.loops.iter().map(|canonical| self.current_iteration(canonical)).collect();

        for sink in &clauses.sinks {
            let counters = nest.loops.iter().map(|canonical| canonical.counter.map(Object::Local));
            if !counters.eq(sink.iter().map(|term| Some(term.counter.object))) {
                return self.error("'depend(sink)' must name the iteration variables of the loops, in their order");
            }
            self.wait_for(&nest, &current, sink);
        }
        if clauses.is_source {
            let coordinates = self.coordinates(&nest, &current);
            let coordinates = self.array_of(Type::ULONG, &coordinates);
            self.run("GOMP_doacross_ull_post", &[coordinates]);
        }
    }

    fn current_iteration(&mut self, canonical: &CanonicalLoop) -> ExprId {
        let value = canonical.counter.expect("the counters have been declared").value(self);
        let distance = self.distance_from_start(canonical, value);
        let number = self.binary(BinaryOp::Div, distance, canonical.stride);
        let number = self.convert(number, Type::ULONG);
        self.save(number)
    }

    fn coordinates(&mut self, nest: &LoopNest, numbers: &[ExprId]) -> Vec<ExprId> {
        let mut first = numbers[0];
        for (canonical, &number) in nest.loops.iter().zip(numbers).take(nest.collapsed).skip(1) {
            let rows = self.binary(BinaryOp::Mul, first, canonical.trip_count);
            first = self.binary(BinaryOp::Add, rows, number);
        }
        [&[first], &numbers[nest.collapsed..]].concat()
    }

    /// Waits only for an iteration that exists and comes earlier.
    fn wait_for(&mut self, nest: &LoopNest, current: &[ExprId], sink: &[SinkTerm]) {
        let mut exists = self.constant(1, Type::INT);
        let mut is_earlier = self.constant(0, Type::INT);
        let mut numbers = Vec::new();
        for ((canonical, &now), term) in nest.loops.iter().zip(current).zip(sink).rev() {
            let distance = term.offset.unsigned_abs();
            let goes_back = (term.offset < 0) == canonical.counts_up;
            let steps = self.binary(BinaryOp::Div, distance, canonical.stride);
            let number = self.save_binary(if goes_back { BinaryOp::Sub } else { BinaryOp::Add }, now, steps);
            numbers.insert(0, number);

            let left_over = self.binary(BinaryOp::Rem, distance, canonical.stride);
            let is_on_a_step = self.compare(CompareOp::Eq, left_over, 0);
            let is_inside = self.compare(CompareOp::Lt, number, canonical.trip_count);
            exists = self.both(exists, is_on_a_step);
            exists = self.both(exists, is_inside);
            // The outermost loop in which the two differ decides.
            if distance != 0 {
                is_earlier = self.constant(goes_back.into(), Type::INT);
            }
        }

        let must_wait = self.both(is_earlier, exists);
        self.when(must_wait, |this| {
            let coordinates = this.coordinates(nest, &numbers);
            let function = this.waiting_function();
            let call = this.call_function(function, Type::VOID, &coordinates);
            this.evaluate(call);
        });
    }

    /// `void GOMP_doacross_ull_wait(unsigned long long, ...)`.
    fn waiting_function(&mut self) -> ExprId {
        let place = self.check.library().support_function("GOMP_doacross_ull_wait", Type::VOID, &[], self.loc);
        let ExprKind::Global(global) = self.body()[place].kind else { unreachable!("a function has been declared") };
        let signature = self.types().signature_of(&[Type::ULONG], true, true);
        self.check.core.unit.globals[global].ty = self.types().function(Type::VOID, signature);
        self.object(Object::Global(global))
    }
}
