//! Removes the checks of undefined behaviour that cannot fail, or that would only repeat a report.
//!
//! A check of a condition goes when `simplify` or the ranges decide that condition. This module knows about pointers
//! and about pairs of checks.
//!
//! ```text
//! check pointer null align 4 (@h, $variable, 0)
//! check pointer null align 8 (@h, %p, 0)            check pointer null align 8 (@h, %p, 0)
//! %a = load.i64 %p                            =>    %a = load.i64 %p
//! check pointer null align 8 (@h, %p, 8)            check pointer align 8 (@h, %p, 8)
//! ```
//!
//! Nothing here assumes that the program is right. A check that recovers teaches nothing, since the program goes on
//! after it. An access teaches that its pointer is a real address only in the last run, when it is sure to be made: the
//! processor has then tested it.

mod addresses;
mod fixed_variables;
mod pass;
mod reasons;
mod sizes;

pub use addresses::{Known, without_proved};
pub use pass::{prune_checks, prune_checks_last, prune_checks_late};
