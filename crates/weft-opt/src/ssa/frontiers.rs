//! Dominance frontiers on demand, since all of them together can be quadratic.
//!
//! The edges into joins are sorted by the preorder of their sources, so those that leave from under one
//! block are a range. Each edge has a key: the least depth at which a block above it has the target in its
//! frontier and no earlier edge to say so. A tree of minima then lists a frontier in O(log edges) a member.

use cranelift_entity::EntityRef;
use std::ops::Range;
use weft_ir::{Block, Dominators, Function};

const TAKEN: u32 = u32::MAX;

pub struct Frontiers {
    /// By preorder index: the block's first edge.
    starts: Vec<u32>,
    targets: Vec<Block>,
    /// A complete binary tree from index 1, whose leaves are the keys.
    minima: Vec<u32>,
    undo: Vec<Overwritten>,
}

/// What a node of the tree held before a search.
struct Overwritten {
    node: u32,
    minimum: u32,
}

/// Asks for the leaves in a range whose keys are at most `depth`.
struct Query {
    leaves: Range<usize>,
    depth: u32,
    most: usize,
}

impl Frontiers {
    pub fn new(func: &Function, dominators: &Dominators) -> Frontiers {
        let mut starts = Vec::with_capacity(dominators.preorder().len() + 1);
        let mut targets = Vec::with_capacity(dominators.preorder().len());
        let mut keys = Vec::with_capacity(dominators.preorder().len());
        let mut last_source: Vec<Option<Block>> = vec![None; func.block_count()];
        for &block in dominators.preorder() {
            starts.push(targets.len() as u32);
            for &edge in func.outgoing(block) {
                let target = func.target(edge);
                if dominators.parent(target) != Some(block) {
                    targets.push(target);
                    keys.push(match last_source[target.index()].replace(block) {
                        Some(earlier) => dominators.depth(dominators.common(block, earlier)) + 1,
                        None => dominators.depth(target),
                    });
                }
            }
        }
        starts.push(targets.len() as u32);

        let leaves = keys.len().next_power_of_two();
        let mut minima = vec![TAKEN; 2 * leaves];
        minima[leaves..][..keys.len()].copy_from_slice(&keys);
        for node in (1..leaves).rev() {
            minima[node] = minima[2 * node].min(minima[2 * node + 1]);
        }
        Frontiers { starts, targets, minima, undo: Vec::new() }
    }

    /// Appends the block's frontier, but for what was taken through the same edge since [`Self::restore`].
    ///
    /// One frontier may be as large as the function, so the search stops once `found` holds more than `most` blocks.
    pub fn take(&mut self, dominators: &Dominators, block: Block, most: usize, found: &mut Vec<Block>) {
        let first = dominators.preorder_index(block) as usize;
        let edges = self.starts[first] as usize..self.starts[first + dominators.subtree(block).len()] as usize;
        if edges.is_empty() {
            return;
        }

        let first_leaf = self.minima.len() / 2;
        let leaves = first_leaf + edges.start..first_leaf + edges.end;
        // The search starts at the lowest node that has all these leaves under it.
        let height = usize::BITS - (leaves.start ^ (leaves.end - 1)).leading_zeros();
        let root = leaves.start >> height;
        self.take_under(root, height, &Query { leaves, depth: dominators.depth(block), most }, found);
    }

    /// Most visits end at this test, which is inlined so that they cost no call.
    #[inline(always)]
    fn take_under(&mut self, node: usize, height: u32, query: &Query, found: &mut Vec<Block>) {
        let is_outside = || node << height >= query.leaves.end || (node + 1) << height <= query.leaves.start;
        if self.minima[node] <= query.depth && !is_outside() && found.len() <= query.most {
            self.descend(node, height, query, found);
        }
    }

    fn descend(&mut self, node: usize, height: u32, query: &Query, found: &mut Vec<Block>) {
        let old = self.minima[node];
        let new = if height == 0 {
            found.push(self.targets[node - self.minima.len() / 2]);
            TAKEN
        } else {
            self.take_under(2 * node, height - 1, query, found);
            self.take_under(2 * node + 1, height - 1, query, found);
            self.minima[2 * node].min(self.minima[2 * node + 1])
        };
        if new != old {
            self.undo.push(Overwritten { node: node as u32, minimum: old });
            self.minima[node] = new;
        }
    }

    pub fn restore(&mut self) {
        while let Some(Overwritten { node, minimum }) = self.undo.pop() {
            self.minima[node as usize] = minimum;
        }
    }
}
