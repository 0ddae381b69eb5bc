//! The `.wir` text form, whose grammar is in `docs/ir.md`.
//!
//! Users store this text, so every later release must read it: add to the grammar, or raise
//! [`FORMAT_VERSION`] and keep reading the old one.

mod checks;
mod print;
mod read_body;
mod read_module;
mod scanner;
mod spelling;

pub use print::{print_function, print_module};
pub use read_module::read_module;
pub use scanner::ReadError;
pub use spelling::FORMAT_VERSION;
