//! Orders the operands of commutative operations, lane by lane, so that like meets like.
//!
//! Each lane takes the order in which its operands look most like those of its neighbour, a few levels deep.

use crate::limits::slp::LOOKAHEAD_DEPTH;
use crate::memory::Based;
use weft_ir::{Function, Op, Value};

/// How well two scalars go into neighbouring lanes, from worst to best.
#[derive(Clone, Copy)]
enum Likeness {
    Unlike,
    SameKind,
    SameBase,
    SameValue,
    AdjacentLoads,
}

/// The addition that a subtraction can share a vector with, or else the operation itself.
pub fn family(op: Op) -> Op {
    match op {
        Op::Sub => Op::Add,
        Op::FSub => Op::FAdd,
        _ => op,
    }
}

/// The scalars of each operand, for operations of one family.
pub fn operand_rows(func: &Function, scalars: &[Value]) -> Vec<Vec<Value>> {
    let row = |index: usize| scalars.iter().map(|&scalar| func.operand(scalar, index)).collect();
    let mut rows: Vec<Vec<Value>> = (0..func.operands(scalars[0]).len()).map(row).collect();
    let [left, right] = &mut rows[..] else { return rows };

    // A lane that has no choice leads the others.
    let commutes = |lane: usize| func.op(scalars[lane]).is_commutative();
    let leader = (0..scalars.len()).find(|&lane| !commutes(lane)).unwrap_or(0);
    for lane in (leader + 1..scalars.len()).chain((0..leader).rev()) {
        let low = if lane > leader { lane - 1 } else { lane };
        let lows = (left[low], right[low]);
        let kept = score_operands(func, lows, (left[low + 1], right[low + 1]), LOOKAHEAD_DEPTH);
        let swapped = score_operands(func, lows, (right[low + 1], left[low + 1]), LOOKAHEAD_DEPTH);
        if swapped > kept && commutes(lane) {
            std::mem::swap(&mut left[lane], &mut right[lane]);
        }
    }
    rows
}

fn score_operands(func: &Function, low: (Value, Value), high: (Value, Value), depth: u32) -> u32 {
    let (low_left, low_right) = low;
    let (high_left, high_right) = high;
    score(func, low_left, high_left, depth) + score(func, low_right, high_right, depth)
}

fn score(func: &Function, low: Value, high: Value, depth: u32) -> u32 {
    let own = likeness(func, low, high);
    let op = func.op(low);
    if !matches!(own, Likeness::SameKind) || depth == 0 || !op.works_lanewise() {
        return own as u32;
    }
    if op.arity() != Some(2) {
        return own as u32 + score(func, func.operand(low, 0), func.operand(high, 0), depth - 1);
    }

    let (left, right) = func.operand_pair(high);
    let mut best = score_operands(func, func.operand_pair(low), (left, right), depth - 1);
    if op.is_commutative() {
        best = best.max(score_operands(func, func.operand_pair(low), (right, left), depth - 1));
    }
    own as u32 + best
}

fn likeness(func: &Function, low: Value, high: Value) -> Likeness {
    if low == high {
        return Likeness::SameValue;
    }
    if family(func.op(low)) != family(func.op(high)) || func.block_of(low) != func.block_of(high) {
        return Likeness::Unlike;
    }
    if func.op(low) != Op::Load {
        return Likeness::SameKind;
    }

    let addresses = Based::of(func, low).zip(Based::of(func, high));
    match addresses.and_then(|(low, high)| low.distance_to(high)) {
        Some(distance) if distance == func.ty(low).bytes().into() => Likeness::AdjacentLoads,
        Some(_) => Likeness::SameBase,
        None => Likeness::SameKind,
    }
}
