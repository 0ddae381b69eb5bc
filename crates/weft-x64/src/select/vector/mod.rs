//! Vectors of at most one register, in the operations that legalization has left.
//!
//! A vector of fewer than 16 bytes is in the low bytes of its register, and the others may hold anything.

pub mod arithmetic;
pub mod counts;
pub mod lanes;
pub mod operand;
mod plan;
mod shuffle;
