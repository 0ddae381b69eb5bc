//! Folding, rewriting, value numbering, load forwarding and control-flow clean-up, in one walk.
//!
//! Blocks are visited in preorder of the dominator tree, so an instruction's operands are already in
//! their final form. The tree is not updated when an edge goes: what it says stays true, and what the
//! deletion adds is left for the next run. Cost: O(1) for each instruction, and the memory walks' budget.

mod accesses;
mod arithmetic;
mod blocks;
mod branches;
mod calls;
mod copies;
mod numbering;
mod state;
mod walk;

pub use arithmetic::fold_constants;
pub use calls::string_result;
pub use walk::simplify;
