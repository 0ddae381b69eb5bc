//! Limits of the vectorizer. Sizes and costs are in machine instructions.

/// The instructions of the IR that a vectorized loop may have.
pub const VECTORIZED_BODY_INSTRUCTIONS: usize = 256;

/// The blocks that it may have. A set of them fits 32 bits.
pub const VECTORIZED_BLOCKS: usize = 16;

/// The ranges of values that a switch in it may tell apart. Each takes a comparison.
pub const VECTORIZED_CASES: usize = 8;

/// The loads and stores that it may have. Each two are tested for a dependence.
pub const VECTORIZED_ACCESSES: usize = 64;

/// The values that it may carry from one iteration to the next.
pub const VECTORIZED_PARAMETERS: usize = 24;

/// How deep the first look at a loop follows an address, to see whether it is loaded from an array.
pub const SCREENED_ADDRESS_DEPTH: u32 = 5;

/// The checks for overlap that may stand before it at `-O2`.
pub const OVERLAP_CHECKS: usize = 8;

/// The same at `-O3`.
pub const OVERLAP_CHECKS_AT_O3: usize = 32;

/// Accesses into what may be one object share a check only if they are this near, in bytes. What lies between them
/// would fail it needlessly.
pub const CHECK_SHARING_DISTANCE: i64 = 64;

/// The largest stride and the largest offset of an access, in bytes. The offset of any lane then fits an instruction.
pub const LARGEST_STRIDE: i64 = 1 << 20;
pub const LARGEST_OFFSET: i64 = 1 << 30;

/// The iterations that a vector loop does at most, where their number must fit a lane or be multiplied by a stride.
pub const NUMBERED_ITERATIONS: i64 = 1 << 30;

/// The ways by which one term of a reduction may reach its result.
pub const WAYS_PER_TERM: usize = 8;

/// How deep two expressions are compared, to find an element that is loaded again through its index.
pub const REPEATED_EXPRESSION_DEPTH: u32 = 6;

/// The members of a structure that shuffles take apart.
pub const INTERLEAVED_MEMBERS: i64 = 8;

/// The same if only some of them are wanted.
pub const INTERLEAVED_MEMBERS_WITH_GAPS: i64 = 4;

/// The registers that one computed value may take. More would not stay in registers.
pub const REGISTERS_PER_VALUE: u32 = 4;

/// The most that an operation may cost for each lane. The copies in a longer sequence eat up what the rest saves.
pub const INSTRUCTIONS_PER_LANE: u32 = 2;

/// What a division by a constant takes beside its product, for each register.
pub const QUOTIENT_INSTRUCTIONS: u32 = 2;

/// What it takes to shift the last lane of one register into another.
pub const SPLICE_INSTRUCTIONS: u32 = 3;

/// What it takes to keep every other byte or word of two registers.
pub const NARROW_SHUFFLE_INSTRUCTIONS: u32 = 3;

/// The instructions that run in the time of one cycle of latency.
pub const INSTRUCTIONS_PER_CYCLE: f32 = 4.0;

/// The instructions that run in the time of a division or a root of floats, when others may overlap it.
pub const SLOW_INSTRUCTION_TIME: f32 = 16.0;

/// The same for the mispredictions of a branch on data that goes both ways equally often.
pub const MISPREDICTION_TIME: f32 = 8.0;

/// What a switch takes to find its case.
pub const SWITCH_TIME: f32 = 4.0;

/// The largest share of the time of the scalar iterations that the vector iteration in their place may take.
pub const VECTOR_TIME_SHARE: f32 = 0.8;

/// The same at `-O2`, where a small gain is not worth the guards and the code.
pub const VECTOR_TIME_SHARE_AT_O2: f32 = 0.65;

/// How many times longer a loop over an array is taken to run than the guesses for its branch say.
pub const ARRAY_TRIP_COUNT_FACTOR: f32 = 4.0;

/// The longest vector iteration that is done twice over, to halve the overhead and to have two of each accumulator.
pub const INTERLEAVED_ITERATION_TIME: f32 = 24.0;

/// The same at `-O2`, which does it only for a constant trip count.
pub const INTERLEAVED_ITERATION_TIME_AT_O2: f32 = 14.0;

/// How often that is done for a reduction of floats, each of whose steps takes several cycles.
pub const FLOAT_REDUCTION_DOUBLINGS: u32 = 2;

/// How often a doubled iteration must be able to run.
pub const INTERLEAVED_ITERATIONS: u64 = 4;

/// The same at `-O2`.
pub const INTERLEAVED_ITERATIONS_AT_O2: u64 = 64;

/// How many vectors a search must be able to go through. In fewer, setting out costs more than it saves.
pub const SEARCHED_VECTORS: u64 = 4;

/// The step, the test and the branch of a vector loop.
pub const VECTOR_LOOP_OVERHEAD: u32 = 3;

/// What it takes to branch on the lanes of a mask.
pub const MASK_TEST_INSTRUCTIONS: u32 = 3;

/// What is left, after simplification, of the code that counts the iterations and resumes the scalar loop.
pub const VECTOR_FRAME_SIZE: u32 = 7;

/// The same for computing where one stream of accesses starts.
pub const STREAM_SETUP_SIZE: u32 = 1;

/// The same for one check for overlap.
pub const OVERLAP_CHECK_SIZE: u32 = 4;

/// The same for combining the lanes of one reduction.
pub const REDUCTION_EPILOGUE_SIZE: u32 = 3;

/// The same for finding the lane that has won a selection.
pub const SELECTION_EPILOGUE_SIZE: u32 = 30;

/// The same for starting a search at an aligned address.
pub const ALIGNMENT_SIZE: u32 = 16;

/// The probability that a guard lets the vector loop run.
pub const GUARD_PASSES: f32 = 0.97;

/// The probability that the vector loop repeats.
pub const VECTOR_LOOP_REPEATS: f32 = 0.85;

/// The probability that no lane of a vector iteration leaves the loop.
pub const NO_LANE_LEAVES: f32 = 0.95;

/// The probability that some lanes of a conditional store are on, and then that all are.
pub const SOME_LANE_STORES: f32 = 0.7;
pub const ALL_LANES_STORE: f32 = 0.5;

/// The probability that a vector loop leaves no iteration to the next loop.
pub const NO_REMAINDER: f32 = 0.5;

/// The probability that the scalar loop repeats, once it is left with a few iterations.
pub const REMAINDER_LOOP_REPEATS: f32 = 0.7;

/// The size of the vectors within which any shuffle of wide lanes is cheap. A wider register is made of such groups, and
/// only regular moves between them are cheap.
pub const SHUFFLE_GROUP_BYTES: u32 = 16;
