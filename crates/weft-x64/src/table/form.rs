//! How a row and the choices that it allows make up an opcode of the machine IR.

use weft_mach::{InstInfo, Opcode, Operand, Role};

use super::encoding::{Encoding, Map, Scheme, Width};
use super::extensions::Traits;
use super::field::{Accepts, Field, K_MASK, X_OLD};
use super::row::Row;
use super::rows::Op;
use super::shape::{Length, Masking, Modifier, Prefix};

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
///
/// A masked form has the mask after the row's own operands, and then the old value if it
/// [takes one](Form::takes_old_value).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub op: Op,
    pub width: Width,
    pub mode: Mode,
    pub length: Length,
    pub masking: Masking,
    pub modifier: Modifier,
}

impl Op {
    pub const fn at(self, width: Width, length: Length) -> Form {
        Form { op: self, width, mode: Mode::Plain, length, masking: Masking::None, modifier: Modifier::None }
    }

    pub const fn of(self, width: Width) -> Opcode {
        self.at(width, Length::Legacy).opcode()
    }

    /// For a row that begins `DEST, TIED`, the form that takes one address in place of those two operands.
    pub const fn in_memory(self, width: Width) -> Opcode {
        Form { mode: Mode::InMemory, ..self.at(width, Length::Legacy) }.opcode()
    }

    /// [`Op::in_memory`] with a `lock` prefix.
    pub const fn locked(self, width: Width) -> Opcode {
        Form { mode: Mode::Locked, ..self.at(width, Length::Legacy) }.opcode()
    }

    /// In any of its forms.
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

impl From<Form> for Opcode {
    fn from(form: Form) -> Opcode {
        form.opcode()
    }
}

// Where each part of a form lies in an opcode. The width is lowest.
const MODE_SHIFT: u32 = 2;
const LENGTH_SHIFT: u32 = 4;
const MASKING_SHIFT: u32 = 6;
const MODIFIER_SHIFT: u32 = 8;
const OP_SHIFT: u32 = 16;

/// The list with its last member once more, so that no index of so many bits can fail.
const fn padded<T: Copy, const N: usize>(all: &[T]) -> [T; N] {
    let mut table = [all[all.len() - 1]; N];
    table.split_at_mut(all.len()).0.copy_from_slice(all);
    table
}

const MODES: [Mode; 4] = padded(&[Mode::Plain, Mode::InMemory, Mode::Locked]);
const MASKINGS: [Masking; 4] = padded(&Masking::ALL);
const MODIFIERS: [Modifier; 8] = padded(&Modifier::ALL);

impl Form {
    /// Of anything but a pseudo-instruction.
    #[inline]
    pub fn new(opcode: Opcode) -> Form {
        let bits = opcode.0 as usize;
        Form {
            op: Op::ALL[bits >> OP_SHIFT],
            width: Width::ALL[bits & 3],
            mode: MODES[bits >> MODE_SHIFT & 3],
            length: Length::ALL[bits >> LENGTH_SHIFT & 3],
            masking: MASKINGS[bits >> MASKING_SHIFT & 3],
            modifier: MODIFIERS[bits >> MODIFIER_SHIFT & 7],
        }
    }

    #[inline]
    pub const fn opcode(self) -> Opcode {
        Opcode(
            (self.op as u32) << OP_SHIFT
                | (self.modifier as u32) << MODIFIER_SHIFT
                | (self.masking as u32) << MASKING_SHIFT
                | (self.length as u32) << LENGTH_SHIFT
                | (self.mode as u32) << MODE_SHIFT
                | self.width as u32,
        )
    }

    pub const fn masked(self, masking: Masking) -> Form {
        Form { masking, ..self }
    }

    pub const fn modified(self, modifier: Modifier) -> Form {
        Form { modifier, ..self }
    }

    #[inline]
    pub fn row(self) -> &'static Row {
        self.op.row()
    }

    #[inline]
    pub fn info(self) -> &'static InstInfo {
        let [plain, in_memory, extended] = &self.row().info;
        if self.length != Length::Legacy {
            extended
        } else if self.mode == Mode::Plain {
            plain
        } else {
            in_memory
        }
    }

    /// What the operand at this position is; none for the trailing ones that the row does not list.
    #[inline]
    pub fn field(self, position: usize) -> Option<Field> {
        if self.length != Length::Legacy {
            return self.extended_field(position);
        }
        let skips_tied = self.mode != Mode::Plain && position > 0;
        self.row().fields.get(if skips_tied { position + 1 } else { position }).copied()
    }

    fn extended_field(self, position: usize) -> Option<Field> {
        let fields = self.row().fields;
        match position.checked_sub(fields.len()) {
            None => Some(fields[position].extended()),
            Some(0) if self.masking != Masking::None => Some(K_MASK),
            Some(1) if self.takes_old_value() => Some(X_OLD),
            Some(_) => None,
        }
    }

    /// Whether it merges into a register that is none of the row's sources. With an address as the destination,
    /// that operand is left out.
    pub fn takes_old_value(self) -> bool {
        let fields = self.row().fields;
        let reads_destination = || fields.iter().any(|field| field.extended().role == Role::Tied(0));
        self.masking == Masking::Merge && fields[0].role.is_def() && !reads_destination()
    }

    /// How many bytes of a register the field stands for, and ordinarily how many of memory.
    #[inline]
    pub fn bytes(self, field: &Field) -> u8 {
        field.bytes(self.width, self.length)
    }

    /// How many bytes lie at an address in this field; for a gather or a scatter, at each.
    pub fn memory_bytes(self, field: &Field) -> u8 {
        if self.modifier == Modifier::Broadcast {
            if self.encoding_with(Prefix::Evex).wide { 8 } else { 4 }
        } else if field.accepts.contains(Accepts::VECTOR_INDEX) {
            self.width.bytes()
        } else {
            self.bytes(field)
        }
    }

    /// What a displacement of one byte counts in the EVEX form.
    pub fn displacement_unit(self, field: &Field) -> u8 {
        if self.has(Traits::BY_LANE) { self.width.bytes() } else { self.memory_bytes(field) }
    }

    pub(super) fn has(self, traits: Traits) -> bool {
        self.op.extensions().traits.intersects(traits)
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
        let Some(field) = self.field(position) else { return false };
        let is_refused = match self.modifier {
            Modifier::None => position == 0 && self.masking == Masking::Zero && kind == Accepts::MEM,
            Modifier::Broadcast => field.accepts.contains(Accepts::MEM) && kind != Accepts::MEM,
            _ => kind == Accepts::MEM,
        };
        match self.mode {
            Mode::Plain => field.accepts.contains(kind) && !is_refused,
            _ if position == 0 => kind == Accepts::MEM,
            _ => (field.accepts - Accepts::MEM).contains(kind),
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

    /// The bytes that go with this prefix.
    pub fn encoding_with(self, prefix: Prefix) -> Encoding {
        let mut encoding = self.encoding();
        match prefix {
            Prefix::Legacy => {}
            Prefix::Vex if self.row().scheme == Scheme::VariableBlend => {
                encoding.map = Map::Escape0F3A;
                encoding.opcode = if self.op == Op::Pblendvb { 0x4c } else { encoding.opcode + 0x36 };
            }
            Prefix::Vex => encoding.wide |= self.has(Traits::VEX_W1),
            Prefix::Evex => {
                let has_chosen_64 = self.width == Width::W64 && self.op.has_width(Width::W32);
                encoding.wide |= has_chosen_64 || self.has(Traits::W1);
            }
        }
        encoding
    }
}
