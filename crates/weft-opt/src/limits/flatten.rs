//! Limits of the passes that replace branches with arithmetic.

/// The most instructions in an arm that is run whether or not it is taken.
pub const SPECULATED_INSTRUCTIONS: usize = 6;

/// Past this many parameters, a join is not examined for selects.
pub const SELECTED_PARAMETERS: usize = 64;

/// How often a branch is expected to be mispredicted, for each time that it goes its rarer way.
pub const MISSES_PER_RARE_OUTCOME: f32 = 0.75;

/// The most values that are looked at for a chain from a select to its own condition.
pub const RECURRENCE_VALUES: usize = 24;

/// How far before a branch its condition is looked for, in instructions.
pub const GUARD_DISTANCE: usize = 16;

/// How far into each arm an instruction's twin is looked for.
pub const TWIN_DISTANCE: usize = 8;

/// The most instructions before the second branch of two that are merged.
pub const MERGED_INSTRUCTIONS: usize = 2;

/// The most tests that become one switch, and the most instructions in the block of each.
pub const CHAIN_TESTS: usize = 24;
pub const CHAIN_BLOCK_INSTRUCTIONS: usize = 3;

/// The greatest chance of equality at which a three-way comparison asks for that first.
pub const THREE_WAY_EQUAL_CHANCE: f32 = 0.25;

/// The bytes within which two links of a node must lie for both to be loaded.
pub const LINK_BYTES: u64 = 16;

/// The chance that they lie at the start or the end of a page.
pub const PAGE_CROSSING_CHANCE: f32 = 0.004;

/// How many operations deep a loop's bound is searched for the loop's own parameters.
pub const BOUND_DEPTH: u32 = 4;
