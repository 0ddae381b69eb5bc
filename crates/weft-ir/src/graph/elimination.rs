//! Exact frequencies, whatever the shape of the graph: Gaussian elimination on its Markov chain, in the form of
//! Grassmann, Taksar and Heyman.
//!
//! Blocks are taken out from the last in reverse postorder to the first, and whatever led to one is led on to where it
//! leads. Then they are put back, each with the flow from the blocks before it. The chance of staying in a loop is
//! never computed, only that of leaving, so nothing is subtracted and a loop of a billion iterations is as exact as one
//! of ten.
//!
//! Cost: when a block's turn comes, it leads only to the headers of the cycles round it, which are few. A graph in
//! which they are not runs out of steps.

use super::dominators::Dominators;
use super::order::Graph;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// The links that may be made for each block.
const LINKS_PER_BLOCK: usize = 200;
/// Every block is taken to leave the function this often, so that even an endless loop has a trip count.
const LEAK: f64 = 1e-18;

/// One end of an edge, by its place in reverse postorder, and the edge's probability.
#[derive(Clone, Copy)]
struct Link {
    node: usize,
    chance: f64,
}

type Links = SmallVec<[Link; 2]>;

/// A block. Its edges to later blocks are kept there, and one to itself is implied by the rest.
#[derive(Clone, Default)]
struct Node {
    from_earlier: Links,
    to_earlier: Links,
    /// The chance of leaving the function.
    exit: f64,
    /// Once it is eliminated: how often it runs for each arrival from an earlier block.
    repeats: f64,
}

/// By block, and kept from `least` to `greatest` if it is reachable. None if that would take too long.
///
/// A loop that is left through `longjmp` or `exit` seems to run longer than it does, which `greatest` sets right.
pub(super) fn solve(graph: &impl Graph, dominators: &Dominators, least: f32, greatest: f32) -> Option<Vec<f32>> {
    let mut nodes = chain_of(graph, dominators);
    let mut links_left = LINKS_PER_BLOCK * nodes.len();
    for index in (0..nodes.len()).rev() {
        links_left = links_left.checked_sub(eliminate(&mut nodes, index))?;
    }

    let order = dominators.order();
    let mut frequencies = vec![0.0; graph.block_count()];
    frequencies[0] = 1.0;
    for (node, block) in nodes.iter().zip(order).skip(1) {
        let flow = |link: &Link| f64::from(frequencies[order[link.node].index()]) * link.chance;
        let arrivals: f64 = node.from_earlier.iter().map(flow).sum();
        frequencies[block.index()] = ((arrivals * node.repeats) as f32).min(greatest).max(least);
    }
    Some(frequencies)
}

fn chain_of(graph: &impl Graph, dominators: &Dominators) -> Vec<Node> {
    let mut nodes = vec![Node::default(); dominators.order().len()];
    for (from, &block) in dominators.order().iter().enumerate() {
        nodes[from].exit = if graph.successors(block).next().is_none() { 1.0 } else { LEAK };
        for (next, chance) in graph.successors(block).zip(graph.probabilities(block)) {
            add_link(&mut nodes, from, dominators.order_index(next) as usize, chance.into());
        }
    }
    nodes
}

fn add_link(nodes: &mut [Node], from: usize, to: usize, chance: f64) {
    if from < to {
        nodes[to].from_earlier.push(Link { node: from, chance });
    } else if from > to {
        nodes[from].to_earlier.push(Link { node: to, chance });
    }
}

/// Takes out the last node that is left. Returns how many links that has made.
fn eliminate(nodes: &mut [Node], index: usize) -> usize {
    let mut node = std::mem::take(&mut nodes[index]);
    merge_parallel(&mut node.from_earlier);
    merge_parallel(&mut node.to_earlier);
    node.repeats = 1.0 / (node.exit + node.to_earlier.iter().map(|link| link.chance).sum::<f64>());

    for source in &node.from_earlier {
        let runs = source.chance * node.repeats;
        nodes[source.node].exit += runs * node.exit;
        for target in &node.to_earlier {
            add_link(nodes, source.node, target.node, runs * target.chance);
        }
    }

    let made = node.from_earlier.len() * node.to_earlier.len();
    nodes[index] = node;
    made
}

fn merge_parallel(links: &mut Links) {
    links.sort_by_key(|link| link.node);
    links.dedup_by(|later, earlier| {
        let is_parallel = later.node == earlier.node;
        if is_parallel {
            earlier.chance += later.chance;
        }
        is_parallel
    });
}
