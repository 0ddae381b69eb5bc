//! From allocated blocks to one sequence of instructions.

mod cold;
mod goal;
mod linear;
mod order;
mod padding;
mod tails;
mod tidy;
mod wrap;

use cranelift_entity::EntityRef;
pub use goal::Goal;

use self::linear::Writer;
use crate::flow;
use crate::frame::{FrameLayout, FrameTooLarge, Needs};
use crate::mir::{Block, Finished, Function, Target};
use crate::unwinding;

pub(crate) fn lay_out(mut func: Function, target: &dyn Target, goal: Goal) -> Result<Finished, FrameTooLarge> {
    tidy::skip_empty_blocks(&mut func);
    unwinding::add_landing_pads(&mut func, target);
    flow::renumber(&mut func);
    let needs = Needs::new(&func, target);
    let layout = FrameLayout::new(&func, &needs, target.conventions())?;
    let numbered = func.blocks.len();
    let framing = if goal == Goal::Speed && !layout.is_empty() {
        wrap::shrink_wrap(&mut func, target, &needs.blocks, &layout.frame)
    } else {
        wrap::whole_function(&func)
    };
    // A block that wrapping added goes just before the one it leads to, or else last.
    let rank = |block: Block| match func.blocks[block].edges.first() {
        Some(edge) if block.index() >= numbered => 2 * edge.to.index() - 1,
        _ => 2 * block.index(),
    };
    let order = order::order_blocks(&func, rank);
    let parts = cold::partition(&func, order);
    let mut code = Writer::new(&func, target, &layout, &framing, goal).write(&parts);
    if goal == Goal::Speed {
        padding::pad(&mut code, &func, &parts.hot, target);
    }
    let frame_bytes = layout.bytes();
    let Function { blocks, constants, tables, labels, templates, mut trace, .. } = func;
    if let Some(trace) = &mut trace {
        trace.depths = layout.offsets;
        trace.realignment = layout.frame.realignment;
    }
    Ok(Finished {
        code,
        frame_bytes,
        slot_bytes: layout.slot_bytes,
        block_count: blocks.len(),
        constants,
        tables,
        labels,
        templates,
        trace,
        has_cold_part: !parts.cold.is_empty(),
        patch_start: None,
        personality: None,
        description: None,
    })
}
