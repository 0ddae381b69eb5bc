//! Copying code so that what is known on one path can be used on it: jump threading, path splitting and the isolation
//! of erroneous paths. All three ask [`weft_range::PathSolver`] what a path knows. `docs/paths.md` describes them.

pub mod isolate;
pub mod split;
mod survey;
pub mod thread;
