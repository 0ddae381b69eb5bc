//! Limits of the passes that apply value ranges. The engine's own are in `weft-range`.

// The range pass. Steps are those of the engine.

/// The first run may take so many steps, and so many more for each hundred instructions that it has passed.
pub const BASE_RANGE_STEPS: u64 = 50_000;
pub const RANGE_STEPS_PER_HUNDRED: u64 = 500;

/// The same for the run after the loop passes, which finds little.
pub const BASE_LAST_RANGE_STEPS: u64 = 200;
pub const LAST_RANGE_STEPS_PER_HUNDRED: u64 = 12;

/// What each success earns on top.
pub const RANGE_STEPS_PER_SUCCESS: u64 = 150;

/// So many instructions earn steps at the full rate.
pub const FULL_RATE_INSTRUCTIONS: u64 = 16_000;

// Ranges across calls.

/// How often ranges are carried up the call graph and down again.
pub const CALL_RANGE_SWEEPS: usize = 8;

/// The values of a recursive cycle whose ranges are solved for, and all that a module may spend on such cycles.
pub const CYCLE_VALUES: usize = 400;
pub const BASE_CYCLE_BUDGET: usize = 4_000;
pub const CYCLE_BUDGET_PER_FUNCTION: usize = 2;

/// The guesses at a cycle's ranges, and how many of them are plain unions. Each further member adds two to both.
pub const CYCLE_GUESSES: usize = 8;
pub const UNWIDENED_GUESSES: usize = 2;

/// How many values of functions that are no wrappers may be examined again, in one module.
pub const REEXAMINED_VALUES: usize = 4_000;

/// The number of values up to which a function counts as a wrapper, and is asked again.
pub const WRAPPER_VALUES: usize = 150;

/// How many block parameters deep, and how many of each one's arguments, a value's origin is searched.
pub const ORIGIN_DEPTH: u32 = 2;
pub const ORIGIN_EDGES: usize = 6;

// Evident branches.

/// How many values are looked at for one branch.
pub const EVIDENT_STEPS: u32 = 64;

/// A decision can settle a `?:` or an `&&` whose value is part of another condition, for the next round.
pub const EVIDENT_ROUNDS: usize = 4;

/// The greatest distance, in instructions, at which two loads are seen to read the same.
pub const TWIN_LOAD_DISTANCE: usize = 16;
