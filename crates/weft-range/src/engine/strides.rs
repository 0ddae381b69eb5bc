//! How far a loop-carried value moves in one trip, and how many trips that leaves room for.

use super::state::{Engine, Task};
use crate::domain::{Ints, Range, RangeId};
use crate::infer::Comparisons;
use crate::limits;
use crate::transfer::{Operation, Orders, forward};
use smallvec::SmallVec;
use weft_ir::{Block, Edge, Op, Promises, Type, Value};

/// What is added to a value in one trip.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub low: i128,
    pub high: i128,
    /// Whether the signed sum may wrap, so that the bounds hold only modulo the width.
    pub may_wrap: bool,
}

impl Stride {
    const STILL: Stride = Stride { low: 0, high: 0, may_wrap: false };

    fn or(self, other: Stride) -> Stride {
        Stride {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_wrap: self.may_wrap || other.may_wrap,
        }
    }

    /// The sum of up to `trips` strides.
    pub(super) fn travel(self, ty: Type, trips: u64) -> Option<Range> {
        let reach = |stride: i128| i64::try_from(stride.checked_mul(trips.into())?).ok();
        let (low, high) = (reach(self.low.min(0))?, reach(self.high.max(0))?);
        if Some((low, high)) != Range::from(Ints::between(ty.bits(), low, high)).signed_bounds() {
            return None;
        } else if self.low == self.high && self.low != 0 {
            let factors = [Range::unsigned(ty, 0, trips.into()), Range::constant(ty, self.low as u128)];
            return Some(forward(Operation::plain(Op::Mul, ty), &factors));
        }
        Some(Ints::between(ty.bits(), low, high).into())
    }
}

impl Engine<'_> {
    /// The edges into a block that retreat, or the others.
    pub fn edges_into(&self, block: Block, retreating: bool) -> SmallVec<[Edge; 4]> {
        let edges = self.func.incoming(block).iter().copied();
        edges.filter(|&edge| self.index.on(edge) != 0 && self.index.retreats(self.func, edge) == retreating).collect()
    }

    /// The back edges of a natural loop that has few.
    pub fn back_edges(&self, header: Block) -> Option<SmallVec<[Edge; 4]>> {
        let few = self.index.is_cyclic(header) && self.func.incoming(header).len() <= limits::MERGED_EDGES;
        let natural =
            |edges: &SmallVec<_>| edges.iter().all(|&edge| self.dominators.dominates(header, self.func.source(edge)));
        few.then(|| self.edges_into(header, true)).filter(natural)
    }

    /// Of an integer parameter of a loop header.
    pub fn stride(&mut self, parameter: Value) -> Option<Stride> {
        let (ty, mut fuel) = (self.func.ty(parameter), limits::STRIDE_STEPS);
        let edges = self.back_edges(self.home(parameter)).filter(|_| ty.is_int() && ty != Type::I128)?;
        let func = self.func;
        self.widest_offset(edges.iter().map(|&edge| func.argument_for(edge, parameter)), parameter, &mut fuel)
    }

    fn widest_offset(
        &mut self,
        values: impl Iterator<Item = Value>,
        parameter: Value,
        fuel: &mut u32,
    ) -> Option<Stride> {
        let mut widest = None;
        for value in values {
            let offset = self.offset(value, parameter, fuel)?;
            widest = Some(widest.map_or(offset, |widest| offset.or(widest)));
        }
        widest
    }

    /// The value minus the parameter, if it is made from it by sums.
    fn offset(&mut self, value: Value, parameter: Value, fuel: &mut u32) -> Option<Stride> {
        let (func, position) = (self.func, self.index.position(value));
        *fuel = fuel.checked_sub(1)?;
        match func.op(value) {
            _ if value == parameter => Some(Stride::STILL),
            _ if position <= self.index.position(parameter) => None,
            op @ (Op::Add | Op::Sub) => {
                let (left, right) = func.operand_pair(value);
                let (base, added) = match self.offset(left, parameter, fuel) {
                    None if op == Op::Add => (self.offset(right, parameter, fuel)?, left),
                    base => (base?, right),
                };
                let added = self.range_at(added, position);
                let (low, high) = self.transfers.store.get(added, func.ty(value)).signed_bounds()?;
                let (low, high) =
                    if op == Op::Add { (low.into(), high.into()) } else { (-i128::from(high), -i128::from(low)) };
                let may_wrap = base.may_wrap || !func.promises(value).contains(Promises::NSW);
                Some(Stride { low: base.low + low, high: base.high + high, may_wrap })
            }
            Op::Select => self.widest_offset(func.operands(value).skip(1), parameter, fuel),
            Op::Param if !self.index.is_cyclic(self.home(value)) => {
                let arguments = func.incoming(self.home(value)).iter().map(|&edge| func.argument_for(edge, value));
                self.widest_offset(arguments, parameter, fuel)
            }
            _ => None,
        }
    }

    /// At most how often a loop's back edges are taken after each entry.
    pub fn trips(&mut self, header: Block) -> Option<u64> {
        let trips =
            if self.index.is_cyclic(header) { RangeId(self.demand(Task::Trips(header))) } else { return Some(0) };
        self.transfers.store.get(trips, Type::I64).unsigned_bounds().map(|it| it.1).filter(|_| trips != RangeId::FULL)
    }

    pub(super) fn count_trips(&mut self, header: Block) -> RangeId {
        let (func, Some(edges)) = (self.func, self.back_edges(header)) else { return RangeId::FULL };
        let is_counter = |value: &&Value| {
            func.op(**value) == Op::Param && func.ty(**value).is_int() && func.ty(**value) != Type::I128
        };
        self.guessing(header, |this| {
            let counters = func.parameters(header).iter().filter(is_counter).take(limits::COUNTERS);
            let fewest = counters.filter_map(|&counter| this.trips_allowed_by(counter, &edges)).min();
            fewest.map_or(RangeId::FULL, |trips| {
                this.transfers.store.intern(&Range::unsigned(Type::I64, 0, trips.into()))
            })
        })
    }

    /// The range of a value on all of these edges.
    fn along(&mut self, value: Value, edges: &[Edge]) -> Ints<u64> {
        let all = edges.iter().fold(RangeId::EMPTY, |all, &edge| {
            let range = self.range_at(value, self.index.on(edge));
            self.transfers.store.union(all, range)
        });
        *self.transfers.store.get(all, self.func.ty(value)).ints()
    }

    /// A value that never repeats itself allows one trip for each value that it can have on a back edge.
    fn trips_allowed_by(&mut self, counter: Value, edges: &[Edge]) -> Option<u64> {
        let Some(stride) = self.stride(counter) else { return self.trips_until_divided_away(counter, edges) };
        let least_step = if stride.low > 0 { stride.low } else { -stride.high };
        if least_step <= 0 {
            return None;
        }
        let range = self.along(counter, edges);
        if range.is_empty() {
            return Some(0);
        }
        let (signed, unsigned, mask) = (range.bounds::<i64>(), range.bounds::<u64>(), i128::from(range.mask()));
        let readings: [(i128, i128, i128); 2] =
            [(signed.0.into(), signed.1.into(), -(mask + 1) / 2), (unsigned.0.into(), unsigned.1.into(), 0)];
        let stays = |&(low, high, least): &_| low + stride.low >= least && high + stride.high <= least + mask;
        let by_room =
            readings.into_iter().filter(stays).filter_map(|it| u64::try_from((it.1 - it.0) / least_step + 1).ok());
        let by_target = (stride.low == stride.high && least_step == 1)
            .then(|| self.trips_until_equal(counter, stride.low > 0, edges));
        by_room.chain(by_target.flatten()).min()
    }

    /// For a loop that counts by one while the counter differs from a fixed value.
    fn trips_until_equal(&mut self, counter: Value, upward: bool, edges: &[Edge]) -> Option<u64> {
        let (func, header, &[edge]) = (self.func, self.home(counter), edges) else { return None };
        let (ty, next, mut found) = (func.ty(counter), func.argument_for(edge, counter), Comparisons::new());
        self.comparisons(counter, self.index.on(edge), &mut found);
        let differing =
            found.iter().filter(|known| Orders::when(known.op, known.truth) == Orders::LESS | Orders::GREATER);
        let pairs =
            differing.flat_map(|known| [(known.left.value, known.right.value), (known.right.value, known.left.value)]);
        let is_fixed = |value| self.index.position(value) < self.index.start(header);
        let (tested, target) =
            { pairs }.find(|&(tested, target)| (tested == counter || tested == next) && is_fixed(target))?;
        let (start, target) = (self.arguments(counter, false), self.range_at(target, self.index.start(header)));
        let subtract = Operation::plain(Op::Sub, ty);
        let distance = self.transfers.forward(subtract, ty, if upward { [target, start] } else { [start, target] });
        let early = self.transfers.store.intern(&Range::constant(ty, (tested == next).into()));
        let trips = self.transfers.forward(subtract, ty, [distance, early]);
        self.transfers.store.get(trips, ty).unsigned_bounds().map(|bounds| bounds.1)
    }

    /// For a value that is shifted right or divided on every trip, and is positive on the back edge.
    fn trips_until_divided_away(&mut self, value: Value, edges: &[Edge]) -> Option<u64> {
        let (func, &[edge]) = (self.func, edges) else { return None };
        let (next, width) = (func.argument_for(edge, value), func.ty(value).bits());
        let op = Some(func.op(next)).filter(|op| matches!(op, Op::LShr | Op::AShr | Op::UDiv | Op::SDiv))?;
        let by = func.as_i64(func.operand(next, 1)).filter(|&by| by > 0 && func.operand(next, 0) == value)? as u64;
        let divisor = if matches!(op, Op::UDiv | Op::SDiv) { by } else { 1 << (by % u64::from(width)) };
        let range = self.along(value, edges);
        let (low, high) = range.bounds::<u64>();
        let shrinks = divisor > 1 && low > 0 && (matches!(op, Op::LShr | Op::UDiv) || range.is_non_negative());
        shrinks.then(|| u64::from((high / low).ilog(divisor)) + 1)
    }
}
