//! `malloc` and its kin.

use weft_ir::{AliasTag, Type};

use super::given::{Answer, Given, integer};
use crate::machine::Interpreter;
use crate::memory::{Kind, Memory, Pointer};
use crate::stop::Reason;

const ALIGN: u64 = 16;
/// No process has this much address space.
const IMPOSSIBLE_SIZE: u64 = 1 << 47;

fn allocate(memory: &mut Memory, size: u64, align: u64) -> Result<Pointer, Reason> {
    if size >= IMPOSSIBLE_SIZE || align >= IMPOSSIBLE_SIZE || !align.is_power_of_two() {
        return Ok(Pointer::NULL);
    }
    memory.allocate(Kind::Heap, size, align.max(ALIGN))
}

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    let memory = &mut interpreter.memory;
    let block = match name {
        "malloc" => allocate(memory, given.number(0)?, ALIGN)?,
        "aligned_alloc" | "memalign" => allocate(memory, given.number(1)?, given.number(0)?)?,
        "posix_memalign" => {
            const ENOMEM: i64 = 12;
            let block = allocate(memory, given.number(2)?, given.number(1)?)?;
            if block.is_null() {
                return Ok(Some(integer(ENOMEM)));
            }
            memory.store(Type::PTR, given.pointer(0)?, block.into(), AliasTag::ANY)?;
            return Ok(Some(integer(0)));
        }
        "calloc" => {
            let size = given.number(0)?.saturating_mul(given.number(1)?);
            let block = allocate(memory, size, ALIGN)?;
            memory.fill(block, integer(0), memory.room(block), AliasTag::ANY)?;
            block
        }
        "realloc" => reallocate(memory, given.pointer(0)?, given.number(1)?)?,
        "strdup" | "strndup" => {
            let limit = if name == "strndup" { given.number(1)? } else { u64::MAX };
            let mut text = memory.read_string(given.pointer(0)?, limit)?;
            text.push(0);
            let block = allocate(memory, text.len() as u64, ALIGN)?;
            memory.write(block, &text)?;
            block
        }
        "free" => {
            if !given.pointer(0)?.is_null() {
                memory.free(given.pointer(0)?)?;
            }
            Pointer::NULL
        }
        _ => return Ok(None),
    };
    Ok(Some(block.into()))
}

/// Always moves the block, so that any use of the old pointer shows.
fn reallocate(memory: &mut Memory, old: Pointer, size: u64) -> Result<Pointer, Reason> {
    let new = allocate(memory, size, ALIGN)?;
    if !old.is_null() && !new.is_null() {
        memory.copy(new, old, size.min(memory.block_size(old)?), AliasTag::ANY)?;
        memory.free(old)?;
    }
    Ok(new)
}
