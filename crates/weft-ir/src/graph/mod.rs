//! Analyses of control flow, for the IR and for machine code alike.
//!
//! All accept irreducible flow, ignore unreachable blocks, and use no recursion.

mod dominators;
mod elimination;
mod frequencies;
mod loops;
mod order;

pub use dominators::Dominators;
pub use frequencies::Frequencies;
pub use loops::Loops;
pub use order::{Graph, reverse_postorder};
