//! Calls of `printf` and its kin that need no formatting, and whose result is not used, as calls of simpler functions.

use weft_ir::{self as ir, Value};

use super::context::Lowerer;
use super::value::Rvalue;
use crate::types::Type;

/// Where a function's arguments are.
struct Layout {
    has_stream: bool,
    format: usize,
    /// The arguments of the format are in a `va_list`.
    takes_list: bool,
}

fn layout(name: &str) -> Option<Layout> {
    let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    let prefix = checked.unwrap_or(name).strip_suffix("printf").filter(|it| matches!(*it, "" | "f" | "v" | "vf"))?;
    let has_stream = prefix.ends_with('f');
    let format = usize::from(has_stream) + usize::from(checked.is_some());
    Some(Layout { has_stream, format, takes_list: prefix.starts_with('v') })
}

impl Lowerer<'_> {
    /// Makes the simpler call, if there is one.
    pub(super) fn print_simply(&mut self, name: &str, arguments: &[(Rvalue, Type)]) -> Option<()> {
        let Layout { has_stream, format, takes_list } = layout(name)?;
        let argument = |index: usize, ty: ir::Type| match arguments.get(index)? {
            &(Rvalue::Scalar(value), _) if self.code.ty(value) == ty => Some(value),
            _ => None,
        };
        let stream = if has_stream { Some(argument(0, ir::Type::PTR)?) } else { None };
        let (text, operands) =
            (argument(format, ir::Type::PTR)?, if takes_list { 0 } else { arguments.len() - format - 1 });
        let (pointer, character) = (argument(format + 1, ir::Type::PTR), argument(format + 1, ir::Type::I32));
        match (self.literal(text)?, operands, stream) {
            (b"%s", 1, _) => self.print_text(pointer?, stream),
            (b"%s\n", 1, None) => self.call_printer("puts", &[pointer?]),
            (b"%c", 1, _) => self.print_character(character?, stream),
            (format, 0, _) if !format.contains(&b'%') => self.print_text(text, stream),
            _ => None,
        }
    }

    fn print_character(&mut self, character: Value, stream: Option<Value>) -> Option<()> {
        match stream {
            Some(stream) => self.call_printer("fputc", &[character, stream]),
            None => self.call_printer("putchar", &[character]),
        }
    }

    fn print_text(&mut self, text: Value, stream: Option<Value>) -> Option<()> {
        match (self.literal(text), stream) {
            (Some([]), _) => Some(()),
            (Some(&[only]), _) => {
                let character = self.code.int(ir::Type::I32, only.into());
                self.print_character(character, stream)
            }
            (Some([line @ .., b'\n']), None) => {
                let symbol = self.module.constant_text([line, &[0]].concat(), 1);
                let line = self.code.address(symbol, 0);
                self.call_printer("puts", &[line])
            }
            (_, stream) => self.call_printer("fputs", &[text, stream?]),
        }
    }

    /// A function that the program defines may itself be written with `printf`.
    fn call_printer(&mut self, name: &str, arguments: &[Value]) -> Option<()> {
        let is_own = self.unit.globals[self.body.function].name.is_some_and(|own| self.names.get(own) == name);
        let is_disabled = self.options.no_builtin || self.options.no_builtin_names.iter().any(|other| other == name);
        (!is_own && !is_disabled && !self.module.defines(name))
            .then(|| _ = self.call_helper(name, ir::Type::I32, arguments))
    }
}
