//! Selections: parameters that keep what one iteration gave them, the last that met a condition or the one that had the
//! best key.
//!
//! ```text
//! head(%least, %where):                          %stamps says in which iteration each lane last changed
//!     %is_less = flt %x, %least
//!     %new_least = select %is_less, %x, %least
//!     %new_where = select %is_less, %i, %where
//! ```
//!
//! Each lane makes its own selection, and notes the iteration. After the loop the lane with the best key wins, and the
//! iterations break ties as the scalar loop would. That holds for floats too: a NaN is never better, and of two zeros
//! the right one is kept.

use super::body::Body;
use weft_ir::{Block, Edge, Function, Op, Terminator, Value};

/// An `i1` and the outcome that is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Test {
    pub condition: Value,
    pub truth: bool,
}

/// A parameter that an iteration either keeps or replaces.
#[derive(Clone, Copy)]
pub struct Update {
    pub parameter: Value,
    pub replacement: Value,
}

/// The parameter with which the test compares.
#[derive(Clone, Copy)]
pub struct Key {
    pub update: Update,
    /// The ordering that makes an iteration replace the key.
    pub op: Op,
    /// Whether the replacement is on the ordering's left.
    pub seeks_least: bool,
}

pub struct Selection {
    /// When an iteration replaces the parameters.
    pub test: Test,
    pub key: Option<Key>,
    /// The parameters other than the key.
    pub payloads: Vec<Update>,
}

impl Key {
    /// Whether the first of several equal keys wins, rather than the last.
    pub fn keeps_first(self) -> bool {
        matches!(self.op, Op::SLt | Op::ULt | Op::FLt)
    }

    /// The operands for the ordering.
    pub fn compared<T>(self, replacement: T, current: T) -> (T, T) {
        if self.seeks_least { (replacement, current) } else { (current, replacement) }
    }

    /// For integers, the operation that gives the better of two keys.
    pub fn extreme(self) -> Option<Op> {
        match self.op {
            Op::SLt | Op::SLe => Some(if self.seeks_least { Op::SMin } else { Op::SMax }),
            Op::ULt | Op::ULe => Some(if self.seeks_least { Op::UMin } else { Op::UMax }),
            _ => None,
        }
    }
}

impl Selection {
    pub fn has(&self, parameter: Value) -> bool {
        let key = self.key.iter().map(|key| &key.update);
        key.chain(&self.payloads).any(|update| update.parameter == parameter)
    }
}

pub fn find_selections(func: &Function, body: &Body) -> Vec<Selection> {
    let mut selections: Vec<Selection> = Vec::new();
    for &parameter in func.parameters(body.header()) {
        let Some((test, update)) = as_update(func, body, parameter) else { continue };
        if body.dependents(func, parameter).contains(&update.replacement) {
            continue;
        }

        let index = selections.iter().position(|selection| selection.test == test).unwrap_or(selections.len());
        if index == selections.len() {
            selections.push(Selection { test, key: find_key(func, body, test), payloads: Vec::new() });
        }
        if !selections[index].has(parameter) {
            selections[index].payloads.push(update);
        }
    }
    selections
}

/// If the parameter's next value is a choice between itself and another, when it is the other.
pub fn as_update(func: &Function, body: &Body, parameter: Value) -> Option<(Test, Update)> {
    let next = body.next(func, parameter);
    let home = body.home(func, next)?;
    let (condition, if_true, if_false) = match func.op(next) {
        Op::Select => (func.operand(next, 0), func.operand(next, 1), func.operand(next, 2)),
        Op::Param if home != body.header() => {
            let (condition, [if_true, if_false]) = arms_into(func, home)?;
            (condition, func.argument_for(if_true, next), func.argument_for(if_false, next))
        }
        _ => return None,
    };

    let truth = if_false == parameter;
    if truth == (if_true == parameter) {
        return None;
    }
    let replacement = if truth { if_true } else { if_false };
    Some((Test { condition, truth }, Update { parameter, replacement }))
}

/// For the join of one branch: its condition, and the edge by which each outcome arrives.
fn arms_into(func: &Function, join: Block) -> Option<(Value, [Edge; 2])> {
    let &[one, other] = func.incoming(join) else { return None };
    let start_of = |edge: Edge| match (func.incoming(func.source(edge)), func.outgoing(func.source(edge))) {
        (&[earlier], &[_]) => earlier,
        _ => edge,
    };

    let Terminator::Branch { condition, if_true, if_false } = func.terminator(func.source(start_of(one))) else {
        return None;
    };
    match (start_of(one), start_of(other)) {
        starts if starts == (if_true, if_false) => Some((condition, [one, other])),
        starts if starts == (if_false, if_true) => Some((condition, [other, one])),
        _ => None,
    }
}

fn find_key(func: &Function, body: &Body, test: Test) -> Option<Key> {
    let mut op = func.op(test.condition);
    if !matches!(op, Op::SLt | Op::SLe | Op::ULt | Op::ULe | Op::FLt | Op::FLe) {
        return None;
    }
    let (mut left, mut right) = func.operand_pair(test.condition);
    if !test.truth {
        // With NaNs, an ordering of floats has no opposite: one would replace any key, and be replaced by any.
        op = match op {
            Op::FLt if func.may_reorder_float_extremes() => Op::FLe,
            Op::FLe if func.may_reorder_float_extremes() => Op::FLt,
            _ => op.negated_and_swapped()?,
        };
        std::mem::swap(&mut left, &mut right);
    }

    let least = Key { update: Update { parameter: right, replacement: left }, op, seeks_least: true };
    let greatest = Key { update: Update { parameter: left, replacement: right }, op, seeks_least: false };
    [least, greatest].into_iter().find(|&key| is_updated_as(func, body, test, key))
}

fn is_updated_as(func: &Function, body: &Body, test: Test, key: Key) -> bool {
    let Update { parameter, replacement } = key.update;
    if !body.is_carried(func, parameter) {
        return false;
    }
    if let Some((own_test, update)) = as_update(func, body, parameter) {
        return own_test == test && update.replacement == replacement;
    }

    let next = body.next(func, parameter);
    Some(func.op(next)) == key.extreme()
        && [(parameter, replacement), (replacement, parameter)].contains(&func.operand_pair(next))
}
