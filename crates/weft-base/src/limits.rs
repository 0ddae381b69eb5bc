//! Every limit on the input, in one place. `docs/limits.md` lists them for users.
//!
//! Each lies above what generators really produce. Past one, the input is refused by name.

/// Depth of nested expressions, statements, declarators, initializers and macro calls.
pub const NESTING: usize = 16_384;

/// Depth of `#include`.
pub const INCLUDE_DEPTH: usize = 200;

/// Stack of the thread that parses: enough for [`NESTING`] levels. Untouched pages cost nothing.
pub const FRONT_END_STACK_BYTES: usize = 256 << 20;
