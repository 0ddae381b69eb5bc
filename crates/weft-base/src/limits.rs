//! Every limit on the input, in one place. `docs/limits.md` lists them for users.
//!
//! Each lies above what generators really produce. Past one, the input is refused by name.

use std::cell::Cell;

/// Depth of nested expressions, statements, declarators, initializers and macro calls.
pub const NESTING: usize = 16_384;

/// Depth of `#include`.
pub const INCLUDE_DEPTH: usize = 200;

/// Stack of the thread that parses: enough for [`NESTING`] levels. Untouched pages cost nothing.
pub const FRONT_END_STACK_BYTES: usize = 256 << 20;

thread_local! {
    static NESTING_THAT_FITS: Cell<usize> = const { Cell::new(NESTING) };
}

/// The limit on nesting for this thread: [`NESTING`], unless its stack is short.
#[inline]
pub fn nesting() -> usize {
    NESTING_THAT_FITS.get()
}

/// The limit for this thread on the depth of a type that typedefs and members build up. Walks of types have small frames.
#[inline]
pub fn type_depth() -> usize {
    8 * nesting()
}

/// Lowers this thread's limit on nesting, in proportion, for a stack of this size.
pub fn fit_nesting_to_stack(bytes: usize) {
    NESTING_THAT_FITS.set(NESTING.min(bytes / (FRONT_END_STACK_BYTES / NESTING)));
}

/// Bytes of source in one translation unit, counting a header each time it is read.
pub const SOURCE_BYTES: usize = 1 << 30;

/// Tokens that one macro call may give, or hold while it is being expanded.
pub const MACRO_TOKENS: usize = 1 << 23;

/// Tokens that may be copied in the course of one macro call.
pub const MACRO_STEPS: usize = 1 << 28;

/// Each byte of source raises the two macro limits by this much, so that a long list macro never meets them.
pub const MACRO_TOKENS_PER_SOURCE_BYTE: usize = 16;

/// Errors after which a translation unit is given up.
pub const ERRORS: usize = 1000;

/// Response files on one command line, counting those that others name.
pub const RESPONSE_FILES: usize = 2000;

/// Size of one object or type: all that a signed difference of pointers can span.
pub const OBJECT_BYTES: u64 = i64::MAX as u64;

/// The strictest alignment that may be asked for.
pub const ALIGNMENT: u32 = 1 << 28;

/// Size of a GNU vector type.
pub const VECTOR_BYTES: u64 = 1 << 12;

/// Elements that one initializer may be copied to by range designators, as in `[0 ... 999] = x`.
pub const RANGE_DESIGNATOR_ELEMENTS: u32 = 1 << 26;
