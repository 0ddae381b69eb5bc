//! Sources, diagnostics, the lexer and the preprocessor.
//!
//! Internal to `weft`: nothing here is a stable interface.
