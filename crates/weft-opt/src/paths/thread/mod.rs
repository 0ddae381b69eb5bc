//! Jump threading: where the way to a branch decides it, that way gets a copy of the code without the branch.
//!
//! ```text
//! found:                                 found:
//!     jump join(1)                           call @work()
//! missing:                                   jump release
//!     jump join(%flag)                   missing:
//! join(%held):                    =>         jump join(%flag)
//!     call @work()                       join(%held):
//!     br %held, release, done                call @work()
//!                                            br %held, release, done
//! ```
//!
//! The default search is backward jump threading, as in GCC's `tree-ssa-threadbackward.cc`. One round goes through
//! these stages for each branch, on a function that does not change meanwhile:
//!
//! | Stage | File |
//! |---|---|
//! | Is it a comparison of numbers that has one answer in every case? Then it is folded. | `cases` |
//! | Is there a join above that might tell something of the condition? | `interest` |
//! | Which paths from it decide the branch? | `backward` or `forward`, which ask through `queries` |
//! | Which of those would spoil a `select`? | `selects` |
//! | Which are worth their copies? | `tree`, `profit` |
//!
//! Then `plan` makes all the copies at once, and `weights` mends the probabilities. A thread often exposes another, so
//! `rounds` repeats while it finds enough.
//!
//! `regions` is a last pass for branches in loops, which copies several ways to a branch together. It shares `plan`.

mod backward;
mod cases;
mod forward;
mod interest;
mod phase;
mod plan;
mod profit;
mod queries;
mod regions;
mod rounds;
mod selects;
mod step;
mod tree;
mod weights;

pub use regions::thread_regions;
pub use rounds::{thread_jumps, thread_jumps_early, thread_jumps_through_loops};
