//! Where the members of a structure go, as GCC places them.
//!
//! One walk gives each member a position in bits; a second groups adjacent bit-fields into runs.

use cranelift_entity::EntityRef;

use super::kind::{RecordId, Type, TypeKind};
use super::placement::{MemberDeclaration, Placement, RecordStyle};
use super::record::{BitField, Field, FieldId, Record};
use super::table::Types;

impl Types {
    /// Lays out and completes a record. A size that does not fit saturates.
    pub fn define_record(&mut self, id: RecordId, members: &[MemberDeclaration], style: RecordStyle) {
        let is_union = self.records[id].is_union;
        let first_field = self.fields.len();
        let mut end = 0;
        let mut align = style.align.unwrap_or(1);
        let mut is_explicit = style.align.is_some();
        let mut run_start = None;
        let in_units = if style.has_whole_units { self.place_in_units(members, style, is_union) } else { Vec::new() };
        for (index, member) in members.iter().enumerate() {
            let place = match in_units.get(index) {
                Some(&place) => place,
                None => self.place(member, if is_union { 0 } else { end }, style),
            };
            end = end.max(place.end);
            align = align.max(place.align);
            // A request for less than its type has is forgotten, unless the member is a bit-field with bits.
            let counts = |asked: u32| asked >= place.align || member.width.is_some_and(|width| width > 0);
            let type_counts = member.width.is_none() || !style.has_whole_units;
            is_explicit |= member.align.is_some_and(counts) || type_counts && self.has_explicit_alignment(member.ty);

            // The bit-fields of a run all have the offset of its first.
            let own_offset = u64::try_from(place.start / 8).unwrap_or(u64::MAX);
            let is_in_run = member.width.is_some_and(|width| width > 0);
            run_start = if is_in_run { run_start.or(Some(own_offset)) } else { None };
            self.add_field(id, member, &place, run_start.unwrap_or(own_offset));
        }
        let size = u64::try_from(end.div_ceil(8).next_multiple_of(align.into())).unwrap_or(u64::MAX);
        self.measure_runs(first_field, size, is_union);

        let record = &mut self.records[id];
        record.first_field = first_field as u32;
        record.field_count = members.len() as u32;
        record.size = size;
        record.align = align;
        record.has_explicit_alignment = is_explicit;
        record.complete = true;
        self.summarize_members(id, members);
    }

    fn add_field(&mut self, record: RecordId, member: &MemberDeclaration, place: &Placement, offset: u64) {
        let MemberDeclaration { name, ty, loc, .. } = *member;
        let start = (place.start - u128::from(offset) * 8) as u32;
        let bits = member.width.map(|width| BitField { start, width, run_bytes: 0 });
        let field = self.fields.push(Field { name, ty, record, offset, base: None, bits, align: place.align, loc });
        if name.is_none()
            && !member.is_embedded
            && let TypeKind::Record(anonymous) = self.kind(ty)
        {
            self.records[anonymous].holder = Some(field);
        }
    }

    /// Notes in a record what holds of its members at any depth, so that no question has to walk them.
    fn summarize_members(&mut self, id: RecordId, members: &[MemberDeclaration]) {
        let mut has_const = false;
        let mut has_volatile = false;
        let mut is_all_padding = true;
        let mut deepest = 0;
        for member in members {
            let element = self.innermost(member.ty);
            let inner = self.record(element);
            has_const |= element.is_const() || inner.is_some_and(|record| record.has_const_member);
            has_volatile |= element.is_volatile() || inner.is_some_and(|record| record.has_volatile_member);
            let is_unnamed_bit_field = member.name.is_none() && member.width.is_some();
            is_all_padding = is_all_padding && (is_unnamed_bit_field || self.is_all_padding(member.ty));
            deepest = deepest.max(self.depth(member.ty));
        }

        let mode = self.record_mode(&self.records[id]);
        let record = &mut self.records[id];
        record.has_const_member = has_const;
        record.has_volatile_member = has_volatile;
        record.is_all_padding = is_all_padding;
        record.depth = deepest + 1;
        record.mode = mode;
    }

    /// A member of a union of its own, which stands for a chain of anonymous members.
    pub fn add_shortcut(&mut self, last: FieldId, ty: Type, offset: u64) -> FieldId {
        let field = self.fields[last];
        let first_field = self.fields.len() as u32;
        let union = Record { is_union: true, first_field, field_count: 1, ..self.records[field.record].clone() };
        let record = self.records.push(union);
        self.fields.push(Field { ty, record, offset, ..field })
    }

    fn place(&self, member: &MemberDeclaration, free: u128, style: RecordStyle) -> Placement {
        let natural = self.align(member.ty);
        let packed = style.packed || member.packed;
        let capped = |align: u32| style.max_member_align.map_or(align, |cap| align.min(cap));
        let aligned = |position: u128, align: u32| position.next_multiple_of(u128::from(align) * 8);
        let size = u128::from(self.size(member.ty).unwrap_or(0)) * 8;
        let asked = member.align.unwrap_or(1);
        let align = capped(if packed { asked } else { natural.max(asked) });
        let Some(width) = member.width.map(u128::from) else {
            let start = aligned(free, align);
            return Placement { start, end: start + size, align };
        };

        if width == 0 {
            let start = aligned(free, natural.max(asked).min(style.max_gap_align.unwrap_or(u32::MAX)));
            return Placement { start, end: start, align: 1 };
        }
        let mut start = member.align.map_or(free, |asked| aligned(free, capped(asked)));
        let unit = u128::from(natural) * 8;
        let spans_too_many_units = (start % unit + width).div_ceil(unit) > size / unit;
        // GCC treats a field that is exactly an aligned integer as an ordinary member, whatever its type's alignment.
        let widest = if self.is_wide_integer(member.ty) { 64 } else { 128 };
        let is_whole_integer =
            !packed && (8..=widest).contains(&width) && width.is_power_of_two() && free.is_multiple_of(width);
        if spans_too_many_units && !is_whole_integer && !packed && style.max_member_align.is_none() {
            // GCC keeps a position as whole blocks and a rest, and aligns only the rest.
            let block = style.align.unwrap_or(1).max(style.biggest_alignment);
            let blocks = if asked >= block { start } else { free - free % (u128::from(block) * 8) };
            start = blocks + aligned(start - blocks, natural);
        }

        let align = match (member.name, style.max_member_align) {
            (None, _) => 1,
            (Some(_), _) if is_whole_integer => capped(natural.max(asked).max(width as u32 / 8)),
            (Some(_), Some(_)) => capped(natural.max(asked)),
            (Some(_), None) => align,
        };
        Placement { start, end: start + width, align }
    }

    /// Lets each run of bit-fields reach to the next member, or to the end of the record.
    fn measure_runs(&mut self, first_field: usize, size: u64, is_union: bool) {
        let mut limit = size;
        for index in (first_field..self.fields.len()).rev() {
            let field = &mut self.fields[FieldId::new(index)];
            match &mut field.bits {
                Some(bits) if bits.width > 0 => {
                    bits.run_bytes = u32::try_from(limit - field.offset).unwrap_or(u32::MAX);
                }
                _ if is_union => {}
                _ => limit = field.offset,
            }
        }
    }
}
