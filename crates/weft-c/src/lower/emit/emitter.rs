//! What an operation on values needs: the code so far, the function's variables, and the module's symbols.

use weft_ir::{self as ir, Attributes, Promises, Signature, Value};
use weft_pp::{Diagnostics, Warning};

use super::locals::Locals;
use crate::lower::code::Code;
use crate::lower::linking::ModuleBuilder;
use crate::lower::source::Source;
use crate::types::Types;

/// What signed overflow does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Undefined,
    Wraps,
    Traps,
}

pub struct Emitter<'a> {
    pub source: Source<'a>,
    /// Those of the source.
    pub types: &'a Types,
    pub code: Code<'a>,
    pub locals: Locals,
    pub module: &'a mut ModuleBuilder,
    diagnostics: &'a mut Diagnostics,
    overflow: Overflow,
}

impl<'a> Emitter<'a> {
    pub fn new(
        source: Source<'a>,
        code: Code<'a>,
        module: &'a mut ModuleBuilder,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let overflow = if source.options.wrapv {
            Overflow::Wraps
        } else if source.options.trapv {
            Overflow::Traps
        } else {
            Overflow::Undefined
        };
        Emitter { source, types: source.types, code, locals: Locals::new(source.body), module, diagnostics, overflow }
    }

    /// Reports what cannot be compiled, at the current place.
    pub fn error(&mut self, message: impl Into<String>) {
        self.diagnostics.error(self.code.location, message);
    }

    pub fn warn(&mut self, warning: Warning, message: String) {
        self.diagnostics.warn(warning, self.code.location, message);
    }

    #[inline]
    pub fn overflow(&self) -> Overflow {
        self.overflow
    }

    /// Gives what it was until now.
    pub fn replace_overflow(&mut self, overflow: Overflow) -> Overflow {
        std::mem::replace(&mut self.overflow, overflow)
    }

    /// `promises`, unless overflow has a meaning.
    #[inline]
    pub fn unless_wrapping(&self, promises: Promises) -> Promises {
        if self.overflow == Overflow::Wraps { Promises::empty() } else { promises }
    }

    /// The address of a function that the source need not have declared.
    pub fn helper_address(&mut self, name: &str, attributes: Attributes) -> Value {
        let symbol = self.module.named(name, attributes | Attributes::FUNCTION);
        self.code.address(symbol, 0)
    }

    /// Calls such a function, where all that is passed is of a type that a register holds.
    pub fn call_helper(&mut self, name: &str, result: ir::Type, arguments: &[Value]) -> Value {
        let callee = self.helper_address(name, Attributes::empty());
        self.code.call(&Signature::returning(result), callee, arguments)
    }

    /// The characters before the first zero, where a pointer points into a string literal.
    pub fn literal(&self, pointer: Value) -> Option<&[u8]> {
        let (symbol, offset) = self.code.as_address(pointer)?;
        let bytes = self.module.literal(symbol)?.get(usize::try_from(offset).ok()?..)?;
        let length = bytes.iter().position(|&byte| byte == 0)?;
        Some(&bytes[..length])
    }
}
