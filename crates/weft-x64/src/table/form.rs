//! How a row, a width and a mode make up an opcode of the machine IR.

use weft_mach::{InstInfo, Opcode};

use super::encoding::{Encoding, Width};
use super::field::Field;
use super::rows::{Op, Row};

/// Where an instruction leaves its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mode {
    /// As its row says.
    Plain,
    /// One address stands for the row's leading `DEST, TIED`.
    InMemory,
    /// The same, atomically.
    Locked,
}

/// An opcode taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub op: Op,
    pub width: Width,
    pub mode: Mode,
}

impl Op {
    pub const fn of(self, width: Width) -> Opcode {
        Form { op: self, width, mode: Mode::Plain }.opcode()
    }

    /// For a row that begins `DEST, TIED`, the form that takes one address in place of those two operands.
    pub const fn in_memory(self, width: Width) -> Opcode {
        Form { op: self, width, mode: Mode::InMemory }.opcode()
    }

    /// [`Op::in_memory`] with a `lock` prefix.
    pub const fn locked(self, width: Width) -> Opcode {
        Form { op: self, width, mode: Mode::Locked }.opcode()
    }

    pub fn has_width(self, width: Width) -> bool {
        self.row().encodings[width as usize].is_some()
    }
}

/// For rows with no width to choose, and otherwise the 64-bit form.
impl From<Op> for Opcode {
    fn from(op: Op) -> Opcode {
        op.of(Width::W64)
    }
}

impl Form {
    /// Of anything but a pseudo-instruction.
    #[inline]
    pub fn new(opcode: Opcode) -> Form {
        let bits = usize::from(opcode.0);
        let mode = [Mode::Plain, Mode::InMemory, Mode::Locked, Mode::Locked][bits >> 2 & 3];
        Form { op: Op::ALL[bits >> 4], width: Width::ALL[bits & 3], mode }
    }

    pub const fn opcode(self) -> Opcode {
        Opcode((self.op as u16) << 4 | (self.mode as u16) << 2 | self.width as u16)
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        self.op.row()
    }

    #[inline]
    pub fn info(self) -> &'static InstInfo {
        &self.row().info[usize::from(self.mode != Mode::Plain)]
    }

    /// What the operand at this position is; none for the trailing ones that the row does not list.
    #[inline]
    pub fn field(self, position: usize) -> Option<&'static Field> {
        self.row().fields.get(position + usize::from(self.mode != Mode::Plain && position > 0))
    }

    #[inline]
    pub fn encoding(self) -> Encoding {
        self.row().encodings[self.width as usize].unwrap_or_else(|| panic!("there is no instruction {self:?}"))
    }
}
