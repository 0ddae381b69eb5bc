//! How far each search goes. Reaching a limit means silence, or fewer notes.

/// The additions and conversions that are looked through to find an address's base, or what a value is a multiple of.
pub const CHAIN: usize = 6;

/// The blocks that all searches in one function may visit together: so many, and so many for each time that it names a
/// variable. Steps are cheaper in the first search for unassigned variables, which has an allowance of its own.
pub const BASE_STEPS: usize = 20_000;
pub const STEPS_PER_MENTION: usize = 16;
pub const SCREENING_STEPS_PER_MENTION: usize = 32;

/// What one step of the path solver counts as.
pub const SOLVER_STEP: usize = 4;

/// The blocks on one path.
pub const PATH_LENGTH: usize = 256;

/// How often the search for one path may enter a block.
pub const VISITS: u8 = 3;

/// The values that are looked at to find what a condition depends on.
pub const SLICE: u32 = 24;

/// The instructions around the assignments to a variable that are searched for what else is written there.
pub const MENDER_INSTRUCTIONS: usize = 256;

/// The dominators that are examined for conditions that cannot hold, or that bear on a value.
pub const DOMINATORS: usize = 32;

/// The edges into a join, each of which is tried as the way by which a bad constant arrives.
pub const JOINED_EDGES: usize = 8;

/// A block with more edges into it is not examined for having only one that does not close a cycle.
pub const HEADER_EDGES: usize = 32;

/// The members of one variable that are followed separately, and the reads of each for which a path is sought.
pub const PARTS: usize = 24;
pub const READS: usize = 4;

/// Through how many wrappers it is noticed that a function never returns, and the most values that one of them has.
pub const WRAPPER_DEPTH: usize = 4;
pub const WRAPPER_SIZE: usize = 300;

/// The notes on one range, and the values that are visited to find them.
pub const REASONS: usize = 8;
pub const REASON_STEPS: u32 = 96;

/// The warnings about values in one function, and those about unassigned variables.
pub const FINDINGS: usize = 50;

/// How many operators deep an expression is spelled out.
pub const SPELLED_DEPTH: u32 = 4;

/// The different ranges that are shown for one name on an explained line.
pub const RANGES_PER_NAME: usize = 4;

/// The variables of an explained line whose relations are sought.
pub const COMPARED: usize = 24;

/// The instructions that are searched from one for the call that it prepares, or for what has just been written.
pub const NEARBY: usize = 64;
