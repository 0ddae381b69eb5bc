//! The kinds of operand that rows are made of: what the allocator must know, and where the encoder puts it.

use weft_mach::{Class, PReg, Role};

use super::encoding::Width;
use super::registers::{RCX, xmm};
use super::shape::Length;

bitflags::bitflags! {
    /// The kinds of `Operand` that may fill a field.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Accepts: u16 {
        const REG = 1;
        const MEM = 1 << 1;
        const IMM = 1 << 2;
        const SYMBOL = 1 << 3;
        const BLOCK = 1 << 4;
        const CONDITION = 1 << 5;
        /// With `MEM`: the address must be a multiple of the operand's size.
        const ALIGNED_ONLY = 1 << 6;
        /// With `ALIGNED_ONLY`: in the VEX and EVEX forms too.
        const ALWAYS_ALIGNED = 1 << 7;
        /// With `MEM`: the index is a vector register of the field's size, and each of its lanes makes an address.
        const VECTOR_INDEX = 1 << 8;
    }
}

/// Where an operand goes in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The `reg` field of the ModRM byte.
    Reg,
    /// Its `r/m` field.
    Rm,
    /// Both of those, and the next where the instruction has it.
    Both,
    /// The register field of a VEX prefix.
    Vex,
    /// The mask field of an EVEX prefix.
    Mask,
    /// The upper half of a byte after everything else.
    Last,
    /// Added to the opcode.
    Opcode,
    /// Added to the opcode, and an x87 stack position rather than a register.
    Stack,
    /// After everything else.
    Immediate,
    /// `cl`, which is printed but not encoded, or else an immediate.
    Count,
    /// Added to the opcode, and part of the mnemonic.
    Condition,
    /// Neither printed nor encoded.
    Implicit,
}

/// How many bytes a field stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Size {
    Width,
    /// The width, but no less than four.
    Register,
    /// 0 is an area of no fixed size.
    Fixed(u8),
    /// The length, divided by this.
    Fraction(u8),
    /// Half the length at this width, and all of it at the other.
    HalfAt(Width),
    /// Half the length at 128 bits, and all of it beyond.
    HalfAt128,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub role: Role,
    pub class: Class,
    pub accepts: Accepts,
    pub place: Place,
    /// Its place in the VEX and EVEX forms.
    extended_place: Place,
    size: Size,
}

impl Field {
    const fn new(role: Role, accepts: Accepts, place: Place) -> Field {
        Field { role, class: Class::General, accepts, place, extended_place: place, size: Size::Width }
    }

    /// How many bytes of a register or of memory it stands for.
    #[inline]
    pub(super) fn bytes(&self, width: Width, length: Length) -> u8 {
        match self.size {
            Size::Width => width.bytes(),
            Size::Register => width.bytes().max(4),
            Size::Fixed(bytes) => bytes,
            Size::Fraction(divisor) => length.bytes() / divisor,
            Size::HalfAt(halved) if halved == width => length.bytes() / 2,
            Size::HalfAt128 if length <= Length::L128 => length.bytes() / 2,
            Size::HalfAt(_) | Size::HalfAt128 => length.bytes(),
        }
    }

    /// What it is in the VEX and EVEX forms, which name operands that SSE implies, and take any address.
    pub(super) const fn extended(self) -> Field {
        let mut field = Field { place: self.extended_place, ..self };
        if matches!(self.place, Place::Implicit) && !matches!(field.place, Place::Implicit) {
            field.role = Role::Use;
        }
        if !self.accepts.contains(Accepts::ALWAYS_ALIGNED) {
            field.accepts = field.accepts.difference(Accepts::ALIGNED_ONLY);
        }
        field
    }

    pub(super) const fn sized(self, size: Size) -> Field {
        Field { size, ..self }
    }

    /// This fraction of the length.
    pub(super) const fn part(self, divisor: u8) -> Field {
        self.sized(Size::Fraction(divisor))
    }

    pub(super) const fn role(self, role: Role) -> Field {
        Field { role, ..self }
    }

    const fn extended_at(self, extended_place: Place) -> Field {
        Field { extended_place, ..self }
    }

    pub(super) const fn size(self, bytes: u8) -> Field {
        self.sized(Size::Fixed(bytes))
    }

    pub(super) const fn at(self, place: Place) -> Field {
        Field { place, extended_place: place, ..self }
    }

    pub(super) const fn or(self, more: Accepts) -> Field {
        Field { accepts: self.accepts.union(more), ..self }
    }

    /// A whole vector register.
    pub(super) const fn xmm(self) -> Field {
        Field { class: Class::Vector, ..self.part(1) }
    }

    const fn mask(self) -> Field {
        Field { class: Class::Mask, ..self }
    }
}

/// A general register that is written.
pub const DEF: Field = Field::new(Role::Def, Accepts::REG, Place::Reg);
/// The same, for an instruction that can work on memory instead: see [`Op::in_memory`](super::Op::in_memory).
pub const DEST: Field = DEF.at(Place::Rm);
/// The old value of the first operand.
pub const TIED: Field = Field::new(Role::Tied(0), Accepts::REG, Place::Implicit);
pub const REG: Field = Field::new(Role::Use, Accepts::REG, Place::Reg);
pub const MEM: Field = Field::new(Role::Use, Accepts::MEM, Place::Rm);
pub const REG_MEM: Field = MEM.or(Accepts::REG);
/// An immediate counts modulo the width; at 64 bits it must fit 32 signed ones.
pub const REG_IMM: Field = REG.or(Accepts::IMM);
/// A register, an immediate, or an address if the instruction has no other.
pub const ANY: Field = REG_IMM.or(Accepts::MEM);
pub const IMM: Field = Field::new(Role::Use, Accepts::IMM, Place::Immediate);
pub const IMM8: Field = IMM.size(1);
/// A register, which will be `cl`, or an immediate.
pub const COUNT: Field = Field::new(Role::UseIn(RCX), Accepts::REG, Place::Count).or(Accepts::IMM).size(1);
pub const CC: Field = Field::new(Role::Use, Accepts::CONDITION, Place::Condition);
pub const BLOCK: Field = Field::new(Role::Use, Accepts::BLOCK, Place::Immediate);
pub const SYMBOL: Field = Field::new(Role::Use, Accepts::SYMBOL, Place::Immediate);
pub const CALLEE: Field = REG_MEM.or(Accepts::SYMBOL);
/// `Imm(i)` for `st(i)`.
pub const ST: Field = Field::new(Role::Use, Accepts::IMM, Place::Stack);

pub const X_DEF: Field = DEF.xmm();
/// A result in the `r/m` field: a vector register, or an address to store it at.
pub const X_DEST: Field = DEST.xmm().or(Accepts::MEM);
/// The first source, which SSE overwrites and the other forms do not.
pub const X_TIED: Field = TIED.xmm().extended_at(Place::Vex);
/// The old value of the first operand, in every form.
pub const X_OLD: Field = TIED.xmm();
pub const X_REG: Field = REG.xmm();
/// The source in the prefix, for rows that SSE lacks.
pub const X_VEX: Field = X_REG.at(Place::Vex);
/// The source in the last byte, for rows with four vector operands.
pub const X_LAST: Field = X_REG.at(Place::Last);
/// A vector register and never an address.
pub const X_ONLY: Field = X_REG.at(Place::Rm);
/// The result and the source of a shift by an immediate, whose `reg` field is part of the opcode.
pub const X_SHIFTED: Field = DEST.xmm().extended_at(Place::Vex);
pub const X_UNSHIFTED: Field = TIED.xmm().extended_at(Place::Rm);
/// A vector register, or the address of one scalar.
pub const SCALAR: Field = REG_MEM.xmm().sized(Size::Width);
/// A vector register, or the address of a vector.
pub const UNALIGNED: Field = REG_MEM.xmm();
/// The same, and SSE needs that address *aligned*.
pub const VECTOR: Field = UNALIGNED.or(Accepts::ALIGNED_ONLY);
/// The same, and every form does.
pub const ALIGNED: Field = VECTOR.or(Accepts::ALWAYS_ALIGNED);
/// The source of an instruction that widens its lanes.
pub const HALF: Field = UNALIGNED.part(2);
pub const QUARTER: Field = UNALIGNED.part(4);
pub const EIGHTH: Field = UNALIGNED.part(8);
/// The address of a vector, and never a register.
pub const X_MEM: Field = MEM.part(1);
/// The mask of a variable blend.
pub const X_MASK: Field = reads(xmm(0)).xmm().extended_at(Place::Last);

/// The addresses of a gather or a scatter, with indices of 32 or of 64 bits.
pub const BY_DWORDS: Field = X_MEM.or(Accepts::VECTOR_INDEX).sized(Size::HalfAt(Width::W64));
pub const BY_QWORDS: Field = X_MEM.or(Accepts::VECTOR_INDEX);
/// The result of a gather, and what is left of its mask. The processor refuses two operands in one register.
pub const GATHERED: Field = X_DEF.role(Role::EarlyDef);
pub const X_SPENT: Field = GATHERED.at(Place::Vex);
pub const K_SPENT: Field = K_DEF.at(Place::Mask);

pub const K_DEF: Field = DEF.mask();
pub const K_REG: Field = REG.mask();
pub const K_VEX: Field = K_REG.at(Place::Vex);
pub const K_ONLY: Field = K_REG.at(Place::Rm);
/// The mask that selects lanes.
pub const K_MASK: Field = K_REG.at(Place::Mask);

/// The old value of the result at this position, which is that field.
pub const fn old(result: Field, position: u8) -> Field {
    result.role(Role::Tied(position)).at(Place::Implicit)
}

pub const fn reads(reg: PReg) -> Field {
    Field::new(Role::UseIn(reg), Accepts::REG, Place::Implicit)
}

pub const fn writes(reg: PReg) -> Field {
    Field::new(Role::DefIn(reg), Accepts::REG, Place::Implicit)
}
