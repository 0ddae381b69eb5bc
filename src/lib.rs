//! Weft, an optimizing C compiler for x86-64 Linux.

mod command;
mod dependencies;
mod driver;
mod entry;
mod failure;
mod generate;
mod link;
mod lto;
mod queries;
mod reports;
mod stored;
mod system;
mod translate;

/// For the `weft` executable alone: it is no part of the stable interface.
#[doc(hidden)]
pub use entry::run_command;
