//! Deletes what no effect depends on, unused parameters and cycles of them included.
//!
//! Marks from the effects through operands and edge arguments, then sweeps: two walks in all.

use crate::changed::Changed;
use crate::context::Context;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Attributes, Block, Function, Op, Value};

pub fn remove_dead_code(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let pruned = Changed::Graph.only_if(func.remove_unreachable_blocks());
    let live = mark(func, cx);
    let mut dead: Vec<Value> = func.all_instructions().filter(|value| !live[value.index()]).collect();
    let instructions = dead.len();
    for block in func.blocks().skip(1) {
        dead.extend(func.parameters(block).iter().filter(|parameter| !live[parameter.index()]));
    }
    // The dead use one another, so they go together or not at all.
    if dead.is_empty() || !cx.spend("sweeps") {
        return pruned;
    }
    func.salvage_bindings(|value| !live[value.index()]);
    dead[..instructions].iter().for_each(|&value| func.remove(value));
    for &parameter in &dead[instructions..] {
        if let Some(block) = func.block_of(parameter) {
            func.retain_parameters(block, |parameter| live[parameter.index()]);
        }
    }
    pruned | Changed::Instructions
}

fn mark(func: &Function, cx: &Context<'_>) -> Vec<bool> {
    let harmless_call =
        |value| func.op(value) == Op::Call && cx.summaries.call_has(func, value, Attributes::PURE | Attributes::CONST);
    let mut marker =
        Marker { func, live: vec![false; func.value_count()], pending: Vec::new(), swept: func.block_count() };
    for root in func.all_instructions().filter(|&value| func.has_effect(value) && !harmless_call(value)) {
        marker.reach(root);
        marker.drain();
    }
    for block in (1..func.block_count()).rev().map(Block::new) {
        marker.swept = block.index();
        let is_live = |&parameter: &Value| marker.live[parameter.index()];
        let columns: SmallVec<[Value; 8]> = func.parameters(block).iter().copied().filter(is_live).collect();
        for &edge in func.incoming(block).iter().take_while(|_| !columns.is_empty()) {
            columns.iter().for_each(|&parameter| marker.reach(func.argument_for(edge, parameter)));
        }
        marker.drain();
    }
    marker.live
}

struct Marker<'a> {
    func: &'a Function,
    live: Vec<bool>,
    pending: Vec<Value>,
    /// The parameters of blocks before this one wait for their turn, so that one look at an edge serves them all.
    swept: usize,
}

impl Marker<'_> {
    #[inline]
    fn reach(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live[value.index()], true) {
            self.pending.push(value);
        }
    }

    #[inline]
    fn drain(&mut self) {
        let func = self.func;
        while let Some(value) = self.pending.pop() {
            match (func.op(value), func.block_of(value)) {
                (Op::Param, Some(block)) if block.index() < self.swept => {}
                (Op::Param, Some(block)) => {
                    func.incoming(block).iter().for_each(|&edge| self.reach(func.argument_for(edge, value)))
                }
                _ => func.operands(value).for_each(|operand| self.reach(operand)),
            }
        }
    }
}
