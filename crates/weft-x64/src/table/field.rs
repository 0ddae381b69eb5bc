//! The kinds of operand that rows are made of: what the allocator must know, and where the encoder puts it.

use weft_mach::{Class, PReg, Role};

use super::encoding::Width;
use super::registers::{RCX, xmm};

bitflags::bitflags! {
    /// The kinds of `Operand` that may fill a field.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Accepts: u8 {
        const REG = 1;
        const MEM = 1 << 1;
        const IMM = 1 << 2;
        const SYMBOL = 1 << 3;
        const BLOCK = 1 << 4;
        const CONDITION = 1 << 5;
        /// With `MEM`: the address must be a multiple of the operand's size.
        const ALIGNED_ONLY = 1 << 6;
    }
}

/// Where an operand goes in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The `reg` field of the ModRM byte.
    Reg,
    /// Its `r/m` field.
    Rm,
    /// Both of those.
    Both,
    /// The register field of a VEX prefix.
    Vex,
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

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub role: Role,
    pub class: Class,
    pub accepts: Accepts,
    pub place: Place,
    /// The size in bytes, if it is not the instruction's width.
    size: Option<u8>,
}

impl Field {
    const fn new(role: Role, accepts: Accepts, place: Place) -> Field {
        Field { role, class: Class::General, accepts, place, size: None }
    }

    /// How many bytes of a register or of memory it stands for.
    pub const fn bytes(&self, width: Width) -> u8 {
        match self.size {
            Some(bytes) => bytes,
            None => width.bytes(),
        }
    }

    pub(super) const fn size(self, bytes: u8) -> Field {
        Field { size: Some(bytes), ..self }
    }

    pub(super) const fn at(self, place: Place) -> Field {
        Field { place, ..self }
    }

    pub(super) const fn or(self, more: Accepts) -> Field {
        Field { accepts: self.accepts.union(more), ..self }
    }

    pub(super) const fn xmm(self) -> Field {
        Field { class: Class::Vector, ..self }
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
pub const X_TIED: Field = TIED.xmm();
pub const X_REG: Field = REG.xmm();
/// A vector register and never an address.
pub const X_ONLY: Field = X_REG.at(Place::Rm);
/// A vector register, or the address of one scalar.
pub const SCALAR: Field = REG_MEM.xmm();
/// A vector register, or the address of 16 *aligned* bytes.
pub const VECTOR: Field = SCALAR.size(16).or(Accepts::ALIGNED_ONLY);
/// The same at any address.
pub const UNALIGNED: Field = SCALAR.size(16);
/// The mask of a variable blend.
pub const X_MASK: Field = reads(xmm(0)).xmm();

pub const fn reads(reg: PReg) -> Field {
    Field::new(Role::UseIn(reg), Accepts::REG, Place::Implicit)
}

pub const fn writes(reg: PReg) -> Field {
    Field::new(Role::DefIn(reg), Accepts::REG, Place::Implicit)
}
