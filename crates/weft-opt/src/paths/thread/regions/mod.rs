//! Threading through regions: where one way to a branch knows its outcome, all the blocks from there to the branch get a
//! copy that remembers it. The region may hold branches and joins, and may go round a loop.
//!
//! ```text
//! head(%i):                              head(%i):
//!     br %scales, scale, store               br %scales, scale, store
//! scale:                                 scale:                          ; repeats without the test
//!     ...                                    ...
//!     jump store                  =>         br %more, scale, done
//! store:                                 store:                          ; and so does this
//!     ...                                    ...
//!     br %more, head(%next), done            br %more, store, done
//! ```
//!
//! Here the test of one iteration decides that of the next. Unlike unswitching, this moves no test out of its loop, needs
//! no copy of the loop's rare parts, and serves as well for a variable that some iterations set.
//!
//! The method is that of Mueller and Whalley, "Avoiding conditional branches by code replication", found on demand as in
//! Bodík, Gupta and Soffa, "Interprocedural conditional branch elimination".
//!
//! | Stage | File |
//! |---|---|
//! | What does the branch ask, in the terms of an earlier block? | `question` |
//! | Which edges answer that, and which blocks lie between them and the branch? | `search`, `region` |
//! | Which of those are worth a copy? | `profit` |
//! | Would the copies give a loop a second way in? | `shape` |

mod pass;
mod profit;
mod question;
mod region;
mod search;
mod shape;

pub use pass::thread_regions;
