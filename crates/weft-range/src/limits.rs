//! How far each search goes. Reaching a limit makes an answer weaker, never wrong.

/// Sets of up to this many integers go through an operation member by member.
pub const HANDFUL: usize = 8;

/// The operand of a mask is cut into exact sub-ranges if the mask hides at most so many of its varying bits, those
/// below the mask aside. An interval is halved at most so often.
pub const HIDDEN_BITS: u32 = 3;
pub const BISECTIONS: u32 = 96;

/// The operand of a truncation is cut into exact sub-ranges where an interval wraps at most so often.
pub const TRUNCATED_PERIODS: u32 = 6;

/// A function is expected to need one interned range for so many values.
pub const VALUES_PER_RANGE: usize = 8;

/// The values that one site may narrow: its condition and what feeds it.
pub const VALUES_PER_SITE: usize = 16;

/// The values that an instruction narrows by having run: its operand and what feeds that.
pub const VALUES_PER_GUARANTEE: usize = 4;

/// A value with more entries in the index gets a table for binary search.
pub const LISTED_ENTRIES: u32 = 8;

/// An access this close to null faults, so it shows that its pointer is not null.
pub const NULL_PAGE: i64 = 4096;

/// The values that one assumption may narrow, over all its alternatives.
pub const NARROWINGS: u32 = 48;

/// How many operations deep a value is recomputed when something it came from has been narrowed.
pub const RECOMPUTE_DEPTH: u32 = 4;

/// A function's recomputations: so many, and one for so many points. After that they go one operation deep.
pub const BASE_RECOMPUTATIONS: u64 = 200;
pub const POINTS_PER_RECOMPUTATION: u64 = 16;

/// A join with more incoming edges does not keep what all of them know.
pub const MERGED_EDGES: usize = 8;

/// How many entries of the index are looked at to find what a join's edges all know.
pub const MERGE_SEARCH: usize = 24;

/// How many of the conditions that lead to a join's edge are checked before its argument counts.
pub const GUARDS_CHECKED: usize = 3;

/// A block parameter with more incoming edges has a range only if its arguments are constants.
pub const JOINED_EDGES: usize = 1024;

/// Nested evaluations on the call stack. Deeper ones wait on an explicit stack.
pub const CALL_DEPTH: u32 = 40;

/// A loop is solved from near the top of the call stack, so that most of the depth is left for its body.
pub const LOOP_CALL_DEPTH: u32 = 6;

/// Loop-carried values that may be under guess at once.
pub const NESTED_GUESSES: usize = 3;

/// Evaluations for one loop-carried value; and for all of a function's: so many, and one for so many points.
pub const STEPS_PER_LOOP: u64 = 200;
pub const BASE_LOOP_STEPS: u64 = 500;
pub const POINTS_PER_LOOP_STEP: u64 = 4;

/// Evaluations for one value after that, which is enough for a plain counter.
pub const LOOP_STEPS_WHEN_SPENT: u64 = 16;

/// Guesses at a loop-carried value before it is given up, and constants tried as its bound afterwards.
pub const WIDENINGS: u32 = 6;
pub const THRESHOLDS: usize = 6;

/// The parameters of a loop header that are tried as its counter.
pub const COUNTERS: usize = 8;

/// The values followed to find how much a loop-carried value moves in one trip.
pub const STRIDE_STEPS: u32 = 24;

/// The instructions that are run for each iteration when a loop is simulated to count them.
pub const SIMULATED_INSTRUCTIONS: u32 = 32;

/// The entries of a constant table that are read to find the range of a load from it.
pub const TABLE_ENTRIES: usize = 512;

/// How many indices may be added to a table's address.
pub const TABLE_DIMENSIONS: usize = 3;

/// How deeply a condition is taken apart, and how many comparisons of floats are chained.
pub const CONDITION_DEPTH: u32 = 3;

/// Through how many operations a NaN is followed to an ordering that has met it.
pub const SIGNAL_DEPTH: u32 = 3;

/// How many of the values that feed a comparison are searched for a reason to attempt a proof.
pub const TERMS_SCREENED: usize = 12;

/// The nearest entries of a value that are searched for a false `and` or a true `or`.
pub const OPEN_CONDITIONS: usize = 2;

/// The nearest comparisons of a value that are used as its relations.
pub const RELATIONS_PER_VALUE: usize = 8;

/// Goals for one proof while the function has credit, and when it has none.
pub const GOALS_PER_PROOF: u32 = 64;
pub const GOALS_WHEN_SPENT: u32 = 2;

/// A function's credit for proofs that fail: so many goals, one for so many points, and more for each success.
pub const BASE_GOALS: u32 = 160;
pub const POINTS_PER_GOAL: u32 = 32;
pub const GOALS_PER_SUCCESS: u32 = 32;

/// Goals for one proof on a path. Clients try many paths, and most prove nothing.
pub const GOALS_ON_PATH: u32 = 10;

/// The values in one linear inequality, and the definitions that are substituted into it at once.
pub const ATOMS: usize = 5;
pub const SUBSTITUTIONS: u32 = 12;

/// A proof is split over the edges of a join only if it has at most this many.
pub const SPLIT_EDGES: usize = 4;

/// The dominators of a path's first block whose conditions count as repeated tests.
pub const DOMINATORS_READ: u32 = 6;

/// An edge of a switch with more cases is not read as a test.
pub const CASES_READ: usize = 64;

/// How many operations deep constants are folded along a path, and two expressions compared.
pub const FOLDING_DEPTH: u32 = 4;
pub const CONGRUENCE_DEPTH: u32 = 2;

/// How many operations deep a test is searched for a load of which nothing is known.
pub const SCREENING_DEPTH: u32 = 3;

/// The depth of recomputation along a path, where nothing has been computed beforehand, and of loads through loads.
pub const PATH_DEPTH: u32 = 8;

/// The values visited to find whether a path bears on a condition.
pub const PATH_SLICE: u32 = 24;

/// The constant offsets and the equalities that are applied to an address.
pub const ADDRESS_DEPTH: u32 = 4;

/// The instructions searched backward along a path for what a load reads.
pub const MEMORY_SEARCH: u32 = 96;

/// That search goes on through so many blocks above the path's first.
pub const BLOCKS_ABOVE_PATH: u32 = 2;

/// The conditions that are assumed when a path leaps to a dominated block.
pub const LEAP_CONDITIONS: usize = 8;

/// The sites before an edge into a join whose values a path counts as touched.
pub const ARM_SITES: usize = 6;
