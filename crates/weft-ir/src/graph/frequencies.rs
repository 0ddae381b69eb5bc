//! How often each block runs for one entry to the function, from the edges' probabilities (after Wu and Larus).
//!
//! Each loop, innermost first, gets the trip count that its chance of coming back implies; one
//! last sweep spreads the entry's frequency. A loop with more than [`DEEPEST_MEASURED`] levels inside
//! gets a fixed one, which keeps the cost linear. In irreducible flow, what would go back along an
//! edge that closes no loop is shared among the forward edges instead.
//!
//! Those liberties suit guesses. Measured probabilities are solved exactly, in [`super::elimination`].

use super::dominators::Dominators;
use super::elimination;
use super::loops::Loops;
use super::order::Graph;
use crate::entities::Block;
use cranelift_entity::EntityRef;

const DEEPEST_MEASURED: u32 = 6;
const UNMEASURED_TRIPS: f32 = 2.0;
/// A loop with no likely exit still counts as only so much hotter than its surroundings.
const MOST_TRIPS: f32 = 256.0;
const LEAST_FREQUENCY: f32 = 1e-12;
const MOST_FREQUENCY: f32 = 1e15;

pub struct Frequencies(Vec<f32>);

struct Flow<'a, G> {
    graph: &'a G,
    dominators: &'a Dominators,
    loops: &'a Loops,
    /// By header; 1 for any other block.
    trip_counts: Vec<f32>,
    amounts: Vec<f32>,
}

impl<G: Graph> Flow<'_, G> {
    /// Sends one unit from the first block through the others; returns how much comes back to it.
    fn spread(&mut self, blocks: &[Block]) -> f32 {
        let graph = self.graph;
        let dominators = self.dominators;
        let amounts = self.amounts.as_mut_slice();
        let trip_counts = &self.trip_counts[..amounts.len()];
        let is_irreducible = self.loops.is_irreducible();
        let start = blocks[0];
        for block in blocks {
            amounts[block.index()] = 0.0;
        }
        amounts[start.index()] = 1.0;

        let mut returned = 0.0;
        for &block in blocks {
            let amount = (amounts[block.index()] * trip_counts[block.index()]).clamp(LEAST_FREQUENCY, MOST_FREQUENCY);
            amounts[block.index()] = amount;

            let edges = || graph.successors(block).zip(graph.probabilities(block));
            let position = dominators.order_index(block);
            let forward = |next| dominators.order_index(next) > position;
            let mut share = amount;
            if is_irreducible {
                let kept = edges().filter(|&(next, _)| forward(next) || dominators.dominates(next, block));
                share /= kept.map(|(_, probability)| probability).sum::<f32>().max(0.5);
            }
            for (next, probability) in edges() {
                if next == start {
                    returned += share * probability;
                } else if forward(next) {
                    amounts[next.index()] += share * probability;
                }
            }
        }
        returned
    }
}

impl Frequencies {
    pub fn new(graph: &impl Graph, dominators: &Dominators, loops: &Loops) -> Frequencies {
        if let Some(greatest) = graph.greatest_frequency()
            && let Some(exact) = elimination::solve(graph, dominators, LEAST_FREQUENCY, greatest.min(MOST_FREQUENCY))
        {
            return Frequencies(exact);
        }

        let count = graph.block_count();
        let mut flow = Flow { graph, dominators, loops, trip_counts: vec![1.0; count], amounts: vec![0.0; count] };
        for each in loops.inner_first() {
            flow.trip_counts[loops.header(each).index()] = if loops.height(each) > DEEPEST_MEASURED {
                UNMEASURED_TRIPS
            } else {
                1.0 / (1.0 - flow.spread(loops.blocks(each))).max(1.0 / MOST_TRIPS)
            };
        }
        flow.spread(dominators.order());
        Frequencies(flow.amounts)
    }

    pub fn greatest(&self) -> f32 {
        self.0.iter().copied().fold(0.0, f32::max)
    }

    /// Zero for a block that is unreachable or was made after the analysis.
    #[inline]
    pub fn of(&self, block: Block) -> f32 {
        self.0.get(block.index()).copied().unwrap_or(0.0)
    }
}
