//! Induction variables and trip counts, for the range engine and the optimizer's loop passes alike.
//!
//! ```text
//!     jump head(0)
//! head(%i):                     %i is the add-recurrence {0, +, 1}
//!     %next = add nsw %i, 1
//!     %more = slt %next, %n
//!     br %more, head(%next), done       the back edge is taken max(1, %n) - 1 times
//! ```
//!
//! An *iteration* is one run of a loop's header. The *trip count* is the number of iterations after one entry, which is
//! one more than the number of back edges taken.
//!
//! Nothing here is kept, and nothing asks the range engine: each question looks at a bounded number of instructions.

mod recurrence;
mod simulation;
mod trip_count;

pub use recurrence::{Increment, InductionVariable, increments, step_between};
pub use simulation::simulate_trip_count;
pub use trip_count::{Condition, TripCount};
