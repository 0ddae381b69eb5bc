//! What an instruction on vectors can vary, beside the width of its lanes.

/// The size of the widest vector operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Length {
    /// 128 bits in the two-operand encoding of SSE. Also that of instructions with no length to choose.
    Legacy,
    L128,
    L256,
    L512,
}

impl Length {
    pub const ALL: [Length; 4] = [Length::Legacy, Length::L128, Length::L256, Length::L512];

    /// The shortest that holds this many bytes. [`Form::under`](super::Form::under) makes `L128` of `Legacy`.
    pub const fn for_bytes(bytes: u32) -> Length {
        match bytes {
            0..=16 => Length::Legacy,
            17..=32 => Length::L256,
            _ => Length::L512,
        }
    }

    pub const fn bytes(self) -> u8 {
        match self {
            Length::Legacy | Length::L128 => 16,
            Length::L256 => 32,
            Length::L512 => 64,
        }
    }
}

/// What becomes of the lanes whose bit in a mask register is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Masking {
    /// There is no mask.
    None,
    /// They keep their old value. This is the only masking of a store.
    Merge,
    /// They are cleared. This is the only masking of a result that is itself a mask.
    Zero,
}

impl Masking {
    pub const ALL: [Masking; 3] = [Masking::None, Masking::Merge, Masking::Zero];
}

/// The meanings of the `b` bit of an EVEX prefix. All but `Broadcast` need their operands in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Modifier {
    None,
    /// The address holds one lane, which stands for all.
    Broadcast,
    /// Raises no floating-point exception. Nor do the next four, which each round in their own direction.
    NoExceptions,
    Nearest,
    Down,
    Up,
    TowardZero,
}

impl Modifier {
    pub const ALL: [Modifier; 7] = {
        use Modifier::*;
        [None, Broadcast, NoExceptions, Nearest, Down, Up, TowardZero]
    };

    /// The processor's number for its direction of rounding, if it has one.
    pub const fn rounding(self) -> Option<u8> {
        (self as u8).checked_sub(Modifier::Nearest as u8)
    }
}

/// The three ways to encode an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// That of [`Length::Legacy`].
    Legacy,
    /// Up to 256 bits and sixteen registers.
    Vex,
    /// Up to 512 bits and 32 registers, with masking and modifiers.
    Evex,
}

impl Prefix {
    pub const ALL: [Prefix; 3] = [Prefix::Legacy, Prefix::Vex, Prefix::Evex];
}
