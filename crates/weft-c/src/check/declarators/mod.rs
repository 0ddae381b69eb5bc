//! Derived types, and the attributes that change a type.

mod derive;
mod layer;
mod type_attributes;

pub use derive::{Declares, Derivation};
pub use layer::Declarators;
