//! Loop rotation, also known as loop inversion: turns `while (c) body` into `if (c) do body while (c)`.
//!
//! ```text
//!     jump head(0)                       %enters = slt 0, %n
//! head(%i):                              br %enters, body(0), done
//!     %more = slt %i, %n       =>    body(%i):
//!     br %more, body, done               %next = add %i, 1
//! body:                                  %more = slt %next, %n
//!     %next = add %i, 1                  br %more, body(%next), done
//!     jump head(%next)
//! ```
//!
//! The header's test is copied to the way in. Each iteration then ends in one branch instead of starting with one and
//! ending in a jump, and the body is known to run, which is what lets loads be hoisted from it.

use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::limits::loops::{ROTATED_HEADER_SIZE, ROTATION_CYCLES_SAVED, ROTATION_FREE_SIZE};
use weft_ir::{Block, Edge, Function, Loop, Op};

struct Rotation {
    entry: Edge,
    header: Block,
    /// Copied along with the header.
    second_test: Option<Block>,
}

pub fn rotate_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };
    let mut rotations = Vec::new();
    for of in nest.inner_first().filter(|&of| is_tested_at_top(func, &nest, of)) {
        match plan(func, cx, &nest, of) {
            Ok(rotation) if cx.spend("rotated") => rotations.push(rotation),
            Ok(_) => {}
            Err(reason) => {
                let location = func.location(func.end_of(nest.loops.header(of)));
                cx.remark_missed(location, || format!("not rotated: {reason}"));
            }
        }
    }
    if rotations.is_empty() {
        return Changed::Nothing;
    }

    let mut copier = Copier::new(func);
    for rotation in &rotations {
        rotate(&mut copier, rotation);
    }
    copier.finish(cx);
    Changed::Graph
}

/// Takes the copy's size from the allowance, or gives the reason against it.
fn plan(func: &Function, cx: &mut Context<'_>, nest: &Nest, of: Loop) -> Result<Rotation, &'static str> {
    let header = nest.loops.header(of);
    let frequency = || cx.analyses.frequencies(func).of(header);
    let pays = |size: u32| {
        let growth = size.saturating_sub(ROTATION_FREE_SIZE);
        growth == 0
            || size <= ROTATED_HEADER_SIZE && growth as f32 <= cx.rate(func).worth(ROTATION_CYCLES_SAVED, frequency())
    };

    let mut size = cost::block_size(func, header);
    if !pays(size) {
        return Err("the test is too large to copy");
    }
    if !may_copy_block(func, cx.symbols, header) {
        return Err("the test must not be copied");
    }

    let second_test = second_test(func, nest, of).filter(|&block| pays(size + cost::block_size(func, block)));
    size += second_test.map_or(0, |block| cost::block_size(func, block));
    if !cx.allowance.take(func, size) {
        return Err("the function has used up its allowance");
    }
    Ok(Rotation { entry: nest.entry(of), header, second_test })
}

fn rotate(copier: &mut Copier<'_>, rotation: &Rotation) {
    let guard = copier.copy(rotation.header);
    copier.lead(rotation.entry, guard);

    if let Some(second_test) = rotation.second_test {
        let second_guard = copier.copy(second_test);
        let func = copier.func();
        let onward = func.outgoing(guard).iter().find(|&&edge| func.target(edge) == second_test);
        copier.lead(*onward.expect("the header leads to the second test"), second_guard);
    }
}

/// The block that a two-way block goes on to within the loop, if its other way leaves.
fn continuation(func: &Function, nest: &Nest, of: Loop, block: Block) -> Option<Block> {
    let &[first, second] = func.outgoing(block) else { return None };
    match (nest.loops.contains(of, func.target(first)), nest.loops.contains(of, func.target(second))) {
        (true, false) => Some(func.target(first)),
        (false, true) => Some(func.target(second)),
        _ => None,
    }
}

/// The block after the header, if it holds only the other half of a condition such as `i < n && i < m`.
fn second_test(func: &Function, nest: &Nest, of: Loop) -> Option<Block> {
    let header = nest.loops.header(of);
    let block = continuation(func, nest, of, header)?;
    let test = func.first(block)?;
    let end = func.end_of(block);

    let is_bare_test = func.op(test).is_test() && func.next(test) == Some(end) && func.op(end) == Op::Branch;
    let is_second = func.incoming(block).len() == 1 && continuation(func, nest, of, block)? != header;
    if is_bare_test && is_second { Some(block) } else { None }
}

/// Whether the header may leave the loop, and the latches do not all do so already.
fn is_tested_at_top(func: &Function, nest: &Nest, of: Loop) -> bool {
    let may_leave = |block| func.outgoing(block).iter().any(|&edge| !nest.loops.contains(of, func.target(edge)));
    let is_tested_at_bottom = || nest.back_edges(func, of).all(|edge| may_leave(latch_of(func, edge)));
    continuation(func, nest, of, nest.loops.header(of)).is_some() && !is_tested_at_bottom()
}

/// The source of a back edge. One that holds nothing belongs to the block before it.
fn latch_of(func: &Function, back_edge: Edge) -> Block {
    let latch = func.source(back_edge);
    let is_empty = func.first(latch).is_some_and(|first| func.op(first) == Op::Jump);
    match *func.incoming(latch) {
        [before] if is_empty => func.source(before),
        _ => latch,
    }
}
