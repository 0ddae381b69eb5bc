//! What the source said, for debuggers and for messages in the program's own names.
//!
//! A front end records it only on request. It lies in tables beside the code, which no pass consults in deciding
//! anything, so asking for it never changes the code.

pub(crate) mod codec;
mod declarations;
mod origins;

pub use declarations::{
    Declarations, Encoding, Enumerator, Extent, Length, Linked, Member, Qualifier, Routine, RoutineData, Scope,
    ScopeData, Storage, Type, TypeData, TypeKind, UnitData, Variable, VariableData,
};
pub use origins::{Binding, Extension, Held, Local, LocalData, Origins, Part, Place, PlaceData};
