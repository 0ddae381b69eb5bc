//! Machine IR, register allocation, layout and object files.
//!
//! Internal to `weft`: nothing here is a stable interface.

mod mir;
mod output;

pub use mir::*;
pub use output::{Encoded, Fixup, Machine, ObjectOptions, Printed, Referent, Text, write_assembly, write_object};
