//! The preprocessor's work. Each module adds the methods for one job to [`crate::Preprocessor`].

mod arguments;
mod builtin;
mod conditional;
mod define;
mod directive;
mod embed;
mod expand;
mod expression;
mod feature_macros;
mod files;
mod pragma;
mod print;
mod start;
mod substitute;
mod text_checks;

pub use builtin::standard_attribute_version;
pub use pragma::pragma_names;
