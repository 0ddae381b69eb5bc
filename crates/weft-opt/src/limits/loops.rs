//! Limits of the loop passes. Sizes are in machine instructions.

/// Loops with more levels inside are left alone, so that a walk of each loop costs a few of the function.
pub const NEST_HEIGHT: u32 = 6;

/// A block that runs in a smaller share of its loop's iterations has no claim on registers.
pub const RARE_BLOCK_SHARE: f32 = 0.1;

/// How many operations deep an index is read, and how many indices an address may have.
pub const ADDRESS_DEPTH: u32 = 8;

/// How many operations deep widening looks, to see whether a value will be hoisted.
pub const INVARIANT_DEPTH: u32 = 5;

/// The terms that an address may have, apart from its base and its constant.
pub const ADDRESS_TERMS: usize = 4;

/// The questions about aliases that hoisting may ask in any function.
pub const ALIAS_QUESTIONS_BASE: usize = 10_000;

/// The further questions that each value of the function earns.
pub const ALIAS_QUESTIONS_PER_VALUE: usize = 16;

/// The exits of a loop whose stores sink, since each gets a store of its own.
pub const SUNK_STORE_EXITS: usize = 6;

/// The groups of addresses in one loop that strength reduction looks at.
pub const ADDRESS_FAMILIES: usize = 32;

/// The cycles in each iteration that a base for a scaled index must save. It costs only a register.
pub const SAVINGS_FOR_A_SCALED_INDEX: f32 = 0.1;

/// The cycles in each iteration that a stepped pointer must save, to pay for its step.
pub const SAVINGS_FOR_A_STEPPED_POINTER: f32 = 1.0;

/// The cycles in each iteration for which an address is reduced although the loop has no register free.
pub const SAVINGS_WITHOUT_A_FREE_REGISTER: f32 = 2.0;

/// The same if the new value takes the place of one that the address needed.
pub const SAVINGS_FOR_A_TRADED_REGISTER: f32 = 1.0;

/// The size of the largest test that rotation copies.
pub const ROTATED_HEADER_SIZE: u32 = 16;

/// The size of a test that rotation copies at no cost: it replaces a jump, and often folds away on the way in.
pub const ROTATION_FREE_SIZE: u32 = 2;

/// The cycles that rotation is taken to save in each iteration: a taken jump, and what can then be hoisted.
pub const ROTATION_CYCLES_SAVED: f32 = 4.0;

/// The largest trip count of a loop that is unrolled.
pub const UNROLLED_ITERATIONS: u32 = 16;

/// The blocks that such a loop may have.
pub const UNROLLED_BLOCKS: usize = 6;

/// The instructions of the IR that it may have.
pub const UNROLLED_BODY_INSTRUCTIONS: usize = 80;

/// The most that unrolling may add for one loop.
pub const UNROLLING_GROWTH: u32 = 48;

/// The same at `-O3`.
pub const UNROLLING_GROWTH_AT_O3: u32 = 200;

/// The same for a loop whose counter indexes a local array of vectors.
pub const UNROLLING_GROWTH_FOR_A_VECTOR_ARRAY: u32 = 200;

/// The elements that such an array may have. More would not stay in registers.
pub const UNROLLED_ARRAY_VECTORS: u64 = 32;

/// The indices and offsets that the address of one of its elements may have.
pub const UNROLLED_ARRAY_OFFSETS: usize = 4;

/// The most that it may add for a loop that the vectorizer has left, and that lies within another.
pub const LAST_UNROLLING_GROWTH: u32 = 96;

/// The most that it may add at `-O3` for any loop that the vectorizer has left.
pub const LAST_UNROLLING_GROWTH_AT_O3: u32 = 256;

/// The copies of its body that `-funroll-loops` gives a loop, at most.
pub const UNROLLING_FACTOR: u32 = 4;

/// The size that those copies may have together.
pub const PARTLY_UNROLLED_SIZE: u32 = 96;

/// The blocks that a loop may have and still be unrolled partly.
pub const PARTLY_UNROLLED_BLOCKS: usize = 16;

/// The size that the copies may have together which a pragma asks for.
pub const REQUESTED_UNROLLING_SIZE: u32 = 4096;

/// How often a stage runs a pass that it repeats: the levels of a nest that are unrolled, and the conditions that a loop
/// is unswitched on.
pub const REPETITIONS: u32 = 3;

/// The blocks that a loop may have and still be unswitched.
pub const UNSWITCHED_BLOCKS: usize = 24;

/// The size of the largest loop that is unswitched.
pub const UNSWITCHED_SIZE: u32 = 100;

/// The loads and stores that a loop may have, if values are to be carried between its iterations.
pub const CARRYING_ACCESSES: usize = 48;

/// The iterations that a value is carried across. Each takes a register and a move.
pub const CARRIED_ITERATIONS: i64 = 3;

/// The bytes between two accesses within which a load is known not to fault. It must be less than a page.
pub const CARRIED_SPAN_BYTES: u64 = 256;

/// The instructions that are run to find out whether a loop computes a CRC: 64 iterations of 32.
pub const CRC_STEPS: u32 = 2048;

/// The fewest iterations that are replaced by look-ups.
pub const CRC_FEWEST_ITERATIONS: u32 = 6;

/// The fewest iterations that each look-up must replace.
pub const CRC_ITERATIONS_PER_LOOKUP: u32 = 4;

/// The instructions of the IR that a loop may have and still be taken for a fill or a copy.
pub const IDIOM_BODY_INSTRUCTIONS: usize = 16;
