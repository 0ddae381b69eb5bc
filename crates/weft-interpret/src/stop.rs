//! The ways in which a run can end without a result.

use std::fmt;

use weft_ir::{Symbol, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Undefined(&'static str),
    /// A branch, an address or the result depends on bits that the semantics leave open.
    Unspecified,
    /// The same, in a run where a load has broken a promise, which is then the likely source of those bits.
    UnspecifiedAfterBrokenLoad,
    Exit(u8),
    Abort,
    Trap,
    OutOfSteps,
    OutOfStack,
    /// The program needs something that the interpreter lacks.
    Unsupported(String),
}

impl Reason {
    pub(crate) fn unsupported(what: impl Into<String>) -> Reason {
        Reason::Unsupported(what.into())
    }
}

impl From<&'static str> for Reason {
    fn from(fault: &'static str) -> Reason {
        Reason::Undefined(fault)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Reason::Undefined(fault) => write!(out, "undefined behaviour: {fault}"),
            Reason::Unspecified => write!(out, "dependence on an unspecified value"),
            Reason::UnspecifiedAfterBrokenLoad => {
                write!(out, "dependence on an unspecified value, after a load that breaks its tag or 'restrict'")
            }
            Reason::Exit(status) => write!(out, "exit with status {status}"),
            Reason::Abort => write!(out, "abort"),
            Reason::Trap => write!(out, "trap"),
            Reason::OutOfSteps => write!(out, "too many steps"),
            Reason::OutOfStack => write!(out, "stack overflow"),
            Reason::Unsupported(what) => write!(out, "{what}"),
        }
    }
}

/// Why and where a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub reason: Reason,
    pub function: Symbol,
    pub value: Value,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {}", self.reason, self.value)
    }
}
