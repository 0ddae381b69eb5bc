//! The public interface: thin, checked handles over the command's own pipeline.
//!
//! The inner crates take their callers' word for it that a value belongs to a function or is defined at a point.
//! Here each such condition is checked, and no inner type is shown.

mod builder;
mod diagnostic;
mod error;
mod function;
mod kinds;
mod module;
mod options;
mod ranges;
mod unit;

pub use builder::{Builder, Label, Operand};
pub use diagnostic::{Diagnostic, Position, Severity};
pub use error::{Error, ErrorKind};
pub use function::{Access, Block, Edge, Function, Place, Value};
pub use kinds::{Op, Type};
pub use module::{Module, Object};
pub use options::Options;
pub use ranges::{Path, Point, Range, Ranges};
