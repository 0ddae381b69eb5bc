//! Limits and tuning constants of AddressSanitizer and ThreadSanitizer.

/// Checks that share one filter. A false alarm has them all made one by one.
pub const CHECKS_PER_GROUP: usize = 8;

/// Groups, each for another pointer, that later checks may still join.
pub const OPEN_CHECK_GROUPS: usize = 8;

/// Additions between an object's address and an access that can still be proved to stay inside.
pub const PROVED_ADDITIONS: usize = 4;

/// Instructions between the load and the store that assign to a bit-field.
pub const BIT_FIELD_UPDATE_LENGTH: usize = 10;

/// Shadow bytes of one variable that are written in line. More are left to the run-time library.
pub const INLINE_SHADOW_BYTES: u64 = 64;

/// The strictest alignment of a variable that gets redzones, which would otherwise be as large.
pub const GUARDED_ALIGNMENT: u32 = 4096;

/// The strictest alignment of a global that gets a redzone, as in GCC, and of a frame on the fake stack.
pub const REDZONE_ALIGNMENT: u32 = 64;

/// The size of a frame up to which its variables get redzones. Offsets must fit an access.
pub const GUARDED_FRAME_BYTES: u64 = 1 << 30;

/// For a variable of at most the first size, the redzone that follows it. They are GCC's, so that the same overflows
/// land in them.
pub const STACK_REDZONES: [(u64, u64); 6] = [(4, 12), (16, 16), (128, 32), (512, 64), (4096, 128), (u64::MAX, 256)];

/// The alignment of each variable in a frame with redzones.
pub const STACK_REDZONE_UNIT: u64 = 16;

/// The share of calls that are expected to ask for a frame on the fake stack.
pub const FAKE_STACK_CHANCE: f32 = 0.1;
