//! Limits of the vectorizer. Sizes and costs are in machine instructions.

/// The instructions of the IR that a vectorized loop may have, apart from its branch.
pub const VECTORIZED_BODY_INSTRUCTIONS: usize = 96;

/// The loads and stores that it may have. Each two are tested for a dependence.
pub const VECTORIZED_ACCESSES: usize = 16;

/// The values that it may carry from one iteration to the next.
pub const VECTORIZED_PARAMETERS: usize = 8;

/// The checks for overlap that may stand before it.
pub const OVERLAP_CHECKS: usize = 4;

/// The registers that one computed value may take. More would not stay in registers.
pub const REGISTERS_PER_VALUE: u32 = 4;

/// The most that an operation may cost for each lane. The copies in a longer sequence eat up what the rest saves.
pub const INSTRUCTIONS_PER_LANE: u32 = 2;

/// The largest share of the cost of the scalar iterations that the vector iteration in their place may have.
pub const VECTOR_COST_SHARE: f32 = 0.75;

/// How many times longer a loop over an array is taken to run than the guesses for its branch say.
pub const ARRAY_TRIP_COUNT_FACTOR: f32 = 3.0;

/// The step, the test and the branch of a vector loop.
pub const VECTOR_LOOP_OVERHEAD: u32 = 3;

/// What is left, after simplification, of the code that counts the iterations and resumes the scalar loop.
pub const VECTOR_FRAME_SIZE: u32 = 7;

/// The same for computing where one access starts.
pub const ACCESS_SETUP_SIZE: u32 = 1;

/// The same for one check for overlap.
pub const OVERLAP_CHECK_SIZE: u32 = 4;

/// The same for combining the lanes of one reduction.
pub const REDUCTION_EPILOGUE_SIZE: u32 = 3;

/// The probability that a guard lets the vector loop run.
pub const GUARD_PASSES: f32 = 0.9;

/// The probability that the vector loop repeats.
pub const VECTOR_LOOP_REPEATS: f32 = 0.85;

/// The probability that the vector loop leaves no iteration to the scalar one.
pub const NO_REMAINDER: f32 = 0.5;

/// The probability that the scalar loop repeats, once it is left with a few iterations.
pub const REMAINDER_LOOP_REPEATS: f32 = 0.7;

/// The size of the vectors within which any shuffle of wide lanes is cheap. A wider register is made of such groups, and
/// only regular moves between them are cheap.
pub const SHUFFLE_GROUP_BYTES: u32 = 16;
