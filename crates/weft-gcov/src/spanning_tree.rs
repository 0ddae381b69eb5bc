//! Which arcs need a counter, and the counts of the others.
//!
//! As much flows out of a node as flows in. So the arcs of a spanning tree need no counter: a leaf has one arc that is
//! unknown, which is the difference of the rest. This is Knuth's method, and as Ball and Larus propose, the tree takes
//! the arcs that are likely to run most often. The entry and the exit count as one node.
//!
//! The choice looks at the graph alone, so that the build that reads the counters repeats it.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;

use crate::graph::{Arc, ENTRY, EXIT, Graph, Node, Site};

/// What a counter on an arc would cost, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Ordinary {
        loop_depth: u32,
        /// The counter would need a block of its own.
        is_critical: bool,
        /// It runs as often as its node, where one of several arcs runs only some of the time.
        is_only_way_on: bool,
    },
    /// The notes leave a forwarder out, and so its arc too.
    LeavesForwarder,
    /// The arc has no place in the code.
    Impossible,
}

/// For each arc, whether it gets a counter. The tree is built by Kruskal's algorithm.
pub fn choose_counted_arcs(graph: &Graph) -> Vec<bool> {
    let costs = costs(graph);
    let mut order: Vec<usize> = (0..graph.arcs.len()).collect();
    order.sort_by_key(|&index| Reverse(costs[index]));

    let mut components = Components::new(graph.node_count());
    components.join(ENTRY, EXIT);
    let mut is_counted = vec![false; graph.arcs.len()];
    for index in order {
        let arc = graph.arcs[index];
        is_counted[index] = !components.join(arc.from, arc.to);
    }
    is_counted
}

fn costs(graph: &Graph) -> Vec<Cost> {
    let depths = loop_depths(graph);
    let mut ways_in = vec![0u32; graph.node_count()];
    let mut ways_on = vec![0u32; graph.node_count()];
    for arc in graph.arcs.iter().filter(|arc| arc.site != Site::Fake) {
        ways_in[arc.to.index()] += 1;
        ways_on[arc.from.index()] += 1;
    }

    let cost = |arc: &Arc| match arc.site {
        Site::Fake | Site::Returned => Cost::Impossible,
        _ if graph.is_forwarder(arc.from) => Cost::LeavesForwarder,
        _ => Cost::Ordinary {
            loop_depth: depths[arc.from.index()].min(depths[arc.to.index()]),
            is_critical: ways_on[arc.from.index()] > 1 && ways_in[arc.to.index()] > 1,
            is_only_way_on: ways_on[arc.from.index()] == 1,
        },
    };
    graph.arcs.iter().map(cost).collect()
}

/// An estimate from the source order: a loop reaches from a node to the last one that leads back to it.
fn loop_depths(graph: &Graph) -> Vec<u32> {
    let mut latches = vec![None; graph.node_count()];
    for arc in graph.arcs.iter().filter(|arc| arc.to <= arc.from && arc.to != EXIT) {
        latches[arc.to.index()] = Some(arc.from);
    }

    let mut loops_ended = vec![0; graph.node_count()];
    let mut depths = Vec::new();
    let mut depth = 0;
    for (index, latch) in latches.into_iter().enumerate() {
        if let Some(latch) = latch {
            depth += 1;
            loops_ended[latch.index()] += 1;
        }
        depths.push(depth);
        depth -= loops_ended[index];
    }
    depths
}

/// The sets of nodes that the tree connects so far, as a union-find structure.
struct Components {
    parents: Vec<usize>,
}

impl Components {
    fn new(count: usize) -> Components {
        Components { parents: (0..count).collect() }
    }

    fn root(&mut self, node: Node) -> usize {
        let mut at = node.index();
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    /// Returns whether the two were apart.
    fn join(&mut self, first: Node, second: Node) -> bool {
        let first = self.root(first);
        let second = self.root(second);
        self.parents[first.max(second)] = first.min(second);
        first != second
    }
}

/// What is known of the arcs at one node.
#[derive(Clone, Copy, Default)]
struct Balance {
    /// What the known arcs bring in, less what they take out.
    surplus: i128,
    unknown_count: usize,
    /// The exclusive or of the unknown arcs' numbers, which names the last of them.
    unknown: usize,
}

/// The count of every arc. `known` has those of the counted arcs.
pub fn solve(graph: &Graph, known: &[Option<u64>]) -> Vec<i128> {
    let mut counts = vec![0; graph.arcs.len()];
    let mut balances = vec![Balance::default(); graph.node_count()];
    for (index, arc) in graph.arcs.iter().enumerate() {
        if let Some(count) = known[index] {
            counts[index] = count.into();
            balances[arc.to.index()].surplus += counts[index];
            balances[arc.from.index()].surplus -= counts[index];
        } else {
            for node in [arc.from, arc.to] {
                balances[node.index()].unknown_count += 1;
                balances[node.index()].unknown ^= index;
            }
        }
    }

    // The entry and the exit are the root, so they are never taken for leaves.
    let mut candidates: Vec<Node> = graph.lines.keys().collect();
    while let Some(leaf) = candidates.pop() {
        let Balance { surplus, unknown_count, unknown } = balances[leaf.index()];
        if unknown_count != 1 || leaf == ENTRY || leaf == EXIT {
            continue;
        }
        let arc = graph.arcs[unknown];
        let parent = if arc.from == leaf { arc.to } else { arc.from };
        counts[unknown] = if arc.from == leaf { surplus } else { -surplus };

        balances[leaf.index()].unknown_count = 0;
        let balance = &mut balances[parent.index()];
        balance.surplus += surplus;
        balance.unknown_count -= 1;
        balance.unknown ^= unknown;
        candidates.push(parent);
    }
    counts
}
