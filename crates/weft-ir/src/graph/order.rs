//! What a control-flow graph must offer, and its depth-first order.

use crate::entities::Block;
use cranelift_entity::EntityRef;

/// Blocks numbered from 0, which is the entry.
pub trait Graph {
    fn block_count(&self) -> usize;
    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block>;
    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block>;
    /// The chance of leaving by each successor, in their order.
    fn probabilities(&self, block: Block) -> impl Iterator<Item = f32>;
    /// If the probabilities are measured: no block runs more often than this for one entry.
    fn greatest_frequency(&self) -> Option<f32> {
        None
    }
}

/// The reachable blocks, each before its successors except along cycles. First successors come first.
pub fn reverse_postorder(graph: &impl Graph) -> Vec<Block> {
    let mut seen = vec![false; graph.block_count()];
    depth_first(graph, |_, to| !std::mem::replace(&mut seen[to.index()], true))
}

/// Returns the reverse postorder. `follow` is told of each edge, after one from the entry to itself, and must say
/// whether it is the first to reach its target.
#[inline]
pub(super) fn depth_first(graph: &impl Graph, mut follow: impl FnMut(Block, Block) -> bool) -> Vec<Block> {
    let entry = Block::new(0);
    let mut order = Vec::with_capacity(graph.block_count());
    let mut stack = Vec::with_capacity(graph.block_count().min(64));
    follow(entry, entry);
    let mut block = entry;
    let mut successors = graph.successors(entry);
    loop {
        match successors.next_back() {
            Some(next) if follow(block, next) => {
                stack.push((block, successors));
                block = next;
                successors = graph.successors(next);
            }
            Some(_) => {}
            None => {
                order.push(block);
                let Some(above) = stack.pop() else { break };
                (block, successors) = above;
            }
        }
    }
    order.reverse();
    order
}
