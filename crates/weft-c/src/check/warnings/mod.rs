//! The warnings that need no ranges, a family in each file.
//!
//! Packages build with `-Werror` against GCC, so no check reports what GCC 12 does not: each has GCC's exemptions, and
//! is silent where GCC's folding might hide a case.

mod addresses;
pub mod aliases;
mod aliasing;
mod arithmetic;
mod bit_fields;
mod calls;
mod casts;
mod comparisons;
pub mod conversions;
mod discarded;
mod duplicates;
pub mod emitted;
mod expected_alignment;
mod fall_comments;
pub mod flow;
mod format;
pub mod guards;
pub mod lint;
mod memory_orders;
pub mod notes;
mod packed;
mod pairs;
mod parameters;
mod parentheses;
mod prototypes;
mod sequence;
mod shadowing;
mod shape;
mod signs;
mod storage_order;
mod suspects;
mod switches;
mod truth;
pub mod unused;
mod varying;
mod widths;
