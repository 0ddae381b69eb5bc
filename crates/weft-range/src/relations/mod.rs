//! What follows about two or more values, beyond what their separate ranges say.

mod decide;
mod definitions;
mod linear;
mod prover;
mod scope;

pub(crate) use decide::{compare, decide};
pub(crate) use scope::{OpenConditions, ProofView};
