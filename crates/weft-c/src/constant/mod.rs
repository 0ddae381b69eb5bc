//! Constants, which are held as 128 bits whatever their type. Nothing here reports a fault or changes the tree.
//!
//! [`integer`], [`wide`] and [`float`] do arithmetic on bits, [`fold`] does it by C's types, and [`evaluate`] walks
//! whole expressions.

pub mod evaluate;
pub mod float;
pub mod fold;
mod identities;
pub mod integer;
pub mod locals;
mod math;
pub mod text;
pub mod value;
pub mod wide;
