//! An address as a base and a constant, which tells without any analysis whether two accesses are neighbours.

use super::origin::split_address;
use weft_ir::{Function, Slot, Symbol, Value};

/// What addresses count from. Those within one slot or symbol are different constants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    Pointer(Value),
    Slot(Slot),
    Symbol(Symbol),
}

impl Base {
    /// `root` is as [`split_address`] gives it.
    #[inline]
    pub fn of(func: &Function, root: Value) -> Base {
        match (func.as_slot_address(root), func.as_address(root)) {
            (Some((slot, _)), _) => Base::Slot(slot),
            (_, Some((symbol, _))) => Base::Symbol(symbol),
            _ => Base::Pointer(root),
        }
    }

    pub fn pointer(self, func: &mut Function) -> Value {
        match self {
            Base::Pointer(pointer) => pointer,
            Base::Slot(slot) => func.slot_address(slot, 0),
            Base::Symbol(symbol) => func.address(symbol, 0),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Based {
    pub base: Base,
    /// Fits an `i32`.
    pub offset: i64,
}

impl Based {
    /// The address of a load or a store. None if it is volatile, or very far from its base.
    #[inline]
    pub fn of(func: &Function, access: Value) -> Option<Based> {
        if func.access(access).volatile {
            return None;
        }
        let (pointer, offset) = split_address(func, func.operand(access, 0));
        let base = Base::of(func, pointer);
        let offset = i32::try_from(offset).ok()?.checked_add(func.offset(access))?;
        Some(Based { base, offset: offset.into() })
    }

    /// How far `other` lies after this address, if they have one base.
    pub fn distance_to(self, other: Based) -> Option<i64> {
        if self.base == other.base { Some(other.offset - self.offset) } else { None }
    }
}
