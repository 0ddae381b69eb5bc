//! The paths found for one branch, merged by their common ends.
//!
//! A node is one copy of one block. Paths that end alike share nodes, so the nodes form trees with an outcome of the
//! branch at each root, and a join is copied once for each outcome, not once for each edge.
//!
//! ```text
//! edge a -> copy of j1 -+
//!                       +-> copy of j2, decided true
//! edge c ---------------+
//! edge d -----------------> copy of j2, decided false
//! ```

use super::step::Step;
use rustc_hash::FxHashMap;
use weft_ir::Edge;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    /// How the copy is left.
    pub step: Step,
    /// The node that the step leads to; none if it leads back to original code.
    pub next: Option<usize>,
}

/// The start of a path: an edge that is to lead to a copy.
#[derive(Clone, Copy)]
pub struct Entry {
    pub edge: Edge,
    pub node: usize,
}

#[derive(Default)]
pub struct Tree {
    /// Each comes after its `next`.
    pub nodes: Vec<Node>,
    pub entries: Vec<Entry>,
    numbers: FxHashMap<Node, usize>,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.entries.clear();
        self.numbers.clear();
    }

    /// Adds a path that begins with `edge`, given the steps after that from the last to the first.
    pub fn add(&mut self, edge: Edge, steps_backward: impl Iterator<Item = Step>) {
        let mut next = None;
        for step in steps_backward {
            let node = Node { step, next };
            let number = *self.numbers.entry(node).or_insert(self.nodes.len());
            if number == self.nodes.len() {
                self.nodes.push(node);
            }
            next = Some(number);
        }
        self.entries.push(Entry { edge, node: next.expect("a path decides a branch") });
    }

    /// The steps of a path, from the first to the last.
    pub fn steps(&self, entry: Entry) -> impl Iterator<Item = Step> + '_ {
        let nodes = std::iter::successors(Some(self.nodes[entry.node]), |node| Some(self.nodes[node.next?]));
        nodes.map(|node| node.step)
    }
}
