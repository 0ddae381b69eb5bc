//! The loop over a run of iterations, in the shape that the optimizer knows best: with one counted innermost loop.
//!
//! ```text
//! for (i = 0; i < n; i++)            k = first;
//!     for (j = 0; j < m; j += 2)     while (k < end) {                     // only for collapsed loops
//!         body;                          i = k / columns;
//!                                        j = k % columns * 2;
//!                                        stop = the end of that row, or `end`;
//!                                        for (; k < stop; k++, j += 2)
//!                                            body;
//!                                    }
//! ```

use super::builder::{Builder, Operand};
use super::clauses::{Clauses, Item, Roles};
use super::directive::{CanonicalLoop, Directive, Iterations, LoopNest};
use super::state::Sharing;
use super::vocabulary::Construct;
use crate::tree::{BinaryOp, CompareOp, ExprId, LocalFlags, StmtId};
use crate::types::{Class, LocalId};

/// A variable of `linear`, and the one that has its value for the next iteration.
struct Linear {
    copy: LocalId,
    next: LocalId,
    step: ExprId,
}

impl Builder<'_, '_> {
    /// Once the headers have been read, with `depth` constructs of the directive open.
    pub fn begin_nest(
        &mut self,
        directive: &mut Directive,
        loops: Vec<CanonicalLoop>,
        open_braces: usize,
        depth: usize,
    ) {
        let collapsed = directive.clauses.collapse.unwrap_or(1);
        let mut trip_count = loops[0].trip_count;
        for inner in &loops[1..collapsed] {
            trip_count = self.save_binary(BinaryOp::Mul, trip_count, inner.trip_count);
        }

        for canonical in loops.iter().filter(|canonical| !canonical.is_declared_in_header) {
            self.list_counter(directive, canonical, depth);
        }
        let share = Iterations { first: 0.value(self), end: trip_count };
        directive.nest = Some(LoopNest { loops, collapsed, trip_count, share, open_braces });
    }

    /// A counter is private, and after `simd` the original has its last value.
    fn list_counter(&mut self, directive: &mut Directive, canonical: &CanonicalLoop, depth: usize) {
        let is_simd = matches!(directive.constructs.last(), Some(Construct::Simd | Construct::Loop));
        let variable = canonical.original;
        let item = directive.clauses.item(variable);
        let roles = item.roles - Roles::OF_TARGET - Roles::SHARED;
        if roles.intersects(Roles::FIRST_PRIVATE | Roles::REDUCTION) {
            let name = self.check.core.quote(variable.name);
            return self.check.core.error(variable.loc, format!("iteration variable {name} should be private"));
        }

        let is_wanted_later = roles.intersects(Roles::LAST_PRIVATE | Roles::LINEAR) || is_simd && roles.is_empty();
        item.roles = Roles::empty();
        let role = if is_wanted_later { Roles::LAST_PRIVATE } else { Roles::PRIVATE };
        self.add_role(&mut directive.clauses, variable, role);

        let first_own = self.state.open.len() - depth;
        for environment in self.state.open[first_own..].iter_mut().filter_map(|open| open.environment.as_mut()) {
            environment.listed.insert(variable.object, Sharing::Shared);
        }
    }

    /// Before the body is read.
    pub fn declare_counters(&mut self, directive: &mut Directive) {
        let nest = directive.nest.as_mut().expect("the directive has a loop");
        for canonical in &mut nest.loops {
            let listed = directive.clauses.items.iter().find(|item| item.variable.object == canonical.original.object);
            let copy = listed.and_then(|item| item.copy);
            canonical.counter = Some(copy.unwrap_or_else(|| self.declare_copy(canonical.original)));
        }
    }

    /// Runs the body for the iterations that are left to the innermost construct.
    pub fn iterate(&mut self, directive: &Directive, body: StmtId) {
        let nest = directive.nest.as_ref().expect("the directive has a loop");
        let (collapsed, ordered) = nest.loops.split_at(nest.collapsed);
        let innermost = &collapsed[nest.collapsed - 1];
        let iteration = self.variable(nest.share.first);
        if self.has_independent_iterations(directive) {
            self.body().locals[iteration].flags |= LocalFlags::REGROUPED;
        }
        let linears = self.begin_linears(&directive.clauses, nest.share.first);

        let write_run = |this: &mut Self, end: ExprId| {
            this.loc = innermost.loc;
            let has_more = this.compare(CompareOp::Lt, iteration, end);
            let step = this.step(iteration, innermost);
            this.repeat(has_more, Some(step), |this| {
                for linear in &linears {
                    this.set(linear.copy, linear.next);
                    let advance = this.advance(linear.next, BinaryOp::Add, linear.step);
                    this.evaluate(advance);
                }
                this.whole_loops(ordered, body);
            });
            this.loc = directive.loc;
        };

        if nest.collapsed == 1 {
            self.set_counter(innermost, iteration);
            write_run(self, nest.share.end);
        } else {
            let has_more = self.compare(CompareOp::Lt, iteration, nest.share.end);
            self.repeat(has_more, None, |this| {
                let end_of_row = this.begin_row(collapsed, iteration);
                let end = this.minimum(end_of_row, nest.share.end);
                let end = this.save(end);
                write_run(this, end);
            });
        }
        self.finish_if_last(directive, nest);
    }

    fn set_counter(&mut self, canonical: &CanonicalLoop, iteration: impl Operand) {
        let value = self.counter_at(canonical, iteration);
        self.set(canonical.counter.expect("the counters have been declared"), value);
    }

    /// Sets the counters of collapsed loops for an iteration, and gives the one at which the innermost starts again.
    fn begin_row(&mut self, loops: &[CanonicalLoop], iteration: LocalId) -> ExprId {
        let mut rest = iteration.value(self);
        let mut end_of_row = None;
        for canonical in loops[1..].iter().rev() {
            let own = self.save_binary(BinaryOp::Rem, rest, canonical.trip_count);
            self.set_counter(canonical, own);
            rest = self.save_binary(BinaryOp::Div, rest, canonical.trip_count);
            if end_of_row.is_none() {
                let start_of_row = self.binary(BinaryOp::Sub, iteration, own);
                end_of_row = Some(self.save_binary(BinaryOp::Add, start_of_row, canonical.trip_count));
            }
        }
        self.set_counter(&loops[0], rest);
        end_of_row.expect("at least two loops are collapsed")
    }

    /// The loops that `ordered(n)` counts but that are not shared out.
    fn whole_loops(&mut self, loops: &[CanonicalLoop], body: StmtId) {
        let Some((canonical, inner)) = loops.split_first() else { return self.append(body) };
        let iteration = self.variable(0);
        self.set_counter(canonical, 0);
        let has_more = self.compare(CompareOp::Lt, iteration, canonical.trip_count);
        let step = self.step(iteration, canonical);
        self.repeat(has_more, Some(step), |this| this.whole_loops(inner, body));
    }

    fn step(&mut self, iteration: LocalId, canonical: &CanonicalLoop) -> ExprId {
        let count = self.increment(iteration, 1);
        let counter = canonical.counter.expect("the counters have been declared");
        let op = if canonical.counts_up { BinaryOp::Add } else { BinaryOp::Sub };
        let advance = self.advance(counter, op, canonical.stride);
        self.body().sequence(count, advance)
    }

    /// Moves a variable in its own type, as the source does, so that a signed one is known not to wrap around.
    fn advance(&mut self, local: LocalId, op: BinaryOp, distance: ExprId) -> ExprId {
        let ty = self.body()[local].ty.unqualified();
        let old = local.value(self);
        let new = if self.types().class(ty) == Class::Pointer {
            self.moved(old, op, distance)
        } else {
            let promoted = self.types().promoted(ty);
            let old = self.convert(old, promoted);
            let step = if op == BinaryOp::Add { distance } else { self.negated(distance) };
            self.binary(BinaryOp::Add, old, step)
        };
        let target = self.place(local);
        self.assignment(target, new)
    }

    fn negated(&mut self, unsigned: ExprId) -> ExprId {
        let zero = self.constant(0, self.type_of(unsigned));
        self.binary(BinaryOp::Sub, zero, unsigned)
    }

    fn begin_linears(&mut self, clauses: &Clauses, first: ExprId) -> Vec<Linear> {
        let mut linears = Vec::new();
        for item in clauses.with_role(Roles::LINEAR) {
            let step = item.linear_step.expect("a linear variable has a step");
            let distance = self.binary(BinaryOp::Mul, step, first);
            let value = self.moved(item.snapshot.expect("its first value has been saved"), BinaryOp::Add, distance);
            let copy = item.copy.expect("the construct has made its copies");
            linears.push(Linear { copy, next: self.variable(value), step });
        }
        linears
    }

    /// Whoever has run the last iteration stores the values that are wanted after the loop.
    fn finish_if_last(&mut self, directive: &Directive, nest: &LoopNest) {
        let wanted: Vec<&Item> = directive.clauses.with_role(Roles::LAST_PRIVATE | Roles::LINEAR).collect();
        if wanted.is_empty() {
            return;
        }
        let loop_of = |item: &Item| nest.loops.iter().find(|it| it.original.object == item.variable.object);

        let is_last = self.compare(CompareOp::Eq, nest.share.end, nest.trip_count);
        let has_run = self.compare(CompareOp::Ne, nest.trip_count, 0);
        self.when(is_last, |this| {
            for &item in &wanted {
                if let Some(canonical) = loop_of(item) {
                    this.set_counter(canonical, canonical.trip_count);
                    this.store_last_value(item);
                } else {
                    this.when(has_run, |this| this.store_last_value(item));
                }
            }
        });
    }
}
