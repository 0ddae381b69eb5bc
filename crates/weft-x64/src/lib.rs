//! The x86-64 instruction table, selection and calling convention.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod abi;
mod access_checks;
mod backend;
mod bans;
mod branch_targets;
mod checks;
mod encode;
mod legalize;
mod math_calls;
mod moves;
mod naked;
mod options;
mod patching;
mod print;
mod profiler;
mod prologue;
mod protector;
mod reserved;
mod runtime;
mod select;
pub mod table;
mod target;
mod upper_halves;
mod zeroing;

pub use backend::Backend;
pub use encode::{MACHINE, encode, needs_assembler};
pub use options::{FpMoves, Options, Unsupported, goal_at};
pub use print::{INTEL_SYNTAX, TemplateError, print, print_noting};
pub use profiler::PROFILER_NAME;
pub use runtime::runtime_names;
