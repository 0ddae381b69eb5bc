//! Random functions must pass the checker, and do the same once finished as they did before.

use std::ops::Range;

use super::generate::{Shape, generate};
use super::machine::Machine;
use super::toy::Toy;
use crate::mir::Class::{self, General, Mask, Vector};
use crate::{Goal, finish};

const PLAIN: &[Class] = &[General, General, General, Vector];
const VECTORS_AND_MASKS: &[Class] = &[General, General, General, Vector, Mask, Vector, Vector, Mask, Vector];

fn agree(seeds: Range<u64>, shape: Shape) {
    for seed in seeds {
        let func = generate(seed, shape);
        let before = Machine::run_virtual(&func, 200);
        for goal in [Goal::Speed, Goal::CompileTime] {
            let finished = finish(func.clone(), &Toy, goal).expect("the frame is small");
            let after = Machine::run_finished(&finished, before.trace.len());
            assert!(
                before.trace == after.trace && before.returned == after.returned,
                "seed {seed} differs for {goal:?}"
            );
        }
    }
}

#[test]
fn small_functions_with_few_variables() {
    agree(0..600, Shape { blocks: 8, variables: 4, longest_block: 3, far_edges: 20, calls: 8, classes: PLAIN });
}

#[test]
fn crowded_loops_with_calls() {
    agree(0..300, Shape { blocks: 20, variables: 14, longest_block: 8, far_edges: 35, calls: 12, classes: PLAIN });
}

#[test]
fn long_blocks() {
    agree(0..20, Shape { blocks: 3, variables: 60, longest_block: 400, far_edges: 50, calls: 2, classes: PLAIN });
}

#[test]
fn more_live_values_than_liveness_tracks() {
    agree(0..6, Shape { blocks: 90, variables: 300, longest_block: 12, far_edges: 10, calls: 3, classes: PLAIN });
}

#[test]
fn crowded_vectors_and_masks() {
    let classes = VECTORS_AND_MASKS;
    agree(0..300, Shape { blocks: 14, variables: 18, longest_block: 8, far_edges: 35, calls: 4, classes });
}
