//! Work that both arms of a branch do is done once: before the branch, or, for a store, after it.

use crate::context::Context;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Function, Op, Position, Terminator, Value};

/// How far into each arm a twin is looked for.
const WINDOW: usize = 8;

/// Returns whether anything moved.
pub fn share(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = func.terminator(block) else { return false };
    let arms = [if_true, if_false].map(|edge| func.target(edge));
    arms.iter().all(|&arm| func.incoming(arm).len() == 1 && func.parameters(arm).is_empty())
        && raise_twins(func, cx, block, arms) | sink_stores(func, cx, arms)
}

/// The arithmetic and the loads that run before any effect in the block.
fn opening(func: &Function, arm: Block) -> impl Iterator<Item = Value> + '_ {
    let quiet = func.instructions(arm).take(WINDOW).take_while(|&value| !func.has_effect(value));
    quiet.filter(|&value| func.op(value).is_arithmetic() || func.op(value) == Op::Load)
}

fn raise_twins(func: &mut Function, cx: &mut Context<'_>, block: Block, [one, other]: [Block; 2]) -> bool {
    let mut raised = false;
    for value in opening(func, one).collect::<SmallVec<[Value; WINDOW]>>() {
        let is_twin = |&twin: &Value| {
            func.instruction(twin) == func.instruction(value) && func.operands(twin).eq(func.operands(value))
        };
        // A test is left beside the branch that it will be fused with.
        let Some(twin) = opening(func, other).find(is_twin).filter(|_| !func.op(value).is_test()) else { continue };
        if cx.spend("raised from both arms") {
            func.displace(value, Position::Before(func.end_of(block)));
            func.replace(twin, value);
            raised = true;
        }
    }
    raised
}

/// Merges the stores to one place that end two short arms, in a block of their own before the join.
fn sink_stores(func: &mut Function, cx: &mut Context<'_>, arms: [Block; 2]) -> bool {
    let last_store = |arm| {
        let store = func.previous(func.end_of(arm)).filter(|&last| func.op(last) == Op::Store)?;
        let is_only_effect = func.instructions(arm).take(WINDOW).find(|&value| func.has_effect(value)) == Some(store);
        let Terminator::Jump(edge) = func.terminator(arm) else { return None };
        (is_only_effect && !func.access(store).volatile).then_some((store, edge))
    };
    let (Some((store, edge)), Some((twin, other_edge))) = (last_store(arms[0]), last_store(arms[1])) else {
        return false;
    };
    let ((pointer, stored), (other_pointer, other_stored)) = (func.operand_pair(store), func.operand_pair(twin));
    let (join, instruction, location) = (func.target(edge), func.instruction(store), func.location(store));
    if (join, instruction, pointer) != (func.target(other_edge), func.instruction(twin), other_pointer)
        || func.ty(stored) != func.ty(other_stored)
        || !cx.spend("stores merged")
    {
        return false;
    }
    let middle = func.add_block();
    let mut parameters = Vec::new();
    for ty in func.arguments(edge).chain([stored]).map(|value| func.ty(value)).collect::<Vec<_>>() {
        parameters.push(func.add_parameter(middle, ty));
    }
    for (edge, store, stored) in [(edge, store, stored), (other_edge, twin, other_stored)] {
        let arguments: Vec<Value> = func.arguments(edge).chain([stored]).collect();
        func.redirect(edge, middle, &arguments);
        func.remove(store);
    }
    let mut builder = Builder::at_end(func, middle, location);
    let merged = builder.emit(instruction, &[pointer, parameters.pop().expect("the stored value")]);
    builder.mark_displaced(merged);
    let onward = builder.jump(join, &parameters);
    if func.incoming(join).len() == 1 {
        func.merge_along(onward);
    }
    true
}
