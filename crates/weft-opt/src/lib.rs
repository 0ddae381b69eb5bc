//! The optimizer's passes and the inliner. `pipeline/stages.rs` shows their order on one screen.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod analyses;
mod changed;
mod cleaner;
mod context;
mod copier;
mod cost;
mod dead_code;
mod dead_stores;
mod divide;
mod elide;
mod flatten;
mod globals;
mod hints;
mod infer;
mod inline;
mod join_loads;
mod limits;
mod linkage;
mod loops;
mod memory;
mod merge;
mod object_size;
mod optimizer;
mod options;
mod pass;
mod paths;
mod pipeline;
mod predict;
mod ranges;
mod references;
mod relax;
mod report;
mod rules;
mod scalars;
mod settled;
mod simplify;
mod sink;
mod ssa;
mod summary;
mod supervise;
mod switch_tables;
mod unreachable;
mod vector_code;
mod vector_parts;
mod watch;
mod workers;

pub use cleaner::Cleaner;
pub use optimizer::Optimizer;
pub use options::{Discovery, Footprints, Level, Options};
pub use pass::Pass;
pub use references::References;
pub use report::{MemoryReport, Remark, Report};
pub use watch::{Sighting, Watch};
pub use workers::{Serial, Workers};
