//! What callers know of a function: its names, its effects and its parameters.

use std::cell::Cell;

use super::file::File;
use super::types::Type;

/// What a function may do, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effects {
    /// Its result depends on its arguments alone.
    Const,
    /// It also reads memory.
    Pure,
    /// It also writes memory and prints.
    Any,
    /// It may also `longjmp` to a buffer that it is passed.
    Jumps,
    /// It may instead unwind the stack. Its type is `word (word)`.
    Unwinds,
}

#[derive(Clone)]
pub(super) enum Parameter {
    Value(Type),
    Pointer(Type),
    /// Points to a compound literal, or to a global array that is accessed in no other way.
    Restrict {
        element: Type,
        array: String,
    },
    JumpBuffer,
}

impl Parameter {
    pub const RESTRICT_LENGTH: u32 = 4;

    fn declare(&self, name: &str) -> String {
        match self {
            Parameter::Value(ty) => ty.declare(name),
            Parameter::Pointer(ty) => ty.declare_pointer(name),
            Parameter::Restrict { element, .. } => element.declare(&format!("*restrict {name}")),
            Parameter::JumpBuffer => format!("jmp_buf *{name}"),
        }
    }
}

pub(super) struct Function {
    /// Its own name, then those of aliases and pointers through which it is also called.
    pub names: Vec<String>,
    /// A function with side effects that takes a `word` and returns the address of this one.
    pub getter: Option<String>,
    pub declared_in: File,
    pub effects: Effects,
    /// None for `void`.
    pub result: Option<Type>,
    pub parameters: Vec<Parameter>,
    /// How many statements a call runs, roughly.
    pub cost: u32,
    pub is_called: Cell<bool>,
}

impl Function {
    pub fn parameter_name(index: usize) -> String {
        format!("a{index}")
    }

    pub fn result_name(&self) -> String {
        self.result.as_ref().map_or_else(|| "void".to_owned(), Type::name)
    }

    /// With its parentheses.
    pub fn parameter_list(&self) -> String {
        let declared = self.parameters.iter().enumerate().map(|(index, it)| it.declare(&Self::parameter_name(index)));
        format!("({})", declared.collect::<Vec<_>>().join(", "))
    }

    pub fn declare(&self, declarator: &str) -> String {
        format!("{} {declarator}{}", self.result_name(), self.parameter_list())
    }
}
