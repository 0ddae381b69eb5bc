//! Limits of the analyses of memory, and of the passes over loads, stores and stack slots.

/// How many `ptr_add`s a pointer is traced through.
pub const POINTER_CHAIN_LENGTH: usize = 16;
/// How often objects are passed from parameter to parameter before the points-to analysis gives up.
pub const ORIGIN_SWEEPS: usize = 6;
/// How many regions a summary keeps apart before it says "anything".
pub const SUMMARY_REGIONS: usize = 12;

/// How many writes and edges one walk over memory versions passes.
pub const VERSION_WALK_STEPS: usize = 1024;
/// The same, once the pass's budget is spent.
pub const VERSION_WALK_STEPS_WITHOUT_BUDGET: usize = 8;
/// The budget of all the walks of one pass: so many steps for each value, and so many more.
pub const VERSION_STEPS_PER_VALUE: usize = 4;
pub const VERSION_STEPS_PER_FUNCTION: usize = 1 << 19;
/// A walk that fails is likely to fail again in the next pass, so each of its steps counts as this many.
pub const FAILED_VERSION_STEP_COST: usize = 16;
/// How many writes a load looks back over for one that covers it from another address.
pub const RECENT_WRITES_SEARCHED: usize = 8;
