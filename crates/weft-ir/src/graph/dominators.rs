//! Which blocks lie on every way to a block.
//!
//! Semidominators come from Lengauer and Tarjan's method, with path halving. Each immediate dominator is then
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
    block: Block,
    parent: u32,
    /// An ancestor, as far up as path halving has got, and the least semidominator on the way to it.
    ancestor: u32,
    least: u32,
    /// The earliest block with a path to this one through later blocks only.
    semidominator: u32,
    /// The head of its list of [`LateEdge`]s.
    late_edges: u32,
}

/// An edge from a block that is later than its target. What it says is known only once the later blocks are settled.
#[derive(Clone, Copy)]
struct LateEdge {
    source: u32,
    /// The next one with the same target.
    next: u32,
}

const END_OF_LIST: u32 = u32::MAX;

/// A depth-first spanning tree of the reachable blocks.
struct DepthFirstTree {
    /// In preorder.
    visits: Vec<Visit>,
    /// By block: its position in `visits`.
    numbers: Vec<u32>,
    late_edges: Vec<LateEdge>,
}

impl DepthFirstTree {
    /// Notes an edge, and returns whether its target is new.
    #[inline(always)]
    fn follow(&mut self, from: Block, to: Block) -> bool {
        let source = self.numbers[from.index()];
        let target = self.numbers[to.index()];
        if target == UNREACHED {
            self.numbers[to.index()] = self.visits.len() as u32;
            self.visits.push(Visit {
                block: to,
                parent: source,
                ancestor: source,
                least: source,
                semidominator: source,
                late_edges: END_OF_LIST,
            });
            return true;
        }

        let visit = &mut self.visits[target as usize];
        if source <= target {
            visit.least = visit.least.min(source);
            visit.semidominator = visit.least;
        } else {
            let next = std::mem::replace(&mut visit.late_edges, self.late_edges.len() as u32);
            self.late_edges.push(LateEdge { source, next });
        }
        false
    }

    /// Settles what the late edges say, from the last block to the first.
    fn find_semidominators(&mut self) {
        let visits = self.visits.as_mut_slice();
        for current in (1..visits.len()).rev() {
            let mut next = visits[current].late_edges;
            while let Some(edge) = self.late_edges.get(next as usize) {
                let least = least_on_path(visits, edge.source as usize, current).min(visits[current].least);
                visits[current].least = least;
                visits[current].semidominator = least;
                next = edge.next;
            }
        }
    }
}

/// The least semidominator among `start` and its ancestors that are later than `current`. Halves that path.
#[inline(always)]
fn least_on_path(visits: &mut [Visit], start: usize, current: usize) -> u32 {
    let mut least = u32::MAX;
    let mut below = start;
    while below > current {
        let above = visits[below].ancestor as usize;
        if above > current {
            visits[below].least = visits[below].least.min(visits[above].least);
            visits[below].ancestor = visits[above].ancestor;
        }
        least = least.min(visits[below].least);
        below = visits[below].ancestor as usize;
    }
    least
}

impl Dominators {
    pub fn new(graph: &impl Graph) -> Dominators {
        let count = graph.block_count();
        let mut search = DepthFirstTree {
            visits: Vec::with_capacity(count),
            numbers: vec![UNREACHED; count],
            late_edges: Vec::with_capacity(count / 2),
        };
        let order = depth_first(
            graph,
            #[inline(always)]
            |from, to| search.follow(from, to),
        );
        search.find_semidominators();

        let DepthFirstTree { visits, numbers, .. } = search;
        let entry = visits[0].block;
        let blank = Node {
            parent: entry,
            jump: entry,
            depth: 0,
            order_index: UNREACHED,
            preorder_index: UNREACHED,
            subtree_size: 0,
        };
        let mut tree = Dominators { nodes: vec![blank; count], preorder: vec![entry; order.len()], order };
        for visit in &visits[1..] {
            let mut parent = visits[visit.parent as usize].block;
            if visit.semidominator != visit.parent {
                parent = tree.climb(parent, |above| numbers[above.index()] <= visit.semidominator);
            }
            tree.hang(visit.block, parent);
        }
        tree.number(numbers);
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

    /// Numbers the tree in preorder, with each block's children in reverse postorder. Reuses a table's room.
    fn number(&mut self, mut next_free: Vec<u32>) {
        let nodes = self.nodes.as_mut_slice();
        let next_free = &mut next_free[..nodes.len()];
        let preorder = self.preorder.as_mut_slice();
        let (entry, others) = self.order.split_first().expect("the entry is reachable");

        for block in others.iter().rev() {
            let node = &mut nodes[block.index()];
            node.subtree_size += 1;
            let Node { parent, subtree_size, .. } = *node;
            nodes[parent.index()].subtree_size += subtree_size;
        }
        nodes[entry.index()].subtree_size += 1;

        next_free[entry.index()] = 0;
        for (index, &block) in self.order.iter().enumerate() {
            let node = &mut nodes[block.index()];
            let position = next_free[node.parent.index()];
            node.order_index = index as u32;
            node.preorder_index = position;
            next_free[node.parent.index()] += node.subtree_size;
            next_free[block.index()] = position + 1;
            preorder[position as usize] = block;
        }
    }

    /// The nearest of `block` and its dominators that is `high_enough`, which must hold from there up.
    #[inline]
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
