//! Members that lack the alignment which the attribute `warn_if_not_aligned` expects: `-Wif-not-aligned`.

use weft_base::Loc;
use weft_pp::Warning;

use super::lint::Lint;
use crate::types::{Field, MemberDeclaration, RecordId};

impl Lint<'_> {
    /// For a record that has been laid out, that asks for the alignment `asked` itself, and that ends at `end`.
    pub fn check_expected_alignments(
        &mut self,
        id: RecordId,
        members: &[MemberDeclaration],
        asked: Option<u32>,
        end: Loc,
    ) {
        // GCC checks each member as it places it, so those after it do not count.
        let mut align_so_far = asked.unwrap_or(1);
        for (field, member) in self.unit.types.records[id].fields().zip(members) {
            let field = self.unit.types.fields[field];
            align_so_far = align_so_far.max(field.align);
            let Some(expected) = member.expected_align else { continue };

            if align_so_far < expected {
                let message = format!("alignment {align_so_far} of {} is less than {expected}", self.show_record(id));
                self.warn(Warning::IfNotAligned, end, message);
            }
            self.check_expected_offset(&field, expected);
        }
    }

    fn check_expected_offset(&mut self, field: &Field, expected: u32) {
        let name = self.quote(field.name);
        let record = self.show_record(field.record);
        if field.base.is_some() && field.align < expected {
            self.warn(Warning::IfNotAligned, field.loc, format!("{name} in {record} may not be aligned to {expected}"));
        } else if !field.offset.is_multiple_of(expected.into()) {
            let message = format!("{name} offset {} in {record} isn't aligned to {expected}", field.offset);
            self.warn(Warning::IfNotAligned, field.loc, message);
        }
    }
}
