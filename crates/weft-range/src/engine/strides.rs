//! How far a loop-carried value moves in one iteration, and how many iterations that leaves room for.
//!
//! [`crate::induction`] says what is added to the value and has the formula for a trip count. This file puts ranges into
//! both.

use super::state::{Engine, Task};
use crate::domain::{Ints, Range, RangeId};
use crate::induction::{Condition, Increment, InductionVariable, TripCount, increments};
use crate::infer::Comparisons;
use crate::limits;
use crate::transfer::{Operation, Orders, forward};
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op, Promises, Type, Value};

/// What is added to a value in one iteration.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub low: i128,
    pub high: i128,
    /// Whether the signed sum may wrap, so that the bounds hold only modulo the width.
    pub may_wrap: bool,
}

impl Stride {
    const STILL: Stride = Stride { low: 0, high: 0, may_wrap: false };

    /// One stride and then the other.
    fn plus(self, other: Stride) -> Stride {
        Stride { low: self.low + other.low, high: self.high + other.high, may_wrap: self.may_wrap || other.may_wrap }
    }

    /// One stride or the other.
    fn or(self, other: Stride) -> Stride {
        Stride {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_wrap: self.may_wrap || other.may_wrap,
        }
    }

    /// The sum of up to `count` strides, if that fits the type.
    pub(super) fn travel(self, ty: Type, count: u64) -> Option<Range> {
        let reach = |stride: i128| i64::try_from(stride.checked_mul(count.into())?).ok();
        let low = reach(self.low.min(0))?;
        let high = reach(self.high.max(0))?;
        let span = Range::from(Ints::between(ty.bits(), low, high));
        if span.signed_bounds() != Some((low, high)) {
            return None;
        }

        // Multiples of a fixed stride also have known low bits.
        if self.low == self.high && self.low != 0 {
            let factors = [Range::unsigned(ty, 0, count.into()), Range::constant(ty, self.low as u128)];
            return Some(forward(Operation::plain(Op::Mul, ty), &factors));
        }
        Some(span)
    }

    /// How many times a value between `low` and `high` can make this stride, if it cannot then leave `type_range`.
    fn room(self, low: i128, high: i128, type_range: std::ops::RangeInclusive<i128>) -> Option<u64> {
        if !type_range.contains(&(low + self.low)) || !type_range.contains(&(high + self.high)) {
            return None;
        }
        let shortest = self.low.abs().min(self.high.abs());
        u64::try_from((high - low) / shortest + 1).ok()
    }
}

fn can_count(ty: Type) -> bool {
    ty.is_int() && ty != Type::I128
}

impl Engine<'_> {
    /// The edges into a block that retreat, or the others.
    pub fn edges_into(&self, block: Block, retreating: bool) -> SmallVec<[Edge; 4]> {
        let edges = self.func.incoming(block).iter().copied();
        edges.filter(|&edge| self.index.on(edge) != 0 && self.index.retreats(self.func, edge) == retreating).collect()
    }

    /// The back edges of a natural loop that has few.
    pub fn back_edges(&self, header: Block) -> Option<SmallVec<[Edge; 4]>> {
        if !self.index.is_cyclic(header) || self.func.incoming(header).len() > limits::MERGED_EDGES {
            return None;
        }
        let edges = self.edges_into(header, true);
        let is_natural = edges.iter().all(|&edge| self.dominators.dominates(header, self.func.source(edge)));
        if is_natural { Some(edges) } else { None }
    }

    /// Of an integer parameter of a loop header.
    pub fn stride(&mut self, parameter: Value) -> Option<Stride> {
        if !can_count(self.func.ty(parameter)) {
            return None;
        }
        let back_edges = self.back_edges(self.home(parameter))?;
        let is_in_iteration = |value: Value| {
            self.index.position(value) > self.index.position(parameter)
                && (self.func.op(value) != Op::Param || !self.index.is_cyclic(self.home(value)))
        };

        let mut widest: Option<Stride> = None;
        for way in &increments(self.func, parameter, &back_edges, is_in_iteration)? {
            let mut stride = Stride::STILL;
            for &increment in way {
                stride = stride.plus(self.stride_of_increment(increment)?);
            }
            widest = Some(widest.map_or(stride, |widest| widest.or(stride)));
        }
        widest
    }

    fn stride_of_increment(&mut self, increment: Increment) -> Option<Stride> {
        let Increment { instruction, amount, subtracts } = increment;
        let range = self.range_at(amount, self.index.position(instruction));
        let (low, high) = self.transfers.store.get(range, self.func.ty(amount)).signed_bounds()?;

        let may_wrap = !self.func.promises(instruction).contains(Promises::NSW);
        if subtracts {
            Some(Stride { low: -i128::from(high), high: -i128::from(low), may_wrap })
        } else {
            Some(Stride { low: low.into(), high: high.into(), may_wrap })
        }
    }

    /// At most how often a loop's back edges are taken after each entry.
    pub fn trips(&mut self, header: Block) -> Option<u64> {
        if !self.index.is_cyclic(header) {
            return Some(0);
        }
        let trips = RangeId(self.demand(Task::Trips(header)));
        if trips == RangeId::FULL {
            return None;
        }
        let (_, most) = self.transfers.store.get(trips, Type::I64).unsigned_bounds()?;
        Some(most)
    }

    pub(super) fn count_trips(&mut self, header: Block) -> RangeId {
        let func = self.func;
        let Some(back_edges) = self.back_edges(header) else { return RangeId::FULL };
        let is_counter = |&value: &Value| func.op(value) == Op::Param && can_count(func.ty(value));

        self.guessing(header, |this| {
            let counters = func.parameters(header).iter().copied().filter(is_counter).take(limits::COUNTERS);
            match counters.filter_map(|counter| this.trips_allowed_by(counter, &back_edges)).min() {
                Some(trips) => this.transfers.store.intern(&Range::unsigned(Type::I64, 0, trips.into())),
                None => RangeId::FULL,
            }
        })
    }

    /// The range of a value on all of these edges.
    fn along(&mut self, value: Value, edges: &[Edge]) -> Ints<u64> {
        let mut all = RangeId::EMPTY;
        for &edge in edges {
            let range = self.range_at(value, self.index.on(edge));
            all = self.transfers.store.union(all, range);
        }
        *self.transfers.store.get(all, self.func.ty(value)).ints()
    }

    /// A value that never repeats itself allows one back edge for each value that it can have there.
    fn trips_allowed_by(&mut self, counter: Value, back_edges: &[Edge]) -> Option<u64> {
        let Some(stride) = self.stride(counter) else { return self.trips_until_divided_away(counter, back_edges) };
        if stride.low <= 0 && stride.high >= 0 {
            return None;
        }
        let range = self.along(counter, back_edges);
        if range.is_empty() {
            return Some(0);
        }

        let half = i128::from(range.mask() / 2);
        let (low, high) = range.bounds::<i64>();
        let as_signed = stride.room(low.into(), high.into(), -half - 1..=half);
        let (low, high) = range.bounds::<u64>();
        let as_unsigned = stride.room(low.into(), high.into(), 0..=range.mask().into());

        let counts_by_one = stride.low == stride.high && stride.low.abs() == 1;
        let until_bound = if counts_by_one { self.trips_until_bound(counter, back_edges) } else { None };
        [as_signed, as_unsigned, until_bound].into_iter().flatten().min()
    }

    /// For the tests that leave a counter's range on the back edge wide: one that it differs from a fixed value, which
    /// takes just one number out, and one of its low half.
    fn trips_until_bound(&mut self, counter: Value, back_edges: &[Edge]) -> Option<u64> {
        let func = self.func;
        let &[back_edge] = back_edges else { return None };
        let loop_start = self.index.start(self.home(counter));

        let mut known = Comparisons::new();
        self.comparisons(counter, self.index.on(back_edge), &mut known);
        let differing = known.iter().filter(|it| Orders::when(it.op, it.truth) == Orders::LESS | Orders::GREATER);
        let inequalities = differing.map(|it| Condition { op: Op::Ne, left: it.left.value, right: it.right.value });
        let tests_low_half = |it: &Condition| func.op(it.left) == Op::Trunc || func.op(it.right) == Op::Trunc;
        let mut conditions = inequalities.chain(Condition::of_edge(func, back_edge).filter(tests_low_half));

        let is_invariant = |value: Value| self.index.position(value) < loop_start;
        let variable = InductionVariable::of(func, counter, [back_edge], is_invariant)?;
        let variable_of = |value| Some(variable).filter(|_| value == counter);
        let trip_count = conditions.find_map(|condition| TripCount::new(func, condition, is_invariant, variable_of))?;

        let start = self.arguments(counter, false);
        let bound = self.range_at(trip_count.bound, loop_start);
        let start = self.transfers.store.get(start, func.ty(counter));
        let bound = self.transfers.store.get(bound, func.ty(trip_count.bound));
        let (_, most) = trip_count.back_edges_between(start, bound)?.unsigned_bounds()?;
        Some(most)
    }

    /// For a value that is shifted right or divided in every iteration, and is positive on the back edge.
    fn trips_until_divided_away(&mut self, value: Value, back_edges: &[Edge]) -> Option<u64> {
        let func = self.func;
        let &[back_edge] = back_edges else { return None };
        let next = func.argument_for(back_edge, value);
        let op = func.op(next);
        if !matches!(op, Op::LShr | Op::AShr | Op::UDiv | Op::SDiv) || func.operand(next, 0) != value {
            return None;
        }

        let by = func.as_i64(func.operand(next, 1)).filter(|&by| by > 0)? as u64;
        let divisor = if matches!(op, Op::UDiv | Op::SDiv) { by } else { 1 << (by % u64::from(func.ty(value).bits())) };
        let range = self.along(value, back_edges);
        let (low, high) = range.bounds::<u64>();
        let shrinks = divisor > 1 && low > 0 && (matches!(op, Op::LShr | Op::UDiv) || range.is_non_negative());
        if shrinks { Some(u64::from((high / low).ilog(divisor)) + 1) } else { None }
    }
}
