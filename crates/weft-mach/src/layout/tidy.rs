//! Removes the jumps that allocation turned out not to need.

use cranelift_entity::EntityRef;

use crate::flow;
use crate::mir::{Block, Exit, Function};

/// Sends edges past empty blocks, and drops branches whose two sides then agree.
pub fn skip_empty_blocks(func: &mut Function) {
    let mut destinations: Vec<Block> = func.blocks.keys().collect();
    // Backwards, so that a chain of forward jumps is settled from its end. An empty loop keeps one block.
    for block in func.blocks.keys().rev() {
        let data = &mut func.blocks[block];
        if let (Exit::Branch(_), [one, other]) = (data.exit, &data.edges[..])
            && destinations[one.to.index()] == destinations[other.to.index()]
        {
            data.exit = Exit::Jump;
            data.edges.truncate(1);
            data.edges[0].probability = 1.0;
        }
        if data.exit == Exit::Jump && data.insts.is_empty() && block != flow::entry() {
            destinations[block.index()] = destinations[data.edges[0].to.index()];
        }
    }
    // A jump back found its target unsettled; one more step is enough for all but chains of such jumps.
    let destination = |block: Block| destinations[destinations[block.index()].index()];
    for block in func.blocks.keys() {
        flow::retarget(func, block, |_, to| destination(to));
    }
    for (_, block) in func.labels.iter_mut() {
        *block = destination(*block);
    }
}
