//! Drops the branches that only say what cannot happen, once the ranges have learnt from them.
//!
//! ```text
//! b0: br %c, b1, b2           =>    b0: jump b2
//! b1: unreachable
//! ```

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Block, Edge, Function, Op};

pub fn drop_impossible_branches(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let mut taken: Vec<Edge> = func.blocks().filter_map(|block| only_possible_edge(func, block)).collect();
    taken.retain(|_| cx.spend("impossible branches"));
    for &edge in &taken {
        func.replace_branch_with_jump(edge);
    }
    Changed::Graph.only_if(!taken.is_empty())
}

#[inline]
fn only_possible_edge(func: &Function, block: Block) -> Option<Edge> {
    let &[if_true, if_false] = func.outgoing(block) else { return None };
    let leads_nowhere = |edge| func.first(func.target(edge)).is_some_and(|first| func.op(first) == Op::Unreachable);
    if func.op(func.end_of(block)) != Op::Branch {
        None
    } else if leads_nowhere(if_true) {
        Some(if_false)
    } else if leads_nowhere(if_false) {
        Some(if_true)
    } else {
        None
    }
}
