//! If-conversion of a loop's bound, as in `i < MIN(n, end)`, ahead of the loop passes.
//!
//! ```text
//! head(%i):                                     head(%i):
//!     %is_less = slt %n, %end                       %is_less = slt %n, %end
//!     br %is_less, test(%n), test(%end)    =>       %bound = select %is_less, %n, %end
//! test(%bound):                                     %more = slt %i, %bound
//!     %more = slt %i, %bound
//! ```
//!
//! With the test in its header the loop can be rotated, the bound hoisted and the iterations counted. Other branches
//! wait for `if-convert`, since a select hides paths from threading.

use super::select;
use crate::changed::Changed;
use crate::context::Context;
use crate::limits::flatten::BOUND_DEPTH;
use weft_ir::{Block, Function, Op, Terminator, Value};

pub fn select_loop_bounds(func: &mut Function, cx: &mut Context<'_>) -> Changed {
    let headers: Vec<Block> = func.blocks().filter(|&block| may_be_counting_header(func, block)).collect();
    let mut changed = Changed::Nothing;
    for header in headers {
        while !func.is_removed(header) && chooses_bound(func, header) && select::convert(func, cx, header) {
            changed = Changed::Graph;
        }
    }
    changed
}

/// A loop that is numbered in order is entered at its lowest block.
fn may_be_counting_header(func: &Function, block: Block) -> bool {
    !func.parameters(block).is_empty() && func.incoming(block).iter().any(|&edge| func.source(edge) > block)
}

/// Whether the header's branch does not depend on the iteration, and meets again just before another branch.
fn chooses_bound(func: &Function, header: Block) -> bool {
    let Terminator::Branch { condition, .. } = func.terminator(header) else { return false };
    if !ignores_parameters(func, header, condition, BOUND_DEPTH) {
        return false;
    }
    let Some([into_join, _]) = select::selectable_edges(func, header) else { return false };
    let join = func.target(into_join);
    func.incoming(join).len() == 2 && func.op(func.end_of(join)) == Op::Branch
}

fn ignores_parameters(func: &Function, header: Block, value: Value, depth: u32) -> bool {
    if func.block_of(value) != Some(header) {
        return true;
    }
    let is_computed = depth > 0 && func.op(value) != Op::Param && !func.has_effect(value);
    is_computed && func.operands(value).all(|operand| ignores_parameters(func, header, operand, depth - 1))
}
