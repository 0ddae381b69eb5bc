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
/// How many operands of selections and arguments of joins are followed to find all that a value may be.
pub const CHOICES_FOLLOWED: usize = 64;

/// The longest copy or fill of a slot that is cut into loads and stores.
pub const CUT_COPY_BYTES: u64 = 160;
/// A copy with more bytes than this that nothing looks at is better left in memory than held in registers.
pub const CUT_COPY_UNREAD_BYTES: u64 = 64;
/// Through how many copies in a row a slot passes on the way that it is divided.
pub const CUT_COPY_CHAIN: usize = 4;
/// A slot of more pieces keeps their values past the end of its lifetime, which is merely less exact.
pub const PIECES_ENDED_WITH_LIFETIME: usize = 32;

/// What scalar replacement may spend on SSA, in steps and new arguments: so much for each value, and so much more.
pub const SSA_STEPS_PER_VALUE: usize = 1;
pub const SSA_STEPS_PER_FUNCTION: usize = 1 << 15;
/// The steps that a variable may take before it draws on the shared budget, and those that each access adds.
pub const SSA_FREE_STEPS_PER_VARIABLE: usize = 64;
pub const SSA_FREE_STEPS_PER_ACCESS: usize = 8;
/// A variable's regions are spread into a table by block if they are this many, and one for this many blocks.
pub const SSA_TABLED_REGIONS: usize = 64;
pub const SSA_BLOCKS_PER_TABLED_REGION: usize = 32;

/// For debuggers: the joins that a variable may have for each access, and those that all variables share beyond that.
pub const BINDING_JOINS_PER_ACCESS: usize = 8;
pub const BINDING_SHARED_JOINS: usize = 1 << 15;
/// The size of the largest variable that a debugger is told to find outside memory.
pub const BOUND_VARIABLE_BYTES: u64 = 512;
/// For each value of a function, how many places are looked at to bind the variables that inlining has set free.
pub const BINDING_PLACES_PER_VALUE: usize = 64;

/// How many dominators of a value's uses are considered as its new home.
pub const SINK_BLOCKS_CLIMBED: usize = 12;
/// Sinking must save at least this share of an instruction's runs.
pub const SINK_LEAST_SAVING: f32 = 0.2;
/// A block that runs at most this many times as often as another counts as no hotter.
pub const SINK_EQUAL_FREQUENCY: f32 = 1.01;

/// How many of the values that a shift's count is computed from are examined.
pub const RELAX_SOURCES: usize = 12;
/// How many instructions are searched for the use of a shift's result.
pub const RELAX_SEARCH_STEPS: usize = 96;

/// With fewer ways out of a switch, comparisons or bit tests do as well as a table, and later passes can use what each
/// way knows.
pub const SWITCH_TABLE_FEWEST_WAYS: usize = 5;
/// How many entries a switch's table may have for each case.
pub const SWITCH_TABLE_ENTRIES_PER_CASE: u64 = 8;
/// How many tables may replace one switch.
pub const TABLES_PER_SWITCH: usize = 3;

/// The offset in a constant address stays below this, so that code can still add an access's own to it in 32 bits.
pub const CONSTANT_ADDRESS_OFFSET: u64 = 1 << 30;

/// How many shifts, masks and conversions a float is followed through, out of the pair that holds it.
pub const PACKING_DEPTH: u32 = 8;

/// The largest exponent for which `pow` becomes products, under `-funsafe-math-optimizations`.
pub const LARGEST_EXPANDED_EXPONENT: f64 = 64.0;

/// The same in code that should be small.
pub const LARGEST_EXPANDED_EXPONENT_FOR_SIZE: f64 = 4.0;

/// At `-Og`, through how many loads and operations an immediate or the pointer of an `object_size` is traced.
pub const QUESTION_DEPTH: u32 = 64;
