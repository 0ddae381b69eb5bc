//! Runs both arms of a branch and selects their results, where that costs less than guessing wrong.

use super::speculate::{may_speculate, speculate};
use crate::context::Context;
use crate::cost;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Class, Edge, Function, Op, Terminator, Value};

const LONGEST_ARM: usize = 6;
/// Past this many parameters, a join is not examined.
const WIDEST_JOIN: usize = 64;

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    block: Option<Block>,
    into_join: Edge,
    cycles: u32,
}

/// The way along `edge`, through the target if that could run regardless.
fn arm(func: &Function, edge: Edge) -> Arm {
    let block = func.target(edge);
    let through = || {
        let (&[_], &[], Terminator::Jump(into_join)) =
            (func.incoming(block), func.parameters(block), func.terminator(block))
        else {
            return None;
        };
        let branch = func.end_of(func.source(edge));
        let mut cycles = 0;
        for (index, value) in func.instructions(block).enumerate() {
            match func.op(value).class() {
                Class::Terminator => {}
                _ if index < LONGEST_ARM && may_speculate(func, value, branch) => cycles += cost::cycles(func, value),
                _ => return None,
            }
        }
        Some(Arm { block: Some(block), into_join, cycles })
    };
    through().unwrap_or(Arm { block: None, into_join: edge, cycles: 0 })
}

/// The two ways from the block's branch to their join, if selecting would be better than branching.
fn diamond(func: &Function, block: Block) -> Option<[Arm; 2]> {
    let Terminator::Branch { condition, if_true, if_false } = func.terminator(block) else { return None };
    let arms = [arm(func, if_true), arm(func, if_false)];
    let join = func.target(arms[0].into_join);
    (join == func.target(arms[1].into_join) && func.parameters(join).len() <= WIDEST_JOIN).then_some(())?;
    let pairs = func.arguments(arms[0].into_join).zip(func.arguments(arms[1].into_join));
    let selects = pairs.map(|pair| cost::select_cycles(func, condition, pair.0, pair.1)).sum::<Option<f32>>()?;
    let taken = func.probability(if_true);
    let wasted = arms[0].cycles as f32 * (1.0 - taken) + arms[1].cycles as f32 * taken;
    let costs = &func.target.costs;
    let saved = costs.predicted_branch + costs.misprediction * taken.min(1.0 - taken) * 0.75;
    (selects + wasted <= saved).then_some(arms)
}

/// The two edges into the join, if the block's branch would become a selection.
pub fn selectable_edges(func: &Function, block: Block) -> Option<[Edge; 2]> {
    diamond(func, block).map(|arms| arms.map(|arm| arm.into_join))
}

/// Whether one way from the block's branch is `into_join`, and the other only selects what goes there, as in a clamp.
pub fn encloses_selection(func: &Function, block: Block, into_join: Edge) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = func.terminator(block) else { return false };
    [(if_true, if_false), (if_false, if_true)].into_iter().any(|(own, other)| {
        let inner = func.target(other);
        arm(func, own).into_join == into_join
            && func.incoming(inner).len() == 1
            && func.first(inner) == func.previous(func.end_of(inner))
            && selectable_edges(func, inner).is_some_and(|edges| func.target(edges[0]) == func.target(into_join))
    })
}

/// Returns whether the block's branch became a jump.
pub fn convert(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Some(arms) = diamond(func, block).filter(|_| cx.spend("selects")) else { return false };
    let (condition, if_true) = (func.operand(func.end_of(block), 0), func.outgoing(block)[0]);
    let join = func.target(arms[0].into_join);
    let pairs: SmallVec<[(Value, Value); 8]> =
        func.arguments(arms[0].into_join).zip(func.arguments(arms[1].into_join)).collect();
    let end = func.end_of(block);
    arms.iter().filter_map(|arm| arm.block).for_each(|arm| speculate(func, arm, end));
    let mut builder = Builder::before(func, end);
    let choose = |(if_true, if_false)| match () {
        _ if if_true == if_false || builder.op(if_false) == Op::Undef => if_true,
        _ if builder.op(if_true) == Op::Undef => if_false,
        _ => builder.select(condition, if_true, if_false),
    };
    let arguments: SmallVec<[Value; 8]> = pairs.into_iter().map(choose).collect();
    func.redirect(if_true, join, &arguments);
    func.replace_branch_with_jump(if_true);
    arms.iter().filter_map(|arm| arm.block).for_each(|arm| func.remove_block(arm));
    if func.incoming(join).len() == 1 && join != block {
        func.merge_along(if_true);
    }
    true
}
