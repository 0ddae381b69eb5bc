//! Sets of values. All are `Copy`, own no heap, and may hold more than was put in, never less.

mod floats;
mod interval;
mod ints;
mod known;
mod number;
mod range;
mod store;
mod widening;

pub(crate) use floats::{Floats, Nans};
pub use interval::{Interval, Side};
pub(crate) use ints::{Collector, Ints, Spans};
pub(crate) use known::Known;
pub(crate) use number::{Number, Sign, Word};
pub use range::Range;
pub(crate) use range::{Set, Stored};
pub(crate) use store::{RangeId, Store};
