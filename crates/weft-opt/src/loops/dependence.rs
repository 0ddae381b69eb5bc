//! Dependence analysis: whether two accesses in a loop may touch the same bytes, in any two iterations.
//!
//! Accesses to different objects never do. For two whose addresses move in step, the distance says in which iterations
//! they do. Anything else is unknown, and is left to a check at run time.

use super::evolution::{Evolution, Recurrence};
use crate::memory::{Aliases, Place};
use weft_ir::{Function, Op, Type, Value};

/// A load or a store whose address moves by a constant number of bytes in each iteration.
#[derive(Clone)]
pub struct StridedAccess {
    pub instruction: Value,
    /// With the instruction's own offset.
    pub address: Recurrence,
    /// In bytes; 0 if every iteration has the same address.
    pub stride: i64,
    /// Of what is loaded or stored.
    pub ty: Type,
    pub is_store: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// They never touch the same bytes.
    None,
    /// In each iteration, the second access lies so many bytes after the first.
    Distance(i64),
    /// Only their types keep them apart. Neither reads what the other has written, but a store may reuse memory that a
    /// load has left behind.
    ReuseOnly,
    Unknown,
}

/// The type that a load or a store moves.
pub fn accessed_type(func: &Function, access: Value) -> Type {
    func.ty(if func.op(access) == Op::Store { func.operand(access, 1) } else { access })
}

impl StridedAccess {
    pub fn of(evolution: &Evolution<'_>, instruction: Value) -> Option<StridedAccess> {
        let func = evolution.func;
        let address = evolution.access_address(instruction)?;
        Some(StridedAccess {
            instruction,
            stride: address.stride(func)?,
            address,
            ty: accessed_type(func, instruction),
            is_store: func.op(instruction) == Op::Store,
        })
    }

    pub fn size(&self) -> i64 {
        self.ty.bytes().into()
    }

    pub fn dependence(&self, other: &StridedAccess, func: &Function, aliases: &Aliases<'_>) -> Dependence {
        // Over all iterations, an access may be anywhere in its object.
        let own_place = Place { size: None, ..aliases.place(func, self.instruction) };
        let other_place = Place { size: None, ..aliases.place(func, other.instruction) };

        if !aliases.overlap(&own_place.untyped(), &other_place.untyped()) {
            Dependence::None
        } else if let Some(distance) = self.address.distance_to(&other.address) {
            Dependence::Distance(distance)
        } else if aliases.overlap(&own_place, &other_place) {
            Dependence::Unknown
        } else {
            Dependence::ReuseOnly
        }
    }
}
