//! Statements, and the blocks and labels of the function at hand.

mod asm;
mod flow;
mod layer;

pub use layer::Statements;
