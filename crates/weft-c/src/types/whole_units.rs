//! The layout that `ms_struct` asks for, in which bit-fields take whole *units*.
//!
//! A unit has the size of a bit-field's type. Neighbours share one only if their types have the same size, and
//! whatever they leave of it stays empty:
//!
//! ```text
//! struct { char a : 2; int b : 3; int c : 4; char d; }      a at byte 0, b and c at 4, d at 8
//! ```

use super::placement::{MemberDeclaration, Placement, RecordStyle};
use super::table::Types;

/// The unit that the latest bit-field lies in. Both numbers are in bits.
#[derive(Clone, Copy)]
struct Unit {
    size: u128,
    left: u128,
}

/// A walk through the members of one record.
struct Walk<'a> {
    types: &'a Types,
    style: RecordStyle,
    /// The first bit after the latest member.
    free: u128,
    unit: Option<Unit>,
}

impl Types {
    pub(super) fn place_in_units(
        &self,
        members: &[MemberDeclaration],
        style: RecordStyle,
        is_union: bool,
    ) -> Vec<Placement> {
        let mut walk = Walk { types: self, style, free: 0, unit: None };
        let mut placements = Vec::with_capacity(members.len());
        for member in members {
            placements.push(walk.place(member));
            if is_union {
                walk.free = 0;
                walk.unit = None;
            }
        }

        if let Some(unit) = walk.unit
            && let Some(last) = placements.last_mut()
        {
            last.end += unit.left;
        }
        placements
    }
}

impl Walk<'_> {
    fn place(&mut self, member: &MemberDeclaration) -> Placement {
        let size = u128::from(self.types.size(member.ty).unwrap_or(0)) * 8;
        let width = member.width.map(u128::from);
        let own_align = self.own_alignment(member);
        let align = self.alignment_of_record(member, own_align);

        let start = match (&mut self.unit, width) {
            (Some(unit), Some(width @ 1..)) if unit.size == size && width <= unit.left => {
                unit.left -= width;
                self.free
            }
            _ => self.start_after_unit(member, size, own_align),
        };
        self.free = start + width.unwrap_or(size);
        Placement { start, end: self.free, align }
    }

    /// For a member that cannot join the unit. A bit-field begins the next one.
    fn start_after_unit(&mut self, member: &MemberDeclaration, size: u128, own_align: Option<u32>) -> u128 {
        let previous = self.unit.take();
        let mut start = self.free + previous.map_or(0, |unit| unit.left);
        // GCC asks whether the position is aligned before it skips the rest of the unit.
        if let Some(own_bits) = own_align.map(bits)
            && !self.free.is_multiple_of(own_bits)
        {
            start = start.next_multiple_of(own_bits);
        }

        let changes_type = match (member.width, previous) {
            (None, _) => true,
            (Some(_), Some(unit)) => unit.size != size,
            (Some(width), None) => width > 0,
        };
        if changes_type {
            // GCC keeps a position as whole blocks and a rest, and aligns only the rest.
            let block = self.style.align.unwrap_or(1).max(self.style.biggest_alignment);
            let is_in_first_block = previous.is_none() && own_align.is_none_or(|align| align < block);
            let position = if is_in_first_block { self.free } else { start };
            let blocks = position - position % bits(block);
            let align = if self.is_packed(member) { 1 } else { self.capped(self.types.align(member.ty)) };
            start = blocks + (start - blocks).next_multiple_of(bits(align));
        }

        if let Some(width @ 1..) = member.width.map(u128::from) {
            self.unit = Some(Unit { size, left: size - width });
        }
        start
    }

    /// What the member needs apart from any unit. Most bit-fields need nothing.
    fn own_alignment(&self, member: &MemberDeclaration) -> Option<u32> {
        let implied = match member.width.map(u32::from) {
            _ if self.is_packed(member) => None,
            None => Some(self.types.align(member.ty)),
            Some(_) if self.types.is_wide_integer(member.ty) => None,
            // One that is exactly an aligned integer counts as such an integer.
            Some(width @ 8..) if width.is_power_of_two() && self.free.is_multiple_of(width.into()) => Some(width / 8),
            Some(_) => None,
        };
        implied.max(member.align).map(|align| self.capped(align))
    }

    /// What the member asks of the whole record.
    fn alignment_of_record(&self, member: &MemberDeclaration, own_align: Option<u32>) -> u32 {
        let own_align = own_align.unwrap_or(1);
        let counts = match member.width {
            None => return own_align,
            Some(0) => self.unit.is_some(),
            Some(_) => !self.is_packed(member),
        };
        if counts { self.capped(self.types.align(member.ty).max(own_align)) } else { 1 }
    }

    fn is_packed(&self, member: &MemberDeclaration) -> bool {
        self.style.packed || member.packed
    }

    fn capped(&self, align: u32) -> u32 {
        align.min(self.style.max_member_align.unwrap_or(u32::MAX))
    }
}

fn bits(bytes: u32) -> u128 {
    u128::from(bytes) * 8
}
