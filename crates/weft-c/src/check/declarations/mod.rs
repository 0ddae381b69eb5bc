//! Declarations and function definitions.

mod declare;
mod function;
mod layer;

pub use declare::Declared;
pub use function::Prototype;
pub use layer::Declarations;
