//! Computations that need nothing but the code being written: no memory, no symbols, and no tree.

pub mod bits;
pub mod compare;
pub mod floats;
pub mod overflow;
