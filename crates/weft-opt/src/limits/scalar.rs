//! Limits of the simplifier, SSA construction and the other passes over values.

/// A large function is renumbered once it has grown by one value in this many.
pub const VALUES_PER_STRAY: usize = 8;

/// Bounds the rewriting of one instruction, should the rules ever go round in a circle.
pub const REWRITES_PER_INSTRUCTION: u32 = 24;
/// How many levels of arithmetic that a deleted instruction alone used are taken out of the counts of uses.
pub const RELEASED_OPERAND_DEPTH: u32 = 2;
/// How many computations, and how many accesses, value numbering remembers. So many fit in the processor's cache.
pub const NUMBERING_ENTRIES: usize = 7 << 11;
/// How many instructions back a twin is looked for where the rounding mode may change.
pub const ROUNDING_TWIN_DISTANCE: usize = 32;
/// How many earlier parameters of its block each is compared with, in the search for an equal one.
pub const PARAMETERS_COMPARED: usize = 8;
/// How many arguments may be added in all to lead several edges past one empty block.
pub const BYPASS_NEW_ARGUMENTS: usize = 32;
/// A join with more edges than this is not searched for a back edge, and keeps the empty joins before it.
pub const BYPASS_EDGES_EXAMINED: usize = 64;
/// The longest constant string that a call is folded on.
pub const FOLDED_STRING_BYTES: u64 = 1024;
