//! What training runs have recorded of a module.

use rustc_hash::FxHashMap;
use weft_gcov::Measured;
use weft_ir::Symbol;

/// It names the blocks, edges and values of the module as it was lowered.
#[derive(Debug, Default)]
pub struct Feedback {
    /// Each with the function's place in the module.
    pub functions: Vec<(usize, Measured)>,
    /// That of the busiest edge in the whole program.
    pub greatest_count: u64,
    /// The functions that the module defines, by the numbers under which the targets of calls are recorded.
    pub targets: FxHashMap<u64, Symbol>,
}
