//! Limits of jump threading, path splitting and the isolation of erroneous paths. Sizes are in machine instructions.

// Shared by the three.

/// Nothing larger is copied along one path.
pub const PATH_SIZE: u32 = 60;

/// The size of a block that may not be copied at all. Sums of these do not overflow.
pub const UNCOPYABLE: u32 = 1 << 20;

/// A range engine costs a walk over the function. With more values than this, only hot code is worth one.
pub const SMALL_FUNCTION_VALUES: usize = 400;

// Threading: how much is tried.

/// Each round plans threads on the result of the one before.
pub const THREADING_ROUNDS: usize = 4;
pub const LATE_THREADING_ROUNDS: usize = 2;

/// A round that changes fewer than one block in this many is the last.
pub const BLOCKS_PER_CHANGE: usize = 8;

/// Only functions with at most so many blocks are threaded before inlining.
pub const EARLY_THREADING_BLOCKS: usize = 12;

/// The paths asked about in one round: so many, more for each branch passed and each success, and at most so many
/// more for each block.
pub const BASE_PATHS: u64 = 500;
pub const PATHS_PER_BRANCH: u64 = 2;
pub const PATHS_PER_CHANGE: u64 = 24;
pub const PATHS_PER_BLOCK: u64 = 2;

/// So many branches earn paths at the full rate.
pub const FULL_RATE_BRANCHES: u64 = 2_000;

/// How often in one pass the solver may turn to ranges in vain: so often, and once more for so many values.
pub const BASE_RANGE_MISSES: u64 = 4;
pub const VALUES_PER_RANGE_MISS: u64 = 400;

/// How often it may fail beyond that in loops, on a test that extends a relation of the path.
pub const RELATED_RANGE_MISSES: u64 = 16;

/// How often it may fail after the loop passes, in a function of any size.
pub const LATE_RANGE_MISSES: u64 = 1;

/// So many values earn misses at the full rate.
pub const FULL_RATE_VALUES: u64 = 30_000;

/// A path in a loop is hot if it is expected to be entered so many times in each call.
pub const HOT_PATH_FLOW: f32 = 1.0;

// Threading: which joins are looked at.

/// How many dominators up from a branch a join is looked for: before the loop passes and after them, for a branch in
/// a loop and for one outside. Before inlining, only the branch's own block counts.
pub const JOIN_DISTANCE_IN_LOOP: usize = 6;
pub const JOIN_DISTANCE: usize = 4;
pub const LATE_JOIN_DISTANCE_IN_LOOP: usize = 4;
pub const LATE_JOIN_DISTANCE: usize = 1;

/// The slice of a condition is so many operations deep, and has about so many values.
pub const SLICE_DEPTH: u32 = 6;
pub const SLICE_VALUES: usize = 14;

/// The edges of a join that are looked at to see whether a pointer parameter may name a variable.
pub const POINTER_EDGES: usize = 4;

/// The edges into a join whose arms are read, the blocks read of each arm, and the values and stores noted in all.
pub const ARMS_READ: usize = 10;
pub const ARM_BLOCKS: usize = 4;
pub const ARM_MENTIONS: usize = 40;

/// How far back from the end of such a block a store is looked for.
pub const ARM_STORE_WINDOW: usize = 6;

/// A state variable takes a constant within so many parameters of a back edge, on one of the first so many edges.
pub const STATE_DEPTH: u32 = 3;
pub const STATE_EDGES: usize = 8;

// Threading: the two searches.

pub const BACKWARD_PATH_STEPS: usize = 16;

/// The paths asked about for one branch, beyond one for each edge of its first join. After the loop passes, little is
/// new behind that join.
pub const PATHS_BEHIND_JOIN: usize = 14;
pub const LATE_PATHS_BEHIND_JOIN: usize = 6;

/// No two-way branch is worth copying more than this for; a switch may be.
pub const BRANCH_PATH_SIZE: u32 = 36;

/// The most blocks between the ends of a leap that is copied.
pub const LEAP_BLOCKS: usize = 8;

pub const FORWARD_PATH_STEPS: usize = 10;

/// How many undecided branches a forward path may pass on its way to one that it decides.
pub const FORWARD_FORKS: u32 = 2;

/// After its first decided branch, a forward path goes on only through blocks that are at most this large.
pub const FORWARD_SEQUEL_SIZE: u32 = 2;

/// The solver's work on ranges in one round of forward discovery: so many steps, and so many for each value.
pub const BASE_FORWARD_STEPS: u64 = 200_000;
pub const FORWARD_STEPS_PER_VALUE: u64 = 40;

// Threading: proofs by cases.

/// How many dominators up a join is looked for, and the steps of a path.
pub const CASE_JOIN_DISTANCE: usize = 10;
pub const CASE_PATH_STEPS: usize = 24;

/// The paths asked about for one branch.
pub const CASES_PER_BRANCH: usize = 48;

// Threading: what pays.

/// How often a branch is expected to be mispredicted, and a switch.
pub const BRANCH_MISS_RATE: f32 = 0.1;
pub const SWITCH_MISS_RATE: f32 = 0.5;

/// A join counts as wholly threaded if this many of its edges are.
pub const WHOLLY_THREADED_EDGES: usize = 8;

/// A loop of more blocks may be made irreducible for the sake of a two-way branch.
pub const SPRAWLING_LOOP_BLOCKS: usize = 100;

// Threading through regions.

/// The most blocks of a region, and the most edges into them.
pub const REGION_BLOCKS: usize = 32;
pub const REGION_EDGES: usize = 96;

/// A candidate leaves out the blocks that have less than this share of the flow that reaches the branch.
pub const REGION_FLOW_CUTOFFS: [f32; 3] = [0.0, 0.15, 0.4];

/// A block is left out of a region if it runs less than this share as often as the branch.
pub const RARE_IN_REGION: f32 = 0.03;

/// How many of the best choices of copies are tried.
pub const REGION_CHOICES: usize = 3;

/// A branch saved in a loop is worth so many times the usual rate, and more in an innermost one. Guessed frequencies
/// make too little of loops, and each guessed branch on the way round lowers the share that the copies seem to get.
pub const REGION_WEIGHT: f32 = 5.5;
pub const INNERMOST_REGION_WEIGHT: f32 = 11.0;

/// A copy must gain so much more than its size, for the moves that new joins bring.
pub const LEAST_REGION_PROFIT: f32 = 2.0;

/// How often the solver may turn to ranges in vain: so often, and once more for so many values.
pub const BASE_REGION_RANGE_MISSES: u64 = 6;
pub const VALUES_PER_REGION_RANGE_MISS: u64 = 60;

/// Ranges are asked about any computed argument of an edge that is taken so often in a call, and about nothing on one
/// that is taken so seldom.
pub const HOT_REGION_FLOW: f32 = 0.3;
pub const RARE_REGION_FLOW: f32 = 0.002;

// Splitting.

/// A join with more edges is not split.
pub const SPLIT_EDGES: usize = 32;

/// How many instructions of a block are simulated.
pub const SIMULATED_INSTRUCTIONS: usize = 24;

/// How far up from an edge into the join its conditions are read, in blocks.
pub const SPLIT_ARM_BLOCKS: usize = 3;

/// How many dominators up from a use a join is looked for.
pub const SPLIT_DISTANCE: u32 = 4;

/// Through how many instructions an operand is followed back to a value that an edge may know.
pub const SPLIT_CHAIN_DEPTH: usize = 6;

/// The regions that are tried for one join, and the most blocks in each.
pub const SPLIT_REGIONS: usize = 4;
pub const SPLIT_REGION_BLOCKS: usize = 12;

/// A rest of the block that is no larger is copied too, since it often simplifies as well.
pub const SPLIT_REST_SIZE: u32 = 3;

/// The size of a copy's jump back to the shared code, and of the moves before it.
pub const SPLIT_OVERHEAD: f32 = 1.0;

/// The cycles saved by calling a function by name, and by shifting in place of multiplying.
pub const DIRECT_CALL_SAVING: u32 = 5;
pub const SHIFT_SAVING: u32 = 1;

/// The cycles saved by a division that need not correct for a negative operand.
pub const UNSIGNED_DIVISION_SAVING: u32 = 2;

// Isolation.

/// Past this offset, an access through null may be meant: nothing need guard those addresses.
pub const NULL_GUARD_BYTES: i64 = 4096;

/// The most that is copied before a fault.
pub const ISOLATED_SIZE: u32 = 12;
