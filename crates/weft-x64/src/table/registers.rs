//! The registers: the general ones under their hardware numbers, then the vector ones, then the masks.

use weft_mach::{Class, PReg, RegSet};

pub const RAX: PReg = PReg(0);
pub const RCX: PReg = PReg(1);
pub const RDX: PReg = PReg(2);
pub const RBX: PReg = PReg(3);
pub const RSP: PReg = PReg(4);
pub const RBP: PReg = PReg(5);
pub const RSI: PReg = PReg(6);
pub const RDI: PReg = PReg(7);
pub const R8: PReg = PReg(8);
pub const R9: PReg = PReg(9);
pub const R10: PReg = PReg(10);
pub const R11: PReg = PReg(11);
pub const R12: PReg = PReg(12);
pub const R13: PReg = PReg(13);
pub const R14: PReg = PReg(14);
pub const R15: PReg = PReg(15);

pub const GENERAL: RegSet = RegSet(0xffff);
pub const VECTOR: RegSet = RegSet(0xffff_ffff_0000);
/// The vector registers that need no EVEX prefix.
pub const LOW_VECTOR: RegSet = RegSet(0xffff_0000);
pub const MASK: RegSet = RegSet(0xff << 48);

/// Also the `ymm` and `zmm` register of that number.
pub const fn xmm(number: u8) -> PReg {
    PReg(16 + number)
}

pub const fn k(number: u8) -> PReg {
    PReg(48 + number)
}

pub fn class_of(reg: PReg) -> Class {
    if GENERAL.contains(reg) {
        Class::General
    } else if VECTOR.contains(reg) {
        Class::Vector
    } else {
        Class::Mask
    }
}

/// The number that encodes a register within its class.
#[inline]
pub const fn number(reg: PReg) -> u8 {
    if GENERAL.contains(reg) { reg.0 } else { (reg.0 - 16) % 32 }
}

/// Four names for each general register, by rising size.
#[rustfmt::skip]
const GENERAL_NAMES: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"], ["cl", "cx", "ecx", "rcx"], ["dl", "dx", "edx", "rdx"], ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"], ["bpl", "bp", "ebp", "rbp"], ["sil", "si", "esi", "rsi"], ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"], ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"], ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"], ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"], ["r15b", "r15w", "r15d", "r15"],
];

macro_rules! vector_names {
    ($($number:literal)*) => {
        [$([concat!("xmm", $number), concat!("ymm", $number), concat!("zmm", $number)]),*]
    };
}

/// Three names for each vector register, by rising size.
const VECTOR_NAMES: [[&str; 3]; 32] =
    vector_names!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

const MASK_NAMES: [&str; 8] = ["k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7"];

/// The second bytes of the first four registers, which only inline assembly names.
pub const HIGH_BYTE_NAMES: [&str; 4] = ["ah", "ch", "dh", "bh"];

/// The name, without `%`, of the part of a register that holds `bytes` bytes.
pub fn name(reg: PReg, bytes: u8) -> &'static str {
    let number = usize::from(number(reg));
    match class_of(reg) {
        Class::General => GENERAL_NAMES[number][bytes.clamp(1, 8).next_power_of_two().ilog2() as usize],
        Class::Vector => VECTOR_NAMES[number][usize::from(bytes / 32)],
        Class::Mask => MASK_NAMES[number],
    }
}

/// The register that has this number in GCC's own list.
pub fn from_gcc_number(number: u8) -> Option<PReg> {
    match number {
        0..8 => Some([RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP][usize::from(number)]),
        20..28 => Some(xmm(number - 20)),
        36..44 => Some(PReg(R8.0 + number - 36)),
        44..68 => Some(xmm(number - 36)),
        68..76 => Some(k(number - 68)),
        _ => None,
    }
}

/// The register of which `name`, with or without `%`, is a part, or the number.
pub fn from_name(name: &str) -> Option<PReg> {
    let name = name.strip_prefix('%').unwrap_or(name);
    if let Some(number) = GENERAL_NAMES.iter().position(|names| names.contains(&name)) {
        Some(PReg(number as u8))
    } else if let Some(number) = HIGH_BYTE_NAMES.iter().position(|&it| it == name) {
        Some(PReg(number as u8))
    } else if let Some(number) = VECTOR_NAMES.iter().position(|names| names.contains(&name)) {
        Some(xmm(number as u8))
    } else if let Some(number) = MASK_NAMES.iter().position(|&it| it == name) {
        Some(k(number as u8))
    } else {
        from_gcc_number(name.parse().ok()?)
    }
}
