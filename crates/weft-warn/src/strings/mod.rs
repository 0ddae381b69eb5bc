//! Strings that do not fit where they are put, lose their terminators, or overlap their copies.
//!
//! `lengths` says how long a string can be. `copies` judges `strcpy` and its kin with that, and `prints` adds up the
//! output of `sprintf`. `plain` has the faults that constants and names alone show.

mod copies;
mod digits;
mod lengths;
mod plain;
mod prints;
mod sites;

pub use sites::{judge_strings, string_values};
