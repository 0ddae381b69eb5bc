//! Copying code so that what is known on one path can be used on it: jump threading, path splitting and
//! the isolation of erroneous paths. `docs/paths.md` describes the three.

mod backward;
mod forward;
mod interest;
pub mod isolate;
mod judge;
mod plan;
mod prospect;
mod shortcut;
mod simulate;
pub mod split;
mod survey;
pub mod thread;
mod trail;
mod tree;
