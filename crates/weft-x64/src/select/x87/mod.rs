//! `f80` arithmetic, on the x87 stack.
//!
//! Selection writes *steps* on named values, each standing in the code as a `nop` with its number. When the function
//! is complete, [`liveness`] decides which values stay on the stack between blocks, and [`stack`] walks forward and
//! turns each step into instructions. None of those but a comparison touches the flags.

mod arithmetic;
mod liveness;
pub mod program;
pub mod stack;
