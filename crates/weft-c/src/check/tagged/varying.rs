//! The layout of a structure or union that has a member of variable size.
//!
//! Its size, and the offsets of the members after that one, are kept in made-up variables, like the lengths of arrays.
//! They are assigned where the type is defined:
//!
//! ```text
//! struct { char tag; short a[n]; int b; }        base_of_b = round_up(2 + sizeof(short[n]), 4)
//!                                                size = round_up(base_of_b + 4, 4)
//! ```

use weft_base::Loc;

use super::layer::TaggedTypes;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind};
use crate::types::{BitField, FieldId, LocalId, MemberDeclaration, RecordId, RecordStyle, Type, TypeKind};

impl TaggedTypes<'_, '_> {
    /// For a record that has been laid out as if those members were empty, which has settled all the alignments.
    pub(super) fn lay_out_at_run_time(&mut self, ty: Type, members: &[MemberDeclaration], style: RecordStyle) {
        let TypeKind::Record(id) = self.core.unit.types.kind(ty) else { return };
        let record = &self.core.unit.types.records[id];
        let align = record.align;
        let loc = record.loc;
        let end =
            if record.is_union { self.end_of_union(id, loc) } else { self.end_of_structure(id, members, style, loc) };

        let size = self.rounded_up(end, align);
        let size = self.keep(size);
        self.core.unit.types.set_varying_size(ty, size);
        self.core.body.has_varying_records = true;
    }

    fn end_of_union(&mut self, id: RecordId, loc: Loc) -> ExprId {
        let union = &self.core.unit.types.records[id];
        let fields = union.fields();
        let mut end = self.core.body.constant(union.size.into(), Type::ULONG, loc);
        for field in fields {
            let ty = self.core.unit.types.fields[field].ty;
            if self.core.unit.types.has_variable_size(ty) {
                let size = self.size_of(ty, loc);
                end = self.larger(end, size);
            }
        }
        end
    }

    fn end_of_structure(
        &mut self,
        id: RecordId,
        members: &[MemberDeclaration],
        style: RecordStyle,
        loc: Loc,
    ) -> ExprId {
        let types = &self.core.unit.types;
        let all = types.records[id].fields().zip(members);
        let tail: Vec<_> = all.skip_while(|(_, member)| !types.has_variable_size(member.ty)).collect();
        let (first, member) = tail[0];
        let offset = self.core.body.constant(types.fields[first].offset.into(), Type::ULONG, loc);
        let size = self.size_of(member.ty, loc);
        let mut end = self.arithmetic(BinaryOp::Add, offset, size);

        if style.has_whole_units
            && let Some((_, bit_field)) = tail.iter().find(|(_, member)| member.width.is_some())
        {
            let message = "a bit-field after a member of variable size is not supported with 'ms_struct'";
            self.core.error(bit_field.loc, message);
        }

        // A bit-field that asks for an alignment begins a run of its own.
        let has_bits = |member: &MemberDeclaration| member.width.is_some_and(|width| width > 0);
        for group in tail[1..].chunk_by(|(_, last), (_, next)| has_bits(last) && has_bits(next) && next.align.is_none())
        {
            let (field, member) = group[0];
            let asked = member.align.unwrap_or(1);
            let align = match member.width {
                None => self.core.unit.types.fields[field].align,
                Some(0) => {
                    self.core.unit.types.align(member.ty).max(asked).min(style.max_gap_align.unwrap_or(u32::MAX))
                }
                Some(_) => asked.min(style.max_member_align.unwrap_or(u32::MAX)),
            };
            let start = self.rounded_up(end, align);
            let base = self.keep(start);

            let size = self.place_group(group, base, loc);
            let start = self.core.body.local_value(base, loc);
            end = self.arithmetic(BinaryOp::Add, start, size);
        }
        end
    }

    /// Puts one member, or a run of bit-fields, at `base`. Gives the size.
    ///
    /// GCC leaves no gaps in such a run, since it cannot tell where a bit-field would cross a boundary of its type.
    fn place_group(&mut self, group: &[(FieldId, &MemberDeclaration)], base: LocalId, loc: Loc) -> ExprId {
        let run_bits: u32 = group.iter().filter_map(|(_, member)| member.width).map(u32::from).sum();
        let run_bytes = run_bits.div_ceil(8);
        let mut start = 0;
        for &(field, member) in group {
            let field = &mut self.core.unit.types.fields[field];
            field.base = Some(base);
            field.offset = 0;
            if let Some(width) = member.width {
                field.bits = Some(BitField { start, width, run_bytes });
                start += u32::from(width);
            }
        }

        match group {
            [(_, member)] if member.width.is_none() => self.size_of(member.ty, loc),
            _ => self.core.body.constant(run_bytes.into(), Type::ULONG, loc),
        }
    }

    /// Zero for a flexible array.
    fn size_of(&mut self, ty: Type, loc: Loc) -> ExprId {
        if self.core.unit.types.has_variable_size(ty) {
            return self.core.body.leaf(ExprKind::SizeOf(ty), Type::ULONG, loc);
        }
        self.core.body.constant(self.core.unit.types.size(ty).unwrap_or(0).into(), Type::ULONG, loc)
    }

    /// Has the value assigned to a new variable, after the lengths so far.
    fn keep(&mut self, value: ExprId) -> LocalId {
        let (assignment, local) = self.core.body.stash(value);
        self.core.function.sizes.push(assignment);
        local
    }

    fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let loc = self.core.body.loc_of(left);
        self.core.body.parent(ExprKind::Binary { op, left, right }, Type::ULONG, loc, [left, right])
    }

    fn rounded_up(&mut self, value: ExprId, align: u32) -> ExprId {
        let loc = self.core.body.loc_of(value);
        let low_bits = u64::from(align) - 1;
        let padding = self.core.body.constant(low_bits.into(), Type::ULONG, loc);
        let mask = self.core.body.constant((!low_bits).into(), Type::ULONG, loc);
        let padded = self.arithmetic(BinaryOp::Add, value, padding);
        self.arithmetic(BinaryOp::And, padded, mask)
    }

    /// `left` and `right` are each evaluated twice.
    fn larger(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let loc = self.core.body.loc_of(left);
        let test = ExprKind::Compare { op: CompareOp::Gt, left, right };
        let condition = self.core.body.parent(test, Type::INT, loc, [left, right]);
        let choice = ExprKind::Conditional { condition, then: left, otherwise: right };
        let choice = self.core.body.parent(choice, Type::ULONG, loc, [condition]);

        let local = self.keep(choice);
        self.core.body.local_value(local, loc)
    }
}
