//! Calls of functions, and the operations that stand for some of them.

mod call;
mod intrinsics;
mod layer;

pub use intrinsics::{intrinsic_function_type, intrinsic_type};
pub use layer::Calls;
