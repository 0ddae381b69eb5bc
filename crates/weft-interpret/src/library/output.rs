//! The part of `<stdio.h>` that writes to strings and to the two standard streams.

use weft_ir::ConventionId;

use super::format::{Source, format};
use super::given::{Answer, Given, integer};
use crate::bits::Bits;
use crate::machine::Interpreter;
use crate::stop::Reason;

pub fn call(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    let memory = &mut interpreter.memory;
    let (text, result) = match name {
        "putchar" | "putc" | "fputc" => {
            let byte = given.number(0)? as u8;
            (vec![byte], byte.into())
        }
        "puts" | "fputs" => {
            let mut text = memory.read_string(given.pointer(0)?, u64::MAX)?;
            if name == "puts" {
                text.push(b'\n');
            }
            (text, 1)
        }
        "fwrite" => {
            let start = given.pointer(0)?;
            let count = given.number(2)?;
            let bytes = (0..given.number(1)?.saturating_mul(count)).map(|offset| memory.read(start.plus(offset)));
            (bytes.collect::<Result<_, _>>()?, count as i64)
        }
        "error" if given.number(1)? == 0 => {
            let pattern = memory.read_string(given.pointer(2)?, u64::MAX)?;
            let text = format(&pattern, Source::Arguments(given.0[3..].iter()), memory)?;
            emit(interpreter, &[b"program: ", &text[..], b"\n"].concat())?;
            return match given.number(0)? {
                0 => Ok(Some(integer(0))),
                status => Err(Reason::Exit(status as u8)),
            };
        }
        "fflush" => (Vec::new(), 0),
        _ => return print(interpreter, name, given),
    };
    emit(interpreter, &text)?;
    Ok(Some(integer(result)))
}

fn emit(interpreter: &mut Interpreter<'_>, text: &[u8]) -> Result<(), Reason> {
    interpreter.memory.check_side_effect()?;
    interpreter.process.output.extend(text);
    Ok(())
}

/// The `printf` family, whose names tell their arguments: `__vsnprintf_chk` is checked, takes a list, and has a limit.
fn print(interpreter: &mut Interpreter<'_>, name: &str, given: Given<'_>) -> Answer {
    let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    let plain = checked.unwrap_or(name);
    // How many arguments come before the format, and how many a checked form adds to them.
    let (leading, checks) = match plain.strip_prefix('v').unwrap_or(plain) {
        "printf" => (0, 1),
        "fprintf" => (1, 1),
        "sprintf" => (1, 2),
        "snprintf" => (2, 2),
        _ => return Ok(None),
    };
    let position = if checked.is_some() { leading + checks } else { leading };
    let memory = &mut interpreter.memory;
    let pattern = memory.read_string(given.pointer(position)?, u64::MAX)?;
    let source = match plain.starts_with('v') {
        true => Source::List(
            given.pointer(position + 1)?,
            interpreter.module.symbols.target.convention(ConventionId::USUAL),
        ),
        false => Source::Arguments(given.0[position + 1..].iter()),
    };
    let mut text = format(&pattern, source, memory)?;
    let length = Bits::fixed(text.len() as u128);
    if !plain.contains('s') {
        emit(interpreter, &text)?;
        return Ok(Some(length));
    }

    let limit = if plain.contains("sn") { given.number(1)? } else { text.len() as u64 + 1 };
    if checked.is_some() && limit > given.number(position - 1)? {
        return Err(Reason::Abort);
    }
    if limit > 0 {
        text.truncate(limit as usize - 1);
        text.push(0);
        memory.write(given.pointer(0)?, &text)?;
    }
    Ok(Some(length))
}
