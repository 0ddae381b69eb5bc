//! Drops the branches that only say what cannot happen, once the ranges have learnt from them.

use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Edge, Function, Op, Terminator};

pub fn drop_impossible_branches(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let leads_nowhere =
        |edge: Edge| func.first(func.target(edge)).is_some_and(|first| func.op(first) == Op::Unreachable);
    let only_way = |block| match func.terminator(block) {
        Terminator::Branch { if_true, if_false, .. } if leads_nowhere(if_true) => Some(if_false),
        Terminator::Branch { if_true, if_false, .. } if leads_nowhere(if_false) => Some(if_true),
        _ => None,
    };
    let taken: Vec<Edge> = func.blocks().filter_map(only_way).filter(|_| cx.spend("impossible branches")).collect();
    taken.iter().for_each(|&edge| func.replace_branch_with_jump(edge));
    Changed::Graph.only_if(!taken.is_empty())
}
