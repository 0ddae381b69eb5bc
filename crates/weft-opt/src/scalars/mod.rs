//! Scalar replacement: the parts of a slot whose address goes nowhere become SSA values.
//!
//! Copies and fills of small slots are first cut into loads and stores. Accesses that overlap then form
//! one piece, which is one variable; a narrower access reads or replaces some of its bits, or of its lanes. A piece that
//! no type can hold stays in memory, and so does one that SSA construction cannot afford.

mod bindings;
mod copies;
mod pieces;
mod promote;
mod survey;

pub use promote::replace_scalars;
