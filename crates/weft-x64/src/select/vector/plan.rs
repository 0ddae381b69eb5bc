//! A short sequence of machine instructions that is decided on first, and emitted afterwards.

use smallvec::SmallVec;
use weft_ir::Value;
use weft_mach::{Class, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Value(Value),
    /// The result of the step with this number.
    Step(usize),
    /// Sixteen bytes.
    Constant(u128),
    Immediate(i64),
}

pub(super) const ZERO: Input = Input::Constant(0);

pub(super) struct Step {
    pub opcode: Opcode,
    /// The bank of its result.
    pub class: Class,
    pub inputs: SmallVec<[Input; 3]>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
}

impl Plan {
    /// Adds an instruction whose result is in a vector register.
    pub fn vector(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Input {
        self.push(opcode.into(), Class::Vector, inputs)
    }

    /// Adds an instruction whose result is in a general register.
    pub fn general(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Input {
        self.push(opcode.into(), Class::General, inputs)
    }

    fn push(&mut self, opcode: Opcode, class: Class, inputs: &[Input]) -> Input {
        self.steps.push(Step { opcode, class, inputs: inputs.into() });
        Input::Step(self.steps.len() - 1)
    }
}
