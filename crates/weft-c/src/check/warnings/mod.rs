//! The everyday warnings of `-Wall` and `-Wextra`.
//!
//! Packages build with `-Werror` against GCC, so each check covers a part of what GCC 12 reports and never more:
//! where GCC's folding might hide a case, the check is silent.

pub mod flow;
mod format;
pub mod lint;
mod operators;
mod signs;
pub mod unused;
