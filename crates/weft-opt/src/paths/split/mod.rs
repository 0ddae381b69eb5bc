//! Path splitting: the code after a join is copied for each group of its edges whose knowledge simplifies it.
//!
//! ```text
//! a:  jump join(10)                      a:  jump ten
//! b:  jump join(%v)                      b:  jump join(%v)
//! c:  jump join(10)               =>     c:  jump ten
//! join(%base):                           ten:
//!     br %verbose, log, use                  br %verbose, log1, use1
//! log:                                   log1: ...
//!     ...                                use1:
//! use:                                       %r1 = urem %n, 10
//!     %r = urem %n, %base                    jump rest(%r1)
//!     ...                                join(%base):
//!                                            (as before, as far as the `urem`)
//! ```
//!
//! This is tail duplication, chosen by simulating it first, as in dominance-based duplication simulation (Leopoldseder
//! and others, 2018).
//!
//! | File | Job |
//! |---|---|
//! | `uses` | Finds the instructions that could gain, and the joins whose edges may know enough |
//! | `region` | The blocks from a join to such a use |
//! | `partition` | Groups the edges by what they know: constants, ranges and relations |
//! | `simulation` | Finds what a copy of a region would gain and cost for a group |
//! | `pass` | Copies as far as the last instruction that gains; the groups that do not pay stay in the original |
//!
//! Cost: one walk, with a bounded look at each use. The path solver is asked only where that finds something to gain.

mod partition;
mod pass;
mod region;
mod simulation;
mod uses;

pub use pass::split_paths;
