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
}

/// The reachable blocks, each before its successors except along cycles. First successors come first.
pub fn reverse_postorder(graph: &impl Graph) -> Vec<Block> {
    depth_first(graph, |_, _| {})
}

/// Returns the reverse postorder, and reports each block and its parent in preorder.
pub(super) fn depth_first(graph: &impl Graph, mut enter: impl FnMut(Block, Block)) -> Vec<Block> {
    let entry = Block::new(0);
    let mut seen = vec![false; graph.block_count()];
    let mut order = Vec::with_capacity(graph.block_count());
    let mut stack = Vec::with_capacity(graph.block_count().min(64));
    stack.push((entry, graph.successors(entry)));
    seen[0] = true;
    enter(entry, entry);
    while let Some((block, successors)) = stack.last_mut() {
        if let Some(next) = successors.rfind(|next| !seen[next.index()]) {
            seen[next.index()] = true;
            enter(next, *block);
            stack.push((next, graph.successors(next)));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order.reverse();
    order
}
