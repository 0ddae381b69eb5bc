//! Arithmetic on C's constants, which are held as 128 bits whatever their type.

pub mod float;
pub mod integer;
