//! Fewer blocks: joins straight lines, and leads edges past blocks that hold only a jump.
//!
//! ```text
//! b0: jump b1                        b0: br %c, b3(1), b3(2)
//! b1: br %c, b2, b3(2)         =>
//! b2: jump b3(1)
//! ```

use super::parameters::sole_argument;
use crate::context::Context;
use crate::limits::scalar::{BYPASS_EDGES_EXAMINED, BYPASS_NEW_ARGUMENTS};
use smallvec::SmallVec;
use weft_ir::{Block, Dominators, Edge, Function, Instruction, Level, Op, Value};

/// `dominators` may date from before edges were deleted.
pub fn tidy_blocks(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators) {
    for &block in dominators.order() {
        while let Some(edge) = straight_line(func, block)
            && !is_stop(func, cx, block)
            && cx.spend("merged blocks")
        {
            func.merge_along(edge);
        }
    }

    // Backward, so that an edge is led once to the end of a chain and not to each link.
    for &block in dominators.order()[1..].iter().rev() {
        if holds_only_a_jump(func, block)
            && !is_stop(func, cx, block)
            && can_bypass(func, dominators, block)
            && cx.spend("bypassed blocks")
        {
            bypass(func, block);
        }
    }
}

/// Whether the block's jump is a statement that a debugger is to stop at.
fn is_stop(func: &Function, cx: &Context<'_>, block: Block) -> bool {
    cx.options.level == Level::Og && func.aux(func.end_of(block)) == Instruction::STOP
}

/// Those of loop headers show only once the loop's body has been simplified.
pub fn drop_needless_parameters(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators) {
    for &block in &dominators.order()[1..] {
        if !func.parameters(block).is_empty() {
            drop_parameters_of(func, cx, dominators, block);
        }
    }
}

fn drop_parameters_of(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators, block: Block) {
    let mut has_replaced = false;
    for index in 0..func.parameters(block).len() {
        if let Some(sole) = sole_argument(func, dominators, block, index)
            && cx.spend("needless parameters")
        {
            func.replace(func.parameters(block)[index], sole);
            has_replaced = true;
        }
    }
    if has_replaced {
        func.retain_parameters(block, |_| true);
    }
}

/// The block's jump, if it is the only way into its target.
#[inline]
fn straight_line(func: &Function, block: Block) -> Option<Edge> {
    let &[edge] = func.outgoing(block) else { return None };
    let is_only_way_in = func.incoming(func.target(edge)).len() == 1;
    (is_only_way_in && func.op(func.end_of(block)) == Op::Jump).then_some(edge)
}

#[inline]
fn holds_only_a_jump(func: &Function, block: Block) -> bool {
    func.first(block).is_some_and(|first| func.op(first) == Op::Jump)
}

fn can_bypass(func: &Function, dominators: &Dominators, block: Block) -> bool {
    let target = func.target(func.outgoing(block)[0]);
    if target == block || func.is_landing(block) {
        return false;
    }
    let ways_in = func.incoming(block).len();
    let parameters = func.parameters(block).len();
    if ways_in == 1 && parameters == 0 {
        return true;
    }

    let new_arguments = func.parameters(target).len().saturating_sub(parameters) * ways_in.saturating_sub(1);
    let ways_into_target = func.incoming(target);
    if new_arguments > BYPASS_NEW_ARGUMENTS || !(2..=BYPASS_EDGES_EXAMINED).contains(&ways_into_target.len()) {
        return false;
    }

    // Before a cycle, the block may dominate uses of its parameters; and a loop keeps its one entry and latch.
    let retreats = |&edge: &Edge| dominators.order_index(func.source(edge)) >= dominators.order_index(target);
    !ways_into_target.iter().any(retreats)
}

fn bypass(func: &mut Function, block: Block) {
    let onward = func.outgoing(block)[0];
    while let Some(&edge) = func.incoming(block).last() {
        let mut arguments: SmallVec<[Value; 8]> = SmallVec::new();
        for argument in func.arguments(onward) {
            let is_parameter = func.block_of(argument) == Some(block);
            arguments.push(if is_parameter { func.argument_for(edge, argument) } else { argument });
        }
        func.redirect(edge, func.target(onward), &arguments);
    }
    func.remove_block(block);
}
