//! The C parser, its types and constants, and lowering to IR.
//!
//! The parser checks as it reads and leaves a fully typed [`tree`] for one function at a time. What outlives a
//! function is in the [`unit`](mod@unit): [`types`], objects, functions and strings.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod builtin;
mod options;
pub mod tree;
pub mod types;
pub mod unit;

pub use options::Options;
