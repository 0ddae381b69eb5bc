//! Limits of the analyses of memory, and of the passes over loads, stores and stack slots.

/// How many `ptr_add`s a pointer is traced through.
pub const POINTER_CHAIN_LENGTH: usize = 16;
/// How many operations deep an index is searched for a bound.
pub const INDEX_DEPTH: u32 = 4;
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

/// How many words a summary's set of globals has at most. Each stands for 16 neighbouring symbols.
pub const SUMMARY_GLOBAL_WORDS: usize = 24;
/// A larger variable that is never written may be mostly zeros, which cost no room in the file while it is writable.
pub const BYTES_MADE_CONSTANT: u64 = 4096;
/// How many pointers are followed to find the objects that one may point into, for `__builtin_object_size`.
pub const OBJECT_SIZE_POINTERS: u32 = 32;

/// How many instructions are searched for what reads or overwrites a store.
pub const DEAD_STORE_STEPS: usize = 128;
/// So many writes are compared with each other, which is far more than one search passes.
pub const DEAD_STORE_WRITES_AT_ONCE: usize = 1 << 12;

/// How often the elision of copies starts over. Each time shortens a chain of copies by at least one link.
pub const ELISION_REPEATS: usize = 4;
/// The budget of all its searches, for each value of the function.
pub const ELISION_STEPS_PER_VALUE: usize = 16;
/// How many instructions one of its searches passes.
pub const ELISION_SEARCH_STEPS: usize = 1024;

/// No walk over memory versions is long enough to link accesses that are further apart than this.
pub const JOIN_LOAD_ACCESSES_AT_ONCE: usize = 1 << 13;
/// The most edges into a join at which a load becomes a parameter.
pub const JOIN_LOAD_EDGES: usize = 8;
/// How many blocks a load looks up for a join.
pub const JOIN_LOAD_BLOCKS_CLIMBED: usize = 4;
/// The same for the join after a store to its address, past other joins.
pub const JOIN_LOAD_BLOCKS_TO_STORE: usize = 8;
/// How many instructions before the load are searched for one that may not return.
pub const JOIN_LOAD_INSTRUCTIONS_CROSSED: usize = 48;
/// How many accesses to the load's address are tried on each edge.
pub const JOIN_LOAD_CANDIDATES: usize = 6;
/// The largest share of its runs on which the load may remain, moved to the one edge that lacks its value.
pub const JOIN_LOAD_MISSING_SHARE: f32 = 0.65;

/// How many operations the bytes of one value are traced through.
pub const BYTE_TRACE_STEPS: u32 = 48;
/// How many instructions before a number the loads of its bytes may stand.
pub const MERGED_LOAD_DISTANCE: usize = 64;
/// How many stores in a row are considered together.
pub const MERGED_STORE_GROUP: usize = 64;
/// The sizes of merged stores in bytes, in the order in which they are tried.
pub const MERGED_STORE_SIZES: [i64; 4] = [16, 8, 4, 2];
