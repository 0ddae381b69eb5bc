//! The registers that a variable can be bound to.

use std::fmt;

/// In GCC's order. A value of sixteen bytes that begins in one goes on in the next.
const GENERAL: [&str; 16] =
    ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

/// For each general register, the letters of the classes that have it and lack some other.
const NARROW_CLASSES: [&str; 16] =
    ["aAQRU", "dAQRU", "cQRU", "bQR", "SRU", "DRU", "R", "R", "U", "U", "U", "U", "", "", "", ""];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// By its place in GCC's order.
    General(u8),
    Vector(u8),
    /// By its depth in the stack.
    X87(u8),
    Mmx(u8),
}

impl Register {
    pub const FRAME_POINTER: Register = Register::General(6);
    pub const STACK_POINTER: Register = Register::General(7);

    /// The register that has this name or number, or of which this is a part.
    pub fn named(name: &str) -> Option<Register> {
        let name = name.trim_start_matches(['%', '#']);
        if let Ok(number) = name.parse() {
            return Register::numbered(number);
        }
        let number_after = |stem: &str| name.strip_prefix(stem)?.parse::<u8>().ok();
        if let Some(number) = ["xmm", "ymm", "zmm"].into_iter().find_map(number_after) {
            return (number < 16).then_some(Register::Vector(number));
        }
        match *name.as_bytes() {
            [b's', b't'] => Some(Register::X87(0)),
            [b's', b't', b'(', digit @ b'0'..=b'7', b')'] => Some(Register::X87(digit - b'0')),
            [b'm', b'm', digit @ b'0'..=b'7'] => Some(Register::Mmx(digit - b'0')),
            _ => GENERAL.iter().position(|full| is_part_of(name, full)).map(|place| Register::General(place as u8)),
        }
    }

    fn numbered(number: u8) -> Option<Register> {
        match number {
            0..8 => Some(Register::General(number)),
            8..16 => Some(Register::X87(number - 8)),
            20..28 => Some(Register::Vector(number - 20)),
            28..36 => Some(Register::Mmx(number - 28)),
            36..44 => Some(Register::General(number - 28)),
            44..52 => Some(Register::Vector(number - 36)),
            _ => None,
        }
    }

    /// Where the upper half is of sixteen bytes that begin in this register.
    pub fn next_in_pair(self) -> Option<Register> {
        match self {
            Register::General(place @ (0..6 | 8..15)) => Some(Register::General(place + 1)),
            _ => None,
        }
    }

    /// Whether an operand with this constraint may be in the register.
    pub fn satisfies(self, constraint: &str) -> bool {
        let has_any = |letters: &str| constraint.contains(|letter| letters.contains(letter));
        has_any("X")
            || match self {
                Register::General(place) => has_any("rqlgp") || has_any(NARROW_CLASSES[usize::from(place)]),
                Register::Vector(number) => has_any("xv") || number == 0 && constraint.contains("Yz"),
                Register::X87(0) => has_any("ft"),
                Register::X87(1) => has_any("fu"),
                Register::X87(_) => has_any("f"),
                Register::Mmx(_) => has_any("y"),
            }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Register::General(place) => out.write_str(GENERAL[usize::from(place)]),
            Register::Vector(number) => write!(out, "xmm{number}"),
            Register::X87(depth) => write!(out, "st({depth})"),
            Register::Mmx(number) => write!(out, "mm{number}"),
        }
    }
}

/// Whether `name` is that of the general register `full`, or of a part of it.
fn is_part_of(name: &str, full: &str) -> bool {
    let stem = &full[1..];
    if stem.starts_with(|it: char| it.is_ascii_digit()) {
        return name.strip_suffix(['d', 'w', 'b']).unwrap_or(name) == full;
    }
    let is_byte = match stem.strip_suffix('x') {
        Some(letter) => name.strip_suffix(['l', 'h']) == Some(letter),
        None => name.strip_suffix('l') == Some(stem),
    };
    is_byte || name.strip_prefix(['r', 'e']).unwrap_or(name) == stem
}
