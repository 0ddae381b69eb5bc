//! Decides on every nest of a function, and only then changes it.

use super::address::NestedAccess;
use super::emit::{JamPlan, emit_jammed_nest};
use super::factor::Factor;
use super::independence::Independence;
use super::invariants::Invariants;
use super::refusal::Refusal;
use super::shape::{Shape, find_inner_loops, is_plain};
use crate::changed::Changed;
use crate::context::Context;
use crate::cost;
use crate::limits::jam::{JAM_CHECK_SIZE, JAMMED_ACCESSES, JAMMED_BLOCKS};
use crate::loops::evolution::Evolution;
use crate::loops::nest::{Nest, SingleBlockLoop};
use weft_ir::{Function, FunctionFlags, Loop, Loops, Op, Value};

pub fn unroll_and_jam(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if cx.favours_size(func) || func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS) || !has_small_nest(func, cx) {
        return Changed::Nothing;
    }
    let Some(mut nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut plans = Vec::new();
    for of in nest.inner_first().collect::<Vec<Loop>>() {
        if !is_small_nest(func, &nest.loops, of) {
            continue;
        }
        let location = func.location(func.end_of(nest.last_block_before(func, nest.back_edges(func, of))));
        match plan_nest(func, &mut nest, of, cx) {
            Err(refusal) => cx.remark_missed(location, || format!("outer loop not jammed: {refusal}")),
            Ok(plan) if cx.spend("nests jammed") => {
                cx.remark(location, || format!("jammed {} iterations into the inner loop", plan.lanes));
                plans.push(plan);
            }
            Ok(_) => {}
        }
    }
    if plans.is_empty() {
        return Changed::Nothing;
    }

    for plan in &plans {
        emit_jammed_nest(func, plan);
    }
    func.remove_unreachable_blocks();
    Changed::Graph
}

/// The test that most functions fail, which mostly needs no analysis.
fn has_small_nest(func: &Function, cx: &Context<'_>) -> bool {
    SingleBlockLoop::all(func).filter(|body| is_plain(func, body.block)).any(|body| {
        let loops = cx.analyses.loops(func);
        loops.of(body.block).and_then(|inner| loops.parent(inner)).is_some_and(|of| is_small_nest(func, &loops, of))
    })
}

/// Whether the loop has few blocks, one level of loops inside, and a store.
fn is_small_nest(func: &Function, loops: &Loops, outer: Loop) -> bool {
    let is_small = loops.height(outer) == 1 && loops.blocks(outer).len() <= JAMMED_BLOCKS;
    let has_store = || {
        let mut instructions = loops.blocks(outer).iter().flat_map(|&block| func.instructions(block));
        instructions.any(|value| func.op(value) == Op::Store)
    };
    is_small && !loops.is_irreducible() && has_store()
}

/// The growth is taken from the allowance.
fn plan_nest(func: &Function, nest: &mut Nest, of: Loop, cx: &mut Context<'_>) -> Result<JamPlan, Refusal> {
    let inner_loops = find_inner_loops(&Evolution { func, nest, of })?;
    let aliases = cx.analyses.aliases(func);
    let invariants = Invariants::find(&Evolution { func, nest, of }, &inner_loops, &aliases);
    nest.suppose_invariant(of, &invariants.all());

    let outer = &Evolution { func, nest, of };
    let shape = Shape::of(outer, inner_loops, &cx.analyses.use_counts(func))?;
    let is_access = |&value: &Value| matches!(func.op(value), Op::Load | Op::Store) && !outer.is_invariant(value);
    let instructions = nest.instructions(func, of).filter(is_access);
    let accesses: Vec<NestedAccess> = instructions.map(|value| NestedAccess::of(outer, value)).collect();
    if accesses.len() > JAMMED_ACCESSES {
        return Err(Refusal::Shape);
    }

    let factor = Factor::choose(func, cx, &shape, &accesses)?;
    let independence = Independence::of(func, &aliases, &accesses, factor.lanes)?;

    let copies = factor.lanes.div_ceil(factor.lanes_per_instruction);
    let size_of = |value| cost::size(func, value) * if shape.varying.contains(&value) { copies } else { 1 };
    let body_size: u32 = nest.instructions(func, of).map(size_of).sum();
    if !cx.allowance.take(func, body_size + JAM_CHECK_SIZE * independence.checks.len() as u32) {
        return Err(Refusal::AllowanceSpent);
    }
    Ok(JamPlan { invariants, shape, accesses, independence, lanes: factor.lanes })
}
