//! Turns a finished function into bytes, choosing the shortest form of each instruction.
//!
//! One walk encodes everything of fixed size. Branches and padding are only noted, and are sized and spliced in
//! afterwards.

mod buffer;
mod function;
mod instruction;
mod machine;
mod relax;
#[cfg(test)]
mod tests;
mod vex;

pub(crate) use function::{dictated_branches, likely_size};
pub use function::{encode, needs_assembler};
pub use machine::MACHINE;
