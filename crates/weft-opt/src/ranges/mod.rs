//! The clients of `weft-range` that need no paths.

pub mod across_calls;
mod addresses;
mod cheaper;
mod edit;
pub mod evident;
mod plan;
pub mod propagate;
