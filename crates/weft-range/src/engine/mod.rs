//! The range of a value at a place, computed when it is first needed and remembered once.

mod evaluate;
mod index;
mod loops;
mod memo;
mod sites;
mod state;
mod strides;

pub use index::{Cause, Point};
pub use state::{CallRanges, Work};
pub(crate) use {evaluate::At, state::Engine, strides::Stride};
