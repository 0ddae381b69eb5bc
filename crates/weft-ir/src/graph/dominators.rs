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

/// A block's record while semidominators are found. Blocks are named here by their numbers in depth-first preorder.
#[derive(Clone, Copy)]
struct Visit {
    parent: u32,
    /// An ancestor, as far up as path compression has got, and the least semidominator on the way to it.
    ancestor: u32,
    least: u32,
    semidominator: u32,
}

/// A block's semidominator is the earliest block with a path to it through later blocks only.
fn find_semidominators(graph: &impl Graph, tree: &DepthFirstTree) -> Vec<Visit> {
    let first_guess = |&parent: &u32| Visit { parent, ancestor: parent, least: parent, semidominator: parent };
    let mut visits: Vec<Visit> = tree.parents.iter().map(first_guess).collect();
    let mut path = Vec::new();
    for (current, &block) in tree.preorder.iter().enumerate().skip(1).rev() {
        if !tree.is_join[block.index()] {
            continue;
        }
        let mut best = visits[current].parent;
        for predecessor in graph.predecessors(block) {
            let start = tree.numbers[predecessor.index()];
            if start as usize <= current {
                best = best.min(start);
            } else if start != UNREACHED {
                best = best.min(least_on_path(&mut visits, start as usize, current, &mut path));
            }
        }
        visits[current].semidominator = best;
        visits[current].least = best;
    }
    visits
}

/// The least semidominator among `start` and its ancestors that are later than `current`. Compresses that path.
#[inline(always)]
fn least_on_path(visits: &mut [Visit], start: usize, current: usize, path: &mut Vec<usize>) -> u32 {
    let mut top = start;
    while visits[top].ancestor as usize > current {
        path.push(top);
        top = visits[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        visits[below].least = visits[below].least.min(visits[top].least);
        visits[below].ancestor = visits[top].ancestor;
        top = below;
    }
    visits[top].least
}

/// A depth-first spanning tree of the reachable blocks.
struct DepthFirstTree {
    preorder: Vec<Block>,
    /// In preorder: the parent's position in it.
    parents: Vec<u32>,
    /// By block: its position in `preorder`, and whether a second edge leads to it.
    numbers: Vec<u32>,
    is_join: Vec<bool>,
}

impl DepthFirstTree {
    /// Notes an edge, and returns whether its target is new.
    #[inline(always)]
    fn follow(&mut self, from: Block, to: Block) -> bool {
        if self.numbers[to.index()] != UNREACHED {
            self.is_join[to.index()] = true;
            return false;
        }
        self.numbers[to.index()] = self.preorder.len() as u32;
        self.preorder.push(to);
        self.parents.push(self.numbers[from.index()]);
        true
    }
}

impl Dominators {
    pub fn new(graph: &impl Graph) -> Dominators {
        let count = graph.block_count();
        let mut search = DepthFirstTree {
            preorder: Vec::with_capacity(count),
            parents: Vec::with_capacity(count),
            numbers: vec![UNREACHED; count],
            is_join: vec![false; count],
        };
        let order = depth_first(
            graph,
            #[inline(always)]
            |from, to| search.follow(from, to),
        );
        let visits = find_semidominators(graph, &search);

        let entry = search.preorder[0];
        let blank = Node {
            parent: entry,
            jump: entry,
            depth: 0,
            order_index: UNREACHED,
            preorder_index: UNREACHED,
            subtree_size: 0,
        };
        let mut tree = Dominators { nodes: vec![blank; count], order, preorder: Vec::new() };
        for (&block, visit) in search.preorder.iter().zip(&visits).skip(1) {
            let mut parent = search.preorder[visit.parent as usize];
            if visit.semidominator != visit.parent {
                parent = tree.climb(parent, |above| search.numbers[above.index()] <= visit.semidominator);
            }
            tree.hang(block, parent);
        }
        tree.number(search.preorder, search.numbers);
        tree
    }

    /// Adds a leaf to the tree.
    #[inline]
    fn hang(&mut self, block: Block, parent: Block) {
        let above = self.nodes[parent.index()];
        let further = self.nodes[above.jump.index()];
        let evenly_spaced = above.depth - further.depth == further.depth - self.depth(further.jump);
        let node = &mut self.nodes[block.index()];
        node.parent = parent;
        node.depth = above.depth + 1;
        node.jump = if evenly_spaced { further.jump } else { parent };
    }

    /// Numbers the tree in preorder, with each block's children in reverse postorder. Reuses two tables' room.
    fn number(&mut self, mut preorder: Vec<Block>, mut next_free: Vec<u32>) {
        for (index, block) in self.order.iter().enumerate().rev() {
            let node = &mut self.nodes[block.index()];
            node.order_index = index as u32;
            node.subtree_size += 1;
            let Node { parent, subtree_size, .. } = *node;
            if index != 0 {
                self.nodes[parent.index()].subtree_size += subtree_size;
            }
        }

        next_free[0] = 0;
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
