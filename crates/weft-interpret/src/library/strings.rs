//! `<string.h>`, with the forms that `_FORTIFY_SOURCE` calls.

use weft_ir::{AliasTag, Type};

use super::given::{Answer, Given, integer};
use crate::machine::Interpreter;
use crate::memory::{Memory, Pointer};
use crate::stop::Reason;

const NO_LIMIT: u64 = u64::MAX;

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    let memory = &mut interpreter.memory;
    if let Some(plain) = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")) {
        return write(memory, plain, given, true);
    }
    match write(memory, name, given, false)? {
        None => examine(memory, name, given),
        result => Ok(result),
    }
}

/// A checked form has one more argument: the room at the destination.
fn write(memory: &mut Memory, name: &str, given: Given<'_>, is_checked: bool) -> Answer {
    let check = |size: u64| {
        if is_checked && size > given.number(given.0.len() - 1)? { Err(Reason::Abort) } else { Ok(size) }
    };
    let advance = match name {
        "memcpy" | "mempcpy" | "memmove" => {
            let size = check(given.number(2)?)?;
            let copy = if name == "memmove" { Memory::copy } else { Memory::copy_apart };
            copy(memory, given.pointer(0)?, given.pointer(1)?, size, AliasTag::ANY)?;
            if name == "mempcpy" { size } else { 0 }
        }
        "memset" => {
            memory.fill(given.pointer(0)?, given.get(1)?.bits, check(given.number(2)?)?, AliasTag::ANY)?;
            0
        }
        "bzero" | "explicit_bzero" => {
            memory.fill(given.pointer(0)?, integer(0), check(given.number(1)?)?, AliasTag::ANY)?;
            0
        }
        "strncpy" | "stpncpy" => {
            let size = check(given.number(2)?)?;
            let text = memory.read_string(given.pointer(1)?, size)?;
            memory.fill(given.pointer(0)?, integer(0), size, AliasTag::ANY)?;
            memory.write(given.pointer(0)?, &text)?;
            if name == "stpncpy" { text.len() as u64 } else { 0 }
        }
        "strcpy" | "stpcpy" | "strcat" | "strncat" => {
            let limit = if name == "strncat" { given.number(2)? } else { NO_LIMIT };
            let mut text = memory.read_string(given.pointer(1)?, limit)?;
            text.push(0);
            let kept = if name.ends_with("cat") { memory.read_string(given.pointer(0)?, NO_LIMIT)?.len() } else { 0 };
            check((kept + text.len()) as u64)?;
            memory.write(given.pointer(0)?.plus(kept as u64), &text)?;
            if name == "stpcpy" { text.len() as u64 - 1 } else { 0 }
        }
        _ => return Ok(None),
    };
    Ok(Some(given.pointer(0)?.plus(advance).into()))
}

fn examine(memory: &mut Memory, name: &str, given: Given<'_>) -> Answer {
    let mut string = |index| memory.read_string(given.pointer(index)?, NO_LIMIT);
    let offset = match name {
        "strlen" => return Ok(Some(integer(string(0)?.len() as i64))),
        "strnlen" => return Ok(Some(integer(memory.read_string(given.pointer(0)?, given.number(1)?)?.len() as i64))),
        "memcmp" | "bcmp" => return compare(memory, given, Type::I8, given.number(2)?, false),
        "strcmp" => return compare(memory, given, Type::I8, NO_LIMIT, true),
        "strncmp" => return compare(memory, given, Type::I8, given.number(2)?, true),
        "wcscmp" => return compare(memory, given, Type::I32, NO_LIMIT, true),
        "strspn" | "strcspn" => {
            let set = string(1)?;
            let length = string(0)?.iter().take_while(|byte| set.contains(byte) == (name == "strspn")).count();
            return Ok(Some(integer(length as i64)));
        }
        "strchr" | "strrchr" => {
            let mut text = string(0)?;
            text.push(0);
            let wanted = given.number(1)? as u8;
            let mut found = (0..text.len()).filter(|&offset| text[offset] == wanted);
            if name == "strchr" { found.next() } else { found.next_back() }
        }
        "strpbrk" => {
            let set = string(1)?;
            string(0)?.iter().position(|byte| set.contains(byte))
        }
        "strstr" => {
            let text = string(0)?;
            let wanted = string(1)?;
            (0..=text.len()).find(|&offset| text[offset..].starts_with(&wanted))
        }
        "memchr" => search(memory, given.pointer(0)?, given.number(1)? as u8, given.number(2)?)?,
        _ => return Ok(None),
    };
    let start = given.pointer(0)?;
    Ok(Some(offset.map_or(Pointer::NULL, |offset| start.plus(offset as u64)).into()))
}

fn search(memory: &mut Memory, start: Pointer, wanted: u8, size: u64) -> Result<Option<usize>, Reason> {
    for offset in 0..size {
        if memory.read(start.plus(offset))? == wanted {
            return Ok(Some(offset as usize));
        }
    }
    Ok(None)
}

fn compare(memory: &mut Memory, given: Given<'_>, unit: Type, count: u64, ends_at_zero: bool) -> Answer {
    for offset in (0..count).map(|index| index * u64::from(unit.bytes())) {
        memory.steps += 1;
        let left = memory.load(unit, given.pointer(0)?.plus(offset), AliasTag::ANY)?.number()?;
        let right = memory.load(unit, given.pointer(1)?.plus(offset), AliasTag::ANY)?.number()?;
        if left != right || ends_at_zero && left == 0 {
            // Only the sign is specified, and this is what the compiler folds it to.
            return Ok(Some(integer((left as i32).cmp(&(right as i32)) as i64)));
        }
    }
    Ok(Some(integer(0)))
}
