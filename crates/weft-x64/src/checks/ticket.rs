//! The 32 bits by which a stub tells the entry what has failed: from the top, the site, and where each value is.

use weft_mach::PReg;

use crate::table::registers::RSP;

pub const SITE_SHIFT: i64 = 12;
pub const FIRST_SHIFT: i64 = 8;
pub const FIRST_MASK: i64 = 15;
/// From the return address to the ticket, past the opcode of its `test`.
pub const OFFSET: i32 = 1;

/// A value is in the register of its number, or else in one of two words below the return address. These are those
/// words' distances from the stack pointer before the call, and the numbers that stand for them.
pub const FIRST_WORD: i32 = -16;
pub const SECOND_WORD: i32 = -24;
pub const IN_FIRST_WORD: u8 = RSP.0;
pub const IN_SECOND_WORD: u8 = 16;

/// A number from here on is the second value itself, plus the bias.
pub const LEAST_CONSTANT: u8 = 32;
pub const CONSTANT_BIAS: i64 = 128;

pub fn in_register(reg: PReg) -> u8 {
    reg.0
}

/// The number for a second value that is this constant, if it has one.
pub fn for_constant(constant: i64) -> Option<u8> {
    u8::try_from(constant + CONSTANT_BIAS).ok().filter(|&number| number >= LEAST_CONSTANT)
}

pub fn new(site: u32, first: u8, second: u8) -> i64 {
    let bits = site << SITE_SHIFT | u32::from(first) << FIRST_SHIFT | u32::from(second);
    (bits as i32).into()
}
