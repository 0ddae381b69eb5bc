//! The warnings that Weft can give, and which of them the command line turns on.

mod options;
mod table;

pub use options::WarningOptions;
pub(crate) use options::{Level, WarningSet};
pub use table::Warning;
