//! Folding, rewriting, value numbering, load forwarding and control-flow clean-up, in one walk.
//!
//! ```text
//! b0: store %p, 3                       b0: store %p, 3
//!     %a = load.i32 %p                      %s = shl %x, 1
//!     %t = ne %a, 0                         ret %s, %s
//!     br %t, b1, b2               =>
//! b1: %b = mul %x, 2
//!     %c = add %x, %x
//!     ret %b, %c
//! b2: trap
//! ```
//!
//! The method is dominator-based value numbering (Briggs, Cooper and Simpson). Blocks are visited in preorder of the
//! dominator tree, so an instruction's operands are already in their final form. The tree is not updated when an edge
//! goes: what it says stays true, and what the deletion adds is left for the next run.
//!
//! A later run folds and rewrites only the expressions that have changed since the last: see [`crate::settled`]. The
//! others are just looked up, because a changed instruction or a dropped edge may give any of them a dominating twin.
//!
//! Cost: O(1) for each instruction, and the memory walks' budget.

mod accesses;
mod blocks;
mod branches;
mod calls;
mod computations;
mod constants;
mod copies;
mod intrinsics;
mod numbering;
mod parameters;
mod powers;
mod state;
mod strings;
mod switches;
#[cfg(test)]
mod tests;
mod uses;
mod walk;

pub use constants::fold_constants;
pub use strings::string_result;
pub use walk::simplify;
