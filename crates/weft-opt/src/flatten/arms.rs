//! Work that both arms of a branch do is done once: code hoisting before the branch, and store sinking after it.
//!
//! ```text
//!     br %c, one, other                      %v = load.i32 %p
//! one:                                       br %c, one, other
//!     %v = load.i32 %p                   one:
//!     store %q, %v                           jump join(%v)
//!     jump join                   =>     other:
//! other:                                     %n = add %v, 1
//!     %w = load.i32 %p                       jump join(%n)
//!     %n = add %w, 1                     join(%stored):
//!     store %q, %n                           store %q, %stored
//!     jump join
//! ```
//!
//! What is left of the arms can then often become a `select`.

use crate::context::Context;
use crate::limits::flatten::TWIN_DISTANCE;
use smallvec::SmallVec;
use weft_ir::{Block, Builder, Edge, Function, Op, Position, Terminator, Type, Value};

/// Returns whether anything moved.
pub fn share(func: &mut Function, cx: &mut Context<'_>, block: Block) -> bool {
    let Terminator::Branch { if_true, if_false, .. } = func.terminator(block) else { return false };
    let arms = [func.target(if_true), func.target(if_false)];
    if !arms.iter().all(|&arm| func.incoming(arm).len() == 1 && func.parameters(arm).is_empty()) {
        return false;
    }

    let has_hoisted = hoist_twins(func, cx, block, arms);
    let has_sunk = sink_stores(func, cx, arms);
    has_hoisted || has_sunk
}

/// The arithmetic and the loads that run before any effect in the block.
fn opening(func: &Function, arm: Block) -> impl Iterator<Item = Value> + '_ {
    let quiet = func.instructions(arm).take(TWIN_DISTANCE).take_while(|&value| !func.has_effect(value));
    quiet.filter(|&value| func.op(value).is_arithmetic() || func.op(value) == Op::Load)
}

fn are_twins(func: &Function, one: Value, other: Value) -> bool {
    func.instruction(one) == func.instruction(other) && func.operands(one).eq(func.operands(other))
}

/// Whether the value is a float that the arm loads and then stores as it is.
fn is_copied_float(func: &Function, arm: Block, value: Value) -> bool {
    let stores_it = |store: Value| func.op(store) == Op::Store && func.operand(store, 1) == value;
    func.op(value) == Op::Load && func.ty(value).is_float() && func.instructions(arm).take(TWIN_DISTANCE).any(stores_it)
}

fn hoist_twins(func: &mut Function, cx: &mut Context<'_>, block: Block, [one, other]: [Block; 2]) -> bool {
    // A test is left beside the branch that it will be fused with.
    let candidates: SmallVec<[Value; TWIN_DISTANCE]> =
        opening(func, one).filter(|&value| !func.op(value).is_test()).collect();

    let mut has_hoisted = false;
    for value in candidates {
        let Some(twin) = opening(func, other).find(|&twin| are_twins(func, value, twin)) else { continue };
        // Apart, a float that one arm only copies need not go through the registers that the other computes in.
        if is_copied_float(func, one, value) != is_copied_float(func, other, twin) {
            continue;
        }
        if cx.spend("raised from both arms") {
            func.displace(value, Position::Before(func.end_of(block)));
            func.replace(twin, value);
            has_hoisted = true;
        }
    }
    has_hoisted
}

/// A store that ends a short arm and is its only effect.
#[derive(Clone, Copy)]
struct FinalStore {
    store: Value,
    pointer: Value,
    stored: Value,
    /// The arm's jump.
    edge: Edge,
}

fn final_store(func: &Function, arm: Block) -> Option<FinalStore> {
    let Terminator::Jump(edge) = func.terminator(arm) else { return None };
    let store = func.previous(func.end_of(arm))?;
    if func.op(store) != Op::Store || func.access(store).volatile {
        return None;
    }

    let first_effect = func.instructions(arm).take(TWIN_DISTANCE).find(|&value| func.has_effect(value));
    let (pointer, stored) = func.operand_pair(store);
    if first_effect == Some(store) { Some(FinalStore { store, pointer, stored, edge }) } else { None }
}

/// Merges two final stores to one place, in a block of their own before the join.
fn sink_stores(func: &mut Function, cx: &mut Context<'_>, arms: [Block; 2]) -> bool {
    let Some(one) = final_store(func, arms[0]) else { return false };
    let Some(other) = final_store(func, arms[1]) else { return false };
    let join = func.target(one.edge);
    let instruction = func.instruction(one.store);
    let location = func.location(one.store);
    let are_alike = join == func.target(other.edge)
        && instruction == func.instruction(other.store)
        && one.pointer == other.pointer
        && func.ty(one.stored) == func.ty(other.stored);
    if !are_alike || !cx.spend("stores merged") {
        return false;
    }

    // The new block takes the join's arguments, and the value to store.
    let middle = func.add_block();
    let types: Vec<Type> = func.arguments(one.edge).map(|argument| func.ty(argument)).collect();
    let passed_on: Vec<Value> = types.into_iter().map(|ty| func.add_parameter(middle, ty)).collect();
    let stored = func.add_parameter(middle, func.ty(one.stored));
    for arm in [one, other] {
        let arguments: Vec<Value> = func.arguments(arm.edge).chain([arm.stored]).collect();
        func.redirect(arm.edge, middle, &arguments);
        func.remove(arm.store);
    }

    let mut builder = Builder::at_end(func, middle, location);
    let merged = builder.emit(instruction, &[one.pointer, stored]);
    builder.mark_displaced(merged);
    let onward = builder.jump(join, &passed_on);
    if func.incoming(join).len() == 1 {
        func.merge_along(onward);
    }
    true
}
