//! From the spelling of a constant or a string to its value.

pub mod number;
pub mod text;
