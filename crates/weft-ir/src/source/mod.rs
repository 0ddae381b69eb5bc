//! What the source said, for debuggers and for messages in the program's own names.
//!
//! A front end records it only on request. It lies in tables beside the code, which no pass consults in deciding
//! anything, so asking for it never changes the code.

mod declarations;
mod origins;

pub use declarations::{
    Declarations, Encoding, Enumerator, Length, Member, Qualifier, Routine, RoutineData, Scope, ScopeData, Storage,
    Type, TypeData, TypeKind, Variable, VariableData,
};
pub use origins::{Local, LocalData, Origins, Place};
