//! AddressSanitizer's view of memory, as its run-time library defines it, and the check of one access against that.
//!
//! Each *granule* of eight bytes has one *shadow* byte. It is 0 if all eight may be accessed, 1 to 7 if only so many of
//! the first may, and negative if none may; the granule is then *poisoned*, and the number says why. Objects are
//! surrounded by poisoned *redzones*. See Serebryany et al., "AddressSanitizer: A Fast Address Sanity Checker", 2012.

use crate::entities::Symbol;

pub const GRANULE: u64 = 8;
/// The redzones of globals and of dynamic allocations come in multiples of this, as do frames.
pub const REDZONE: u64 = 32;
/// The size of the smallest frame on the fake stack. Each further class is twice as large.
pub const SMALLEST_FAKE_FRAME: u64 = 64;
pub const FAKE_FRAME_CLASSES: u32 = 11;
/// The first word of a frame while its function runs, and afterwards.
pub const LIVE_FRAME_MAGIC: i64 = 0x41b5_8ab3;
pub const RETIRED_FRAME_MAGIC: i64 = 0x45e0_360e;
/// That of the constructors that start a sanitizer. It is ahead of any that a program may ask for.
pub const STARTUP_PRIORITY: u16 = 99;

/// Why a granule of a frame is poisoned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Poison {
    BeforeVariables = 0xf1,
    BetweenVariables = 0xf2,
    AfterVariables = 0xf3,
    OutOfScope = 0xf8,
}

/// The size of a global variable with the redzone that follows it.
pub fn size_with_redzone(size: u64) -> u64 {
    size.next_multiple_of(REDZONE) + REDZONE
}

/// The variables and string literals of a unit that are to get redzones, if they outlast optimization.
#[derive(Clone, Debug, Default)]
pub struct GuardedGlobals {
    pub unit_name: Vec<u8>,
    pub globals: Vec<GuardedGlobal>,
}

/// What a report says of one.
#[derive(Clone, Debug)]
pub struct GuardedGlobal {
    pub symbol: Symbol,
    pub name: String,
    pub definition: Option<SourcePosition>,
}

#[derive(Clone, Debug)]
pub struct SourcePosition {
    pub file: Vec<u8>,
    pub line: u32,
    pub column: u32,
}

/// What a `check_access` knows of its access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessCheck {
    /// In bytes, from 1 to [`Self::LARGEST`].
    pub size: u8,
    /// The size is a power of two up to 16, and the address is taken to be a multiple of it.
    pub is_aligned: bool,
    /// The address modulo [`GRANULE`], where other accesses show it.
    pub phase: Option<u8>,
}

impl AccessCheck {
    pub const LARGEST: u8 = 128;

    const ALIGNED: u16 = 1 << 8;
    const HAS_PHASE: u16 = 1 << 9;
    const PHASE_SHIFT: u16 = 10;

    /// Whether an access of this size can count as aligned.
    pub fn is_scalar_size(size: u64) -> bool {
        matches!(size, 1 | 2 | 4 | 8 | 16)
    }

    pub fn is_valid(self) -> bool {
        (1..=Self::LARGEST).contains(&self.size)
            && (!self.is_aligned || Self::is_scalar_size(self.size.into()))
            && self.phase.is_none_or(|phase| u64::from(phase) < GRANULE)
    }

    pub fn pack(self) -> u16 {
        let aligned = if self.is_aligned { Self::ALIGNED } else { 0 };
        let phase = self.phase.map_or(0, |phase| Self::HAS_PHASE | u16::from(phase) << Self::PHASE_SHIFT);
        u16::from(self.size) | aligned | phase
    }

    pub fn unpack(bits: u16) -> AccessCheck {
        let phase = if bits & Self::HAS_PHASE != 0 { Some((bits >> Self::PHASE_SHIFT) as u8) } else { None };
        AccessCheck { size: bits as u8, is_aligned: bits & Self::ALIGNED != 0, phase }
    }
}
