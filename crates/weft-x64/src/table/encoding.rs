//! The fixed bytes of an instruction, and the patterns by which they vary with its width.

/// The size of an integer operand, of a scalar float, or of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Width {
    W8,
    W16,
    W32,
    W64,
}

impl Width {
    pub const ALL: [Width; 4] = [Width::W8, Width::W16, Width::W32, Width::W64];

    /// The narrowest that holds this many bytes; `W64` for more than eight.
    pub const fn from_bytes(bytes: u32) -> Width {
        match bytes {
            0 | 1 => Width::W8,
            2 => Width::W16,
            3 | 4 => Width::W32,
            _ => Width::W64,
        }
    }

    pub const fn bytes(self) -> u8 {
        1 << self as u8
    }

    pub const fn bits(self) -> u32 {
        8 << self as u32
    }

    /// The low bits of `value`, read as signed.
    pub const fn sign_extend(self, value: i64) -> i64 {
        value << (64 - self.bits()) >> (64 - self.bits())
    }
}

/// The escape bytes before an opcode, numbered as a VEX prefix numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    Primary,
    Escape0F,
    Escape0F38,
    Escape0F3A,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// Takes the operand-size prefix for 16 bits.
    pub word: bool,
    /// One more prefix, or 0 for none.
    pub prefix: u8,
    /// Sets the W bit for 64 bits.
    pub wide: bool,
    pub map: Map,
    pub opcode: u8,
    /// The `reg` field of the ModRM byte, if no operand goes there.
    pub digit: u8,
}

impl Encoding {
    /// The other direction of a [`Scheme::Reversible`].
    pub fn reversed(self, bytes: u32) -> Encoding {
        let Some(other) = split(bytes) else { unreachable!() };
        let prefix = if other.prefix == 0 { self.prefix } else { other.prefix };
        Encoding { prefix, opcode: other.opcode, ..self }
    }
}

/// Which other encodings an instruction has, for some operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// None.
    Plain,
    /// None, and the address is printed as the destination.
    Swapped,
    /// None, and it takes a VEX prefix though it has no length to choose.
    Vex,
    /// The same, with the prefix's L bit set.
    VexLong,
    /// A move between vector registers. These bytes, with the row's own prefix if they have none, move the other way.
    /// That may allow the shorter VEX prefix.
    Reversible(u32),
    /// A blend by a vector, whose VEX form has another opcode.
    VariableBlend,
    /// One of the eight classic operations: either direction, immediates of two sizes, a short form for `rax`.
    Arithmetic,
    Move,
    /// None, and the address is an immediate.
    Address,
    Test,
    /// By `cl`, by one, or by an immediate.
    Shift,
    /// An immediate instead of `cl` takes the opcode before.
    DoubleShift,
    /// An immediate that fits a byte takes the opcode two further on.
    ShortImmediate,
    /// An immediate takes opcode 0xba and the digit.
    BitTest,
    /// With `rax` it is one byte.
    Exchange,
    /// The opcode takes a 32-bit distance to a symbol; 0xff and the digit take a register or an address.
    Transfer,
    /// To a block, in two bytes if it is near.
    Branch,
    /// These bytes, with any register or stack position added to the last.
    Bytes(&'static [u8]),
    /// The padded sequence around `__tls_get_addr` that linkers know how to relax.
    TlsCall,
    /// The call through a variable's descriptor, with the `lea` before it.
    TlsDescriptorCall,
    /// These bytes, for the instructions that the mnemonic lists with `;` between them. They have no labels, so that
    /// none in the user's assembly can clash with one.
    Sequence(&'static [u8]),
    /// A template for the assembler.
    Assembly,
}

/// An instruction's encoding at each width that it has.
#[derive(Clone, Copy, Debug)]
pub struct Encodings {
    pub by_width: [Option<Encoding>; 4],
    pub scheme: Scheme,
}

/// Takes apart prefix, escape and opcode, written as one number in the order of the bytes.
const fn split(bytes: u32) -> Option<Encoding> {
    let lead = bytes >> 8;
    let (prefix, map) = match (lead & 0xffff, lead & 0xff) {
        (0x0f38, _) => (lead >> 16, Map::Escape0F38),
        (0x0f3a, _) => (lead >> 16, Map::Escape0F3A),
        (_, 0x0f) => (lead >> 8, Map::Escape0F),
        _ => (lead, Map::Primary),
    };
    Some(Encoding { word: false, prefix: prefix as u8, wide: false, map, opcode: bytes as u8, digit: 0 })
}

/// Bytes of its own for each width; 0 where it has none.
pub const fn each(bytes: [u32; 4]) -> Encodings {
    let mut by_width = [None; 4];
    let mut width = 0;
    while width < 4 {
        by_width[width] = if bytes[width] == 0 { None } else { split(bytes[width]) };
        width += 1;
    }
    Encodings { by_width, scheme: Scheme::Plain }
}

/// No width to choose; it counts as `W64`.
pub const fn only(bytes: u32) -> Encodings {
    each([0, 0, 0, bytes])
}

/// No width to choose, and no ModRM byte that depends on an address.
pub const fn bytes(bytes: &'static [u8]) -> Encodings {
    special(Scheme::Bytes(bytes))
}

pub const fn sequence(bytes: &'static [u8]) -> Encodings {
    special(Scheme::Sequence(bytes))
}

pub const fn special(scheme: Scheme) -> Encodings {
    only(0x90).with(scheme)
}

/// Integers of 16, 32 and 64 bits.
pub const fn words(bytes: u32) -> Encodings {
    let Some(plain) = split(bytes) else { unreachable!() };
    let by_width = [None, Some(Encoding { word: true, ..plain }), Some(plain), Some(Encoding { wide: true, ..plain })];
    Encodings { by_width, scheme: Scheme::Plain }
}

/// Integers of all four widths; bytes take the opcode before.
pub const fn integers(bytes: u32) -> Encodings {
    let mut encodings = words(bytes);
    encodings.by_width[0] = split(bytes - 1);
    encodings
}

/// Integers of 32 and 64 bits.
pub const fn longs(bytes: u32) -> Encodings {
    let mut encodings = words(bytes);
    encodings.by_width[1] = None;
    encodings
}

/// Integers of 64 bits.
pub const fn quads(bytes: u32) -> Encodings {
    let mut encodings = longs(bytes);
    encodings.by_width[2] = None;
    encodings
}

pub const fn vex(bytes: u32) -> Encodings {
    longs(bytes).with(Scheme::Vex)
}

pub const fn arithmetic(digit: u8) -> Encodings {
    integers(digit as u32 * 8 + 1).digit(digit).with(Scheme::Arithmetic)
}

pub const fn shift(digit: u8) -> Encodings {
    integers(0xd3).digit(digit).with(Scheme::Shift)
}

pub const fn bit_test(digit: u8) -> Encodings {
    words(0x0f83 + digit as u32 * 8).digit(digit).with(Scheme::BitTest)
}

/// A `float` or a `double`.
pub const fn scalar(opcode: u8) -> Encodings {
    each([0, 0, 0xf30f00 | opcode as u32, 0xf20f00 | opcode as u32])
}

/// A vector of `float` or of `double`.
pub const fn packed(opcode: u8) -> Encodings {
    each([0, 0, 0x0f00 | opcode as u32, 0x660f00 | opcode as u32])
}

/// A vector of integers, with an opcode for each width of lane; 0 where it has none.
pub const fn lanes(opcodes: [u16; 4]) -> Encodings {
    let mut bytes = [0; 4];
    let mut width = 0;
    while width < 4 {
        bytes[width] = match opcodes[width] as u32 {
            0 => 0,
            opcode @ 0x01..=0xff => 0x660f00 | opcode,
            escaped => 0x660f_0000 | escaped,
        };
        width += 1;
    }
    each(bytes)
}

/// The same, where the W bit tells 16 bits from 8 and 64 from 32.
pub const fn paired(opcodes: [u16; 4]) -> Encodings {
    lanes(opcodes).wide_at(Width::W16).wide_at(Width::W64)
}

/// Lanes of 32 or 64 bits, which differ only in the W bit.
pub const fn by_w(opcode: u16) -> Encodings {
    paired([0, 0, opcode, opcode])
}

/// An operation on mask registers.
pub const fn masks(opcode: u8, scheme: Scheme) -> Encodings {
    let plain = 0x0f00 | opcode as u32;
    let prefixed = 0x660000 | plain;
    each([prefixed, plain, prefixed, plain]).wide_at(Width::W32).wide_at(Width::W64).with(scheme)
}

/// A move between a mask register and a general one.
pub const fn mask_transfer(opcode: u8) -> Encodings {
    let plain = 0x0f00 | opcode as u32;
    each([0x660000 | plain, plain, 0xf20000 | plain, 0xf20000 | plain]).wide_at(Width::W64).with(Scheme::Vex)
}

impl Encodings {
    pub const fn wide_at(mut self, width: Width) -> Encodings {
        if let Some(encoding) = &mut self.by_width[width as usize] {
            encoding.wide = true;
        }
        self
    }

    pub const fn with(self, scheme: Scheme) -> Encodings {
        Encodings { scheme, ..self }
    }

    pub const fn without(mut self, width: Width) -> Encodings {
        self.by_width[width as usize] = None;
        self
    }

    pub const fn digit(self, digit: u8) -> Encodings {
        self.digits([digit; 4])
    }

    pub const fn digits(mut self, digits: [u8; 4]) -> Encodings {
        let mut width = 0;
        while width < 4 {
            if let Some(encoding) = &mut self.by_width[width] {
                encoding.digit = digits[width];
            }
            width += 1;
        }
        self
    }
}
