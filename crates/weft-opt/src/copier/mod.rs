//! The one way to duplicate code.
//!
//! | File | Job |
//! |---|---|
//! | `obstacles` | Says what may be copied |
//! | `growth` | Says what a copy is worth, and how far a function may grow |
//! | `cloner` | Makes the twins of parameters, instructions and edges |
//! | `blocks` | Copies blocks within their function, for the threader and the loop passes |
//! | `body` | Copies a whole function into a caller, for the inliner |
//! | `function` | Copies a whole function under a new name, for specialization |
//! | `reach` | Says which blocks may use the values of the copied ones |
//! | `repair`, `rebind` | Put a function with copied blocks back into SSA, and mend what a debugger is told |

mod blocks;
mod body;
mod cloner;
mod function;
pub mod growth;
mod obstacles;
mod reach;
mod rebind;
mod repair;

pub use blocks::{Copier, cut_after, stop_at_fault};
pub use body::replace_call_with_body;
pub use function::copy_function;
pub use obstacles::{Destination, LabelsInData, Obstacle, may_copy, may_copy_block, obstacle};
pub use reach::Reach;
