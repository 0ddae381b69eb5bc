//! Merges the two branches of `a && b` or `a || b`, where one test can do the work of both. GCC's pass for this is
//! `ifcombine`.
//!
//! ```text
//!     br (slt %c, 48), other, second             %digit = add %c, -48
//! second:                                 =>     br (ult 9, %digit), other, number
//!     br (slt 57, %c), other, number
//! ```
//!
//! Seen from the target that the branches share, every such pair is an "or". Merely combining two truth values takes
//! more instructions than the second branch did, so only tests of one value's range or bits, and tests of two values
//! against zero, are merged.

use super::bounds::BoundsTest;
use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::limits::flatten::MERGED_INSTRUCTIONS;
use weft_ir::{Block, Builder, Edge, Function, Op, Terminator, Value};
use weft_range::Interval;

/// One branch of the pair.
#[derive(Clone, Copy)]
struct Half {
    condition: Value,
    /// The answer that leads to the shared target.
    truth: bool,
    to_shared: Edge,
    onward: Edge,
}

/// Some bits of a value, and a pattern for them.
#[derive(Clone, Copy)]
struct BitPattern {
    subject: Value,
    mask: u64,
    bits: u64,
}

/// One test for "either of two holds".
enum Merged {
    Within(BoundsTest),
    Matches(BitPattern),
    Differs(BitPattern),
    EitherNonZero(Value, Value),
}

/// Returns whether the block's branch took over the one after it.
pub fn merge(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some((first, second, merged)) = find_pair(func, block) else { return false };
    if !cx.spend("conditions merged") {
        return false;
    }

    let branch = func.end_of(block);
    let second_block = func.target(first.onward);
    speculate(func, second_block, branch);
    let condition = emit(&mut Builder::before(func, branch), merged);
    func.set_operand(branch, 0, condition);
    if !first.truth {
        func.swap_branch_edges(block);
    }

    let neither = func.known_probability(first.onward).map(|chance| chance * func.probability(second.onward));
    func.set_probability(first.onward, neither);
    func.set_probability(first.to_shared, neither.map(|chance| 1.0 - chance));
    let arguments: Vec<Value> = func.arguments(second.onward).collect();
    func.redirect(first.onward, func.target(second.onward), &arguments);
    func.remove_block(second_block);
    true
}

/// The two ways to read a block's branch as a half.
#[inline]
fn halves(func: &Function, block: Block) -> Option<[Half; 2]> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return None };
    Some([
        Half { condition, truth: true, to_shared: if_true, onward: if_false },
        Half { condition, truth: false, to_shared: if_false, onward: if_true },
    ])
}

fn find_pair(func: &Function, block: Block) -> Option<(Half, Half, Merged)> {
    for first in halves(func, block)? {
        let second_block = func.target(first.onward);
        let shared = func.target(first.to_shared);
        if func.incoming(second_block).len() != 1 || func.incoming(shared).len() == 1 {
            continue;
        }

        for second in halves(func, second_block).into_iter().flatten() {
            if func.target(second.to_shared) == shared
                && func.arguments(first.to_shared).eq(func.arguments(second.to_shared))
                && may_run_early(func, second_block, func.end_of(block))
                && let Some(one) = BoundsTest::of(func, first.condition, first.truth)
                && let Some(other) = BoundsTest::of(func, second.condition, second.truth)
                && let Some(merged) = either(func, one, other)
            {
                return Some((first, second, merged));
            }
        }
    }
    None
}

/// Whether all that the block computes is little, and may run ahead of the branch.
fn may_run_early(func: &Function, block: Block, branch: Value) -> bool {
    let work = func.instructions(block).take_while(|&value| !func.op(value).is_terminator());
    func.parameters(block).is_empty()
        && work.enumerate().all(|(index, value)| index < MERGED_INSTRUCTIONS && may_speculate(func, value, branch))
}

fn either(func: &Function, one: BoundsTest, other: BoundsTest) -> Option<Merged> {
    if one.subject == other.subject {
        return either_interval(func, one.subject, one.interval, other.interval);
    }
    if let Some(one) = as_mismatch(func, one)
        && let Some(other) = as_mismatch(func, other)
    {
        return either_mismatch(one, other);
    }

    // A mask or a load is folded into a test of its own, and would not be into an `or`.
    let ty = func.ty(one.subject);
    let is_plain_non_zero = |test: BoundsTest| {
        func.ty(test.subject) == ty
            && test.interval == Interval::non_zero(ty)
            && as_masked(func, test.subject).is_none()
            && func.op(test.subject) != Op::Load
    };
    if is_plain_non_zero(one) && is_plain_non_zero(other) {
        return Some(Merged::EitherNonZero(one.subject, other.subject));
    }
    None
}

/// Two intervals that touch are one. Two constants that differ in one bit are a pattern for the other bits.
fn either_interval(func: &Function, subject: Value, one: Interval, other: Interval) -> Option<Merged> {
    if let Some(interval) = one.union(other) {
        return Some(Merged::Within(BoundsTest { subject, interval }));
    }

    let difference = one.as_constant()? ^ other.as_constant()?;
    if !difference.is_power_of_two() {
        return None;
    }
    let mask = func.ty(subject).mask() as u64 & !difference;
    Some(Merged::Matches(BitPattern { subject, mask, bits: one.low() & mask }))
}

/// A value differs from one of two patterns if it differs from both at once, provided that they can be matched at once.
fn either_mismatch(one: BitPattern, other: BitPattern) -> Option<Merged> {
    let conflict = (one.bits ^ other.bits) & one.mask & other.mask;
    if one.subject != other.subject || conflict != 0 {
        return None;
    }
    Some(Merged::Differs(BitPattern { subject: one.subject, mask: one.mask | other.mask, bits: one.bits | other.bits }))
}

/// The value and the mask behind an `and` with a constant.
fn as_masked(func: &Function, value: Value) -> Option<(Value, u64)> {
    if func.op(value) != Op::And {
        return None;
    }
    let (subject, mask) = func.operand_pair(value);
    Some((subject, func.as_bits(mask)? as u64))
}

/// The pattern from which the test says that a value differs.
fn as_mismatch(func: &Function, test: BoundsTest) -> Option<BitPattern> {
    let (subject, mask) = as_masked(func, test.subject)?;
    let bits = match test.interval.as_constant() {
        // A single bit that is one thing is not the other.
        Some(only) if mask.is_power_of_two() => only ^ mask,
        _ => test.interval.complement()?.as_constant()?,
    };
    if bits & !mask == 0 { Some(BitPattern { subject, mask, bits }) } else { None }
}

fn emit(builder: &mut Builder<'_>, merged: Merged) -> Value {
    match merged {
        Merged::Within(BoundsTest { subject, interval }) => match interval.complement() {
            // The smaller interval has the smaller constants.
            Some(outside) if outside.span() < interval.span() => {
                let (distance, span) = emit_distance(builder, subject, outside);
                builder.binary(Op::ULt, span, distance)
            }
            _ => {
                let (distance, span) = emit_distance(builder, subject, interval);
                builder.binary(Op::ULe, distance, span)
            }
        },
        Merged::Matches(pattern) => emit_pattern_test(builder, Op::Eq, pattern),
        Merged::Differs(pattern) => emit_pattern_test(builder, Op::Ne, pattern),
        Merged::EitherNonZero(one, other) => {
            let both = builder.binary(Op::Or, one, other);
            builder.with_immediate(Op::Ne, both, 0)
        }
    }
}

/// How far the subject lies above the interval's first member, and how far its last member does.
fn emit_distance(builder: &mut Builder<'_>, subject: Value, interval: Interval) -> (Value, Value) {
    let ty = builder.ty(subject);
    let distance = builder.with_immediate(Op::Add, subject, interval.low().wrapping_neg() as i64);
    (distance, builder.constant(ty, interval.span().into()))
}

fn emit_pattern_test(builder: &mut Builder<'_>, comparison: Op, pattern: BitPattern) -> Value {
    let kept = builder.with_immediate(Op::And, pattern.subject, pattern.mask as i64);
    builder.with_immediate(comparison, kept, pattern.bits as i64)
}
