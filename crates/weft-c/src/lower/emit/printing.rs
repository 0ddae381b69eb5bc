//! Calls of `printf` and its kin that need no formatting, and whose result is not used, as calls of simpler functions.
//!
//! Each function here tells whether it has made such a call. If not, it has made no code.

use weft_ir::{self as ir, Value};

use super::emitter::Emitter;
use crate::lower::value::Rvalue;
use crate::types::Type;

/// Where a function's arguments are.
struct Layout {
    has_stream: bool,
    format: usize,
    /// The arguments of the format are in a `va_list`.
    takes_list: bool,
}

impl Layout {
    fn of(name: &str) -> Option<Layout> {
        let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let prefix = checked.unwrap_or(name).strip_suffix("printf")?;
        if !matches!(prefix, "" | "f" | "v" | "vf") {
            return None;
        }

        // A fortified function has a flag before its format.
        let has_stream = prefix.ends_with('f');
        let format = usize::from(has_stream) + usize::from(checked.is_some());
        Some(Layout { has_stream, format, takes_list: prefix.starts_with('v') })
    }
}

pub fn print_simply(emit: &mut Emitter<'_>, name: &str, arguments: &[(Rvalue, Type)]) -> bool {
    if let Some(locking) = name.strip_suffix("_unlocked") {
        return prints_nothing(emit, locking, arguments);
    }
    let Some(layout) = Layout::of(name) else { return false };
    let argument = |index: usize, ty: ir::Type| match arguments.get(index) {
        Some(&(Rvalue::Scalar(value), _)) if emit.code.ty(value) == ty => Some(value),
        _ => None,
    };

    let stream = if layout.has_stream { argument(0, ir::Type::PTR) } else { None };
    if layout.has_stream && stream.is_none() {
        return false;
    }
    let Some(format) = argument(layout.format, ir::Type::PTR) else { return false };
    let Some(text) = emit.literal(format) else { return false };

    let operand_count = if layout.takes_list { 0 } else { arguments.len() - layout.format - 1 };
    let string = argument(layout.format + 1, ir::Type::PTR);
    let character = argument(layout.format + 1, ir::Type::I32);
    match (text, operand_count) {
        (b"%s", 1) if let Some(string) = string => print_text(emit, string, stream),
        (b"%s\n", 1)
            if let Some(string) = string
                && stream.is_none() =>
        {
            call_printer(emit, "puts", &[string])
        }
        (b"%c", 1) if let Some(character) = character => print_character(emit, character, stream),
        (_, 0) if !text.contains(&b'%') => print_text(emit, format, stream),
        _ => false,
    }
}

/// The library need not have the other `_unlocked` functions, so a call of one can only go.
fn prints_nothing(emit: &Emitter<'_>, name: &str, arguments: &[(Rvalue, Type)]) -> bool {
    let literal = |(argument, _): &(Rvalue, Type)| match *argument {
        Rvalue::Scalar(pointer) => emit.literal(pointer),
        _ => None,
    };
    match (name, arguments) {
        ("fputs", [text, _]) | ("printf", [text]) | ("fprintf", [_, text]) => literal(text) == Some(b""),
        ("printf", [format, text]) | ("fprintf", [_, format, text]) => {
            literal(format) == Some(b"%s") && literal(text) == Some(b"")
        }
        _ => false,
    }
}

fn print_character(emit: &mut Emitter<'_>, character: Value, stream: Option<Value>) -> bool {
    match stream {
        Some(stream) => call_printer(emit, "fputc", &[character, stream]),
        None => call_printer(emit, "putchar", &[character]),
    }
}

fn print_text(emit: &mut Emitter<'_>, text: Value, stream: Option<Value>) -> bool {
    match (emit.literal(text), stream) {
        (Some([]), _) => true,
        (Some(&[only]), _) => {
            let character = emit.code.int(ir::Type::I32, only.into());
            print_character(emit, character, stream)
        }
        (Some([line @ .., b'\n']), None) => {
            let symbol = emit.module.constant_text([line, &[0]].concat(), 1);
            let line = emit.code.address(symbol, 0);
            call_printer(emit, "puts", &[line])
        }
        (_, Some(stream)) => call_printer(emit, "fputs", &[text, stream]),
        (_, None) => false,
    }
}

/// A function that the program defines may itself be written with `printf`.
fn call_printer(emit: &mut Emitter<'_>, name: &str, arguments: &[Value]) -> bool {
    let options = emit.source.options;
    let is_disabled = options.no_builtin || options.no_builtin_names.iter().any(|other| other == name);
    if is_disabled || emit.source.own_name() == Some(name) || emit.module.defines(name) {
        return false;
    }
    emit.call_helper(name, ir::Type::I32, arguments);
    true
}
