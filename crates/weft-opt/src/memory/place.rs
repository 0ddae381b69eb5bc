//! The bytes that an instruction reads or writes.

use super::origin::Object;
use weft_ir::{AliasTag, Function, Op, Value};

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub object: Object,
    /// What `offset` counts from; none for the start of a slot or a symbol.
    pub base: Option<Value>,
    pub offset: i64,
    /// None for anywhere in the object, on either side of the pointer.
    pub size: Option<u64>,
    pub tag: AliasTag,
}

impl Place {
    /// How far `other` starts after this place, if that is known.
    #[inline]
    pub fn distance_to(&self, other: &Place) -> Option<i64> {
        let same_base = self.base == other.base && (self.base.is_some() || self.object == other.object);
        same_base.then(|| other.offset.wrapping_sub(self.offset))
    }

    /// The same bytes, without the type rules. A store may give memory a new type, so the rules separate a load only
    /// from the stores before it.
    #[inline]
    pub fn untyped(self) -> Place {
        Place { tag: AliasTag::ANY, ..self }
    }

    /// How far into this place `part` starts, if every byte of it is one of this place's.
    #[inline]
    pub fn offset_of_part(&self, part: &Place) -> Option<i64> {
        let distance = self.distance_to(part)?;
        let end = u64::try_from(distance).ok()?.saturating_add(part.size?);
        (end <= self.size?).then_some(distance)
    }

    #[inline]
    pub fn covers(&self, other: &Place) -> bool {
        self.offset_of_part(other).is_some()
    }
}

/// One of the two pointers of a copy. A fill has only a destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Destination,
    Source,
}

impl End {
    pub const BOTH: [End; 2] = [End::Destination, End::Source];

    /// Its index among the operands.
    pub fn operand(self) -> usize {
        self as usize
    }

    pub fn other(self) -> End {
        match self {
            End::Destination => End::Source,
            End::Source => End::Destination,
        }
    }
}

/// The value that a load or a store leaves known at its address.
#[inline]
pub fn accessed_value(func: &Function, access: Value) -> Value {
    if func.op(access) == Op::Load { access } else { func.operand(access, 1) }
}
