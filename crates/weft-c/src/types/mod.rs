//! C types and their layout on the target.

mod compatibility;
mod description;
mod display;
mod kind;
mod layout;
mod mode;
pub mod numbers;
mod record;
mod relations;
mod table;

pub use kind::{
    ArrayLength, EnumId, FloatKind, IntKind, Integer, LocalId, Qualifiers, RecordId, Signature, Type, TypeKind,
};
pub use layout::{MemberDeclaration, RecordStyle};
pub use record::{BitField, Enum, Enumerator, Field, FieldId, Record};
pub use relations::Class;
pub use table::{Types, Variant};
