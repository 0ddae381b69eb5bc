//! Describes a type to the target's calling conventions.

use std::rc::Rc;

use weft_target::c_type::{self, CType, Kind, Member};

use super::kind::{ArrayLength, RecordId, Type, TypeKind};
use super::record::Field;
use super::table::Types;

impl Types {
    /// Each complete type is described once. An incomplete one counts as too large for any register.
    pub fn description(&self, ty: Type) -> Rc<CType> {
        let ty = ty.unqualified();
        if let Some(known) = self.descriptions.borrow().get(&ty) {
            return Rc::clone(known);
        }

        let size = self.size(ty);
        let description = Rc::new(CType {
            size: size.unwrap_or(u64::MAX),
            align: self.natural_align(ty),
            is_all_padding: self.is_all_padding(ty),
            kind: self.described_kind(ty),
        });
        if size.is_some() {
            self.descriptions.borrow_mut().insert(ty, Rc::clone(&description));
        }
        description
    }

    fn described_kind(&self, ty: Type) -> Kind {
        match self.kind(ty) {
            TypeKind::Pointer(_) | TypeKind::NullPointer => Kind::Pointer,
            TypeKind::Float(kind) => Kind::Float(self.format(kind)),
            TypeKind::Complex(part) => Kind::Complex(self.description(part)),
            TypeKind::Vector { element, .. } => Kind::Vector(self.description(element)),
            TypeKind::Array { element, .. } => Kind::Array(self.description(element)),
            TypeKind::Record(id) => Kind::Record(self.described_record(id)),
            _ => Kind::Integer,
        }
    }

    fn described_record(&self, id: RecordId) -> c_type::Record {
        let record = &self.records[id];
        let members = record.fields().filter_map(|field| self.described_member(&self.fields[field]));
        c_type::Record::new(record.is_union, members.collect())
    }

    fn described_member(&self, field: &Field) -> Option<Member> {
        if let Some(bits) = field.bits {
            return Some(Member::BitField(c_type::BitField {
                first_bit: field.offset.wrapping_mul(8).wrapping_add(bits.start.into()),
                width: bits.width.into(),
                is_packed: field.align == 1 && field.name.is_some(),
            }));
        }
        match self.kind(field.ty) {
            TypeKind::Array { length: ArrayLength::Unknown, .. } => None,
            _ => Some(Member::Whole { offset: field.offset, ty: self.description(field.ty) }),
        }
    }
}
