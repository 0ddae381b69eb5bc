//! What follows about two or more values, beyond what their separate ranges say.
//!
//! `decide` turns a comparison of integers into goals, which are `linear` inequalities. The `prover` reduces a goal
//! with the comparisons in its `scope`, with the `equations` that define its values, or by going through their `cases`.

mod cases;
mod decide;
mod equations;
mod linear;
mod prover;
mod scope;

pub(crate) use decide::{compare, decide};
pub(crate) use scope::{OpenConditions, ProofView};
