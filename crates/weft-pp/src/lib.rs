//! Sources, diagnostics, the lexer and the preprocessor.
//!
//! The parser pulls [`Token`]s from a [`Preprocessor`]. Numbers, characters and strings reach it as spellings.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod diagnostics;
mod names;
mod options;
mod preprocessor;
mod source_map;
mod token;
mod warnings;

pub use diagnostics::{Diagnostic, Diagnostics, Severity};
pub use names::{Interner, Name};
pub use options::{Dialect, Host, Options, Standard};
pub use preprocessor::{Output, Preprocessor};
pub use source_map::{FileId, Position, SourceMap};
pub use token::{Token, TokenKind};
pub use warnings::{Warning, WarningOptions};
