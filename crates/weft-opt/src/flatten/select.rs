//! If-conversion: runs both arms of a branch and selects their results, where that costs less than guessing wrong.
//!
//! ```text
//!     br %negative, flip, join(%x)
//! flip:                                      %y = sub 0, %x
//!     %y = sub 0, %x                  =>     %z = select %negative, %y, %x
//!     jump join(%y)
//! join(%z):
//! ```
//!
//! The branch costs its expected mispredictions. The select costs itself, the arm that was not needed, and the time for
//! which the next iteration of a loop waits for the condition.

use super::recurrence::{Selected, condition_delay};
use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::cost;
use crate::limits::flatten::{MISSES_PER_RARE_OUTCOME, SELECTED_PARAMETERS, SPECULATED_INSTRUCTIONS};
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Edge, Function, Op, Symbols, Terminator, Value};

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

/// A diamond whose selects take less time than its branch, as long as nothing waits for them.
struct Candidate {
    diamond: Diamond,
    saved_cycles: f32,
    /// The share of the branch's runs that would be mispredicted.
    miss_rate: f32,
}

fn candidate(func: &Function, block: Block) -> Option<Candidate> {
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
    let miss_rate = chance.min(1.0 - chance) * MISSES_PER_RARE_OUTCOME;
    let branch_cycles = costs.predicted_branch + costs.misprediction * miss_rate;
    let saved_cycles = branch_cycles - (select_cycles + wasted_cycles);
    if saved_cycles >= 0.0 { Some(Candidate { diamond, saved_cycles, miss_rate }) } else { None }
}

/// The cycles that each iteration of a loop would wait for the selects, and not for the branch.
fn stall_cycles(func: &Function, symbols: &Symbols, candidate: &Candidate) -> f32 {
    let diamond = &candidate.diamond;
    let join = func.target(diamond.if_true.into_join);
    let mut selects: SmallVec<[Selected; 8]> = SmallVec::new();
    for (&parameter, (if_true, if_false)) in func.parameters(join).iter().zip(diamond.alternatives(func)) {
        if if_true != if_false {
            selects.push(Selected { parameter, alternatives: [if_true, if_false] });
        }
    }
    let delay = condition_delay(func, symbols, diamond.condition, join, &selects) as f32;

    // The processor has about a pipeline's length of other work to do meanwhile, which a misprediction would discard.
    let exposed_delay = (delay - func.target.costs.misprediction).max(0.0);
    // A mispredicted branch waits for its condition too.
    exposed_delay * (1.0 - candidate.miss_rate)
}

/// The two edges into the join, if the block's branch is a candidate for a select.
pub fn selectable_edges(func: &Function, block: Block) -> Option<[Edge; 2]> {
    let diamond = candidate(func, block)?.diamond;
    Some([diamond.if_true.into_join, diamond.if_false.into_join])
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
    let Some(candidate) = candidate(func, block) else { return false };
    let branch = func.end_of(block);
    if !cx.favours_size(func) && stall_cycles(func, cx.symbols, &candidate) > candidate.saved_cycles {
        cx.remark_missed(func.location(branch), || "branch kept: the next iteration would wait for a select".into());
        return false;
    }
    if !cx.spend("selects") {
        return false;
    }

    let diamond = candidate.diamond;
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
