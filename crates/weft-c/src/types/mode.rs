//! Works out the machine [`Mode`] of a type as GCC does.
//!
//! A program sees it in one place: `transparent_union` is ignored unless the union has the mode of its first member.

use super::kind::{Type, TypeKind};
use super::record::{Field, Mode, Record};
use super::table::Types;

impl Mode {
    fn of_size(bytes: u64) -> Mode {
        if bytes.is_power_of_two() && bytes <= 16 { Mode::Integer(bytes as u8) } else { Mode::Block }
    }
}

impl Types {
    /// Whether `transparent_union` has an effect on this type.
    pub fn can_be_transparent(&self, ty: Type) -> bool {
        let Some(union) = self.record(ty).filter(|record| record.is_union) else { return false };
        union.fields().next().is_some_and(|first| self.field_mode(&self.fields[first]) == union.mode)
    }

    /// The mode of a record that has been laid out. A structure takes that of a member which fills it.
    pub(super) fn record_mode(&self, record: &Record) -> Mode {
        let mut mode = Mode::of_size(record.size);
        for field in record.fields().map(|field| &self.fields[field]) {
            let size = self.size(field.ty);
            match self.field_mode(field) {
                _ if size == Some(0) => {}
                Mode::Block => return Mode::Block,
                Mode::Extended if record.is_union => return Mode::Block,
                own if !record.is_union && field.bits.is_none() && size == Some(record.size) => mode = own,
                _ => {}
            }
        }
        mode
    }

    fn field_mode(&self, field: &Field) -> Mode {
        match field.bits {
            Some(bits) => Mode::of_size(u64::from(bits.width).div_ceil(8).next_power_of_two()),
            None => self.mode(field.ty),
        }
    }

    fn mode(&self, ty: Type) -> Mode {
        let Some(size) = self.size(ty) else { return Mode::Block };
        let element = self.innermost(ty);
        let mode = match self.kind(element) {
            TypeKind::Record(id) => self.records[id].mode,
            TypeKind::Float(kind) if self.format(kind) == weft_ir::Type::F80 => Mode::Extended,
            TypeKind::Vector { .. } if size > 16 => Mode::Block,
            TypeKind::Float(_) | TypeKind::Complex(_) | TypeKind::Vector { .. } => Mode::Other,
            _ => Mode::of_size(size),
        };
        if mode == Mode::Block || self.size(element) == Some(size) { mode } else { Mode::of_size(size) }
    }
}
