//! What GCC's `--param asan-*` and `--param tsan-*` choose.

#[derive(Clone, Copy, Debug)]
pub struct SanitizerParameters {
    pub guards_globals: bool,
    pub guards_stack: bool,
    pub guards_allocas: bool,
    pub checks_reads: bool,
    pub checks_writes: bool,
    /// Those of `memcpy` and its kin that would be done in line.
    pub checks_library_calls: bool,
    pub uses_fake_stack: bool,
    /// A function with at least so many checks calls the library for each.
    pub call_threshold: usize,
    pub tells_volatile_apart: bool,
    pub reports_entry_and_exit: bool,
    /// `-fexceptions`: a function may also be left by unwinding.
    pub expects_unwinding: bool,
}

impl Default for SanitizerParameters {
    fn default() -> SanitizerParameters {
        SanitizerParameters {
            guards_globals: true,
            guards_stack: true,
            guards_allocas: true,
            checks_reads: true,
            checks_writes: true,
            checks_library_calls: true,
            uses_fake_stack: true,
            call_threshold: usize::MAX,
            tells_volatile_apart: false,
            reports_entry_and_exit: true,
            expects_unwinding: false,
        }
    }
}
