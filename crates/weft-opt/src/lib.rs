//! The optimizer's passes and the inliner.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod ssa;
