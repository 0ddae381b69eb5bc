//! The x86-64 instruction table, selection and calling convention.
//!
//! Internal to `weft`: nothing here is a stable interface.

pub mod table;
