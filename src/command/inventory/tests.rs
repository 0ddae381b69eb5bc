//! Holds the table against the compiler.
