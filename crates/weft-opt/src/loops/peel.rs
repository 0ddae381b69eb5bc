//! Loop peeling: a hot loop that was measured to end mostly after one iteration runs that one ahead of the loop.
//!
//! ```text
//!     jump head(0)                       ...body for 0...
//! head(%i):                              br %more, head(1), done
//!     ...body for %i...         =>   head(%i):
//!     br %more, head(%next), done        ...body for %i...
//!                                        br %more, head(%next), done
//! ```
//!
//! The copy knows the first values of the loop's variables, and skips all that later passes put before the loop.

use super::nest::Nest;
use crate::changed::Changed;
use crate::context::Context;
use crate::copier::{Copier, may_copy_block};
use crate::cost;
use crate::limits::profile::{PEELED_SIZE, PEELED_TRIP_COUNT, PEELING_CYCLES_SAVED};
use weft_ir::{Function, Loop};

pub fn peel_short_loops(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    if !func.profile().is_some_and(|profile| profile.is_hot()) {
        return Changed::Nothing;
    }
    let Some(nest) = Nest::prepare(func, cx) else { return Changed::Nothing };

    let mut chosen = Vec::new();
    for of in nest.innermost() {
        let Some(trip_count) = cx.measured_trip_count(func, nest.entry(of)) else { continue };
        if trip_count >= PEELED_TRIP_COUNT {
            continue;
        }
        let location = func.location(func.end_of(nest.loops.header(of)));
        match judge(func, cx, &nest, of) {
            Ok(()) if cx.spend("loops peeled") => {
                cx.remark(location, || format!("peeled the first of {trip_count:.1} iterations"));
                chosen.push(of);
            }
            Ok(()) => {}
            Err(reason) => cx.remark_missed(location, || format!("not peeled: {reason}")),
        }
    }
    if chosen.is_empty() {
        return Changed::Nothing;
    }

    let mut copier = Copier::new(func);
    for of in chosen {
        let copies = copier.copy_loop_body(nest.loops.blocks(of));
        copier.lead(nest.entry(of), copies[0]);
    }
    copier.finish(cx);
    Changed::Graph
}

/// Takes the growth from the allowance, or gives the reason against it.
fn judge(func: &Function, cx: &mut Context<'_>, nest: &Nest, of: Loop) -> Result<(), &'static str> {
    let blocks = nest.loops.blocks(of);
    let size: u32 = blocks.iter().map(|&block| cost::block_size(func, block)).sum();
    let entries = cx.analyses.frequencies(func).of(nest.preheader(func, of));
    if size > PEELED_SIZE || size as f32 > cx.rate(func).worth(PEELING_CYCLES_SAVED, entries) {
        return Err("it would not pay");
    }
    if !blocks.iter().all(|&block| may_copy_block(func, cx.symbols, block)) {
        return Err("the body must not be copied");
    }
    if !cx.allowance.take(func, size) {
        return Err("the function has used up its allowance");
    }
    Ok(())
}
