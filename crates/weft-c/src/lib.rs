//! The C parser, its types and constants, and lowering to IR.
//!
//! The parser checks as it reads and leaves a fully typed [`tree`] for one function at a time. What outlives a
//! function is in the [`unit`](mod@unit): [`types`], objects, functions and strings.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod builtin;
mod check;
mod constant;
pub mod contract;
pub mod format;
mod headers;
mod keyword;
mod library;
mod literal;
mod lower;
mod openmp;
mod options;
mod parser;
pub mod simd;
pub mod tree;
pub mod types;
pub mod unit;

pub use lower::compile;
pub use options::{ComplexRules, Describe, FlagFault, FlagReader, FuzzingHooks, Options, Visibility};
pub use parser::{attribute_names, pragma_names};

/// What the preprocessor needs to know about the language.
pub const HOST: weft_pp::Host = weft_pp::Host {
    keywords: keyword::SPELLINGS,
    header: headers::find,
    has_builtin: check::builtin_names::has_builtin,
    has_attribute: parser::has_attribute,
};
