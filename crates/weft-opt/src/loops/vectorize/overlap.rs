//! The checks at run time that two accesses are far enough apart for the vector loop to run.

use super::candidate::{Candidate, Direction, OverlapCheck};
use crate::loops::dependence::StridedAccess;
use weft_ir::{Builder, Op, Type, Value};

/// The addresses from `low` up to just before `high`, as numbers.
struct Extent {
    low: Value,
    high: Value,
}

/// Emits the condition on which up to `iterations` iterations may be done as vectors.
pub fn emit_check(builder: &mut Builder<'_>, candidate: &Candidate, check: OverlapCheck, iterations: Value) -> Value {
    let earlier = &candidate.accesses[check.earlier];
    let later = &candidate.accesses[check.later];
    if earlier.stride == later.stride {
        return emit_distance_check(builder, candidate, earlier, later);
    }

    let one = emit_extent(builder, earlier, iterations);
    let other = emit_extent(builder, later, iterations);
    let is_below = builder.binary(Op::ULe, one.high, other.low);
    let is_above = builder.binary(Op::ULe, other.high, one.low);
    builder.binary(Op::Or, is_below, is_above)
}

fn emit_start(builder: &mut Builder<'_>, access: &StridedAccess) -> Value {
    let pointer = access.address.emit_start(builder);
    builder.convert(Op::PtrToInt, Type::I64, pointer)
}

/// Accesses that move in step may overlap, so long as the later one does not lead by less than a vector.
fn emit_distance_check(
    builder: &mut Builder<'_>,
    candidate: &Candidate,
    earlier: &StridedAccess,
    later: &StridedAccess,
) -> Value {
    let earlier_start = emit_start(builder, earlier);
    let later_start = emit_start(builder, later);
    let lead = match candidate.direction {
        Direction::Up => builder.binary(Op::Sub, later_start, earlier_start),
        Direction::Down => builder.binary(Op::Sub, earlier_start, later_start),
    };

    // One unsigned comparison tests that the lead is not from 1 to a byte less than a vector.
    let vector_bytes = i64::from(candidate.factor) * earlier.size();
    let least = builder.int(Type::I64, vector_bytes - 1);
    let shifted_lead = builder.with_immediate(Op::Add, lead, -1);
    builder.binary(Op::ULe, least, shifted_lead)
}

/// All that an access touches in so many iterations.
fn emit_extent(builder: &mut Builder<'_>, access: &StridedAccess, iterations: Value) -> Extent {
    let start = emit_start(builder, access);
    let travel = builder.with_immediate(Op::Mul, iterations, access.stride);
    let past = builder.binary(Op::Add, start, travel);
    if access.stride > 0 {
        return Extent { low: start, high: past };
    }

    let low = if access.stride < 0 { builder.with_immediate(Op::Add, past, access.size()) } else { start };
    Extent { low, high: builder.with_immediate(Op::Add, start, access.size()) }
}
