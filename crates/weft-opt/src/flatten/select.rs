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
//!
//! A load cannot run regardless. But where both arms end in one, as when a search steps to the left or to the right
//! child, the address is selected and one load is left, unless [`super::links`] can load both.

use super::links::Links;
use super::recurrence::{Selected, condition_delay, follows_from};
use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::cost;
use crate::limits::flatten::{MISSES_PER_RARE_OUTCOME, SELECTED_PARAMETERS, SPECULATED_INSTRUCTIONS};
use smallvec::SmallVec;
use weft_ir::{Access, Block, Builder, Edge, Function, Op, Symbols, Terminator, Value};

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    /// None if the branch's edge leads straight to the join.
    block: Option<Block>,
    into_join: Edge,
    cycles: u32,
    /// The block's last instruction, if that is a load.
    load: Option<Value>,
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

    fn loads(&self) -> Option<(Value, Value)> {
        self.if_true.load.zip(self.if_false.load)
    }

    /// Whether each arm has a load, and the two go to the same parameters, or else neither has one.
    fn are_loads_paired(&self, func: &Function) -> bool {
        let Some((one, other)) = self.loads() else { return self.if_true.load == self.if_false.load };
        self.alternatives(func).all(|(if_true, if_false)| (if_true == one) == (if_false == other))
            && func.ty(one) == func.ty(other)
    }

    /// Whether the loaded value leads to the next iteration's address. Elsewhere, a load that waits for a select would
    /// hold up more than it saves.
    fn follows_links(&self, func: &Function, symbols: &Symbols, load: Value) -> bool {
        let join = func.target(self.if_true.into_join);
        let mut passed = func.parameters(join).iter().zip(func.arguments(self.if_true.into_join));
        passed.any(|(&parameter, argument)| argument == load && follows_from(func, symbols, load, parameter))
    }
}

/// The way along `edge`, through the target if that could run regardless.
fn arm(func: &Function, edge: Edge) -> Arm {
    arm_through_block(func, edge).unwrap_or(Arm { block: None, into_join: edge, cycles: 0, load: None })
}

fn arm_through_block(func: &Function, edge: Edge) -> Option<Arm> {
    let block = func.target(edge);
    if func.incoming(block).len() != 1 || !func.parameters(block).is_empty() {
        return None;
    }
    let Terminator::Jump(into_join) = func.terminator(block) else { return None };

    let branch = func.end_of(func.source(edge));
    // A sanitizer must know which of the two loads runs.
    let is_plain_load =
        |&value: &Value| func.op(value) == Op::Load && !func.has_effect(value) && !func.watches_accesses();
    let load = func.previous(func.end_of(block)).filter(is_plain_load);
    let work = func.instructions(block).take_while(|&value| !func.op(value).is_terminator() && Some(value) != load);
    let mut cycles = 0;
    for (index, value) in work.enumerate() {
        if index == SPECULATED_INSTRUCTIONS || !may_speculate(func, value, branch) {
            return None;
        }
        cycles += cost::cycles(func, value);
    }
    Some(Arm { block: Some(block), into_join, cycles, load })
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
    candidate_between(func, condition, [if_true, if_false], func.probability(if_true))
}

/// `chance` is that of a true condition.
fn candidate_between(
    func: &Function,
    condition: Value,
    [if_true, if_false]: [Edge; 2],
    chance: f32,
) -> Option<Candidate> {
    let diamond = Diamond { condition, if_true: arm(func, if_true), if_false: arm(func, if_false) };
    let join = func.target(diamond.if_true.into_join);
    if join != func.target(diamond.if_false.into_join) || func.parameters(join).len() > SELECTED_PARAMETERS {
        return None;
    }
    if !diamond.are_loads_paired(func) {
        return None;
    }

    let mut select_cycles = 0.0;
    for (one, other) in diamond.alternatives(func) {
        select_cycles += cost::select_cycles(func, condition, one, other)?;
    }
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
    if diamond.loads().is_some() && !returns_to_loop(func, block, diamond.if_true.into_join) {
        return None;
    }
    Some([diamond.if_true.into_join, diamond.if_false.into_join])
}

/// Whether the join that the edge leads to closes a cycle round `block`, as far as the blocks' numbers tell.
fn returns_to_loop(func: &Function, block: Block, into_join: Edge) -> bool {
    let join = func.target(into_join);
    join <= block || func.outgoing(join).iter().any(|&edge| func.target(edge) <= block)
}

/// Whether a branch between these two ways, which may start in different blocks, would become selects.
pub fn would_convert(func: &Function, cx: &Context<'_>, condition: Value, ways: [Edge; 2], chance: f32) -> bool {
    candidate_between(func, condition, ways, chance).is_some_and(|candidate| judge(func, cx, &candidate).is_ok())
}

enum Refusal {
    /// The arms end in loads that are no step of a search.
    Loads,
    Stall,
}

fn judge(func: &Function, cx: &Context<'_>, candidate: &Candidate) -> Result<(), Refusal> {
    let diamond = &candidate.diamond;
    if diamond.if_true.load.is_some_and(|load| !diamond.follows_links(func, cx.symbols, load)) {
        return Err(Refusal::Loads);
    }
    if !cx.favours_size(func) && stall_cycles(func, cx.symbols, candidate) > candidate.saved_cycles {
        return Err(Refusal::Stall);
    }
    Ok(())
}

/// Whether one way from the block's branch is `into_join`, and the other only selects what goes there, as in a clamp.
pub fn encloses_select(func: &Function, block: Block, into_join: Edge) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = func.terminator(block) else { return false };
    let only_selects = |inner: Block| {
        func.incoming(inner).len() == 1
            && func.first(inner) == func.previous(func.end_of(inner))
            && selectable_edges(func, inner).is_some_and(|[edge, _]| func.target(edge) == func.target(into_join))
    };
    let leads_there = |own: Arm| own.into_join == into_join && own.load.is_none();
    let encloses = |own, other| leads_there(arm(func, own)) && only_selects(func.target(other));
    encloses(if_true, if_false) || encloses(if_false, if_true)
}

/// Returns whether the block's branch became selects.
pub fn convert(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some(candidate) = candidate(func, block) else { return false };
    let branch = func.end_of(block);
    match judge(func, cx, &candidate) {
        Ok(()) if cx.spend("selects") => {}
        Err(Refusal::Stall) => {
            let reason = "branch kept: the next iteration would wait for a select";
            cx.remark_missed(func.location(branch), || reason.into());
            return false;
        }
        Ok(()) | Err(Refusal::Loads) => return false,
    }

    let diamond = candidate.diamond;
    if let Some((one, other)) = diamond.loads()
        && let Some(links) = Links::of(func, one, other)
        && !cx.favours_size(func)
    {
        let both = links.add_guard(func, branch);
        load_both_and_select(&mut Builder::at_end(func, both, func.location(branch)), &diamond);
        return true;
    }

    let join = func.target(diamond.if_true.into_join);
    let arm_blocks = [diamond.if_true.block, diamond.if_false.block];
    for arm in arm_blocks.into_iter().flatten() {
        speculate(func, arm, branch);
    }
    if let Some((one, other)) = diamond.loads() {
        merge_loads(&mut Builder::before(func, branch), diamond.condition, one, other);
    }

    let alternatives: SmallVec<[(Value, Value); 8]> = diamond.alternatives(func).collect();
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

/// Writes a second way to the join, for arms that hold nothing but their loads.
fn load_both_and_select(builder: &mut Builder<'_>, diamond: &Diamond) {
    let (one, other) = diamond.loads().expect("a load in each arm");
    let copies = [one, other].map(|load| builder.emit(builder.instruction(load), &[builder.operand(load, 0)]));

    let alternatives: SmallVec<[(Value, Value); 8]> = diamond.alternatives(builder).collect();
    let mut arguments: SmallVec<[Value; 8]> = SmallVec::new();
    for pair in alternatives {
        let (if_true, if_false) = if pair == (one, other) { copies.into() } else { pair };
        arguments.push(emit_select(builder, diamond.condition, if_true, if_false));
    }
    builder.jump(builder.target(diamond.if_true.into_join), &arguments);
}

/// Replaces two loads by one, from the address that the condition selects.
fn merge_loads(builder: &mut Builder<'_>, condition: Value, if_true: Value, if_false: Value) {
    let offset = builder.offset(if_true).min(builder.offset(if_false));
    let [one, other] = [if_true, if_false].map(|load| {
        let rest = i64::from(builder.offset(load)) - i64::from(offset);
        builder.with_immediate(Op::PtrAdd, builder.operand(load, 0), rest)
    });
    let pointer = builder.select(condition, one, other);

    let tag = builder.access(if_true).tag.union(builder.access(if_false).tag);
    let merged = builder.load(builder.ty(if_true), pointer, offset, Access { volatile: false, tag });
    builder.replace(if_true, merged);
    builder.replace(if_false, merged);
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
