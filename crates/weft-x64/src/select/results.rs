//! The results of a call or an `asm`, which may be several.

use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Reg};

use super::parts::context::Context;
use super::x87::program::Step;

/// Where an instruction leaves one of its results.
#[derive(Clone, Copy)]
pub enum Outcome {
    Register(Reg),
    X87(Value),
}

impl Outcome {
    /// A place for a result of type `ty`: the instruction's own, unless it has several.
    pub fn new(cx: &mut Context<'_>, instruction: Value, ty: Type) -> Outcome {
        let is_only = cx.func.ty(instruction) != Type::TUPLE;
        match ty {
            Type::F80 if is_only => Outcome::X87(instruction),
            Type::F80 => Outcome::X87(cx.x87.fresh()),
            _ if is_only => Outcome::Register(cx.result(instruction)),
            _ => Outcome::Register(cx.code.temporary(ty)),
        }
    }

    pub fn on_x87_stack(self) -> Option<Value> {
        match self {
            Outcome::X87(value) => Some(value),
            Outcome::Register(_) => None,
        }
    }
}

/// Gives each `project` that follows the instruction its result.
pub fn define_projections(cx: &mut Context<'_>, tuple: Value, outcomes: &[Outcome]) {
    let func = cx.func;
    let following = std::iter::successors(func.next(tuple), |&value| func.next(value));
    for projection in following.take_while(|&value| func.op(value) == Op::Project) {
        if !cx.is_needed(projection) {
            continue;
        }
        match outcomes[func.aux(projection) as usize] {
            Outcome::Register(reg) => cx.define(projection, Opcode::COPY, &[reg.into()]),
            Outcome::X87(value) => cx.x87_step(Step::Unary { result: projection, op: None, operand: value }),
        }
    }
}
