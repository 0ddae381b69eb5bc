//! Groups the edges into a join by what they know of the values that matter after it.

use super::route::Route;
use crate::limits::paths::{SIMULATED_INSTRUCTIONS, SPLIT_ARM_BLOCKS, SPLIT_EDGES};
use crate::paths::survey::{Survey, condition_of, is_parameter_of};
use smallvec::SmallVec;
use std::cell::OnceCell;
use weft_ir::{Block, Class, Edge, Function, Op, Value};
use weft_range::{Effort, PathSolver};

/// The values that some edge into a join may know, and that an instruction after it could use.
pub type Keys = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    Bits(u128),
    /// The address of a symbol, as a value.
    Address(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fact {
    pub key: Value,
    pub constant: Constant,
}

/// The edges that know the same.
pub struct Group {
    pub facts: SmallVec<[Fact; 4]>,
    pub edges: SmallVec<[Edge; 2]>,
    /// How often they are taken in one call.
    pub flow: f32,
}

/// Needs no analysis, and finds none for most joins.
pub fn find_keys(func: &Function, join: Block) -> Keys {
    let edges = func.incoming(join);
    let mut keys = Keys::new();
    if !(2..=SPLIT_EDGES).contains(&edges.len()) {
        return keys;
    }

    let tested = OnceCell::new();
    let may_be_known = |value: Value| {
        if is_parameter_of(func, value, join) {
            return edges
                .iter()
                .any(|&edge| matches!(func.op(func.argument_for(edge, value)), Op::Const | Op::Address));
        }
        func.block_of(value).is_some_and(|home| home != join)
            && tested.get_or_init(|| tested_before(func, edges)).contains(&value)
    };

    let condition = condition_of(func, join);
    for route in Route::all_from(func, join) {
        for user in func.instructions(route.last_block(func)).take(SIMULATED_INSTRUCTIONS) {
            // A successor is worth copying only for much, and the join's own branch is the threader's business.
            let op = func.op(user);
            let is_costly = op == Op::Call || op.class() == Class::Division;
            let is_arithmetic_in_join = op.is_arithmetic() && route.onward.is_none() && condition != Some(user);
            if !is_costly && !is_arithmetic_in_join {
                continue;
            }

            for operand in func.operands(user).take(2) {
                if would_help(func, user, operand) && may_be_known(operand) {
                    keys.push(operand);
                    if op.is_int_comparison() {
                        keys.push(user);
                    }
                }
            }
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Whether knowing this operand could make the instruction cheaper.
fn would_help(func: &Function, user: Value, operand: Value) -> bool {
    match func.op(user) {
        Op::Call | Op::Select => func.operand(user, 0) == operand,
        Op::Mul => true,
        op if op.class() == Class::Division => func.operand(user, 1) == operand,
        _ => func.operands(user).all(|other| other == operand || func.is_constant(other)),
    }
}

/// The values that the branches just before the edges decide.
fn tested_before(func: &Function, edges: &[Edge]) -> SmallVec<[Value; 16]> {
    let mut tested = SmallVec::new();
    for &edge in edges {
        let mut block = func.source(edge);
        for _ in 0..SPLIT_ARM_BLOCKS {
            if let Some(condition) = condition_of(func, block) {
                tested.push(condition);
                if matches!(func.op(condition), Op::Eq | Op::Ne) && func.is_constant(func.operand(condition, 1)) {
                    tested.push(func.operand(condition, 0));
                }
            }
            let &[before] = func.incoming(block) else { break };
            block = func.source(before);
        }
    }
    tested
}

/// An edge that knows nothing is in no group.
pub fn partition(survey: &Survey<'_>, solver: &mut PathSolver<'_>, join: Block, keys: &[Value]) -> Vec<Group> {
    let func = survey.func;
    let is_worth_ranges = survey.is_small() || solver.has_index() || survey.is_in_loop(join);
    let effort = if is_worth_ranges { Effort::Full } else { Effort::Direct };

    let mut groups: Vec<Group> = Vec::new();
    for &edge in func.incoming(join) {
        if !survey.dominators.is_reachable(func.source(edge)) {
            continue;
        }
        solver.enter(edge);
        let mut facts = SmallVec::new();
        for &key in keys {
            if let Some(constant) = value_on_entry(func, solver, join, key, effort) {
                facts.push(Fact { key, constant });
            }
        }
        if facts.is_empty() {
            continue;
        }

        let flow = survey.flow(edge);
        if let Some(group) = groups.iter_mut().find(|group| group.facts == facts) {
            group.edges.push(edge);
            group.flow += flow;
        } else {
            groups.push(Group { facts, edges: SmallVec::from_slice(&[edge]), flow });
        }
    }
    groups
}

/// The solver stands at the top of the join.
fn value_on_entry(
    func: &Function,
    solver: &mut PathSolver<'_>,
    join: Block,
    key: Value,
    effort: Effort,
) -> Option<Constant> {
    if is_parameter_of(func, key, join) {
        let argument = solver.same_as(key);
        return match func.op(argument) {
            Op::Address => Some(Constant::Address(argument)),
            _ => solver.constant(key, Effort::Direct).map(Constant::Bits),
        };
    }
    if !func.ty(key).is_int() {
        return None;
    }
    if func.block_of(key) != Some(join) {
        return solver.constant(key, effort).map(Constant::Bits);
    }

    // The key is a comparison. One of a parameter follows from that parameter, which is a key itself.
    let (left, right) = func.operand_pair(key);
    if func.block_of(left) == Some(join) || func.block_of(right) == Some(join) {
        return None;
    }
    let bits = match effort {
        Effort::Direct => solver.constant(key, effort),
        Effort::Screened | Effort::Full => solver.compare(func.op(key), left, right).map(u128::from),
    };
    bits.map(Constant::Bits)
}
