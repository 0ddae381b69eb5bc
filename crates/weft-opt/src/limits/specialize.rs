//! Limits of function specialization. How far a module may grow by it is in `copying.rs`.

/// The number of values up to which a function may be copied.
pub const LARGEST_SPECIALIZED: usize = 600;

/// The most copies of one function.
pub const COPIES_PER_FUNCTION: usize = 8;

/// Through how many functions that hand a parameter on its gain is looked for.
pub const HANDING_DEPTH: u32 = 8;

/// The share of a function's time that a copy must save.
pub const LEAST_SAVED_SHARE: f32 = 0.08;

/// How often a function that calls itself is taken to run for one call from outside.
pub const RECURSION_FREQUENCY: f32 = 8.0;

/// The cycles that are saved by a branch that goes, by a divisor that is known, and by a call that can be inlined.
pub const DECIDED_BRANCH_CYCLES: f32 = 2.0;
pub const CONSTANT_DIVISOR_CYCLES: f32 = 12.0;
pub const CALL_CYCLES: f32 = 10.0;
