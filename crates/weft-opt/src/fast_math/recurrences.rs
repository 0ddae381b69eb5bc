//! Regroups a sum or a product of floats that a loop carries, so that the next iteration waits for one operation only.
//!
//! ```text
//! head(%total):                           head(%total):
//!     %half = fadd %total, %a      =>         %both = fadd %a, %b
//!     %next = fadd %half, %b                  %next = fadd %total, %both
//!     br %more, head(%next), done             br %more, head(%next), done
//! ```

use crate::changed::Changed;
use crate::context::Context;
use rustc_hash::FxHashSet;
use weft_ir::{Builder, Function, Instruction, Op, Value};

/// `carried OP term`
#[derive(Clone, Copy)]
struct Link {
    op: Op,
    carried: Value,
    term: Value,
}

pub fn shorten_recurrences(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.may_reassociate_floats() {
        return Changed::Nothing;
    }
    let dominators = cx.analyses.dominators(func);
    let loops = cx.analyses.loops(func);
    let uses = cx.analyses.use_counts(func);
    let headers = loops.inner_first().map(|it| loops.header(it));
    let carried: FxHashSet<Value> = headers.flat_map(|header| func.parameters(header)).copied().collect();

    // In the order of a block, so that a long chain is taken up one link at a time.
    let mut changed = Changed::Nothing;
    for &block in dominators.order().iter().filter(|&&block| loops.of(block).is_some()) {
        let is_carried = |func: &Function, value| {
            carried.contains(&value) && func.block_of(value).and_then(|header| loops.of(header)) == loops.of(block)
        };
        for value in func.instructions(block).collect::<Vec<_>>() {
            let is_inner_link = |inner: Value| {
                uses.get(inner.as_u32() as usize) == Some(&1)
                    && func.block_of(inner) == Some(block)
                    && as_link(func, inner, |it| is_carried(func, it)).is_some()
            };
            if let Some(outer) = as_link(func, value, is_inner_link)
                && let Some(inner) = as_link(func, outer.carried, |it| is_carried(func, it))
                && (inner.op == Op::FMul) == (outer.op == Op::FMul)
                && cx.spend("shortened recurrences")
            {
                regroup(func, value, inner, outer);
                changed = Changed::Instructions;
            }
        }
    }
    changed
}

fn as_link(func: &Function, value: Value, is_carried: impl Fn(Value) -> bool) -> Option<Link> {
    let op = func.op(value);
    if !matches!(op, Op::FAdd | Op::FSub | Op::FMul) {
        return None;
    }
    let (left, right) = func.operand_pair(value);
    match (is_carried(left), is_carried(right)) {
        (true, false) => Some(Link { op, carried: left, term: right }),
        (false, true) if op != Op::FSub => Some(Link { op, carried: right, term: left }),
        _ => None,
    }
}

fn regroup(func: &mut Function, value: Value, inner: Link, outer: Link) {
    let between_terms = match inner.op {
        Op::FMul => Op::FMul,
        op if op == outer.op => Op::FAdd,
        _ => Op::FSub,
    };
    let terms = Builder::before(func, value).binary(between_terms, inner.term, outer.term);
    func.rewrite(value, Instruction::new(inner.op, func.ty(value)), &[inner.carried, terms]);
    func.remove(outer.carried);
}
