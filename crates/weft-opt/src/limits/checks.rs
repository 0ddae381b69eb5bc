//! The limits of the passes over checks of undefined behaviour.

/// How many additions in a row are followed back from a pointer.
pub const ADDITIONS_SEEN: u32 = 6;

/// The alignment that every `malloc` gives, also a sanitizer's.
pub const ALLOCATION_ALIGN: u32 = 8;

/// No system maps the first page, unless the program says that null is valid.
pub const FIRST_MAPPED_ADDRESS: i64 = 4096;

/// A real address stays far from wrapping if it is moved by no more than this, however often.
pub const LONGEST_DISPLACEMENT: u64 = 1 << 30;

/// The largest loop that is copied so that its pointers can be tested before it.
pub const SCREENED_SIZE: u32 = 120;

/// How much of that size one test pays for, if it is saved in every iteration.
pub const SIZE_PER_SAVED_TEST: f32 = 8.0;

/// How often that loop must run for each call. It is more than the copy for doubtful pointers does.
pub const SCREENED_FREQUENCY: f32 = 0.1;

/// How many of its pointers are tested.
pub const SCREENED_POINTERS: usize = 6;

/// The chance that one of them fails.
pub const FAILED_SCREENING_CHANCE: f32 = 0.0001;

/// A pointer that passes would need 2^52 strides of this length to come near the highest address.
pub const LONGEST_SCREENED_STRIDE: i64 = 1 << 10;
