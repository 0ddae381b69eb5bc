//! Scalar replacement of aggregates: the parts of a slot whose address goes nowhere become SSA values.
//!
//! ```text
//! b0: store $s, 1                    b0: br %c, b1, b2(1)
//!     store $s+4, %y                 b1: jump b2(2)
//!     br %c, b1, b2            =>    b2(%first):
//! b1: store $s, 2                        ret %first, %y
//!     jump b2
//! b2: %first = load.i32 $s
//!     %second = load.i32 $s+4
//!     ret %first, %second
//! ```
//!
//! Copies and fills of small slots are first cut into loads and stores. Accesses that overlap then form
//! one piece, which is one variable; a narrower access reads or replaces some of its bits. A piece too
//! wide for a register stays in memory, and so does one that SSA construction cannot afford.

mod bindings;
mod copies;
mod pieces;
mod places;
mod promote;
mod questions;
mod survey;
mod widen;

pub use promote::replace_scalars;
