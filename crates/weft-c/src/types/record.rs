//! Structures, unions and enumerations.

use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};
use weft_base::Loc;
use weft_pp::Name;

use super::kind::{EnumId, LocalId, RecordId, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(u32);
entity_impl!(FieldId, "field");

/// GCC's *machine mode*: the kind of register, if any, that could hold the whole of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// An integer of so many bytes.
    Integer(u8),
    /// The 80-bit floating format, which keeps a union out of registers.
    Extended,
    /// Another floating format, a complex number or a vector.
    Other,
    /// Only memory holds it.
    Block,
}

/// Where a bit-field lies in its *run*: the bytes of all the adjacent bit-fields, and the padding after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// Bits from the start of the run, which is `Field::offset`, to the field's lowest bit.
    pub start: u32,
    /// Zero only in an unnamed field.
    pub width: u16,
    /// The length of the run. An access may touch any of these bytes, and must touch no others.
    pub run_bytes: u32,
}

impl BitField {
    /// Where its bits lie under the reverse storage order, in which `start` counts from the top of each byte.
    /// There is one piece for each byte, the most significant first, and its bits are numbered in the usual way.
    pub fn reversed_pieces(self) -> impl Iterator<Item = Range<u32>> {
        let end = self.start + u32::from(self.width);
        (self.start / 8..end.div_ceil(8)).map(move |byte| {
            let first = byte * 8;
            let above = self.start.saturating_sub(first);
            let below = (first + 8).saturating_sub(end);
            first + below..first + 8 - above
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// None for an anonymous structure or union, and for a bit-field that only pads.
    pub name: Option<Name>,
    pub ty: Type,
    pub record: RecordId,
    pub offset: u64,
    /// After a member of variable size: the variable that holds the offset. `offset` is then zero.
    pub base: Option<LocalId>,
    pub bits: Option<BitField>,
    /// The alignment it was laid out with: less than its type's if it is packed.
    pub align: u32,
    pub loc: Loc,
}

impl Field {
    /// Whether this is an unnamed bit-field, which initializers skip.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }
}

/// A structure or a union.
#[derive(Clone, Debug)]
pub struct Record {
    pub tag: Option<Name>,
    pub is_union: bool,
    pub loc: Loc,
    pub complete: bool,
    pub size: u64,
    /// If a member has a variable size: the variable that holds the size, in place of `size`.
    pub varying_size: Option<LocalId>,
    pub align: u32,
    pub may_alias: bool,
    pub transparent: bool,
    pub(super) mode: Mode,
    /// One more than the depth of its deepest member.
    pub(super) depth: u32,
    /// `aligned` or `_Alignas` had a say in its alignment, at any depth.
    pub has_explicit_alignment: bool,
    /// It has no members but unnamed bit-fields and those that are all padding themselves.
    pub is_all_padding: bool,
    /// Itself, unless it repeats a definition in the same scope, as C23 allows.
    pub original: RecordId,
    /// The record that its members name as theirs: itself, unless a typedef has given it another storage order.
    pub owner: RecordId,
    /// Its numbers are stored in the reverse of the target's byte order.
    pub is_reversed: bool,
    /// The anonymous member that defines this type. A member that only embeds it does not count.
    pub holder: Option<FieldId>,
    /// Some member is `const`, at any depth.
    pub has_const_member: bool,
    /// Some member is `volatile`, at any depth.
    pub has_volatile_member: bool,
    pub(super) first_field: u32,
    pub(super) field_count: u32,
}

impl Record {
    /// The members in order, unnamed ones included.
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = FieldId> + ExactSizeIterator + use<> {
        (self.first_field..self.first_field + self.field_count).map(|index| FieldId::new(index as usize))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator {
    pub name: Name,
    pub value: i128,
    pub maybe_unused: bool,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub tag: Option<Name>,
    pub loc: Loc,
    /// The compatible integer type, once the enumeration is complete.
    pub underlying: Option<Type>,
    pub packed: bool,
    pub may_alias: bool,
    /// Itself, unless it repeats a definition in the same scope, as C23 allows.
    pub original: EnumId,
    pub enumerators: Vec<Enumerator>,
}
