//! Loop deletion: removes a loop of one block that is sure to end, has no effect, and leaves nothing that is used.
//!
//! ```text
//!     jump head(0)
//! head(%i):                          =>        jump done
//!     %next = add %i, 1
//!     %more = ult %next, %n
//!     br %more, head(%next), done
//! ```

use super::evolution::Evolution;
use super::nest::{Nest, SingleBlockLoop};
use crate::changed::Changed;
use crate::context::Context;
use weft_ir::Function;

pub fn delete_empty_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !SingleBlockLoop::all(func).any(|body| is_idle(func, body)) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut empty = Vec::new();
    for of in nest.innermost() {
        if let &[block] = nest.loops.blocks(of)
            && let Some(body) = SingleBlockLoop::of(func, block)
            && is_idle(func, body)
            && (Evolution { func, nest: &nest, of }).iterations().is_some()
            && body.is_closed(func, &cx.analyses.use_counts(func))
            && cx.spend("empty loops")
        {
            empty.push((nest.entry(of), body));
        }
    }
    if empty.is_empty() {
        return Changed::Nothing;
    }

    for (entry, body) in empty {
        body.skip(func, entry);
    }
    func.remove_unreachable_blocks();
    Changed::Graph
}

/// Whether its only effect is its branch.
fn is_idle(func: &Function, body: SingleBlockLoop) -> bool {
    func.instructions(body.block).find(|&value| func.has_effect(value)) == func.last(body.block)
}
