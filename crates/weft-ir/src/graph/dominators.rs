//! Which blocks lie on every way to a block.
//!
//! Semidominators come from Lengauer and Tarjan's path compression. Each immediate dominator is then
//! the nearest ancestor at or above the semidominator, found with skew-binary jump pointers, so neither
//! that step nor [`Dominators::common`] is slow on a deep tree. Cost: O(edges * log blocks).

use super::order::{Graph, depth_first};
use crate::entities::Block;
use cranelift_entity::EntityRef;

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    /// An ancestor, placed so that any other is O(log depth) hops away.
    jump: Block,
    depth: u32,
    order_index: u32,
    /// The subtree is `preorder[preorder_index..][..subtree_size]`.
    preorder_index: u32,
    subtree_size: u32,
}

pub struct Dominators {
    nodes: Vec<Node>,
    order: Vec<Block>,
    preorder: Vec<Block>,
}

/// A block's record while semidominators are found; all four fields are depth-first numbers.
#[derive(Clone, Copy)]
struct Visit {
    parent: u32,
    ancestor: u32,
    least: u32,
    semidominator: u32,
}

fn find_semidominators(graph: &impl Graph, blocks: &[Block], numbers: &[u32], visits: &mut [Visit]) {
    let mut path = Vec::new();
    for current in (1..blocks.len()).rev() {
        let mut best = visits[current].parent;
        for predecessor in graph.predecessors(blocks[current]) {
            let start = numbers[predecessor.index()];
            if start as usize <= current {
                best = best.min(start);
            } else if start != UNREACHED {
                let mut top = start as usize;
                while visits[top].ancestor as usize > current {
                    path.push(top);
                    top = visits[top].ancestor as usize;
                }
                while let Some(below) = path.pop() {
                    visits[below].least = visits[below].least.min(visits[top].least);
                    visits[below].ancestor = visits[top].ancestor;
                    top = below;
                }
                best = best.min(visits[top].least);
            }
        }
        (visits[current].semidominator, visits[current].least) = (best, best);
    }
}

impl Dominators {
    pub fn new(graph: &impl Graph) -> Dominators {
        let count = graph.block_count();
        let (mut numbers, mut blocks) = (vec![UNREACHED; count], Vec::with_capacity(count));
        let mut visits = Vec::with_capacity(count);
        let order = depth_first(graph, |block, parent| {
            numbers[block.index()] = blocks.len() as u32;
            blocks.push(block);
            let parent = numbers[parent.index()];
            visits.push(Visit { parent, ancestor: parent, least: parent, semidominator: parent });
        });
        find_semidominators(graph, &blocks, &numbers, &mut visits);

        let entry = blocks[0];
        let blank = Node {
            parent: entry,
            jump: entry,
            depth: 0,
            order_index: UNREACHED,
            preorder_index: UNREACHED,
            subtree_size: 0,
        };
        let mut tree = Dominators { nodes: vec![blank; count], order, preorder: Vec::new() };
        for (&block, visit) in blocks.iter().zip(&visits).skip(1) {
            let parent =
                tree.climb(blocks[visit.parent as usize], |above| numbers[above.index()] <= visit.semidominator);
            tree.hang(block, parent);
        }
        tree.number(blocks);
        tree
    }

    fn hang(&mut self, block: Block, parent: Block) {
        let above = self.nodes[parent.index()];
        let further = self.nodes[above.jump.index()];
        let evenly_spaced = above.depth - further.depth == further.depth - self.depth(further.jump);
        let node = &mut self.nodes[block.index()];
        (node.parent, node.depth) = (parent, above.depth + 1);
        node.jump = if evenly_spaced { further.jump } else { parent };
    }

    /// Numbers the tree in preorder, with each block's children in reverse postorder.
    fn number(&mut self, mut preorder: Vec<Block>) {
        for (index, block) in self.order.iter().enumerate().rev() {
            let node = &mut self.nodes[block.index()];
            (node.order_index, node.subtree_size) = (index as u32, node.subtree_size + 1);
            let Node { parent, subtree_size, .. } = *node;
            if index != 0 {
                self.nodes[parent.index()].subtree_size += subtree_size;
            }
        }
        let mut next_free = vec![0; self.nodes.len()];
        for &block in &self.order {
            let node = &mut self.nodes[block.index()];
            node.preorder_index = next_free[node.parent.index()];
            next_free[node.parent.index()] += node.subtree_size;
            next_free[block.index()] = node.preorder_index + 1;
            preorder[node.preorder_index as usize] = block;
        }
        self.preorder = preorder;
    }

    /// The nearest of `block` and its dominators that is `high_enough`, which must hold from there up.
    pub fn climb(&self, mut block: Block, high_enough: impl Fn(Block) -> bool) -> Block {
        while !high_enough(block) {
            let node = &self.nodes[block.index()];
            block = if high_enough(node.jump) { node.parent } else { node.jump };
        }
        block
    }

    /// The reachable blocks in reverse postorder.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks in preorder of the tree. In a reducible graph every forward edge goes forward in it.
    #[inline]
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    #[inline]
    pub fn order_index(&self, block: Block) -> u32 {
        self.nodes[block.index()].order_index
    }

    #[inline]
    pub fn preorder_index(&self, block: Block) -> u32 {
        self.nodes[block.index()].preorder_index
    }

    /// False also for a block made after the analysis.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.get(block.index()).is_some_and(|node| node.order_index != UNREACHED)
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        let node = &self.nodes[block.index()];
        (node.depth != 0).then_some(node.parent)
    }

    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// A reachable block dominates itself; an unreachable one neither dominates nor is dominated.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let node = &self.nodes[above.index()];
        self.preorder_index(below).wrapping_sub(node.preorder_index) < node.subtree_size
    }

    /// A reachable block and all that it dominates, in preorder.
    #[inline]
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = &self.nodes[block.index()];
        &self.preorder[node.preorder_index as usize..][..node.subtree_size as usize]
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let mut rest = &self.subtree(block)[1..];
        std::iter::from_fn(move || {
            let child = *rest.first()?;
            rest = &rest[self.nodes[child.index()].subtree_size as usize..];
            Some(child)
        })
    }

    /// The nearest block that dominates both reachable blocks.
    pub fn common(&self, one: Block, other: Block) -> Block {
        assert!(self.is_reachable(other), "{other} is unreachable");
        self.climb(one, |above| self.dominates(above, other))
    }
}
