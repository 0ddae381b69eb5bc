//! C types and their layout on the target.

mod compatibility;
mod description;
mod display;
mod kind;
mod layout;
mod mode;
pub mod numbers;
mod placement;
mod record;
mod relations;
mod storage_order;
mod table;
mod whole_units;

pub use kind::{
    ArrayLength, EnumId, FloatKind, IntKind, Integer, LocalId, Qualifiers, RecordId, Signature, Type, TypeKind,
};
pub use placement::{MemberDeclaration, RecordStyle};
pub use record::{BitField, Enum, Enumerator, Field, FieldId, Record};
pub use relations::Class;
pub use table::{Types, Variant};
