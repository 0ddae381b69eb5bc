//! Declarations and function definitions.

mod declare;
mod function;
mod global_registers;
mod layer;
mod nested;

pub use declare::Declared;
pub use function::Prototype;
pub use layer::Declarations;
