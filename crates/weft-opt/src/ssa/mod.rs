//! SSA construction for many variables in one batch, after Cytron, Ferrante, Rosen, Wegman and Zadeck.
//!
//! ```text
//! b1: write v, 1;  jump b3            b1: jump b3(1)
//! b2: write v, 2;  jump b3      =>    b2: jump b3(2)
//! b3: read v                          b3(%v): the read finds %v
//! ```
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
mod placer;
mod sites;
mod variables;

pub use frontiers::Frontiers;
pub use placement::Placement;
pub use variables::{Variable, Variables};
