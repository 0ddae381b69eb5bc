//! Removes short branches: two tests become one, many a switch, and small arms a `select`.
//!
//! One walk in reverse postorder. After each change the block is tried again, and then the branch that
//! leads to it, so nested conditions flatten from the inside. Every step looks at a bounded amount.

mod arms;
mod chains;
mod conditions;
mod select;
mod speculate;

pub use select::{encloses_selection, selectable_edges};

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Function, reverse_postorder};

pub fn if_convert(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut changed = func.remove_unreachable_blocks();
    for mut block in reverse_postorder(func) {
        while !func.is_removed(block) {
            let mut progress = chains::make_switch(func, cx, block);
            while conditions::merge(func, cx, block) || arms::share(func, cx, block) | select::convert(func, cx, block)
            {
                progress = true;
            }
            changed |= progress;
            match func.incoming(block) {
                &[edge] if progress => block = func.source(edge),
                _ => break,
            }
        }
    }
    Changed::Graph.only_if(changed)
}
