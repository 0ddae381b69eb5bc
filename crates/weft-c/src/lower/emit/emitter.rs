//! What an operation on values needs: the code so far, the function's variables, and the module's symbols.

use weft_base::Loc;
use weft_ir::{self as ir, Attributes, Promises, Sanitizers, Signature, Value};
use weft_pp::{Diagnostics, Warning};

use super::locals::Locals;
use crate::lower::code::Code;
use crate::lower::linking::ModuleBuilder;
use crate::lower::source::Source;
use crate::types::{FieldId, Types};

/// What signed overflow does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Undefined,
    Wraps,
    Traps,
}

/// GCC gives the outermost operation of an assigned value the place of the assignment, and that of an argument the
/// place of the call. Most reports about it name that place.
#[derive(Clone, Copy)]
pub struct Attribution {
    pub operation: Loc,
    pub reported_at: Loc,
}

pub struct Emitter<'a> {
    pub source: Source<'a>,
    /// Those of the source.
    pub types: &'a Types,
    pub code: Code<'a>,
    pub locals: Locals,
    /// How many temporaries of variable size have been taken from the stack.
    pub varying_temporary_count: u32,
    pub module: &'a mut ModuleBuilder,
    /// The kinds of undefined behaviour that are checked here.
    pub sanitizers: Sanitizers,
    pub attribution: Option<Attribution>,
    /// The bit-field that a value is being converted for. A float is checked against its width.
    pub receiving_field: Option<FieldId>,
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
        let sanitizers = source.options.sanitization.enabled & Sanitizers::ANY_UNDEFINED;
        let overflow = if source.options.trapv && !sanitizers.contains(Sanitizers::SIGNED_INTEGER_OVERFLOW) {
            Overflow::Traps
        } else if source.options.wrapv || !sanitizers.is_empty() {
            Overflow::Wraps
        } else {
            Overflow::Undefined
        };
        Emitter {
            source,
            types: source.types,
            code,
            varying_temporary_count: 0,
            locals: Locals::new(&source),
            module,
            sanitizers,
            attribution: None,
            receiving_field: None,
            diagnostics,
            overflow,
        }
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
        if self.overflow == Overflow::Wraps { Promises::empty() } else { self.unless_checked(promises) }
    }

    /// `promises`, unless the function has checks, which must not be proved needless by what they are there to doubt.
    #[inline]
    pub fn unless_checked(&self, promises: Promises) -> Promises {
        if self.code.checks_undefined_behaviour() { Promises::empty() } else { promises }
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
