//! How a row, a width and a mode make up an opcode of the machine IR.

use weft_mach::{InstInfo, Opcode, Operand};

use super::encoding::{Encoding, Width};
use super::field::{Accepts, Field};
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
        let bits = opcode.0 as usize;
        let mode = [Mode::Plain, Mode::InMemory, Mode::Locked, Mode::Locked][bits >> 2 & 3];
        Form { op: Op::ALL[bits >> 4], width: Width::ALL[bits & 3], mode }
    }

    pub const fn opcode(self) -> Opcode {
        Opcode((self.op as u32) << 4 | (self.mode as u32) << 2 | self.width as u32)
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        self.op.row()
    }

    #[inline]
    pub fn info(self) -> &'static InstInfo {
        let [plain, in_memory] = &self.row().info;
        if self.mode == Mode::Plain { plain } else { in_memory }
    }

    /// What the operand at this position is; none for the trailing ones that the row does not list.
    #[inline]
    pub fn field(self, position: usize) -> Option<&'static Field> {
        let skips_tied = self.mode != Mode::Plain && position > 0;
        self.row().fields.get(if skips_tied { position + 1 } else { position })
    }

    /// Whether this kind of operand may stand at this position.
    pub fn accepts(self, position: usize, operand: &Operand) -> bool {
        let kind = match operand {
            Operand::Reg(_) | Operand::Extra(..) => Accepts::REG,
            Operand::Mem(_) => Accepts::MEM,
            Operand::Imm(_) => Accepts::IMM,
            Operand::Symbol(..) => Accepts::SYMBOL,
            Operand::Block(_) => Accepts::BLOCK,
            Operand::Condition(_) => Accepts::CONDITION,
            _ => return false,
        };
        match self.mode {
            Mode::Plain => self.field(position).is_some_and(|field| field.accepts.contains(kind)),
            _ if position == 0 => kind == Accepts::MEM,
            _ => self.field(position).is_some_and(|field| (field.accepts - Accepts::MEM).contains(kind)),
        }
    }

    /// A narrower form that does the same with these operands, or this one.
    #[inline]
    pub fn shortest(self, operands: &[Operand]) -> Form {
        match (self.op, operands) {
            (Op::Mov, &[_, Operand::Imm(0..=0xffff_ffff), ..]) => Form { width: Width::W32, ..self },
            _ => self,
        }
    }

    #[inline]
    pub fn encoding(self) -> Encoding {
        self.row().encodings[self.width as usize].unwrap_or_else(|| panic!("there is no instruction {self:?}"))
    }
}
