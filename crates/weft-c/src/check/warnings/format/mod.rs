//! `-Wformat` and its kin: the calls of functions like `printf`, `scanf` and `strftime`.
//!
//! `call` finds the literals that a format may be, `directives` judges each of their directives by itself, and
//! `arguments` holds the arguments against them.

mod arguments;
mod call;
mod directives;
mod literal;
