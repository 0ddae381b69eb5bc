//! Reasoning about instructions that is the same at a point and along a path.

mod inference;
mod orders;
mod tables;
mod transfers;
mod view;

pub(crate) use inference::{Fact, Inference};
pub(crate) use orders::KnownOrders;
pub(crate) use tables::loaded_from_table;
pub(crate) use transfers::Transfers;
pub(crate) use view::{Comparison, Comparisons, Term, View, relates_values};
