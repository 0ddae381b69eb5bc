//! Carries a float in a register from the iteration that stores it to the next, which loads it: the simplest case of
//! *predictive commoning*.
//!
//! ```text
//!     jump head(1)                           %first = load.f32 a[0]
//! head(%i):                                  jump head(1, %first)
//!     %last = load.f32 a[%i - 1]    =>   head(%i, %last):
//!     %new = fmul %last, %k                  %new = fmul %last, %k
//!     store a[%i], %new                      store a[%i], %new
//!     br %more, head(%next), done            br %more, head(%next, %new), done
//! ```
//!
//! On such a recurrence the way through memory takes longer than the arithmetic. Only loops of one block are looked at.

use super::dependence::{Dependence, StridedAccess, accessed_type};
use super::evolution::Evolution;
use super::nest::SingleBlockLoop;
use super::promote::Site;
use crate::changed::Changed;
use crate::context::Context;
use weft_ir::{Builder, Edge, Function, FunctionFlags, Op, Value};

/// A load that gives what a store wrote in the iteration before.
pub struct Carried {
    load: Value,
    store: Value,
    /// What the first iteration reads, loaded in the preheader.
    first: Value,
    entry: Edge,
    back_edge: Edge,
}

/// Adds the loop's carried loads to `found`, and loads the first value of each.
pub fn find(func: &mut Function, cx: &mut Context<'_>, site: Site<'_, '_>, found: &mut Vec<Carried>) {
    let Some(body) = SingleBlockLoop::of(func, site.nest.loops.header(site.of)) else { return };
    let is_plain_store = |writer: &Value| func.op(*writer) == Op::Store && !func.access(*writer).volatile;
    if func.flags.contains(FunctionFlags::NON_CALL_EXCEPTIONS)
        || site.nest.loops.blocks(site.of).len() > 1
        || !site.effects.writers.iter().all(is_plain_store)
        || !site.effects.writers.iter().any(|&store| accessed_type(func, store).is_float())
    {
        return;
    }

    for index in 0..site.effects.accesses.len() {
        let load = site.effects.accesses[index];
        let is_candidate = func.op(load) == Op::Load
            && func.ty(load).is_float()
            && !func.access(load).volatile
            && func.block_of(load) == Some(body.block)
            && site.effects.is_certain(load);
        if !is_candidate || !site.effects.afford(site.effects.writers.len()) {
            continue;
        }

        let evolution = Evolution { func, nest: site.nest, of: site.of };
        let Some(read) = StridedAccess::of(&evolution, load) else { continue };
        let Some(store) = feeding_store(&evolution, &site, &read) else { continue };

        site.pressure.measure(func, site.of);
        if site.pressure.take_register(func, read.ty) && cx.spend("loads carried") {
            let entry = site.nest.entry(site.of);
            let access = func.access(load);
            let mut builder = Builder::before(func, func.end_of(func.source(entry)));
            let pointer = read.address.emit_start(&mut builder);
            let first = builder.load(read.ty, pointer, 0, access);
            found.push(Carried { load, store, first, entry, back_edge: body.back_edge });
        }
    }
}

/// The store that writes just what the next iteration reads, if no other store can come between.
fn feeding_store(evolution: &Evolution<'_>, site: &Site<'_, '_>, read: &StridedAccess) -> Option<Value> {
    // With a shorter stride, the store would also change what its own iteration reads.
    if read.stride.unsigned_abs() < read.size().unsigned_abs() {
        return None;
    }

    let mut feeding = None;
    for &store in &site.effects.writers {
        let write = StridedAccess::of(evolution, store)?;
        let dependence = read.dependence(&write, evolution.func, site.aliases);
        if dependence == Dependence::Distance(read.stride) && write.ty == read.ty && feeding.is_none() {
            feeding = Some(store);
        } else if dependence != Dependence::None {
            return None;
        }
    }
    feeding
}

/// Replaces each load by a parameter of its loop.
pub fn apply(func: &mut Function, found: &[Carried]) -> Changed {
    for carried in found {
        let parameter = func.add_parameter(func.target(carried.entry), func.ty(carried.load));
        func.push_argument(carried.entry, carried.first);
        func.push_argument(carried.back_edge, func.operand(carried.store, 1));
        func.replace(carried.load, parameter);
    }
    Changed::Graph.only_if(!found.is_empty())
}
