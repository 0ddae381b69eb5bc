//! The clients of the range engine that need no paths.

pub mod across_calls;
mod edit;
pub mod evident;
mod plan;
pub mod propagate;
