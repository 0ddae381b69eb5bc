//! C's operations on values that have been evaluated. Nothing here walks the tree, so nothing here recurses into it.
//!
//! The methods of [`emitter::Emitter`] are what the rest is made of: memory, scalar arithmetic and calls. Each further subject
//! is a module of functions that take the emitter.

mod arithmetic;
pub mod asm_operands;
pub mod atomic;
mod bit_field;
pub mod call;
mod checked_arithmetic;
pub mod checked_pointers;
mod checks;
mod complex;
pub mod emitter;
mod half;
pub mod library;
mod locals;
mod memory;
pub mod operators;
pub mod padding;
pub mod parameters;
pub mod pieces;
pub mod printing;
pub mod processor;
pub mod register_variables;
pub mod reversed;
mod spaces;
pub mod variadic;
pub mod vector;
pub mod wide;
