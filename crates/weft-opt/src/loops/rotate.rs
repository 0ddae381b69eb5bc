//! Turns `while (c) body` into `if (c) do body while (c)`.
//!
//! The header's test is copied to the way in. Each round then ends in one branch instead of starting with
//! one and ending in a jump, and the body is known to run, which is what lets loads be hoisted from it.

use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy};
use crate::cost;
use weft_ir::{Block, Function, Loop, Op};

/// The largest header that is copied, in instructions.
const LARGEST_HEADER: u32 = 16;
/// The same where size matters: a test this small usually folds away on the way in.
const LARGEST_COLD_HEADER: u32 = 2;
const COLD_FREQUENCY: f32 = 0.001;

pub fn rotate_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let frequencies = cx.analyses.frequencies(func);
    let mut chosen = Vec::new();
    for each in nest.inner_first() {
        if !is_tested_at_top(func, &nest, each) {
            continue;
        }
        let header = nest.loops.header(each);
        let is_cold = cx.favours_size(func) || frequencies.of(header) < COLD_FREQUENCY;
        let second = second_test(func, &nest, each).filter(|_| !is_cold);
        let size = cost::block_size(func, header) + second.map_or(0, |block| cost::block_size(func, block));
        if size <= if is_cold { LARGEST_COLD_HEADER } else { LARGEST_HEADER }
            && func.instructions(header).all(|value| may_copy(func, cx.symbols, value))
            && cx.allowance.take(func, size)
            && cx.spend("rotated")
        {
            chosen.push((nest.entry(each), header, second));
        }
    }
    if chosen.is_empty() {
        return Changed::Nothing;
    }
    let mut copier = Copier::new(func);
    for &(entry, header, second) in &chosen {
        let guard = copier.copy(header);
        copier.lead(entry, guard);
        if let Some(second) = second {
            let (copy, func) = (copier.copy(second), copier.func());
            let onward = func.outgoing(guard).iter().find(|&&edge| func.target(edge) == second);
            copier.lead(*onward.expect("the header leads to the second test"), copy);
        }
    }
    copier.finish(cx);
    Changed::Graph
}

/// The block after the header, if it holds only the other half of a condition such as `i < n && i < m`.
fn second_test(func: &Function, nest: &Nest, of: Loop) -> Option<Block> {
    let (header, stays) = (nest.loops.header(of), |&block: &Block| nest.loops.contains(of, block));
    let successors = |block| func.outgoing(block).iter().map(|&edge| func.target(edge));
    let second = successors(header).find(stays).filter(|&block| func.incoming(block).len() == 1)?;
    let is_bare =
        matches!(func.first(second), Some(test) if func.op(test).is_test() && func.next(test) == func.last(second));
    let leaves = func.op(func.end_of(second)) == Op::Branch && successors(second).filter(stays).count() == 1;
    (is_bare && leaves && successors(second).all(|block| block != header)).then_some(second)
}

/// Whether the header may leave the loop, and the latches do not all do so already.
fn is_tested_at_top(func: &Function, nest: &Nest, of: Loop) -> bool {
    let stays = |edge| nest.loops.contains(of, func.target(edge));
    let tested_at_bottom = nest.back_edges(func, of).all(|mut edge| {
        // A latch that holds nothing belongs to the test before it.
        let latch = func.source(edge);
        if let (&[before], Some(Op::Jump)) = (func.incoming(latch), func.first(latch).map(|first| func.op(first))) {
            edge = before;
        }
        !func.outgoing(func.source(edge)).iter().copied().all(stays)
    });
    !tested_at_bottom && matches!(*func.outgoing(nest.loops.header(of)), [one, other] if stays(one) != stays(other))
}
