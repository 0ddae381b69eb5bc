//! What code costs on a target: all that the optimizer knows of the processor's speed.
//!
//! Space is counted in machine instructions, and time in cycles. The figures only steer choices: a wrong one makes code
//! slower or larger, never wrong.

use crate::features::Features;
use weft_ops::{Op, Type};

/// One target's figures. Those that an optional instruction can change are asked for with the function's features.
pub struct Costs {
    /// The machine instructions that an operation becomes, apart from those that pass arguments or test cases.
    pub size: fn(Features, Operation) -> u32,
    /// The cycles that are saved by not running an operation.
    pub latency: fn(Features, Operation) -> u32,
    /// The cycles that a `select` of this type takes. None if the machine would need a branch for it.
    pub select: fn(Features, Type, Choice) -> Option<f32>,
    /// The cycles that a branch takes even when it is predicted.
    pub predicted_branch: f32,
    /// The cycles lost to a branch that was predicted wrongly.
    pub misprediction: f32,
    /// How many times its usual latency a load is expected to lose if its addresses spread ever wider. The first few of
    /// them hit the cache, and the last may take hundreds of cycles.
    pub cache_miss_factor: u32,
    /// An object of at most this size is taken to stay in a near cache while a loop works on it.
    pub cached_object_bytes: u64,
    /// The size of the smallest page. A load cannot fault in a page from which another does not.
    pub page_bytes: u64,
    /// The cycles that it takes to get a spilled value back from the stack.
    pub reload: u32,
    /// The kind of register that can hold a value of this type from one iteration of a loop to the next.
    pub register_class: fn(Type) -> Option<RegisterClass>,
    /// The registers that can hold values throughout a loop without calls, once some are set aside for temporaries.
    pub loop_registers: fn(Features) -> RegisterCounts,
    /// The same for a loop with calls.
    pub loop_registers_across_calls: RegisterCounts,
    /// The factors by which an address mode can scale its index.
    pub index_scales: &'static [i64],
    /// Whether arithmetic in this type leaves its result extended to 64 bits, as `Op::ZExt` or `Op::SExt` would.
    pub extends_for_free: fn(Op, Type) -> bool,
    /// A load that straddles two stores has to wait for both, if they are among the last so many bytes stored.
    pub store_forwarding_window: i64,
    /// The largest block that is copied by loads and stores rather than by a call, in bytes.
    pub largest_inline_copy: u32,
    /// The bytes that such a copy moves with each instruction.
    pub bytes_per_copy_instruction: u32,
    /// The instructions for each lane of a vector operation that is done on scalars, with the moves in and out.
    pub instructions_by_lane: u32,
    pub switch: SwitchCosts,
}

/// An operation on scalars, as far as its cost depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub op: Op,
    /// Of the result.
    pub ty: Type,
    /// Whether it adds a constant to a pointer, or multiplies or divides by one.
    pub by_constant: bool,
}

/// What a `select` chooses between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The two values that its condition compares, as a minimum does.
    Compared {
        by: Op,
        /// Whether the comparison must raise an exception for a NaN.
        signals: bool,
    },
    /// The constants 0 and 1.
    Truth,
    /// Any two values, of which so many are constants.
    Other { constants: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterClass {
    /// For integers and pointers.
    General,
    /// For floats and vectors.
    Vector,
}

/// A number of registers of each class.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterCounts {
    pub general: i32,
    pub vector: i32,
}

impl RegisterCounts {
    pub fn of(&mut self, class: RegisterClass) -> &mut i32 {
        match class {
            RegisterClass::General => &mut self.general,
            RegisterClass::Vector => &mut self.vector,
        }
    }
}

/// When a `switch` is faster than a chain of tests.
pub struct SwitchCosts {
    /// How many neighbouring cases one mask can hold.
    pub bit_test_width: u64,
    /// For one target, for two, and so on: the fewest tests that a mask for each target must replace.
    pub fewest_tests_for_bits: &'static [usize],
    /// The fewest tests that a jump table must replace.
    pub fewest_tests_for_table: usize,
    /// The entries that a jump table may have for each test that it replaces.
    pub table_entries_per_test: u64,
}
