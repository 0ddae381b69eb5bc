//! Partial redundancy elimination for arithmetic that takes several cycles. Less is not worth a register.
//!
//! ```text
//! b1: %x = fdiv %a, %b              b1: %x = fdiv %a, %b
//!     jump b3(%a)                       jump b3(%a, %x)
//! b2: jump b3(%c)             =>    b2: %y = fdiv %c, %b
//! b3(%v):                               jump b3(%c, %y)
//!     %z = fdiv %v, %b              b3(%v, %z):
//! ```

use super::plan::{Arrival, Joins, Operands, Plan};
use crate::context::Context;
use crate::limits::memory::JOIN_LOAD_CANDIDATES;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_ir::{Class, Function, Op, Type, Value};

#[inline]
pub fn is_slow(op: Op) -> bool {
    use Op::*;
    matches!(op, Mul | SDiv | UDiv | SRem | URem | FAdd | FSub | FMul | FDiv | FSqrt)
}

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    operands: Operands,
}

impl Expression {
    fn new(func: &Function, value: Value, mut operands: Operands) -> Expression {
        if func.instruction(value).is_commutative() {
            operands.sort_unstable();
        }
        Expression { op: func.op(value), operands }
    }
}

/// Each list is in preorder of the dominator tree.
type Twins = FxHashMap<Expression, SmallVec<[Value; 2]>>;

/// The operations are in preorder of the dominator tree.
pub fn plan_all(joins: Joins<'_>, cx: &mut Context<'_>, operations: &[Value]) -> Vec<Plan> {
    let func = joins.func;
    let mut twins = Twins::default();
    let candidates = || operations.iter().copied().filter(|&value| is_candidate(func, value));
    for value in candidates() {
        twins.entry(Expression::new(func, value, func.operands(value).collect())).or_default().push(value);
    }

    let mut plans = Vec::new();
    for value in candidates() {
        if let Some(plan) = plan(joins, cx, &twins, value)
            && cx.spend("arithmetic at joins")
        {
            plans.push(plan);
        }
    }
    plans
}

fn is_candidate(func: &Function, value: Value) -> bool {
    let is_scaling = func.op(value) == Op::Mul && func.is_constant(func.operand(value, 1));
    // An 80-bit float would go through memory at the join.
    !is_scaling
        && func.ty(value) != Type::F80
        && !func.has_effect(value)
        && !func.depends_on_rounding(func.instruction(value))
}

fn plan(joins: Joins<'_>, cx: &Context<'_>, twins: &Twins, value: Value) -> Option<Plan> {
    let func = joins.func;
    let join = joins.nearest(func.block_of(value)?)?;

    let mut arrivals = SmallVec::new();
    let mut missing = None;
    let mut is_header = false;
    for &edge in func.incoming(join) {
        let source = func.source(edge);
        is_header |= joins.dominators.dominates(join, source);
        let operands: Operands = func.operands(value).map(|it| joins.on_edge(it, edge)).collect::<Option<_>>()?;

        let alike = twins.get(&Expression::new(func, value, operands.clone())).map_or(&[][..], |list| list);
        match joins.dominating(alike, source, JOIN_LOAD_CANDIDATES).next() {
            Some(twin) => arrivals.push((edge, Arrival::Known(twin))),
            None if missing.is_some() => return None,
            None => {
                missing = Some(edge);
                arrivals.push((edge, Arrival::Computed(operands)));
            }
        }
    }

    if let Some(edge) = missing {
        // What `hoist` has left in a loop stays there, and a new recurrence would keep the loop from being vectorized.
        if is_header || !joins.is_unlikely(edge, value) {
            return None;
        }
        let is_harmless = func.op(value).class() == Class::Pure && !func.may_raise(value);
        // A trap or an exception must not come before an effect that it followed.
        let runs_first = || joins.runs_first(&cx.analyses.aliases(func), join, value, |it| func.has_effect(it));
        if !is_harmless && !runs_first() {
            return None;
        }
    }
    Some(Plan { value, join, arrivals })
}
