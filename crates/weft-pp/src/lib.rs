//! Sources, diagnostics, the lexer and the preprocessor.
//!
//! The parser pulls [`Token`]s from a [`Preprocessor`]. Numbers, characters and strings reach it as spellings.
//! The preprocessor's state is in `preprocessor`; its work is shared among the modules under `phases`.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod chunk;
mod clean;
mod diagnostics;
mod escapes;
mod header_list;
mod lexer;
mod literal_place;
mod macros;
mod names;
mod options;
mod phases;
mod precompiled;
mod predefined;
mod preprocessor;
mod raw_string;
mod render;
mod search;
mod skipping;
mod source_map;
mod token;
mod unicode;
mod warnings;

pub use diagnostics::{Diagnostic, Diagnostics, Severity, Shown};
pub use names::{Interner, Name};
pub use options::{Dialect, Host, Input, MacroFlag, OpenMp, Options, PrefixMap, PrintStyle, Standard};
pub use phases::{pragma_names, standard_attribute_version};
pub use precompiled::precompiled_header;
pub use preprocessor::{Output, Preprocessor};
pub use render::{Label, describe_io_error, display_width, printable};
pub use search::{Dependency, SHIPPED_FOLDER, include_folders};
pub use source_map::{FileId, Position, SourceMap};
pub use token::{Token, TokenKind};
pub use warnings::{Warning, WarningOptions};
