//! A C type as a calling convention sees it: its size, its alignment and the scalars that lie in it.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use weft_ops::Type;

pub struct CType {
    pub size: u64,
    /// Without what a typedef's attribute says.
    pub align: u32,
    /// It holds no value at all, whatever its size.
    pub is_all_padding: bool,
    pub kind: Kind,
}

pub enum Kind {
    Integer,
    Pointer,
    /// With the type that holds it, which for `_Float16` is `i16`.
    Float(Type),
    /// With the type of each part.
    Complex(Rc<CType>),
    /// With the type of each lane.
    Vector(Rc<CType>),
    /// With the type of each element. There may be none.
    Array(Rc<CType>),
    Record(Record),
}

/// A structure or a union.
pub struct Record {
    pub is_union: bool,
    /// In order, without a flexible array.
    pub members: Vec<Member>,
    notes: OnceCell<Box<dyn Any>>,
}

pub enum Member {
    Whole { offset: u64, ty: Rc<CType> },
    BitField(BitField),
}

#[derive(Clone, Copy)]
pub struct BitField {
    /// Counted from the start of the record.
    pub first_bit: u64,
    pub width: u64,
    /// It has a name, and was laid out with an alignment of one byte.
    pub is_packed: bool,
}

impl Record {
    pub fn new(is_union: bool, members: Vec<Member>) -> Record {
        Record { is_union, members, notes: OnceCell::new() }
    }

    /// Where the target keeps what it has worked out about this record. Unions of unions hold exponentially many
    /// scalars, so none may be walked twice.
    pub(crate) fn notes<T: Any + Default>(&self) -> &T {
        let notes = self.notes.get_or_init(|| Box::new(T::default()));
        notes.downcast_ref().expect("a target keeps one kind of notes")
    }
}
