//! The unit's declarations in the IR's terms, for debuggers and for messages.

mod numbering;
mod types;
mod variables;

pub use variables::Describer;
