//! Deletes what no effect depends on, unused parameters and cycles of them included.
//!
//! Marks from the effects through operands and edge arguments, then sweeps: two walks in all.

use crate::context::{Changed, Context};
use cranelift_entity::EntityRef;
use weft_ir::{Attributes, Function, Op, Value};

pub fn remove_dead_code(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let pruned = func.remove_unreachable_blocks();
    let live = mark(func, cx);
    let mut dead: Vec<Value> = func.all_instructions().filter(|value| !live[value.index()]).collect();
    let instructions = dead.len();
    for block in func.blocks().skip(1) {
        dead.extend(func.parameters(block).iter().filter(|parameter| !live[parameter.index()]));
    }
    // The dead use one another, so they go together or not at all.
    if dead.is_empty() || !cx.spend("sweeps") {
        return pruned.into();
    }
    func.salvage_bindings(|value| !live[value.index()]);
    dead[..instructions].iter().for_each(|&value| func.remove(value));
    for &parameter in &dead[instructions..] {
        if let Some(block) = func.block_of(parameter) {
            func.retain_parameters(block, |parameter| live[parameter.index()]);
        }
    }
    Changed::Yes
}

fn mark(func: &Function, cx: &Context<'_>) -> Vec<bool> {
    let harmless_call =
        |value| func.op(value) == Op::Call && cx.summaries.call_has(func, value, Attributes::PURE | Attributes::CONST);
    let mut live = vec![false; func.value_count()];
    let mut pending = Vec::new();
    for root in func.all_instructions().filter(|&value| func.has_effect(value) && !harmless_call(value)) {
        live[root.index()] = true;
        pending.push(root);
        while let Some(value) = pending.pop() {
            let mut reach = |used: Value| {
                if !std::mem::replace(&mut live[used.index()], true) {
                    pending.push(used);
                }
            };
            match (func.op(value), func.block_of(value)) {
                (Op::Param, Some(block)) => {
                    func.incoming(block).iter().for_each(|&edge| reach(func.argument_for(edge, value)))
                }
                _ => func.operands(value).for_each(reach),
            }
        }
    }
    live
}
