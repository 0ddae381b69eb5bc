//! Value ranges and relations on demand, and the path solver. `docs/ranges.md` explains the whole.
//!
//! The design follows GCC's Ranger: nothing is propagated over the function in advance, and a question computes only
//! what it depends on. Each layer uses only those above it in this table.
//!
//! | Layer | Answers |
//! |---|---|
//! | `domain` | How is a set of values kept? |
//! | `transfer` | What does one operation do to such sets, forward and backward? |
//! | `infer` | What follows from assuming a condition? |
//! | [`induction`] | Which values count a loop's iterations, and how many are there? |
//! | `engine` | Which conditions hold at a point, and what range do they leave a value? |
//! | `relations` | How do two values compare, where their ranges do not tell? |
//! | [`Ranges`] | All of that, for every way to a point |
//! | [`PathSolver`] | All of that, for one path |
//!
//! Internal to `weft`: nothing here is a stable interface.

mod branches;
mod domain;
mod engine;
pub mod induction;
mod infer;
mod inputs;
mod limits;
mod path;
mod ranges;
mod relations;
mod signals;
mod speculation;
mod transfer;

pub use domain::{Interval, Range, Side};
pub use engine::{CallRanges, Cause, IndexCache, Point, Work, of_constant};
pub use inputs::Inputs;
pub use path::{Effort, Outcome, PathSolver, Tally};
pub use ranges::Ranges;
pub use signals::manages_exceptions;
pub use transfer::{Orders, without_promises};
