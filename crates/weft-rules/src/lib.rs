//! Compiles the optimizer's rewrite rules to plain Rust matches, at build time.
//!
//! The rules file explains its own notation. Internal to `weft`: nothing here is a stable interface.

mod generate;
mod parse;

pub use generate::generate;
pub use parse::{Operation, Rule, Term, parse};
