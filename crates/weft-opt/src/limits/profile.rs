//! What measured counts buy. *Heat* is a count in multiples of the hot count, and sizes are in machine instructions.

/// Code is hot if it ran at least once for so many runs of the program's busiest edge, which is GCC's rule.
pub const HOT_COUNT_DIVISOR: f32 = 10_000.0;

/// However short the training was, nothing is hot that ran less often than this.
pub const LEAST_HOT_COUNT: f32 = 10.0;

/// The count that an edge is given which training never took, so that what lies behind it still has frequencies.
pub const UNTAKEN_COUNT: f32 = 0.001;

/// The share of an indirect call's remaining runs from which a measured target is tested for.
pub const PROMOTED_TARGET_SHARE: f32 = 0.4;

/// The values that such a target may have as it was lowered. A larger one would not be inlined.
pub const PROMOTED_TARGET_VALUES: usize = 1500;

/// The share of a switch's runs from which one value of several with the same way is tested for ahead of it.
pub const PROMOTED_VALUE_SHARE: f32 = 0.8;

/// The growth that one cycle buys at a place that is just hot. It rises with the root of the heat.
pub const HOT_GROWTH_PER_CYCLE: f32 = 5.0;

/// Above this heat, a copy earns no more.
pub const GREATEST_PAID_HEAT: f32 = 64.0;

/// The growth that is accepted for inlining a call that is just hot. It rises with the root of the heat.
pub const HOT_CALL_GROWTH: f32 = 30.0;

/// The most that is accepted for any one call.
pub const HOTTEST_CALL_GROWTH: f32 = 400.0;

/// The share of their size that a callee's unreached blocks count for. They go where they cost no room in a cache.
pub const UNREACHED_SIZE_SHARE: f32 = 0.25;

/// A function stays apart from its one caller, if that is hot, when it is called less often than this for each entry.
pub const RARE_ONLY_CALL_FREQUENCY: f32 = 0.02;

/// The least share of its counts that a function keeps when its calls are inlined, since the subtraction is inexact.
pub const LEAST_KEPT_COUNTS: f32 = 0.01;

/// How many times the count of its call a loop is allowed in an inlined body that has no counts.
pub const UNMEASURED_BODY_FREQUENCY: f32 = 100.0;

/// The least share of its measured probability that an edge keeps when threads leave it.
pub const LEAST_KEPT_PROBABILITY: f32 = 0.01;

/// How many edges are searched upward for the branches that feed a thread.
pub const FEEDER_SEARCH_EDGES: usize = 16;

/// The measured trip count from which a hot loop is unswitched.
pub const UNSWITCHED_TRIP_COUNT: f32 = 3.0;

/// A hot loop is unrolled partly if its measured trip count is this many times the copies that it gets.
pub const TRIPS_PER_UNROLLED_COPY: f32 = 4.0;

/// The heat from which a loop is unrolled partly.
pub const UNROLLED_HEAT: f32 = 10.0;

/// The measured trip count below which a hot loop has its first iteration peeled.
pub const PEELED_TRIP_COUNT: f32 = 1.6;

/// The size of the largest loop that is peeled.
pub const PEELED_SIZE: u32 = 60;

/// The cycles that an entry saves which never gets to the loop behind a peeled iteration.
pub const PEELING_CYCLES_SAVED: f32 = 2.0;

/// The least share of a guessed probability that a threaded edge keeps: both sides of the subtraction are guesses.
pub const LEAST_KEPT_GUESS: f32 = 0.5;
