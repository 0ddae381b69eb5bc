//! Dead code elimination by mark and sweep: deletes what no effect depends on, cycles of unused parameters included.
//!
//! ```text
//! b1(%i, %unused):                           b1(%i):
//!     %j = add %i, 1                             %j = add %i, 1
//!     %sum = add %unused, %i          =>         %more = call @f(%j)
//!     %more = call @f(%j)                        br %more, b1(%j), b2
//!     br %more, b1(%j, %sum), b2
//! ```
//!
//! Every branch counts as an effect. Cost: one walk to mark, and one to sweep if anything is dead.

use crate::changed::Changed;
use crate::context::Context;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use weft_ir::{Attributes, Block, Function, Op, Value};

pub fn remove_dead_code(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let pruned = Changed::Graph.only_if(func.remove_unreachable_blocks());

    let mut marker = Marker::new(func);
    let mut dead = marker.mark_from_effects(func, cx);
    marker.mark_arguments(func);
    let is_live = marker.is_live;
    dead.retain(|value| !is_live[value.index()]);

    // The dead use one another, so they go together or not at all.
    if dead.is_empty() || !cx.spend("sweeps") {
        return pruned;
    }
    func.salvage_bindings(|value| !is_live[value.index()]);
    for value in dead {
        match func.block_of(value) {
            Some(block) if func.op(value) == Op::Param => {
                func.retain_parameters(block, |parameter| is_live[parameter.index()]);
            }
            Some(_) => func.remove(value),
            // It went with another parameter of its block.
            None => {}
        }
    }
    pruned | Changed::Instructions
}

/// Goes through the values from the last to the first. Most uses come after their definitions, so most values are
/// marked before their turn, and only the others need the stack.
struct Marker {
    is_live: Vec<bool>,
    /// Live values whose turn has passed.
    pending: Vec<Value>,
    /// The values numbered below this have yet to have their turn.
    values_to_come: usize,
    /// So have the parameters of the blocks numbered below this. One look at an edge then serves them all.
    blocks_to_come: usize,
}

impl Marker {
    fn new(func: &Function) -> Self {
        Marker {
            is_live: vec![false; func.value_count()],
            pending: Vec::new(),
            values_to_come: func.value_count(),
            blocks_to_come: func.block_count(),
        }
    }

    /// Marks through operands. Returns the instructions and the parameters that were not live at their turn.
    fn mark_from_effects(&mut self, func: &Function, cx: &Context<'_>) -> Vec<Value> {
        let mut doubtful = Vec::with_capacity(func.value_count() / 8);
        for value in (0..func.value_count()).rev().map(Value::new) {
            let Some(block) = func.block_of(value) else { continue };
            if self.is_live[value.index()] || must_stay(func, cx, value) {
                self.is_live[value.index()] = true;
                self.values_to_come = value.index();
                self.reach_operands(func, value);
            } else if func.op(value) != Op::Param || block != func.entry() {
                doubtful.push(value);
            }
        }

        self.values_to_come = 0;
        self.drain(func);
        doubtful
    }

    /// Marks what the edges pass to live parameters.
    fn mark_arguments(&mut self, func: &Function) {
        let mut live_columns: SmallVec<[usize; 8]> = SmallVec::new();
        for block in (1..func.block_count()).rev().map(Block::new) {
            if func.parameters(block).is_empty() {
                continue;
            }
            self.blocks_to_come = block.index();

            live_columns.clear();
            for (column, parameter) in func.parameters(block).iter().enumerate() {
                if self.is_live[parameter.index()] {
                    live_columns.push(column);
                }
            }
            for &edge in func.incoming(block) {
                for &column in &live_columns {
                    self.reach(func.argument(edge, column));
                }
            }
            self.drain(func);
        }
    }

    #[inline(always)]
    fn reach(&mut self, value: Value) {
        let was_live = std::mem::replace(&mut self.is_live[value.index()], true);
        if !was_live && value.index() >= self.values_to_come {
            self.pending.push(value);
        }
    }

    #[inline(always)]
    fn reach_operands(&mut self, func: &Function, value: Value) {
        for operand in func.operands(value) {
            self.reach(operand);
        }
    }

    fn drain(&mut self, func: &Function) {
        while let Some(value) = self.pending.pop() {
            match (func.op(value), func.block_of(value)) {
                (Op::Param, Some(block)) if block.index() < self.blocks_to_come => {}
                (Op::Param, Some(block)) => {
                    for &edge in func.incoming(block) {
                        self.reach(func.argument_for(edge, value));
                    }
                }
                _ => self.reach_operands(func, value),
            }
        }
    }
}

#[inline]
fn must_stay(func: &Function, cx: &Context<'_>, value: Value) -> bool {
    if func.op(value) == Op::Call {
        !cx.summaries.call_has(func, value, Attributes::PURE | Attributes::CONST)
    } else {
        func.has_effect(value)
    }
}
