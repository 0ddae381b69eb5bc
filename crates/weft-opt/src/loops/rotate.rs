//! Turns `while (c) body` into `if (c) do body while (c)`.
//!
//! The header's test is copied to the way in. Each round then ends in one branch instead of starting with
//! one and ending in a jump, and the body is known to run, which is what lets loads be hoisted from it.

use super::nest::Nest;
use crate::context::{Changed, Context};
use crate::copier::{Copier, may_copy};
use crate::cost;
use weft_ir::{Frequencies, Function, Loop, Op};

/// The largest header that is copied, in instructions.
const LARGEST_HEADER: u32 = 16;
/// The same where size matters: a test this small usually folds away on the way in.
const LARGEST_COLD_HEADER: u32 = 2;
const COLD_FREQUENCY: f32 = 0.001;

pub fn rotate_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func) else { return Changed::No };
    let frequencies = Frequencies::new(func, &nest.dominators, &nest.loops);
    let mut chosen = Vec::new();
    for each in nest.inner_first() {
        if !is_tested_at_top(func, &nest, each) {
            continue;
        }
        let header = nest.loops.header(each);
        let is_cold = cx.favours_size(func) || frequencies.of(header) < COLD_FREQUENCY;
        let size = cost::block_size(func, header);
        if size <= if is_cold { LARGEST_COLD_HEADER } else { LARGEST_HEADER }
            && func.instructions(header).all(|value| may_copy(func, cx.symbols, value))
            && cx.allowance.take(func, size)
            && cx.spend("rotated")
        {
            chosen.push((nest.entry(each), header));
        }
    }
    if chosen.is_empty() {
        return Changed::No;
    }
    let mut copier = Copier::new(func);
    for &(entry, header) in &chosen {
        let guard = copier.copy(header);
        copier.lead(entry, guard);
    }
    let arguments = copier.finish();
    cx.allowance.charge_arguments(func, arguments);
    Changed::Yes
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
