//! Instruction selection: from legal IR to machine instructions on virtual registers, by maximal munch.
//!
//! One walk counts uses. A second goes backward, so that it meets every use before its definition, and selects only
//! what has an effect or what something asked a register for. An instruction that all its users absorbed (an address,
//! a load, a comparison) is never asked for, and so vanishes; so does dead code.
//!
//! [`selector`] makes that walk, and hands each instruction to its *rule*: a function in one of the other files. The
//! rules share the state in [`parts`]. One that needs more, such as [`canary`], keeps it in a type of its own.
//!
//! A register holds its value in the low bits, an `i1` as a low byte of 0 or 1. The bits above are unspecified, but
//! [`parts::upper_bits`] knows how each instruction leaves them. Narrow arithmetic is done at 32 bits.

mod access_check;
mod assembly;
mod atomic;
mod bits;
mod call;
mod canary;
mod carries;
mod check;
mod choice;
mod condition;
mod control;
mod copy;
mod edges;
mod encodings;
mod environment;
mod extended;
mod extension;
mod flags;
mod float;
mod fused;
mod intrinsic;
mod library;
mod masks;
mod memory;
mod multiply;
mod parameters;
mod parts;
mod results;
mod selector;
mod sharing;
mod stack;
mod sums;
mod switch;
mod switch_plan;
mod tail_call;
mod thread;
mod trace;
mod unwinding;
mod variables;
mod vector;
mod x87;

pub(crate) use selector::select;
