//! Limits of straight-line vectorization. Costs are in machine instructions.

/// The fewest floats that are worth packing.
pub const FEWEST_FLOAT_LANES: usize = 2;

/// The same for integers, of which a processor computes several at once anyway.
pub const FEWEST_INTEGER_LANES: usize = 4;

/// The most lanes of a pack.
pub const MOST_PACKED_LANES: usize = 32;

/// How many operands deep packs are followed from a seed.
pub const PACK_DEPTH: u32 = 40;

/// How many operands deep two scalars are compared, to order the operands of a commutative operation.
pub const LOOKAHEAD_DEPTH: u32 = 2;

/// The steps that any function may spend on packing: one for each scalar, and for each instruction that is searched.
pub const PACKING_STEPS_BASE: usize = 4000;

/// The steps that each of its values earns on top of that.
pub const PACKING_STEPS_PER_VALUE: usize = 48;

/// Further values earn nothing, or a vain search of a huge block would take longer than all other passes.
pub const MOST_VALUES_EARNING_PACKING_STEPS: usize = 1000;

/// The steps that each scalar earns when it is packed. So a search that wastes little goes on longer.
pub const STEPS_PER_PACKED_SCALAR: usize = 2;

/// The instructions that a load or a store may move down past.
pub const PACKED_ACCESS_REACH: u32 = 1024;

/// The instructions on either side of some loads that are searched for loads of their neighbours, and the instructions
/// before a load that are searched for a store that would stall it.
pub const NEARBY_INSTRUCTIONS: u32 = 48;

/// The instructions of a loop that are searched for such a store.
pub const STALL_SEARCH_IN_LOOP: usize = 256;

/// The iterations after which a store no longer stalls a load.
pub const STALLING_ITERATIONS: i64 = 4;

/// A slot of up to so many bytes is taken to have just been written, member by member.
pub const FRESH_SLOT_BYTES: u64 = 32;

/// The edges into a block whose parameters are packed.
pub const PACKED_JOIN_EDGES: usize = 4;

/// The largest share of the cost of the scalars that the vectors in their place may have.
pub const PACKED_COST_SHARE: f32 = 0.8;

/// What a group of packs must save. A wide load may stall on narrow stores that another function has just made.
pub const LEAST_FLOAT_SAVING: f32 = 3.0;

/// The same for a group without floats, whose scalar instructions can also work on memory in place.
pub const LEAST_INTEGER_SAVING: f32 = 6.0;
