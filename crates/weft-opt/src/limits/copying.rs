//! What a copy of code is worth, and how much a function may grow by copies. Sizes are in machine instructions.

/// The growth that one cycle buys, when it is saved once in each call of the function.
pub const GROWTH_PER_CYCLE: f32 = 5.0;

/// Below this frequency, code is treated as if it never ran.
pub const NEGLIGIBLE_FREQUENCY: f32 = 0.0005;

/// Above this frequency, code earns no more: frequencies are guesses, and deep loops must not buy without limit.
pub const HOTTEST_FREQUENCY: f32 = 100.0;

/// The growth that any function is allowed by copies of its own blocks.
pub const ALLOWANCE_BASE: i64 = 300;

/// The share of its own size that it is allowed on top of that.
pub const ALLOWANCE_PERCENT: i64 = 40;

/// The growth that any module is allowed by specialized copies of its functions.
pub const MODULE_ALLOWANCE_BASE: i64 = 300;

/// So many of its values earn one instruction on top of that.
pub const VALUES_PER_MODULE_GROWTH: usize = 250;

/// The growth that any function is allowed by inlining. A function larger than this may double.
pub const INLINING_ALLOWANCE: i64 = 2700;

/// The bytes of stack that inlining may add to any frame.
pub const INLINING_FRAME_BYTES: u64 = 256;

/// How many times its own size inlining may add to a larger frame.
pub const INLINING_FRAME_FACTOR: u64 = 10;

/// The growth allowed to a function marked `flatten`. A tree of calls may be exponentially larger than its source.
pub const FLATTENING_ALLOWANCE: i64 = 50_000;

/// The block arguments that count as one instruction. Most cost nothing once registers are assigned.
pub const ARGUMENTS_PER_INSTRUCTION: usize = 8;

/// The steps of SSA repair that each instruction of the function earns. Past them, values go through the stack.
pub const REPAIR_STEPS_PER_INSTRUCTION: usize = 8;

/// Up to this many instructions, a function earns those steps at the full rate.
pub const REPAIR_FULL_RATE_SIZE: u64 = 8_000;

/// The steps that each value of the function earns for finding which copy a debugger's variable holds.
pub const REBINDING_STEPS_PER_VALUE: usize = 8;

/// The labels that an inlined body may have. Those that no jump uses mark places, of which a function has few.
pub const LABELS_IN_INLINED_BODY: usize = 4;
