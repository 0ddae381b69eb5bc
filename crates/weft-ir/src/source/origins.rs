//! Where one function's code came from.

use super::declarations::Variable;
use cranelift_entity::{PrimaryMap, entity_impl};
use weft_base::Loc;

/// A variable in one function, which has one for each inlined copy of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(u32);
entity_impl!(Local, "local");

#[derive(Clone, Copy, Debug)]
pub struct LocalData {
    pub variable: Variable,
}

/// What a location from [`Loc::SOURCE_END`] up stands for.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub source: Loc,
}

#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub locals: PrimaryMap<Local, LocalData>,
    pub places: Vec<Place>,
}
