//! Which programs can share their files and flags.

/// Seeds come in aligned runs of this many, whose programs need the same flags and so can share their files.
pub(crate) const BATCH_SIZE: u64 = 20;

/// Whether the program of this seed needs `-fopenmp`.
pub(crate) fn has_openmp(seed: u64) -> bool {
    seed / BATCH_SIZE % 2 == 1
}

/// Whether the program of this seed unwinds the stack, and so needs `-fexceptions`.
pub(crate) fn has_exceptions(seed: u64) -> bool {
    seed / BATCH_SIZE % 3 == 1
}

/// Whether the program of this seed has global register variables.
pub(crate) fn has_global_registers(seed: u64) -> bool {
    seed / BATCH_SIZE % 4 >= 2
}
