//! If-conversion and its kin: passes that remove short branches.
//!
//! | File | From | To |
//! |---|---|---|
//! | `chains` | Many tests of one value | A switch |
//! | `conditions` | The two branches of `a && b` | One |
//! | `three_way` | Less, else greater, else equal | Equal, else a choice that `select` takes |
//! | `arms` | The same work in both arms | That work once |
//! | `select` | Small arms | A `select`, unless `recurrence` finds that the loop would wait for it |
//! | `links` | Arms that load neighbouring members | Both loads, ahead of a `select` |
//! | `loop_bounds` | A loop that starts by choosing its bound | A `select`, ahead of the loop passes |
//!
//! One walk in reverse postorder. After each change the block is tried again, and then the branch that leads to it, so
//! nested conditions flatten from the inside. Every step looks at a bounded amount.

mod arms;
mod bounds;
mod chains;
mod conditions;
mod links;
mod loop_bounds;
mod recurrence;
mod select;
mod speculate;
mod three_way;

pub use loop_bounds::select_loop_bounds;
pub use select::{encloses_select, selectable_edges};

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Function, Op, reverse_postorder};

pub fn if_convert(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut has_changed = func.remove_unreachable_blocks();
    for mut block in reverse_postorder(func) {
        while !func.is_removed(block) && flatten(func, cx, block) {
            has_changed = true;
            let &[edge] = func.incoming(block) else { break };
            block = func.source(edge);
        }
    }
    Changed::Graph.only_if(has_changed)
}

/// Works on the block's branch until nothing more applies. Returns whether anything did.
fn flatten(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    if func.op(func.end_of(block)) != Op::Branch {
        return false;
    }
    if chains::make_switch(func, cx, block) {
        return true;
    }

    let mut has_changed = three_way::test_equality_first(func, cx, block);
    loop {
        if !conditions::merge(func, cx, block) {
            let has_shared = arms::share(func, cx, block);
            let has_converted = select::convert(func, cx, block);
            if !has_shared && !has_converted {
                return has_changed;
            }
        }
        has_changed = true;
    }
}
