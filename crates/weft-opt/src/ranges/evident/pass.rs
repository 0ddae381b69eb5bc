//! Finds the branches that may be evident, and edits those that are.

use super::expression::{Evaluator, calls_library};
use super::twins::Twins;
use crate::changed::Changed;
use crate::context::Context;
use crate::dead_code::remove_dead_code;
use crate::limits::ranges::EVIDENT_ROUNDS;
use crate::options::Level;
use crate::ranges::edit::{DefaultEdge, Edit};
use weft_ir::{Block, Case, Function, Op, Symbols, Terminator, Value};

pub fn decide_evident_branches(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let level = func.own_level().unwrap_or(cx.options.level);
    let mut changed = Changed::Nothing;
    for _ in 0..EVIDENT_ROUNDS {
        let candidates: Vec<Block> = func.blocks().filter(|&block| may_be_evident(func, cx.symbols, block)).collect();
        let mut has_decided = false;
        for block in candidates {
            if let Some(edit) = decide(func, cx.symbols, level, block) {
                has_decided |= edit.apply(func, cx);
            }
        }
        if !has_decided {
            break;
        }
        remove_dead_code(func, cx);
        changed = Changed::Graph;
    }
    changed
}

fn decide(func: &mut Function, symbols: &Symbols, level: Level, block: Block) -> Option<Edit> {
    let end = func.end_of(block);
    let operand = func.operand(end, 0);
    let range = Evaluator::new(func, symbols, level).range(operand);

    match func.terminator(block) {
        Terminator::Branch { if_true, if_false, .. } => {
            Some(Edit::Take(if range.as_bool()? { if_true } else { if_false }))
        }
        Terminator::Switch { cases, edges, .. } => {
            if let Some(bits) = range.as_constant() {
                return Some(Edit::Take(func.switch_edge(block, bits as u64)));
            }
            let kept: Vec<Case> = cases.iter().copied().filter(|case| range.meets(case.low, case.high)).collect();
            if kept.is_empty() {
                Some(Edit::Take(edges[0]))
            } else if kept.len() < cases.len() {
                Some(Edit::Prune { switch: end, cases: kept, default: DefaultEdge::Kept })
            } else {
                None
            }
        }
        _ => None,
    }
}

/// A quick test, which is false for the commonest conditions: a variable against another or against a modest number.
fn may_be_evident(func: &Function, symbols: &Symbols, block: Block) -> bool {
    let end = func.end_of(block);
    if !matches!(func.op(end), Op::Branch | Op::Switch) {
        return false;
    }
    let is_unknown = |value| is_unknown(func, symbols, value);
    let test = func.operand(end, 0);
    let op = func.op(test);
    if !op.is_int_comparison() {
        return !is_unknown(test);
    }

    let is_variable = |value| is_unknown(without_extension(func, value));
    let is_equality = matches!(op, Op::Eq | Op::Ne);
    let (left, right) = func.operand_pair(test);
    let (subject, other) = if func.is_constant(left) { (right, left) } else { (left, right) };
    match func.as_i64(other) {
        // A test of flags.
        Some(0) if is_equality && func.op(subject) == Op::And => {
            let (masked, mask) = func.operand_pair(subject);
            !is_unknown(masked) || func.as_bits(mask).is_none_or(|mask| mask == 0)
        }
        _ if !is_variable(subject) => true,
        // Every type has numbers on both sides of these.
        Some(1..=126) => false,
        // Nothing unsigned is below zero.
        Some(0) => !is_equality && (matches!(op, Op::ULt | Op::ULe) || func.op(subject) == Op::ZExt),
        // The constant may lie at or beyond the end of the variable's type.
        Some(_) => !is_equality || !is_unknown(subject),
        None => !is_variable(other) || Twins::new().are_same(func, subject, other),
    }
}

/// Whether the value may be any of its type, for all that this pass can tell.
fn is_unknown(func: &Function, symbols: &Symbols, value: Value) -> bool {
    func.op(value) == Op::Load || (func.op(value) == Op::Call && !calls_library(func, symbols, value))
}

fn without_extension(func: &Function, value: Value) -> Value {
    if matches!(func.op(value), Op::ZExt | Op::SExt) { func.operand(value, 0) } else { value }
}
