//! What the layout of a record starts from, and what it finds for each member.

use weft_base::Loc;
use weft_pp::Name;

use super::kind::Type;

/// A member as it was declared.
#[derive(Clone, Copy, Debug)]
pub struct MemberDeclaration {
    pub name: Option<Name>,
    pub ty: Type,
    pub width: Option<u16>,
    /// From `aligned` or `_Alignas`.
    pub align: Option<u32>,
    pub packed: bool,
    /// It has no name, and its type is a record that can be used elsewhere too, as `-fms-extensions` allows.
    pub is_embedded: bool,
    /// From `warn_if_not_aligned`, on the member or on its type.
    pub expected_align: Option<u32>,
    pub loc: Loc,
}

/// What attributes and pragmas say about a whole record.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordStyle {
    pub packed: bool,
    pub align: Option<u32>,
    /// From `#pragma pack`.
    pub max_member_align: Option<u32>,
    /// From `-fpack-struct=N`, which alone limits what a bit-field of width zero does.
    pub max_gap_align: Option<u32>,
    /// From `ms_struct`: bit-fields take whole units of their types.
    pub has_whole_units: bool,
    /// The largest alignment that a register needs, with the processor's features.
    pub biggest_alignment: u32,
}

/// A member's position in bits, and the alignment that it asks of the record.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub start: u128,
    pub end: u128,
    pub align: u32,
}
