//! The clients of the range engine that need no paths.

pub mod across_calls;
mod edit;
mod plan;
pub mod propagate;
