//! `_BitInt` of more than 128 bits, for which the IR has no type.
//!
//! A value is an array of 64-bit *limbs* in memory, the lowest first. An operation is a loop over the limbs that writes a
//! fresh array, so its code does not grow with the width, and it needs no library of its own.
//!
//! The ABI leaves the padding of an object's top limb unspecified. In a value it is always the extension of the sign:
//! loading an object copies it and extends it, and each operation ends by extending its result.

mod arithmetic;
pub mod builtins;
mod floats;
mod limbs;
pub mod objects;
pub mod operators;
