//! Vectors of at most one register, in the operations that legalization has left.
//!
//! A vector that is smaller than its register is in the low bytes, and the others may hold anything.
//!
//! A shuffle becomes a [`pattern`] of bytes, for which [`search`] makes a [`plan`] from the instructions in [`single`]
//! and [`shuffle`].

pub mod arithmetic;
pub mod counts;
mod instructions;
pub mod lanes;
pub mod mask_registers;
pub mod masked;
pub mod operand;
mod pattern;
mod plan;
mod search;
mod shuffle;
mod single;
mod ternary;
