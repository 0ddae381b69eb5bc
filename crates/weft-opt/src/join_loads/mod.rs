//! Partial redundancy elimination: a value that is at hand on the ways into a join, though no one instruction that
//! gives it dominates them, becomes a parameter of the join. If one unlikely way lacks it, it is computed there.
//!
//! | File | Job |
//! |---|---|
//! | `loads` | Finds such loads |
//! | `arithmetic` | Finds such products, quotients and operations on floats |
//! | `plan` | What the two share: the joins, and the rewriting |

mod arithmetic;
mod loads;
mod plan;

use crate::changed::Changed;
use crate::context::Context;
use plan::{Joins, Plan};
use weft_ir::{Function, Op, Value};

pub fn forward_values_at_joins(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if func.blocks().nth(2).is_none() {
        return Changed::Nothing;
    }
    let plans = plan_all(func, cx);

    // One plan's value may be another's instruction, so none is replaced until all have been read.
    let parameters: Vec<Value> = plans.iter().map(|plan| plan.add_parameter(func)).collect();
    for (plan, parameter) in plans.iter().zip(parameters) {
        func.replace(plan.value, parameter);
    }
    Changed::Graph.only_if(!plans.is_empty())
}

fn plan_all(func: &Function, cx: &mut Context<'_>) -> Vec<Plan> {
    let dominators = cx.analyses.dominators(func);
    let mut accesses = Vec::with_capacity(func.value_count() / 4);
    let mut operations = Vec::new();
    for &block in dominators.preorder() {
        for value in func.instructions(block) {
            match func.op(value) {
                Op::Load | Op::Store if !func.access(value).volatile => accesses.push(value),
                op if arithmetic::is_slow(op) => operations.push(value),
                _ => {}
            }
        }
    }

    let joins = Joins { func, dominators: &dominators, frequencies: &cx.analyses.frequencies(func) };
    let mut plans = loads::plan_all(joins, cx, &accesses);
    plans.extend(arithmetic::plan_all(joins, cx, &operations));
    plans
}
