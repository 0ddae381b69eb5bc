//! Whether a condition holds: by ranges if they tell, and else by relations.

use super::prover::Prover;
use super::scope::{Standpoint, is_countable};
use crate::domain::RangeId;
use crate::infer::{Comparisons, Inference, Term, direct_orders};
use crate::transfer::{Operation, Orders};
use weft_ir::{Op, Type};

/// How deeply conditions are taken apart, operands searched for relations, and floats chained.
const DEPTH: u32 = 3;

/// The value of an `i1`. None also where it has no value, because the place is never reached.
pub fn decide<'a>(view: &mut impl Standpoint<'a>, condition: Term) -> Option<bool> {
    decide_to_depth(view, condition, DEPTH)
}

fn decide_to_depth<'a>(view: &mut impl Standpoint<'a>, condition: Term, depth: u32) -> Option<bool> {
    let (range, op) = (view.range(condition), view.func().op(condition.value));
    if range != RangeId::FULL || depth == 0 {
        return range.as_bool();
    }
    match op {
        Op::And | Op::Or | Op::Xor | Op::Select => {
            let mut part = |index| {
                let operand = view.operand(condition, index);
                decide_to_depth(view, operand, depth - 1)
            };
            let by_parts = match (op, part(0), part(1)) {
                (Op::Select, Some(true), arm) => arm,
                (Op::Select, chosen, arm) => part(2).filter(|&other| chosen.is_some() || arm == Some(other)),
                (Op::Xor, a, b) => a.zip(b).map(|(a, b)| a != b),
                (_, Some(a), Some(b)) => Some(if op == Op::Or { a || b } else { a && b }),
                (_, a, b) => a.or(b).filter(|&known| known == (op == Op::Or)),
            };
            by_parts.or_else(|| {
                [true, false].into_iter().find(|&truth| !Inference::new(view).assume(condition, RangeId::truth(!truth)))
            })
        }
        _ if op.is_int_comparison() || op.is_float_comparison() || op == Op::USubOverflow => {
            let (left, right) = (view.operand(condition, 0), view.operand(condition, 1));
            by_relations(view, if op == Op::USubOverflow { Op::ULt } else { op }, left, right)
        }
        _ => None,
    }
}

/// The answer that a comparison of two terms would give.
pub fn compare<'a>(view: &mut impl Standpoint<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let (ty, ranges) = (view.func().ty(left.value), [view.range(left), view.range(right)]);
    let same_operands = left == right && view.func().op(left.value) != Op::Undef;
    let by_ranges = view.transfers().forward(Operation { same_operands, ..Operation::plain(op, Type::I1) }, ty, ranges);
    if by_ranges != RangeId::FULL {
        return by_ranges.as_bool();
    }
    let orders = direct_orders(view, left, right)[usize::from(matches!(op, Op::ULt | Op::ULe))];
    orders.test(op).as_bool().or_else(|| by_relations(view, op, left, right))
}

fn by_relations<'a>(view: &mut impl Standpoint<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let (func, ty) = (view.func(), view.func().ty(left.value));
    if ty.is_float() {
        let upward = chained(view, left, right, DEPTH);
        return upward.or_else(|| chained(view, right, left, DEPTH).map(Orders::swapped))?.test(op).as_bool();
    }
    let worthwhile = match (func.op(left.value), func.op(right.value)) {
        (Op::Const, _) => ty != Type::PTR && may_gain(view, right, DEPTH),
        (_, Op::Const) => ty != Type::PTR && may_gain(view, left, DEPTH),
        _ => true,
    };
    if !worthwhile || !is_countable(ty) {
        return None;
    }
    let mut prover = Prover::new(view);
    let signed = matches!(op, Op::SLt | Op::SLe) || matches!(op, Op::Eq | Op::Ne) && ty != Type::PTR;
    let answer = in_reading(&mut prover, op, [left, right], signed);
    let retry = answer.is_none() && signed && prover.missed_unsigned && matches!(op, Op::Eq | Op::Ne);
    if retry { in_reading(&mut prover, op, [left, right], false) } else { answer }
}

fn in_reading(prover: &mut Prover<'_, '_>, op: Op, [left, right]: [Term; 2], signed: bool) -> Option<bool> {
    let difference = prover.scope.read(left, signed)?.minus(&prover.scope.read(right, signed)?)?;
    // Whether `sign` times the difference, plus `margin`, is at most zero.
    let mut holds = |sign: i64, margin: i128| prover.proves(difference.times(sign).map(|sum| sum.offset(margin)));
    match op {
        Op::Eq | Op::Ne => {
            let (at_most, at_least) = (holds(1, 0), holds(-1, 0));
            let differ = at_most && holds(1, 1) || at_least && holds(-1, 1);
            (differ || at_most && at_least).then_some(differ == (op == Op::Ne))
        }
        _ => {
            let strictness = i128::from(matches!(op, Op::SLt | Op::ULt));
            if holds(1, strictness) { Some(true) } else { holds(-1, 1 - strictness).then_some(false) }
        }
    }
}

/// Whether relations might bound the term more tightly than its range does.
fn may_gain<'a>(view: &mut impl Standpoint<'a>, term: Term, depth: u32) -> bool {
    let (func, op) = (view.func(), view.func().op(term.value));
    if op.is_constant() {
        return false;
    } else if view.is_related(term) {
        return true;
    } else if op == Op::Param {
        let home = view.engine().home(term.value);
        return view.engine().index.is_cyclic(home) && func.parameters(home).len() > 1;
    } else if depth == 0 || !Operation::is_transparent(op) || op.is_test() {
        return false;
    }
    let first = view.operand(term, 0);
    let second = if op.arity() == Some(1) { first } else { view.operand(term, 1) };
    let combines = first != second && !func.is_constant(first.value) && !func.is_constant(second.value);
    combines && matches!(op, Op::Add | Op::Sub | Op::Select)
        || may_gain(view, first, depth - 1)
        || first != second && may_gain(view, second, depth - 1)
}

/// How a float stands to another, if a chain of comparisons leads up from it to the other.
fn chained<'a>(view: &mut impl Standpoint<'a>, from: Term, to: Term, depth: u32) -> Option<Orders> {
    let (mut found, at_most) = (Comparisons::new(), Orders::LESS | Orders::EQUAL);
    view.comparisons(from, &mut found);
    found.iter().filter(|known| known.op.is_float_comparison()).find_map(|known| {
        let seen = Orders::when(known.op, known.truth);
        let (next, seen) = if known.left == from { (known.right, seen) } else { (known.left, seen.swapped()) };
        if known.left != from && known.right != from
            || !at_most.contains(seen)
            || view.func().op(next.value) == Op::Undef
        {
            return None;
        }
        let rest = if next == to { Orders::EQUAL } else { chained(view, next, to, depth.checked_sub(1)?)? };
        Some((seen | rest) & Orders::LESS | seen & rest & Orders::EQUAL)
    })
}
