//! The checks at run time that the next lanes are independent.
//!
//! They are made before each set of lanes, not once for the nest. So a row and a column of one matrix pass wherever they
//! do not cross.

use super::independence::{Check, Footprint};
use weft_ir::{Builder, Op, Type, Value};

/// The lanes that are about to run.
pub struct NextLanes {
    /// The outer iterations before them, as an `i64`.
    pub done: Value,
    pub count: u32,
}

/// The addresses from `low` up to just before `high`, as numbers.
struct Extent {
    low: Value,
    high: Value,
}

pub fn emit_check(builder: &mut Builder<'_>, lanes: &NextLanes, check: &Check) -> Value {
    match check {
        Check::Apart(one, other) => {
            let one = emit_extent(builder, lanes, one);
            let other = emit_extent(builder, lanes, other);
            let is_below = builder.binary(Op::ULe, one.high, other.low);
            let is_above = builder.binary(Op::ULe, other.high, one.low);
            builder.binary(Op::Or, is_below, is_above)
        }
        Check::OwnColumns(footprint) => emit_own_columns(builder, lanes, footprint),
    }
}

fn emit_own_columns(builder: &mut Builder<'_>, lanes: &NextLanes, footprint: &Footprint) -> Value {
    let outer_step = footprint.address.outer_step.emit(builder);
    let lane_distance = builder.unary(Op::Abs, outer_step);
    let size = builder.int(Type::I64, footprint.size);
    let lanes_are_apart = builder.binary(Op::ULe, size, lane_distance);
    if footprint.address.inner_step.as_constant() == Some(0) {
        return lanes_are_apart;
    }

    let inner_step = footprint.address.inner_step.emit(builder);
    let stride = builder.unary(Op::Abs, inner_step);
    let room_per_lane = builder.with_immediate(Op::LShr, stride, lanes.count.ilog2().into());
    let passes_all_lanes = builder.binary(Op::ULe, lane_distance, room_per_lane);
    builder.binary(Op::And, lanes_are_apart, passes_all_lanes)
}

/// All that the lanes touch through one access. If the access never runs, the answer means nothing and does no harm.
fn emit_extent(builder: &mut Builder<'_>, lanes: &NextLanes, footprint: &Footprint) -> Extent {
    let address = &footprint.address;
    let base = builder.convert(Op::PtrToInt, Type::I64, address.base);
    let start = address.start.emit(builder);
    let outer_step = address.outer_step.emit(builder);
    let travelled = builder.binary(Op::Mul, lanes.done, outer_step);
    let origin = builder.binary(Op::Add, base, start);
    let first = builder.binary(Op::Add, origin, travelled);

    let mut extent = Extent { low: first, high: builder.with_immediate(Op::Add, first, footprint.size) };
    let across_lanes = builder.with_immediate(Op::Mul, outer_step, i64::from(lanes.count) - 1);
    extent.stretch(builder, across_lanes);

    if address.inner_step.as_constant() != Some(0) {
        let iterations = footprint.iterations.expect("an access that moves is checked only in a counted loop");
        let count = iterations.emit(builder);
        let steps = builder.with_immediate(Op::Add, count, -1);
        let inner_step = address.inner_step.emit(builder);
        let along_loop = builder.binary(Op::Mul, steps, inner_step);
        extent.stretch(builder, along_loop);
    }
    extent
}

impl Extent {
    /// Downward if `bytes` is negative.
    fn stretch(&mut self, builder: &mut Builder<'_>, bytes: Value) {
        let down = builder.with_immediate(Op::SMin, bytes, 0);
        let up = builder.with_immediate(Op::SMax, bytes, 0);
        self.low = builder.binary(Op::Add, self.low, down);
        self.high = builder.binary(Op::Add, self.high, up);
    }
}
