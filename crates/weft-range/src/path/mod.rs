//! What is known at the end of one path through the function.
//!
//! A path is a scratch overlay on the engine. Each step binds its block's parameters to the arguments
//! of the edge that led there, and assumes that edge's condition. A value is named by the step that
//! defined it, so going around a loop needs no forgetting, and undoing a step is a truncation.
//!
//! Cost: a step walks the slice of its condition, and computes ranges only if the path has touched it.

mod memory;
mod overlay;
mod solver;

pub use solver::PathSolver;
