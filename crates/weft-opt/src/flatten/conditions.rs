//! Merges the two branches of `a && b` or `a || b`, where one test can do the work of both.
//!
//! Merely combining two truth values takes more instructions than the second branch did, so
//! only tests of one value's range or bits, and tests of two values against zero, are merged.

use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::interval::{Interval, Test, as_test};
use weft_ir::{Block, Builder, Function, Op, Terminator, Value};

/// The most instructions before the second branch.
const LONGEST_SECOND: usize = 2;

/// One test for "either of two holds".
enum Merged {
    Within(Test),
    /// `subject & mask` equals `bits`, or does not.
    Bits {
        subject: Value,
        mask: u128,
        bits: u128,
        equal: bool,
    },
    EitherNonZero(Value, Value),
}

/// The value and the mask behind an `and` with a constant.
fn masked(func: &Function, value: Value) -> Option<(Value, u128)> {
    let (subject, mask) = (func.op(value) == Op::And).then(|| func.operand_pair(value))?;
    Some((subject, func.as_bits(mask)?))
}

/// As `subject & mask != bits`.
fn as_mismatch(func: &Function, test: Test) -> Option<(Value, u128, u128)> {
    let (subject, mask) = masked(func, test.subject)?;
    let Interval { low, span } = test.holds_in;
    if span == 0 && mask.is_power_of_two() && low & !mask == 0 {
        return Some((subject, mask, low ^ mask));
    }
    let excluded =
        test.holds_in.complement(func.ty(subject).mask()).filter(|it| it.span == 0 && it.low & !mask == 0)?;
    Some((subject, mask, excluded.low))
}

fn either(func: &Function, one: Test, other: Test) -> Option<Merged> {
    let (subject, a, b) = (one.subject, one.holds_in, other.holds_in);
    let all = Some(func.ty(subject)).filter(|ty| ty.is_int())?.mask();
    if subject == other.subject {
        if let Some(holds_in) = a.extended_by(b, all).or_else(|| b.extended_by(a, all)) {
            return Some(Merged::Within(Test { subject, holds_in }));
        }
        let mask = all & !(a.low ^ b.low);
        let one_bit_apart = a.span == 0 && b.span == 0 && (a.low ^ b.low).is_power_of_two();
        return one_bit_apart.then_some(Merged::Bits { subject, mask, bits: a.low & mask, equal: true });
    }
    if let (Some((subject, mask, bits)), Some(second)) = (as_mismatch(func, one), as_mismatch(func, other)) {
        let agree = subject == second.0 && (bits ^ second.2) & mask & second.1 == 0;
        return agree.then_some(Merged::Bits { subject, mask: mask | second.1, bits: bits | second.2, equal: false });
    }
    let non_zero = Interval { low: 1, span: all - 1 };
    let plain = [subject, other.subject].iter().all(|&it| masked(func, it).is_none() && func.op(it) != Op::Load);
    (plain && func.ty(subject) == func.ty(other.subject) && a == non_zero && b == non_zero)
        .then_some(Merged::EitherNonZero(subject, other.subject))
}

fn emit(builder: &mut Builder<'_>, merged: Merged) -> Value {
    if let Merged::Within(Test { subject, holds_in }) = merged
        && let Some(outside) = holds_in.complement(builder.ty(subject).mask()).filter(|it| it.span < holds_in.span)
    {
        // The smaller interval has the smaller constants.
        let is_outside = emit(builder, Merged::Within(Test { subject, holds_in: outside }));
        let (distance, span) = builder.operand_pair(is_outside);
        return builder.binary(Op::ULt, span, distance);
    }
    let mut with = |op, left: Value, bits: u128| builder.with_immediate(op, left, bits as i64);
    match merged {
        Merged::Within(Test { subject, holds_in }) => {
            let distance = with(Op::Add, subject, holds_in.low.wrapping_neg());
            with(Op::ULe, distance, holds_in.span)
        }
        Merged::Bits { subject, mask, bits, equal } => {
            let kept = with(Op::And, subject, mask);
            with(if equal { Op::Eq } else { Op::Ne }, kept, bits)
        }
        Merged::EitherNonZero(one, other) => {
            let both = builder.binary(Op::Or, one, other);
            builder.with_immediate(Op::Ne, both, 0)
        }
    }
}

/// Returns whether the block's branch took over the one after it.
pub fn merge(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().any(|sides| merge_sides(func, cx, block, sides).is_some())
}

/// `sides` numbers the edge of each branch that goes to the target they share.
fn merge_sides(func: &mut Function, cx: &mut Context<'_>, block: Block, sides: [usize; 2]) -> Option<()> {
    let branch = |block, side: usize| match func.terminator(block) {
        Terminator::Branch { condition, .. } => {
            Some((condition, func.outgoing(block)[side], func.outgoing(block)[1 - side]))
        }
        _ => None,
    };
    let (condition, shared, onward) = branch(block, sides[0])?;
    let second = Some(func.target(onward)).filter(|&it| func.incoming(it).len() == 1)?;
    let (second_condition, also_shared, last) = branch(second, sides[1])?;
    let mut work = func.instructions(second).take_while(|&value| !func.op(value).is_terminator()).enumerate();
    if func.target(shared) != func.target(also_shared)
        || !func.parameters(second).is_empty()
        || !work.all(|(index, value)| index < LONGEST_SECOND && may_speculate(func, value, func.end_of(block)))
        || !func.arguments(shared).eq(func.arguments(also_shared))
    {
        return None;
    }
    drop(work);
    let tests = (as_test(func, condition, sides[0] == 0)?, as_test(func, second_condition, sides[1] == 0)?);
    let merged = either(func, tests.0, tests.1)?;
    cx.spend("conditions merged").then_some(())?;

    let end = func.end_of(block);
    speculate(func, second, end);
    let condition = emit(&mut Builder::before(func, end), merged);
    func.set_operand(end, 0, condition);
    if sides[0] == 1 {
        func.swap_branch_edges(block);
    }
    let neither = func.known_probability(onward).map(|chance| chance * func.probability(last));
    func.set_probability(onward, neither);
    func.set_probability(shared, neither.map(|chance| 1.0 - chance));
    let arguments: Vec<Value> = func.arguments(last).collect();
    func.redirect(onward, func.target(last), &arguments);
    func.remove_block(second);
    Some(())
}
