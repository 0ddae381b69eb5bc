//! Machine IR, register allocation, layout and object files.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod mir;

pub use mir::*;
