//! A path on which a fault happens, and of which nothing is in doubt.
//!
//! That the solver cannot rule a path out is not enough: programs rest on facts that no function shows. So each branch
//! that the path does not itself decide is given a role. A *fork* avoids the assignment that would have mended the
//! fault. A *guard* could have avoided the faulty place. If a guard may have to do with a fork, in any way that the
//! solver does not understand exactly, the programmer is taken to know better.
//!
//! Cost: the blocks between the two ends, each entered at most `limits::VISITS` times, from the function's allowance.

mod clues;
mod region;
mod search;

pub use region::{Goal, Rigour};
pub use search::{Witness, find_arrival, find_witness};
