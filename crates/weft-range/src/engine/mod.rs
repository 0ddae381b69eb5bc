//! The range of a value at a place, computed when it is first needed and remembered once.
//!
//! `sites` builds the `index`, which says which conditions bear on each value at each point. Three kinds of answer are
//! then computed on demand: a value's range where it is defined (`definitions`, with `loops` for a value carried around
//! a cycle), its range under one condition (`narrowing`), and from those its range at any point (`points`). `memo` sees
//! that each is computed once.

mod constants;
mod definitions;
mod guarantees;
mod index;
mod loops;
mod memo;
mod narrowing;
mod points;
mod sites;
mod state;
mod strides;

pub use constants::of_constant;
pub use index::{Cause, Point};
pub use sites::IndexCache;
pub use state::{CallRanges, Work};
pub(crate) use {points::At, state::Engine, strides::Stride};
