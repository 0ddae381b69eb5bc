//! The ways to end a program, `rand`, and the functions that call back into it.

use weft_ir::{AliasTag, Type};

use super::given::{Answer, Given, integer};
use crate::argument::Argument;
use crate::machine::Interpreter;
use crate::memory::{Kind, Memory, Pointer};
use crate::stop::Reason;

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    match name {
        "exit" | "_exit" | "_Exit" => {
            interpreter.memory.check_side_effect()?;
            interpreter.process.skips_exit_handlers = name != "exit";
            return Err(Reason::Exit(given.number(0)? as u8));
        }
        "abort" | "__assert_fail" | "__stack_chk_fail" | "__chk_fail" => return Err(Reason::Abort),
        "atexit" => {
            interpreter.memory.check_side_effect()?;
            let handler = interpreter.image.function_at(given.number(0)?).ok_or("call to no function")?;
            interpreter.process.exit_handlers.push(handler);
        }
        "rand" => {
            interpreter.memory.check_side_effect()?;
            let state = &mut interpreter.process.random;
            *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            return Ok(Some(integer((*state >> 33) as i64)));
        }
        "qsort" => sort(interpreter, given.pointer(0)?, given.number(1)?, given.number(2)?, given.pointer(3)?)?,
        _ => return Ok(None),
    }
    Ok(Some(integer(0)))
}

/// By binary insertion, which keeps equal items in order, as glibc's merge sort does.
fn sort(interpreter: &mut Interpreter<'_>, base: Pointer, count: u64, size: u64, order: Pointer) -> Result<(), Reason> {
    let item = |index: u64| base.plus(index.wrapping_mul(size));
    for next in 1..count {
        let mut places = 0..next;
        while !places.is_empty() {
            let middle = places.start.midpoint(places.end);
            let pair = [middle, next].map(|index| Argument::scalar(Type::PTR, item(index).into()));
            if interpreter.call_back(order, pair.into())?.number()? as i32 > 0 {
                places.end = middle;
            } else {
                places.start = middle + 1;
            }
        }
        insert(&mut interpreter.memory, item(places.start), item(next), size)?;
    }
    Ok(())
}

/// Moves an item down to `place`, and those in between up.
fn insert(memory: &mut Memory, place: Pointer, item: Pointer, size: u64) -> Result<(), Reason> {
    let stack_pointer = memory.stack_pointer();
    let spare = memory.allocate(Kind::Stack, size, 1)?;
    memory.copy(spare, item, size, AliasTag::ANY)?;
    memory.copy(place.plus(size), place, item.address - place.address, AliasTag::ANY)?;
    memory.copy(place, spare, size, AliasTag::ANY)?;
    memory.restore_stack(stack_pointer);
    Ok(())
}
