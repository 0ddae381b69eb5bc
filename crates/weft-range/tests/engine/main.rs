//! Tests of the engine and the path solver through the crate's interface.

mod growth;
mod paths;
mod questions;
mod random_runs;
mod tangles;
