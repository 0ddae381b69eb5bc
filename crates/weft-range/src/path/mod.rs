//! The path solver: what is known at the end of one path through the function.
//!
//! A path is a list of steps, each a block and the way into it (`steps`). A value is named by the step that defined
//! it, so going around a loop needs no forgetting, and undoing a step is a truncation. Along the path a parameter
//! stands for its argument, and a load for what was last stored or loaded there (`memory`). Each edge that was taken
//! is an assumption (`assumption`).
//!
//! A question goes through two stages, which share all of that:
//!
//! 1. `direct` folds constants and recognizes a test that repeats an assumption. This settles most questions in real
//!    code, and needs nothing computed beforehand.
//! 2. `overlay` runs the assumptions through the transfer functions, on top of what the range engine knows. The
//!    engine is built for the first question that gets here, and `screening` keeps hopeless ones away.
//!
//! Adding a step costs a constant. Each stage reads a step when a question first needs it, and keeps what it read
//! until the step is undone. GCC's `path_range_query` has the same role.

mod assumption;
mod direct;
mod memory;
mod overlay;
mod screening;
mod solver;
mod steps;

pub use solver::{Effort, Outcome, PathSolver, Tally};
