//! Value ranges and relations on demand, and the path solver. `docs/ranges.md` explains the whole.
//!
//! Each layer uses only those before it: `domain` (sets of values), `transfer` (what operations do to
//! them), `infer` (what conditions teach), `engine` (what holds where), `relations` (what follows for
//! two values), and the two ways to ask, [`Ranges`] and [`PathSolver`].
//!
//! Internal to `weft`: nothing here is a stable interface.

mod domain;
mod engine;
mod infer;
mod limits;
mod path;
mod ranges;
mod relations;
mod transfer;

pub use domain::Range;
pub use engine::{CallRanges, Cause, Point, Work};
pub use path::PathSolver;
pub use ranges::Ranges;
pub use transfer::{Orders, without_promises};
