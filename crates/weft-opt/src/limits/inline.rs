//! Limits of the inliner. Sizes are in machine instructions, and frequencies in calls for each entry to the caller.

/// The growth that is accepted at any call that may run, and at `-O1` the usual limit.
pub const TRIVIAL_CALL_GROWTH: u32 = 4;

/// The growth that is accepted at a call that is not cold.
pub const CALL_GROWTH: u32 = 14;

/// The same for a function that is declared `inline`.
pub const DECLARED_INLINE_CALL_GROWTH: u32 = 58;

/// How many times as much is accepted at `-O3`.
pub const O3_GROWTH_FACTOR: u32 = 2;

/// The percentage of the usual growth that is accepted at a hot call of a function that calls no other.
pub const HOT_LEAF_GROWTH_PERCENT: u32 = 200;

/// The same for a function that does, where inlining saves a smaller share of the time.
pub const HOT_CALL_GROWTH_PERCENT: u32 = 150;

/// How many times as much again is accepted at a hot call in a link-time build, which asks to spend on what is left.
pub const LINKED_HOT_GROWTH_FACTOR: u32 = 2;

/// From this frequency on, a call is hot.
pub const HOT_CALL_FREQUENCY: f32 = 3.0;

/// Below this frequency, a call is cold.
pub const COLD_CALL_FREQUENCY: f32 = 0.01;

/// How many times its own size a branch or a switch is taken to save when a constant argument decides it.
pub const DECIDED_BRANCH_SAVINGS_FACTOR: u32 = 5;

/// What making a call direct is taken to save.
pub const DIRECT_CALL_SAVINGS: u32 = 12;

/// A body that must be inlined, but is larger than this, waits for the top-down sweep.
pub const FORCED_BOTTOM_UP_SIZE: u32 = 120;

/// At a link, a body larger than this stays apart from its one caller. Both have had their fill within their units, and
/// the registers of a still larger function cost more than the call.
pub const LINKED_CALLEE_SIZE: u32 = 120;

/// At a link, a caller larger than this takes in no body merely for being its one caller.
pub const LINKED_CALLER_SIZE: u32 = 600;

/// How often the top-down sweep inlines, into one function, large bodies whose address is taken.
pub const UNPLANNED_INLINES: u32 = 64;

/// How often the functions of a recursive cycle are gone through before their summaries are given up.
pub const CYCLE_SWEEPS: usize = 8;

/// How many functions an indirect call is tested for. With more candidates, none is likely.
pub const LIKELY_TARGETS: usize = 2;

/// The chance that an indirect call goes to one of them.
pub const TARGET_IS_LIKELY: f32 = 0.9;

/// The size of the largest function that is inlined behind such a test.
pub const SPECULATED_SIZE: u32 = 24;

/// The frequency from which an indirect call in a loop is worth the test.
pub const SPECULATED_CALL_FREQUENCY: f32 = 0.5;

/// How many selections and joins a pointer to a function is traced through.
pub const TARGET_TRACE_DEPTH: u32 = 2;

/// How many edges each of those joins may have.
pub const TARGET_TRACE_EDGES: usize = 4;

/// In a module that takes the addresses of more functions than this, the type of a call is no evidence of its target.
pub const SEARCHED_TARGETS: usize = 32;
