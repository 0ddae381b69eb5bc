//! The C parser, its types and constants, and lowering to IR.
//!
//! Internal to `weft`: nothing here is a stable interface.
