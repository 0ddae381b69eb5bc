//! Limits of unroll-and-jam. Sizes are in machine instructions.

/// The blocks that the outer loop may have, with those of the inner ones.
pub const JAMMED_BLOCKS: usize = 12;

/// The size that it may have.
pub const JAMMED_NEST_SIZE: u32 = 120;

/// The loads and stores that it may have. Each two are tested for a dependence.
pub const JAMMED_ACCESSES: usize = 20;

/// The checks at run time that may stand before a jammed body.
pub const JAM_CHECKS: usize = 8;

/// What is left of one such check after simplification.
pub const JAM_CHECK_SIZE: u32 = 8;

/// The vector registers that all the accumulators of a jammed loop should take. So many chains of additions hide each
/// other's latency.
pub const JAMMED_REGISTERS: u32 = 4;

/// The most outer iterations that run together. Up to one fewer are left to the original nest.
pub const MOST_JAMMED_ITERATIONS: u32 = 16;

/// The iterations that run together if they stay scalar, and the fewest in any case.
pub const SCALAR_JAM_FACTOR: u32 = 4;

/// Of a known number of outer iterations, the original nest should be left with at most one in so many.
pub const ITERATIONS_PER_LEFTOVER: u32 = 8;

/// The size of an inner loop that waits for its chain of additions. A larger one keeps the processor busy anyway.
pub const LATENCY_BOUND_SIZE: u32 = 12;

/// The fewest iterations of the inner loop, where they are known.
pub const FEWEST_INNER_ITERATIONS: u32 = 4;

/// The probability of each branch towards the jammed body.
pub const JAMMED_BODY_RUNS: f32 = 0.9;
