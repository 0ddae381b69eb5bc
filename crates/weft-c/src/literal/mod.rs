//! From the spelling of a constant or a string to its value.

pub mod number;
mod short;
pub mod text;
