//! Members of packed structures that lose the alignment of their types.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::check::syntax::{Attributes, Marks};
use crate::tree::{ExprId, ExprKind};
use crate::types::{FieldId, MemberDeclaration, RecordId, Type, TypeKind};

impl Lint<'_> {
    /// For a record that has just been laid out, and that ends at `loc`.
    pub fn check_record(&mut self, id: RecordId, members: &[MemberDeclaration], attributes: &Attributes, loc: Loc) {
        let is_packed = attributes.marks.contains(Marks::PACKED);
        if is_packed {
            self.notes.packed_records.insert(id);
        }
        if attributes.align.is_some() {
            self.notes.aligned_records.insert(id);
        }
        if attributes.marks.contains(Marks::DESIGNATED_INIT) {
            self.notes.designated_records.insert(id);
        }

        for (field, member) in self.unit.types.records[id].fields().zip(members) {
            if member.packed && member.width.is_none() && self.unit.types.align(member.ty) == 1 {
                let message = format!("'packed' attribute ignored for field of type {}", self.show(member.ty));
                self.warn(Warning::Attributes, member.loc, message);
            }
            if is_packed || member.packed {
                self.notes.packed_fields.insert(field);
                if member.expected_align.is_none() || !self.wants(Warning::IfNotAligned) {
                    self.check_packed_member(field, loc);
                }
            }
        }
    }

    fn check_packed_member(&mut self, field: FieldId, end: Loc) {
        let field = self.unit.types.fields[field];
        let TypeKind::Record(inner) = self.unit.types.kind(field.ty) else { return };
        if !self.notes.aligned_records.contains(&inner) {
            return;
        }

        let wanted = self.unit.types.align(field.ty);
        let given = self.unit.types.records[field.record].align;
        let outer = self.show_record(field.record);
        if given < wanted {
            self.warn(Warning::PackedNotAligned, end, format!("alignment {given} of {outer} is less than {wanted}"));
        }
        if !field.offset.is_multiple_of(wanted.into()) {
            let message =
                format!("{} offset {} in {outer} isn't aligned to {wanted}", self.quote(field.name), field.offset);
            self.warn(Warning::PackedNotAligned, field.loc, message);
        }
    }

    /// For a pointer that is stored as if by assignment.
    #[inline]
    pub fn check_assigned_pointer(&mut self, value: ExprId, to: Type) {
        if !self.notes.packed_fields.is_empty()
            && let Some(target) = self.unit.types.pointee(to)
            && self.unit.types.is_complete(target)
            && self.unit.types.signature(target).is_none()
        {
            self.check_packed_address(value, self.unit.types.align(target));
        }
    }

    fn check_packed_address(&mut self, value: ExprId, wanted: u32) {
        let address = self.without_pointer_casts(value);
        if let ExprKind::Load(variable) = self.body[address].kind
            && matches!(self.body[variable].kind, ExprKind::Local(_) | ExprKind::Global(_))
            && let Some(TypeKind::Record(id)) = self.pointee_of(address).map(|ty| self.unit.types.kind(ty))
            && self.notes.packed_records.contains(&id)
            && self.unit.types.records[id].align < wanted
        {
            let message = format!(
                "converting a packed {} pointer may result in an unaligned pointer value",
                self.show_record(id)
            );
            return self.warn(Warning::AddressOfPackedMember, self.body.loc_of(value), message);
        }

        let ExprKind::AddressOf(mut place) = self.body[address].kind else { return };
        loop {
            place = match self.body[place].kind {
                ExprKind::Member { field, .. } if self.is_misaligned(field, wanted) => {
                    let record = self.show_record(self.unit.types.fields[field].record);
                    let message =
                        format!("taking address of packed member of {record} may result in an unaligned pointer value");
                    return self.warn(Warning::AddressOfPackedMember, self.body.loc_of(address), message);
                }
                ExprKind::Member { base, .. } => base,
                _ if let Some(array) = self.array_around(place) => array,
                _ => return,
            };
        }
    }

    fn is_misaligned(&self, id: FieldId, wanted: u32) -> bool {
        let types = &self.unit.types;
        let field = &types.fields[id];
        let has_packed_type =
            matches!(types.kind(field.ty), TypeKind::Record(it) if self.notes.packed_records.contains(&it));
        // `packed` does not apply to what has no alignment to lose.
        let is_packed = self.notes.packed_fields.contains(&id) && types.align(field.ty) > 1;
        (is_packed || has_packed_type)
            && (types.records[field.record].align < wanted || !field.offset.is_multiple_of(wanted.into()))
    }
}
