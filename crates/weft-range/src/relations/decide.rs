//! Whether a condition holds: by ranges if they tell, and else by relations.

use super::linear::{Linear, Reading};
use super::prover::Prover;
use super::scope::{ProofView, is_countable};
use crate::domain::RangeId;
use crate::infer::{Comparisons, Inference, KnownOrders, Term};
use crate::limits;
use crate::transfer::{Operation, Orders};
use smallvec::SmallVec;
use weft_ir::{Op, Type};

/// The value of an `i1`. None also where it has no value, because the place is never reached.
pub fn decide<'a>(view: &mut impl ProofView<'a>, condition: Term) -> Option<bool> {
    decide_to_depth(view, condition, limits::CONDITION_DEPTH)
}

/// The answer that a comparison of two terms would give.
pub fn compare<'a>(view: &mut impl ProofView<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let func = view.func();
    let ranges = [view.range(left), view.range(right)];
    let same_operands = left == right && func.op(left.value) != Op::Undef;
    let operation = Operation { same_operands, ..Operation::plain(op, Type::I1) };
    let by_ranges = view.transfers().forward(operation, func.ty(left.value), ranges);
    if by_ranges != RangeId::FULL {
        return by_ranges.as_bool();
    }
    KnownOrders::between(view, left, right).test(op).as_bool().or_else(|| by_relations(view, op, left, right))
}

fn decide_to_depth<'a>(view: &mut impl ProofView<'a>, condition: Term, depth: u32) -> Option<bool> {
    let range = view.range(condition);
    if range != RangeId::FULL || depth == 0 {
        return range.as_bool();
    }

    let func = view.func();
    let comparison = match func.op(condition.value) {
        Op::And | Op::Or | Op::Xor | Op::Select => {
            return by_parts(view, condition, depth - 1)
                .or_else(|| by_contradiction(|truth| Inference::new(view).assume(condition, RangeId::truth(truth))));
        }
        Op::FLt | Op::FLe if may_signal(view, condition) => return None,
        Op::USubOverflow => Op::ULt,
        op if op.is_int_comparison() || op.is_float_comparison() => op,
        _ => return None,
    };
    let left = view.operand(condition, 0);
    let right = view.operand(condition, 1);
    let tested = if func.is_constant(left.value) { right } else { left };
    by_relations(view, comparison, left, right).or_else(|| by_open_conditions(view, condition, tested))
}

/// For a combination of truth values.
fn by_parts<'a>(view: &mut impl ProofView<'a>, condition: Term, depth: u32) -> Option<bool> {
    let op = view.func().op(condition.value);
    let mut part = |index| {
        let operand = view.operand(condition, index);
        decide_to_depth(view, operand, depth)
    };

    match (op, part(0), part(1)) {
        (Op::Select, Some(true), if_true) => if_true,
        (Op::Select, Some(false), _) => part(2),
        (Op::Select, None, if_true) => part(2).filter(|&if_false| if_true == Some(if_false)),
        (Op::Xor, Some(one), Some(other)) => Some(one != other),
        (Op::Or, Some(true), _) | (Op::Or, _, Some(true)) | (Op::And, Some(true), Some(true)) => Some(true),
        (Op::And, Some(false), _) | (Op::And, _, Some(false)) | (Op::Or, Some(false), Some(false)) => Some(false),
        _ => None,
    }
}

/// The answer that is left if assuming the other leads to a contradiction.
fn by_contradiction(mut is_consistent: impl FnMut(bool) -> bool) -> Option<bool> {
    if !is_consistent(false) {
        Some(true)
    } else if !is_consistent(true) {
        Some(false)
    } else {
        None
    }
}

/// Whether an ordering has to run for the sake of the exception that a NaN raises.
fn may_signal<'a>(view: &mut impl ProofView<'a>, ordering: Term) -> bool {
    let func = view.func();
    if !func.must_signal(func.instruction(ordering.value)) {
        return false;
    }

    let left = view.operand(ordering, 0);
    let right = view.operand(ordering, 1);
    let ranges = [view.range(left), view.range(right)];
    let unordered = Operation::plain(Op::FUnordered, Type::I1);
    view.transfers().forward(unordered, func.ty(left.value), ranges) != RangeId::FALSE
}

/// A false `a && b` said little when it was tested, but says that `b` is false once `a` is known to be true.
fn by_open_conditions<'a>(view: &mut impl ProofView<'a>, condition: Term, tested: Term) -> Option<bool> {
    view.open_conditions(tested).into_iter().find_map(|open| {
        by_contradiction(|truth| {
            let mut inference = Inference::new(view);
            inference.assume(condition, RangeId::truth(truth)) && inference.reassume(open.condition, open.range)
        })
    })
}

fn by_relations<'a>(view: &mut impl ProofView<'a>, op: Op, left: Term, right: Term) -> Option<bool> {
    let func = view.func();
    let ty = func.ty(left.value);
    if ty.is_float() {
        let upward = float_chain(view, left, right, limits::CONDITION_DEPTH);
        let orders = upward.or_else(|| float_chain(view, right, left, limits::CONDITION_DEPTH).map(Orders::swapped))?;
        return orders.test(op).as_bool();
    }

    let is_null_test = ty == Type::PTR && (func.op(left.value) == Op::Const || func.op(right.value) == Op::Const);
    if !is_countable(ty) || is_null_test || !is_worth_a_proof(view, left, right) {
        return None;
    }

    // Equality can be proven in either reading. The likelier one is tried first.
    let likelier = if ty == Type::PTR { Reading::Unsigned } else { Reading::Signed };
    let reading = Reading::of(op).unwrap_or(likelier);
    let mut prover = Prover::new(view);
    let answer = prove_comparison(&mut prover, op, left, right, reading);
    if answer.is_none() && matches!(op, Op::Eq | Op::Ne) && reading == Reading::Signed && prover.missed_unsigned {
        return prove_comparison(&mut prover, op, left, right, Reading::Unsigned);
    }
    answer
}

fn prove_comparison(prover: &mut Prover<'_, '_>, op: Op, left: Term, right: Term, reading: Reading) -> Option<bool> {
    let difference = prover.scope.read(left, reading)?.minus(&prover.scope.read(right, reading)?)?;
    let strictly = |claim: Option<Linear>| claim.map(|sum| sum.offset(1));
    let at_most = Some(difference);
    let at_least = difference.negated();

    let (if_true, if_false) = match op {
        Op::SLt | Op::ULt => (strictly(at_most), at_least),
        Op::SLe | Op::ULe => (at_most, strictly(at_least)),
        _ => {
            let is_at_most = prover.proves(at_most);
            let is_at_least = prover.proves(at_least);
            if (is_at_most && prover.proves(strictly(at_most))) || (is_at_least && prover.proves(strictly(at_least))) {
                return Some(op == Op::Ne);
            }
            return if is_at_most && is_at_least { Some(op == Op::Eq) } else { None };
        }
    };
    if prover.proves(if_true) {
        Some(true)
    } else if prover.proves(if_false) {
        Some(false)
    } else {
        None
    }
}

/// Whether relations might say more of the two terms than their ranges do: if something in them has been compared with
/// another value, occurs twice, or was chosen at a join together with something else.
fn is_worth_a_proof<'a>(view: &mut impl ProofView<'a>, left: Term, right: Term) -> bool {
    let func = view.func();
    let mut terms = SmallVec::<[Term; limits::TERMS_SCREENED]>::new();
    terms.extend([left, right].into_iter().filter(|side| func.op(side.value) != Op::Const));

    let mut leaves = 0;
    let mut has_joined_leaf = false;
    let mut next = 0;
    while let Some(&term) = terms.get(next) {
        next += 1;
        if view.is_related(term) {
            return true;
        }

        let op = func.op(term.value);
        if is_understood(op) {
            let first_number = if op == Op::Select { 1 } else { 0 };
            for index in first_number..op.arity().unwrap_or(0) {
                let operand = view.operand(term, index);
                if terms.contains(&operand) {
                    return true;
                }
                if func.op(operand.value) != Op::Const && terms.len() < limits::TERMS_SCREENED {
                    terms.push(operand);
                }
            }
            continue;
        }

        leaves += 1;
        if op == Op::Param
            && view.looks_behind_joins()
            && let Some(home) = func.block_of(term.value)
        {
            has_joined_leaf |= home != func.entry();
            // A counter of its loop may bound it, and counts as a leaf too.
            if view.engine().index.is_cyclic(home) && func.parameters(home).len() > 1 {
                leaves += 1;
            }
        }
    }
    has_joined_leaf && leaves > 1
}

/// Whether the prover knows how the result stands to the operands.
fn is_understood(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Mul | Shl | LShr | AShr | SDiv | UDiv | SRem | URem | And | Or | Xor | Abs | Select)
        || matches!(op, SMin | SMax | UMin | UMax | ZExt | SExt | Trunc | PtrToInt | IntToPtr | PtrAdd)
}

/// How a float stands to another, if a chain of comparisons leads up from it to the other.
fn float_chain<'a>(view: &mut impl ProofView<'a>, from: Term, to: Term, depth: u32) -> Option<Orders> {
    let mut found = Comparisons::new();
    view.comparisons(from, &mut found);

    found.iter().filter(|known| known.op.is_float_comparison()).find_map(|known| {
        let next = known.other_side(from)?;
        let first_link = known.orders_of(from, next)?;
        let leads_up = (Orders::LESS | Orders::EQUAL).contains(first_link);
        if !leads_up || view.func().op(next.value) == Op::Undef {
            return None;
        }

        let rest = if next == to { Orders::EQUAL } else { float_chain(view, next, to, depth.checked_sub(1)?)? };
        let may_be_less = (first_link | rest) & Orders::LESS;
        let may_be_equal = first_link & rest & Orders::EQUAL;
        Some(may_be_less | may_be_equal)
    })
}
