//! The SSA intermediate representation.
//!
//! Internal to `weft`: nothing here is a stable interface.
