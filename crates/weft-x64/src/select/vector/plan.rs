//! A short sequence of machine instructions that is decided on first, and emitted afterwards.

use smallvec::SmallVec;
use weft_ir::Value;
use weft_mach::{Class, Constant, Opcode, Operand, Reg, Role};

use super::operand;
use crate::legalize::XMM_BYTES;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::sized;
use crate::table::Width::W32;
use crate::table::{Form, Op as X};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Value(Value),
    /// The result of the step with this number.
    Step(usize),
    /// Sixteen bytes, as often as it takes to fill the register.
    Constant(u128),
    /// Any other constant, by its number in the plan.
    WideConstant(usize),
    /// The bits of a mask register.
    Mask(u64),
    Immediate(i64),
    /// The address of this load, which the step does itself.
    Loaded(Value),
}

pub(super) const ZERO: Input = Input::Constant(0);

/// What `pshufb` takes for "zero".
pub(super) const CLEARED: u8 = 0x80;

pub(super) const INSTRUCTION_COST: u32 = 2;
/// A constant takes a register or a load, but seldom an instruction in a loop.
pub(super) const CONSTANT_COST: u32 = 1;

#[derive(PartialEq, Eq)]
pub(super) struct Step {
    form: Form,
    /// The bank of its result.
    class: Class,
    /// How many bytes of the result later steps may rely on.
    bytes: u32,
    inputs: SmallVec<[Input; 4]>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    constants: Vec<Constant>,
}

impl Plan {
    /// Adds an instruction on 16 bytes whose result is in a vector register.
    pub fn vector(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Input {
        self.sized(opcode, XMM_BYTES, inputs)
    }

    /// The same on vectors of any size.
    pub fn sized(&mut self, opcode: impl Into<Opcode>, bytes: u32, inputs: &[Input]) -> Input {
        let form = sized(opcode, bytes);
        let written = form.bytes(&form.row().fields[0]);
        self.cleared_up_to(u32::from(written).max(XMM_BYTES), form, inputs)
    }

    /// Adds an instruction that clears the rest of its register, of which so many bytes are relied on.
    pub fn cleared_up_to(&mut self, bytes: u32, form: Form, inputs: &[Input]) -> Input {
        self.push(Step { form, class: Class::Vector, bytes, inputs: inputs.into() })
    }

    /// Adds an instruction whose result is in a general register.
    pub fn general(&mut self, opcode: impl Into<Opcode>, inputs: &[Input]) -> Input {
        let form = Form::new(opcode.into());
        self.push(Step { form, class: Class::General, bytes: W32.bytes().into(), inputs: inputs.into() })
    }

    /// No step is taken twice.
    fn push(&mut self, step: Step) -> Input {
        if let Some(number) = self.steps.iter().position(|earlier| *earlier == step) {
            return Input::Step(number);
        }
        self.steps.push(step);
        Input::Step(self.steps.len() - 1)
    }

    pub fn constant(&mut self, bytes: &[u8]) -> Input {
        let lowest = &bytes[..bytes.len().min(XMM_BYTES as usize)];
        if bytes.chunks(lowest.len()).all(|group| group == lowest) {
            return Input::Constant(lowest.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)));
        }
        self.constants.push(Constant::new(bytes));
        Input::WideConstant(self.constants.len() - 1)
    }

    pub fn constant_bytes(&self, input: Input, size: u32) -> Option<Vec<u8>> {
        match input {
            Input::Constant(bits) => Some(bits.to_le_bytes().repeat(size.div_ceil(XMM_BYTES) as usize)),
            Input::WideConstant(number) => Some(self.constants[number].bytes().to_vec()),
            _ => None,
        }
    }

    /// The cost of the steps from this number on.
    pub fn cost_from(&self, start: usize) -> u32 {
        let mut cost = 0;
        for step in &self.steps[start..] {
            cost += INSTRUCTION_COST;
            for &input in &step.inputs {
                if input != ZERO && matches!(input, Input::Constant(_) | Input::WideConstant(_) | Input::Mask(_)) {
                    cost += CONSTANT_COST;
                }
            }
        }
        cost
    }

    /// Emits the steps, of which the last should give `result`, as the definition of `value`.
    pub fn carry_out(mut self, cx: &mut Context<'_>, result: Input, value: Value) {
        if self.steps.is_empty() || result != Input::Step(self.steps.len() - 1) {
            self.sized(X::Movaps, cx.func.ty(value).bytes(), &[result]);
        }

        let mut registers: Vec<Reg> = Vec::with_capacity(self.steps.len());
        for (number, step) in self.steps.iter().enumerate() {
            let mut operands: SmallVec<[Operand; 4]> = SmallVec::new();
            for position in 1..=step.inputs.len() {
                operands.push(self.operand(cx, step, position, &registers));
            }

            let is_last = number + 1 == self.steps.len();
            let register = if is_last { cx.result(value) } else { cx.code.new_virtual(step.class, step.bytes as u8) };
            // A source that is copied to where the result goes must arrive whole, even if the value is a part of it.
            if step.bytes > XMM_BYTES && step.form.field(1).is_some_and(|field| field.role == Role::Tied(0)) {
                cx.code.rely_on(register, step.bytes as u8);
            }
            cx.code.emit_to(step.form, register, &operands);
            registers.push(register);
        }
    }

    fn operand(&self, cx: &mut Context<'_>, step: &Step, position: usize, registers: &[Reg]) -> Operand {
        let field = step.form.field(position).expect("the row has a field for each input");
        let input = step.inputs[position - 1];
        match input {
            Input::Value(value) if field.class == Class::Vector && self.reads_once(input) => {
                operand::for_field(cx, value, step.form, position)
            }
            Input::Value(value) => cx.reg(value).into(),
            Input::Step(earlier) => registers[earlier].into(),
            Input::Constant(_) | Input::WideConstant(_) => {
                let bytes = self.constant_bytes(input, step.form.bytes(&field).into()).expect("a constant");
                cx.code.vector_constant(&bytes).into()
            }
            Input::Mask(bits) => cx.code.lane_mask(bits).into(),
            Input::Loaded(load) => cx.place_of(load).into(),
            Input::Immediate(number) => Operand::Imm(number),
        }
    }

    fn reads_once(&self, input: Input) -> bool {
        self.steps.iter().flat_map(|step| &step.inputs).filter(|&&other| other == input).count() == 1
    }
}
