//! Counting how often each part of a function runs, for `--coverage` and for profiles. See `docs/coverage.md`.
//!
//! Everything here works on a module as it was lowered. The files and the run-time library are those of GCC 12.
//!
//! ```text
//!                           /-> write_notes  -> .gcno ------------> gcov
//! landmarks -> CountedUnit ---> add_counters -> program -> .gcda -/
//!                           \-> Profile::measure <-----------/
//! ```
//!
//! Internal to `weft`: nothing here is a stable interface.

mod counters;
mod format;
mod graph;
mod measure;
mod notes;
mod processes;
mod profile;
mod registration;
mod sites;
mod spanning_tree;
mod unit;

pub use counters::{CounterOptions, Update, add_counters};
pub use measure::{Frequent, Histogram, Measured, Mismatch};
pub use notes::{SourceNames, SourcePosition, write_notes};
pub use profile::{Profile, ReadError};
pub use unit::{CountedFunction, CountedUnit, function_id, mark_everything};
