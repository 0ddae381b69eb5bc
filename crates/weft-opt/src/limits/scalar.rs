//! Limits of the simplifier, SSA construction and the other passes over values.

/// A large function is renumbered once it has grown by one value in this many.
pub const VALUES_PER_STRAY: usize = 8;
