//! Aggregates whose numbers are stored big-endian, which is the *reverse* of the target's order.
//!
//! As in GCC, the order belongs to a record or to an array, and never to a scalar type. It holds for the numbers
//! directly in the aggregate: not for pointers and vectors, and not for those of a record inside it.

use super::kind::{ArrayLength, RecordId, Type, TypeKind};
use super::record::Record;
use super::table::Types;

impl Types {
    /// Whether a record or an array has the reverse order.
    pub fn is_reversed(&self, aggregate: Type) -> bool {
        self.record(aggregate).map_or(self.variant(aggregate).is_reversed, |record| record.is_reversed)
    }

    /// Whether a member or an element of type `part` is a number that the aggregate stores in reverse.
    #[inline]
    pub fn reverses(&self, aggregate: Type, part: Type) -> bool {
        self.has_reversed && self.is_reversed(aggregate) && self.class(part).is_arithmetic()
    }

    /// False for the numbers whose reverse form is not defined.
    pub fn can_be_reversed(&self, number: Type) -> bool {
        let part = self.real_part(number);
        self.float_format(part) != Some(weft_ir::Type::F80) && self.size(part) <= Some(16)
    }

    /// For a record that has just been defined. Its arrays of scalars get the order too, unless those are bytes.
    pub fn reverse_record(&mut self, id: RecordId) {
        self.has_reversed = true;
        self.records[id].is_reversed = true;
        for field in self.records[id].fields() {
            let ty = self.fields[field].ty;
            let element = self.innermost(ty);
            if self.record(element).is_none() && self.size(element) != Some(1) {
                self.fields[field].ty = self.reversed_array(ty);
            }
        }
    }

    fn reversed_array(&mut self, ty: Type) -> Type {
        let TypeKind::Array { element, length } = self.kind(ty) else { return ty };
        let element = self.reversed_array(element);
        let array = self.array_like(ty, element, length);
        self.vary(array, |variant| variant.is_reversed = true)
    }

    /// An array with the alignment and the order that attributes have given to `model`.
    pub fn array_like(&mut self, model: Type, element: Type, length: ArrayLength) -> Type {
        let array = self.array(element, length);
        let array = self.aligned(array, self.variant(model).align);
        if self.variant(model).is_reversed { self.vary(array, |variant| variant.is_reversed = true) } else { array }
    }

    /// What a typedef with an order makes of a record: another type with the same members, whose arrays keep theirs.
    pub fn record_in_order(&mut self, ty: Type, is_reversed: bool) -> Type {
        let Some(model) = self.record(ty).filter(|record| record.is_reversed != is_reversed) else { return ty };
        let id = self.records.next_key();
        let owner = if model.complete { model.owner } else { id };
        let record = Record { is_reversed, owner, original: id, ..model.clone() };
        self.records.push(record);
        self.has_reversed = true;

        let reordered = self.intern(TypeKind::Record(id)).with(ty.qualifiers());
        self.aligned(reordered, self.variant(ty).align)
    }
}
