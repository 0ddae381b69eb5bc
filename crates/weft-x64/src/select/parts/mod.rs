//! The state that all rules of selection share, in parts that each keep their own.
//!
//! | Part | Its question |
//! |---|---|
//! | [`uses`] | How is each value used? |
//! | [`matcher`] | What may the current instruction absorb? |
//! | [`upper_bits`], [`address_mode`] | What is above a value in its register? How much of a pointer fits in an operand? |
//! | [`emitter`] | What has been made of the machine function so far? |
//! | [`frame`] | Where is each slot? |
//! | [`symbols`] | How does code reach a symbol? |
//! | [`intrinsic_use`], [`mask_homes`] | Which instruction does an intrinsic? Which integers are in mask registers? |
//! | [`context`] | Which register or address stands for a value? It holds the other parts. |

pub mod address_mode;
pub mod context;
pub mod emitter;
pub mod frame;
pub mod intrinsic_use;
pub mod mask_homes;
pub mod matcher;
pub mod opcodes;
pub mod symbols;
pub mod upper_bits;
pub mod uses;
