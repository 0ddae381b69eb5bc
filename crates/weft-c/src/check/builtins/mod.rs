//! The built-in functions that [`builtin_names`](super::builtin_names) lists.

mod atomics;
mod dispatch;
mod floats;
mod halves;
mod integers;
mod layer;
mod standard_bits;
mod variadic;

pub use layer::Builtins;
