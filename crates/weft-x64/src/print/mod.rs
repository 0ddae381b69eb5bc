//! Prints a finished function in AT&T's syntax or Intel's, from the same rows that the encoder reads.

mod function;
mod instruction;
mod intel;
mod operand;
mod template;

pub use function::{TemplateError, print, print_noting};
pub use intel::INTEL_SYNTAX;
pub(crate) use template::Spelling;
