//! What a run shows to whoever watches it, and the ways in which it can end early.

use super::bits::Bits;
use crate::entities::{Edge, Symbol, Value};
use crate::function::Function;
use cranelift_entity::EntityRef;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// An instruction other than a terminator has run, or a parameter has its new value.
    Computed(Value),
    /// Control leaves along the edge. The target's parameters still have their old values.
    Leaving(Edge),
}

/// A moment in a run.
pub struct Step<'a> {
    pub func: &'a Function,
    pub event: Event,
    pub(super) values: &'a [Bits],
}

impl Step<'_> {
    /// The latest bits of a constant, or of a value whose definition dominates this moment; none if any is open.
    pub fn bits(&self, value: Value) -> Option<u128> {
        self.values[value.index()].known()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Undefined(&'static str),
    /// A branch, an address or the result depends on bits that the semantics leave open.
    Unspecified,
    Trap,
    OutOfSteps,
    Unsupported(&'static str),
}

impl From<&'static str> for Reason {
    fn from(fault: &'static str) -> Reason {
        Reason::Undefined(fault)
    }
}

/// Why and where a run ended without a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub reason: Reason,
    pub function: Symbol,
    pub value: Value,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            Reason::Undefined(fault) => write!(out, "undefined behaviour: {fault}"),
            Reason::Unspecified => write!(out, "dependence on an unspecified value"),
            Reason::Trap => write!(out, "trap"),
            Reason::OutOfSteps => write!(out, "too many steps"),
            Reason::Unsupported(what) => write!(out, "{what} cannot be interpreted"),
        }?;
        write!(out, " at {}", self.value)
    }
}
