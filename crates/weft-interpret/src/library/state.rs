//! The library's own state, and the variables that it shows to the program.

use weft_ir::{AliasTag, Symbol, Type};

use crate::memory::{Kind, Memory, Pointer};
use crate::stop::Reason;

#[derive(Default)]
pub struct Process {
    pub output: Vec<u8>,
    /// The last runs first.
    pub exit_handlers: Vec<Symbol>,
    pub skips_exit_handlers: bool,
    /// How many calls that the library made are unfinished.
    pub callbacks: u32,
    /// How many times `setjmp` has been called.
    pub jump_tokens: u64,
    pub(super) random: u64,
}

/// The library's variable of this name, if the model has it. No other stream can be opened, so all are one.
pub fn variable(name: &str, memory: &mut Memory) -> Result<Option<Pointer>, Reason> {
    if !matches!(name, "stdout" | "stderr") {
        return Ok(None);
    }
    let stream = memory.reserve(1, 8);
    let variable = memory.allocate(Kind::Variable, 8, 8)?;
    memory.store(Type::PTR, variable, stream.into(), AliasTag::ANY)?;
    Ok(Some(variable))
}
