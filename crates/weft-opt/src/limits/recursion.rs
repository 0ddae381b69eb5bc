//! Limits of the passes on recursive functions. Sizes are in machine instructions.

/// How many instructions, jumps included, may lie between a tail call and its return.
pub const TAIL_INSTRUCTIONS: usize = 24;

/// How many joins a returned value is traced through, to see that it is an extension.
pub const RETURNED_VALUE_DEPTH: u32 = 2;

/// How many edges each of those joins may have.
pub const JOINED_RESULTS: usize = 16;

/// A function with more values than this, deleted ones included, is not searched for calls to inline into itself.
pub const UNFOLDED_FUNCTION_VALUES: usize = 400;

/// The size up to which a function grows by copies of itself.
pub const UNFOLDED_SIZE: u32 = 150;

/// The same where the copies share calls, which saves a factor that grows with the depth of the recursion.
pub const SHARING_UNFOLDED_SIZE: u32 = 200;

/// How many times as much is accepted at `-O3`.
pub const O3_UNFOLDING_FACTOR: u32 = 2;

/// How many levels of the recursion are inlined. Each keeps its own values in registers, or else on the stack.
pub const UNFOLDED_LEVELS: u32 = 4;

/// A function is unfolded only if it calls itself at least this often for each entry.
pub const LEAST_RECURSION_FREQUENCY: f32 = 0.15;

/// How many additions of constants are followed from an argument to a parameter.
pub const ARGUMENT_CHAIN_LENGTH: usize = 8;

/// The chance that the result of a shared call is at hand already.
pub const RESULT_IS_KNOWN: f32 = 0.5;
