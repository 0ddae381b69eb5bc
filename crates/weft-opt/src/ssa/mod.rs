//! SSA construction for many variables in one batch.
//!
//! The caller lists the reads and writes of its variables. Each variable gets block parameters on the
//! iterated dominance frontier of its writes, and only those that a read can reach. No step visits the
//! blocks between a write and a read, so a variable costs its accesses and the arguments that it needs,
//! times a logarithm, however long it lives.
//!
//! N variables that meet a block of N predecessors need N * N arguments. A budget lets the caller do
//! without those variables instead.

mod frontiers;
mod placement;
mod variables;

pub use frontiers::Frontiers;
pub use placement::Placement;
pub use variables::{Variable, Variables};
