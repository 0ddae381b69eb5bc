//! Fewer blocks: joins straight lines, and leads edges past blocks that hold only a jump.

use super::branches::sole_argument;
use crate::context::Context;
use weft_ir::{Block, Dominators, Function, Op, Terminator, Value};

/// How many arguments may be added in all to lead several edges past one block.
const MOST_NEW_ARGUMENTS: usize = 32;
/// A join with more edges than this is not searched for a back edge, and keeps the joins before it.
const MOST_EDGES_EXAMINED: usize = 64;

/// `dominators` may date from before edges were deleted. Returns whether anything changed.
pub fn tidy_blocks(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators) -> bool {
    let mut changed = false;
    for &block in &dominators.order()[1..] {
        changed |= !func.parameters(block).is_empty() && drop_needless_parameters(func, cx, dominators, block);
    }
    for &block in dominators.order() {
        while !func.is_removed(block)
            && let Terminator::Jump(edge) = func.terminator(block)
            && func.incoming(func.target(edge)).len() == 1
            && cx.spend("merged blocks")
        {
            func.merge_along(edge);
            changed = true;
        }
    }
    // Backward, so that an edge is led once to the end of a chain and not to each link.
    let mut arguments = Vec::new();
    for &block in dominators.order()[1..].iter().rev() {
        if !func.is_removed(block) && can_bypass(func, dominators, block) && cx.spend("bypassed blocks") {
            bypass(func, block, &mut arguments);
            changed = true;
        }
    }
    changed
}

/// Those of loop headers show only once the loop's body has been simplified.
fn drop_needless_parameters(func: &mut Function, cx: &mut Context<'_>, dominators: &Dominators, block: Block) -> bool {
    let mut replaced = false;
    for index in 0..func.parameters(block).len() {
        let parameter = func.parameters(block)[index];
        if let Some(sole) =
            sole_argument(func, dominators, block, parameter).filter(|_| cx.spend("needless parameters"))
        {
            func.replace(parameter, sole);
            replaced = true;
        }
    }
    if replaced {
        func.retain_parameters(block, |_| true);
    }
    replaced
}

fn can_bypass(func: &Function, dominators: &Dominators, block: Block) -> bool {
    if func.first(block).is_none_or(|first| func.op(first) != Op::Jump) || func.is_landing(block) {
        return false;
    }
    let (onward, ways_in) = (func.outgoing(block)[0], func.incoming(block).len());
    let (target, parameters) = (func.target(onward), func.parameters(block).len());
    if target == block {
        return false;
    } else if ways_in == 1 && parameters == 0 {
        return true;
    }
    // Before a cycle, the block may dominate uses of its parameters; and a loop keeps its one entry and latch.
    let retreats = |&edge: &_| dominators.order_index(func.source(edge)) >= dominators.order_index(target);
    let added = func.parameters(target).len().saturating_sub(parameters) * ways_in.saturating_sub(1);
    let others = func.incoming(target);
    added <= MOST_NEW_ARGUMENTS && (2..=MOST_EDGES_EXAMINED).contains(&others.len()) && !others.iter().any(retreats)
}

fn bypass(func: &mut Function, block: Block, arguments: &mut Vec<Value>) {
    let onward = func.outgoing(block)[0];
    while let Some(&edge) = func.incoming(block).last() {
        let through = |value| if func.block_of(value) == Some(block) { func.argument_for(edge, value) } else { value };
        arguments.clear();
        arguments.extend(func.arguments(onward).map(through));
        func.redirect(edge, func.target(onward), arguments);
    }
    func.remove_block(block);
}
