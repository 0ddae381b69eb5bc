//! Made-up profiles. They have nothing to do with the runs, so code that they call unreached does run.

use fastrand::Rng;
use weft_ir::{Block, Function, Module, Profile};

use super::style::{chance, pick};

const HOT_COUNT: f32 = 100.0;

/// Gives most of the functions one.
pub(super) fn add_counts(module: &mut Module, random: &mut Rng) {
    for func in &mut module.functions {
        if chance(random, 10) {
            continue;
        }

        let calls = pick(random, &[0.0, 1.0, 1.0, 100.0, 1e4, 1e4, 1e9]);
        let greatest_count = calls * pick(random, &[1.0, 50.0, 1e6, 1e6]);
        func.set_profile(Profile { calls, greatest_count, hot_count: HOT_COUNT });
        for block in func.blocks().collect::<Vec<Block>>() {
            if func.outgoing(block).len() > 1 && chance(random, 90) {
                weigh_edges(func, block, random);
            }
        }
    }
}

fn weigh_edges(func: &mut Function, block: Block, random: &mut Rng) {
    let edges = func.outgoing(block).to_vec();
    let mut weights: Vec<f32> = edges.iter().map(|_| pick(random, &[0.0, 1e-9, 0.02, 1.0, 1.0, 3.0, 100.0])).collect();
    weights[random.usize(..edges.len())] += 1.0;

    let total: f32 = weights.iter().sum();
    for (edge, weight) in edges.into_iter().zip(weights) {
        func.set_probability(edge, Some(weight / total));
    }
}
