//! Weft, an optimizing C compiler for x86-64 Linux, as a library for front ends and analyses.
//!
//! | To | Use |
//! |---|---|
//! | Compile C or `.wir` text from memory | [`Module::from_c`], [`Module::from_wir`] |
//! | Build a function | [`Module::define`], [`Builder`] |
//! | Run passes | [`Module::optimize`], [`Module::run_passes`] |
//! | Read the IR | [`Module::functions`], [`Function`] |
//! | Ask for a range, or solve a path | [`Ranges`] |
//! | Emit an object, and link it | [`Module::object`], [`Object::link`] |
//!
//! ```
//! use weft::{Module, Options};
//!
//! let options = Options::new(&["-O2", "-Wall"])?;
//! let module = Module::from_c("twice.c", "int twice(int x) { return 2 * x; }", &options)?;
//! assert!(module.warnings().is_empty());
//! assert!(module.object()?.bytes.starts_with(b"\x7fELF"));
//! # Ok::<(), weft::Error>(())
//! ```
//!
//! Every failure is an [`Error`]: the library does not print, exit, change signal handlers, or panic when misused.
//! What this page lists is stable, and the crates named `weft-*` are not.

#![warn(missing_docs)]

mod auxiliary;
mod command;
mod coverage;
mod debugging;
mod dependencies;
mod driver;
mod entry;
mod explain;
mod failure;
mod feedback;
mod gcc_json;
mod generate;
mod html;
mod interpret;
mod library;
mod link;
mod lto;
mod queries;
mod reports;
mod sanitizer_libraries;
mod sarif;
mod stack_usage;
mod stored;
mod system;
mod translate;

pub use library::{
    Access, Block, Builder, Diagnostic, Edge, Error, ErrorKind, Function, Label, Module, Object, Op, Operand, Options,
    Path, Place, Point, Position, Range, Ranges, Severity, Type, Value,
};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// For the `weft` executable alone: it is no part of the stable interface.
#[doc(hidden)]
pub use entry::run_command;
#[doc(hidden)]
pub use system::heap::Heap;
