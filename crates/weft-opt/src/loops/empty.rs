//! Deletes a loop of one block that is sure to end, has no effect, and leaves nothing that is used.

use super::linear::Linear;
use super::nest::{Nest, is_closed, loops_on_itself, skip};
use super::rounds::Rounds;
use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Edge, Function};

pub fn delete_empty_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.blocks().any(|block| is_idle(func, block)) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let (uses, mut empty): (_, Vec<(Edge, Edge)>) = (cx.analyses.use_counts(func), Vec::new());
    for of in nest.inner_first() {
        if let &[block] = nest.loops.blocks(of)
            && let Some(exit) = nest.exits(func, of).next()
            && is_idle(func, block)
            && Rounds::of(&Linear { func, nest: &nest, of }).is_some()
            && is_closed(func, &uses, exit)
            && cx.spend("empty loops")
        {
            empty.push((nest.entry(of), exit));
        }
    }
    empty.into_iter().for_each(|(entry, exit)| skip(func, entry, exit));
    Changed::Graph.only_if(func.remove_unreachable_blocks())
}

fn is_idle(func: &Function, block: Block) -> bool {
    loops_on_itself(func, block) && func.instructions(block).find(|&value| func.has_effect(value)) == func.last(block)
}
