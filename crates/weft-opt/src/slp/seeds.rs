//! Where packing starts: runs of stores to adjacent places, and the accumulators of a loop.

use crate::limits::slp::{FEWEST_FLOAT_LANES, FEWEST_INTEGER_LANES};
use crate::loops::SingleBlockLoop;
use crate::memory::Based;
use weft_ir::{Function, Op, Type, Value};

/// Stores in the order of their addresses, or parameters of one block. Any part of a run may be a seed.
pub struct Run {
    pub scalars: Vec<Value>,
    pub lane: Type,
}

#[derive(Clone, Copy)]
struct Store {
    instruction: Value,
    address: Based,
    lane: Type,
    /// How many earlier stores of the block have this address.
    repetition: u32,
}

pub fn fewest_lanes(lane: Type) -> usize {
    if lane.is_float() { FEWEST_FLOAT_LANES } else { FEWEST_INTEGER_LANES }
}

/// The runs of stores come first, since memory decides the order of their lanes.
pub fn find_runs(func: &Function) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut accumulators = Vec::new();
    let mut stores = Vec::new();
    for block in func.blocks() {
        stores.clear();
        for value in func.instructions(block) {
            if func.op(value) == Op::Store {
                stores.push(value);
            }
        }
        if stores.len() >= FEWEST_FLOAT_LANES {
            add_runs_of_stores(func, &stores, &mut runs);
        }

        if func.parameters(block).len() > FEWEST_FLOAT_LANES
            && let Some(body) = SingleBlockLoop::of(func, block)
        {
            add_runs_of_accumulators(func, body, &mut accumulators);
        }
    }
    runs.append(&mut accumulators);
    runs
}

/// Stores of constants are left to `merge`.
fn as_store(func: &Function, instruction: Value) -> Option<Store> {
    let stored = func.operand(instruction, 1);
    let lane = func.ty(stored);
    if !lane.is_lane() || func.is_constant(stored) {
        return None;
    }
    Some(Store { instruction, address: Based::of(func, instruction)?, lane, repetition: 0 })
}

fn add_runs_of_stores(func: &Function, instructions: &[Value], runs: &mut Vec<Run>) {
    let stores_float = |&store: &Value| func.ty(func.operand(store, 1)).is_float();
    if instructions.len() < FEWEST_INTEGER_LANES && !instructions.iter().any(stores_float) {
        return;
    }

    // A second store to each of some places makes a second run.
    let mut stores: Vec<Store> = instructions.iter().filter_map(|&store| as_store(func, store)).collect();
    stores.sort_by_key(|store| (store.address.base, store.lane, store.address.offset));
    for index in 1..stores.len() {
        if stores[index].address == stores[index - 1].address {
            stores[index].repetition = stores[index - 1].repetition + 1;
        }
    }
    stores.sort_by_key(|store| store.repetition);

    let are_adjacent = |one: &Store, next: &Store| {
        one.lane == next.lane && one.address.distance_to(next.address) == Some(one.lane.bytes().into())
    };
    for run in stores.chunk_by(are_adjacent) {
        let lane = run[0].lane;
        if run.len() >= fewest_lanes(lane) {
            runs.push(Run { scalars: run.iter().map(|store| store.instruction).collect(), lane });
        }
    }
}

/// An accumulator is a parameter whose next value combines it with something that the loop computes.
fn add_runs_of_accumulators(func: &Function, body: SingleBlockLoop, runs: &mut Vec<Run>) {
    let is_inside = |value: Value| func.block_of(value) == Some(body.block);
    let mut accumulators = Vec::new();
    for next in func.instructions(body.block) {
        if !func.op(next).works_lanewise() || !func.ty(next).is_lane() || !func.operands(next).all(is_inside) {
            continue;
        }
        let is_accumulator =
            |&operand: &Value| func.op(operand) == Op::Param && func.argument_for(body.back_edge, operand) == next;
        accumulators.extend(func.operands(next).find(is_accumulator));
    }

    // Within one type they keep the order of their updates, which is usually that of the data.
    accumulators.sort_by_key(|&parameter| func.ty(parameter));
    for run in accumulators.chunk_by(|&one, &other| func.ty(one) == func.ty(other)) {
        let lane = func.ty(run[0]);
        if run.len() >= fewest_lanes(lane) {
            runs.push(Run { scalars: run.to_vec(), lane });
        }
    }
}
