//! Whether a condition holds: by ranges if they tell, and else by relations.

use super::prover::Prover;
use super::scope::{ProofView, is_countable};
use crate::domain::RangeId;
use crate::infer::{Comparisons, Inference, Term, direct_orders};
use crate::limits;
use crate::transfer::{Operation, Orders};
use smallvec::SmallVec;
use weft_ir::{Op, Type};

/// The value of an `i1`. None also where it has no value, because the place is never reached.
pub fn decide<'a>(view: &mut impl ProofView<'a>, condition: Term) -> Option<bool> {
    decide_to_depth(view, condition, limits::CONDITION_DEPTH)
}

fn decide_to_depth<'a>(view: &mut impl ProofView<'a>, condition: Term, depth: u32) -> Option<bool> {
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
        Op::FLt | Op::FLe if may_signal(view, condition) => None,
        _ if op.is_int_comparison() || op.is_float_comparison() || op == Op::USubOverflow => {
            let (left, right) = (view.operand(condition, 0), view.operand(condition, 1));
            let tested = if view.func().is_constant(left.value) { right } else { left };
            by_relations(view, if op == Op::USubOverflow { Op::ULt } else { op }, left, right)
                .or_else(|| by_open_conditions(view, condition, tested))
        }
        _ => None,
    }
}

/// Whether an ordering has to run for the sake of the exception that a NaN raises.
fn may_signal<'a>(view: &mut impl ProofView<'a>, ordering: Term) -> bool {
    let func = view.func();
    if !func.must_signal(func.instruction(ordering.value)) {
        return false;
    }
    let operands = [0, 1].map(|index| view.operand(ordering, index));
    let ranges = operands.map(|operand| view.range(operand));
    let unordered = Operation::plain(Op::FUnordered, Type::I1);
    view.transfers().forward(unordered, func.ty(operands[0].value), ranges) != RangeId::FALSE
}

/// A false `a && b` said little when it was tested, but says that `b` is false once `a` is known to be true.
fn by_open_conditions<'a>(view: &mut impl ProofView<'a>, condition: Term, tested: Term) -> Option<bool> {
    view.open_conditions(tested).into_iter().find_map(|(open, value)| {
        [true, false].into_iter().find(|&truth| {
            let mut inference = Inference::new(view);
            !(inference.assume(condition, RangeId::truth(!truth)) && inference.reassume(open, value))
        })
    })
}

/// The answer that a comparison of two terms would give.
pub fn compare<'a>(view: &mut impl ProofView<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let (ty, ranges) = (view.func().ty(left.value), [view.range(left), view.range(right)]);
    let same_operands = left == right && view.func().op(left.value) != Op::Undef;
    let by_ranges = view.transfers().forward(Operation { same_operands, ..Operation::plain(op, Type::I1) }, ty, ranges);
    if by_ranges != RangeId::FULL {
        return by_ranges.as_bool();
    }
    let orders = direct_orders(view, left, right)[usize::from(matches!(op, Op::ULt | Op::ULe))];
    orders.test(op).as_bool().or_else(|| by_relations(view, op, left, right))
}

fn by_relations<'a>(view: &mut impl ProofView<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let (func, ty) = (view.func(), view.func().ty(left.value));
    if ty.is_float() {
        let upward = chained(view, left, right, limits::CONDITION_DEPTH);
        return upward
            .or_else(|| chained(view, right, left, limits::CONDITION_DEPTH).map(Orders::swapped))?
            .test(op)
            .as_bool();
    }
    let is_null_test = ty == Type::PTR && (func.op(left.value) == Op::Const || func.op(right.value) == Op::Const);
    if !is_countable(ty) || is_null_test || !may_gain(view, [left, right]) {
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

/// Whether relations might say more of the two terms than their ranges do: if something in them has
/// been compared with another value, occurs twice, or was chosen at a join together with something else.
fn may_gain<'a>(view: &mut impl ProofView<'a>, sides: [Term; 2]) -> bool {
    let (func, mut next) = (view.func(), 0);
    let mut seen: SmallVec<[Term; limits::TERMS_SCREENED]> =
        sides.into_iter().filter(|side| func.op(side.value) != Op::Const).collect();
    let (mut leaves, mut joined) = (0, false);
    while let Some(&term) = seen.get(next) {
        next += 1;
        let op = func.op(term.value);
        if view.is_related(term) {
            return true;
        } else if !is_linear(op) {
            leaves += 1;
            let home = func.block_of(term.value).filter(|_| op == Op::Param && view.looks_behind_joins());
            joined |= home.is_some_and(|home| home != func.entry());
            // Another value of its loop may set its pace.
            leaves +=
                u32::from(home.is_some_and(|it| view.engine().index.is_cyclic(it) && func.parameters(it).len() > 1));
            continue;
        }
        for index in usize::from(op == Op::Select)..op.arity().unwrap_or(0) {
            let operand = view.operand(term, index);
            if seen.contains(&operand) {
                return true;
            } else if func.op(operand.value) != Op::Const && seen.len() < limits::TERMS_SCREENED {
                seen.push(operand);
            }
        }
    }
    joined && leaves > 1
}

/// Whether the prover knows how the result stands to the operands.
fn is_linear(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | Shl | LShr | AShr | SDiv | UDiv | SRem | URem | And | Or | Xor | Abs | Select)
        || matches!(op, SMin | SMax | UMin | UMax | ZExt | SExt | Trunc | PtrToInt | IntToPtr | PtrAdd)
}

/// How a float stands to another, if a chain of comparisons leads up from it to the other.
fn chained<'a>(view: &mut impl ProofView<'a>, from: Term, to: Term, depth: u32) -> Option<Orders> {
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
