//! Source locations and input limits that every stage shares.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod activity;
pub mod limits;
mod location;
mod support;

pub use location::Loc;
pub use support::Support;
