//! If-conversion: runs both arms of a branch and selects their results, where that costs less than guessing wrong.
//!
//! ```text
//!     br %negative, flip, join(%x)
//! flip:                                      %y = sub 0, %x
//!     %y = sub 0, %x                  =>     %z = select %negative, %y, %x
//!     jump join(%y)
//! join(%z):
//! ```

use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::cost;
use crate::limits::flatten::{MISSES_PER_RARE_OUTCOME, SELECTED_PARAMETERS, SPECULATED_INSTRUCTIONS};
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Edge, Function, Op, Terminator, Value};

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    /// None if the branch's edge leads straight to the join.
    block: Option<Block>,
    into_join: Edge,
    cycles: u32,
}

/// A branch whose two ways meet again. One of them may be a bare edge.
struct Diamond {
    condition: Value,
    if_true: Arm,
    if_false: Arm,
}

impl Diamond {
    /// For each parameter of the join, what it gets when the condition is true and when it is false.
    fn alternatives<'f>(&self, func: &'f Function) -> impl Iterator<Item = (Value, Value)> + use<'f> {
        func.arguments(self.if_true.into_join).zip(func.arguments(self.if_false.into_join))
    }
}

/// The way along `edge`, through the target if that could run regardless.
fn arm(func: &Function, edge: Edge) -> Arm {
    arm_through_block(func, edge).unwrap_or(Arm { block: None, into_join: edge, cycles: 0 })
}

fn arm_through_block(func: &Function, edge: Edge) -> Option<Arm> {
    let block = func.target(edge);
    if func.incoming(block).len() != 1 || !func.parameters(block).is_empty() {
        return None;
    }
    let Terminator::Jump(into_join) = func.terminator(block) else { return None };

    let branch = func.end_of(func.source(edge));
    let work = func.instructions(block).take_while(|&value| !func.op(value).is_terminator());
    let mut cycles = 0;
    for (index, value) in work.enumerate() {
        if index == SPECULATED_INSTRUCTIONS || !may_speculate(func, value, branch) {
            return None;
        }
        cycles += cost::cycles(func, value);
    }
    Some(Arm { block: Some(block), into_join, cycles })
}

/// The block's diamond, if selecting would be better than branching.
fn paying_diamond(func: &Function, block: Block) -> Option<Diamond> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return None };
    let diamond = Diamond { condition, if_true: arm(func, if_true), if_false: arm(func, if_false) };
    let join = func.target(diamond.if_true.into_join);
    if join != func.target(diamond.if_false.into_join) || func.parameters(join).len() > SELECTED_PARAMETERS {
        return None;
    }

    let mut select_cycles = 0.0;
    for (one, other) in diamond.alternatives(func) {
        select_cycles += cost::select_cycles(func, condition, one, other)?;
    }
    let chance = func.probability(if_true);
    let wasted_cycles = diamond.if_true.cycles as f32 * (1.0 - chance) + diamond.if_false.cycles as f32 * chance;

    let costs = &func.target.costs;
    let rare_chance = chance.min(1.0 - chance);
    let branch_cycles = costs.predicted_branch + costs.misprediction * rare_chance * MISSES_PER_RARE_OUTCOME;
    if select_cycles + wasted_cycles <= branch_cycles { Some(diamond) } else { None }
}

/// The two edges into the join, if the block's branch would become a select.
pub fn selectable_edges(func: &Function, block: Block) -> Option<[Edge; 2]> {
    paying_diamond(func, block).map(|diamond| [diamond.if_true.into_join, diamond.if_false.into_join])
}

/// Whether one way from the block's branch is `into_join`, and the other only selects what goes there, as in a clamp.
pub fn encloses_select(func: &Function, block: Block, into_join: Edge) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = func.terminator(block) else { return false };
    let only_selects = |inner: Block| {
        func.incoming(inner).len() == 1
            && func.first(inner) == func.previous(func.end_of(inner))
            && selectable_edges(func, inner).is_some_and(|[edge, _]| func.target(edge) == func.target(into_join))
    };
    let encloses = |own, other| arm(func, own).into_join == into_join && only_selects(func.target(other));
    encloses(if_true, if_false) || encloses(if_false, if_true)
}

/// Returns whether the block's branch became a jump.
pub fn convert(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some(diamond) = paying_diamond(func, block) else { return false };
    if !cx.spend("selects") {
        return false;
    }

    let branch = func.end_of(block);
    let join = func.target(diamond.if_true.into_join);
    let alternatives: SmallVec<[(Value, Value); 8]> = diamond.alternatives(func).collect();
    let arm_blocks = [diamond.if_true.block, diamond.if_false.block];
    for arm in arm_blocks.into_iter().flatten() {
        speculate(func, arm, branch);
    }

    let mut builder = Builder::before(func, branch);
    let mut arguments: SmallVec<[Value; 8]> = SmallVec::new();
    for (if_true, if_false) in alternatives {
        arguments.push(emit_select(&mut builder, diamond.condition, if_true, if_false));
    }

    let kept_edge = func.outgoing(block)[0];
    func.redirect(kept_edge, join, &arguments);
    func.replace_branch_with_jump(kept_edge);
    for arm in arm_blocks.into_iter().flatten() {
        func.remove_block(arm);
    }
    if func.incoming(join).len() == 1 && join != block {
        func.merge_along(kept_edge);
    }
    true
}

fn emit_select(builder: &mut Builder<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    if if_true == if_false || builder.op(if_false) == Op::Undef {
        if_true
    } else if builder.op(if_true) == Op::Undef {
        if_false
    } else {
        builder.select(condition, if_true, if_false)
    }
}
