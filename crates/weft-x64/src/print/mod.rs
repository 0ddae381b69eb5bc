//! Prints a finished function in AT&T syntax, from the same rows that the encoder reads.

mod function;
mod instruction;
mod operand;
mod template;

pub use function::{TemplateError, print, print_noting};
pub(crate) use template::Spelling;
