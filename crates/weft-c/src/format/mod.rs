//! The format strings of `printf`, `scanf`, `strftime` and `strfmon`: how they are written, and what each may hold.

pub mod directive;
pub mod rules;
pub mod style;
