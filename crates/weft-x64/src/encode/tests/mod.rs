//! The encoder against two independent judges: a decoder, and the assembler reading what the printer prints.

mod assembler;
mod branches;
mod decoder;
mod samples;
mod templates;
