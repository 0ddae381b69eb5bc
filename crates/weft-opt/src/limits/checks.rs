//! The limits of the passes over checks of undefined behaviour.

/// How many additions in a row are followed back from a pointer.
pub const ADDITIONS_SEEN: u32 = 6;

/// No system maps the first page, unless the program says that null is valid.
pub const FIRST_MAPPED_ADDRESS: i64 = 4096;

/// A real address stays far from wrapping if it is moved by no more than this, however often.
pub const LONGEST_DISPLACEMENT: u64 = 1 << 30;
