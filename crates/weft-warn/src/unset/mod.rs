//! Variables that are read before they have a value.
//!
//! A cheap search of the original finds the suspects: those with a way from the declaration to a read that passes no
//! assignment. Only for these is a witness sought in the copy. Taking a variable's address counts as assigning it,
//! unless the address goes straight to a function that reads from it.

mod judge;
mod suspects;

pub use judge::{Marked, judge};
pub use suspects::find_suspects;
