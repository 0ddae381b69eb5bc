//! Intrinsics. The target's table names a row of the instruction table, and that row's fields say where each input goes.
//!
//! ```text
//! %word = load.i32 %p
//! %sum = intrinsic _mm_crc32_u32(%seed, %word)        crc32l (%p), %sum
//! ```

use smallvec::SmallVec;
use weft_ir::{Op, Type, Value};
use weft_mach::{Anchor, Class, Mem, Operand, Reg};
use weft_target::intrinsics::{Intrinsic, MachineInstruction, ParameterKind, Term};

use super::memory;
use super::parts::context::Context;
use super::vector::operand;
use super::x87::program::Step;
use crate::options::Unsupported;
use crate::table::Width::{W32, W64};
use crate::table::{Accepts, Cc, Form, Op as X, Width};

type Operands = SmallVec<[Operand; 6]>;

/// A use of an intrinsic, with the row that does it.
#[derive(Clone, Copy)]
struct Use {
    value: Value,
    intrinsic: Intrinsic,
    instruction: MachineInstruction,
    op: X,
    width: Width,
}

impl Use {
    fn form(self) -> Form {
        Form::new(self.op.of(self.width))
    }
}

fn use_of(cx: &Context<'_>, value: Value) -> Use {
    let intrinsic = cx.func.intrinsic(cx.func.instruction(value));
    let instruction = intrinsic.instruction().expect("the verifier admits only intrinsics that are instructions");
    let op = X::from_name(instruction.name).expect("the table of intrinsics names rows of the instruction table");
    Use { value, intrinsic, instruction, op, width: Width::from_bytes(u32::from(instruction.bits) / 8) }
}

pub fn select(cx: &mut Context<'_>, value: Value) -> Result<(), Unsupported> {
    let used = use_of(cx, value);
    check(cx, used).map_err(|message| Unsupported::new(message, cx.func.location(value)))?;

    match used.op {
        X::Rdtsc | X::Rdtscp => read_time_stamp(cx, used),
        X::Mov => cx.define(value, X::Mov, &[Mem::at(Anchor::Thread, 0).into()]),
        X::Ldmxcsr => {
            let place = cx.frame.transfer_place(&mut cx.code);
            memory::store_at(cx, place, cx.func.operand(value, 0));
            cx.code.emit(X::Ldmxcsr, &[place.into()]);
        }
        X::Stmxcsr => {
            let place = cx.frame.transfer_place(&mut cx.code);
            cx.code.emit(X::Stmxcsr, &[place.into()]);
            cx.define(value, X::Mov.of(W32), &[place.into()]);
        }
        X::Emms => {
            // It marks every x87 register as empty, so like a call it must find none in use.
            cx.x87_step(Step::Give(SmallVec::new()));
            cx.code.emit(X::Emms, &[]);
            cx.x87_step(Step::Receive(SmallVec::new()));
        }
        _ if used.instruction.condition.is_some() => {
            let cc = test_with(cx, used);
            let truth = cx.code.compute(X::Set, W64, &[cc.into()]);
            cx.define(value, X::Movzx8.of(W32), &[truth.into()]);
        }
        _ => {
            let operands = operands_for(cx, used);
            cx.code.emit(used.op.of(used.width), &operands);
        }
    }
    Ok(())
}

/// Immediates are checked only here, because inlining and folding may make them constant or remove their use.
fn check(cx: &Context<'_>, used: Use) -> Result<(), String> {
    let name = used.intrinsic.name();
    if let Some(refusal) = used.intrinsic.refusal(cx.func.target.processors, cx.func.features) {
        return Err(refusal);
    }

    let arguments = used.intrinsic.parameters().iter().zip(cx.func.operands(used.value));
    for (position, (parameter, argument)) in (1..).zip(arguments) {
        let is_fit = cx.matcher.number(argument).is_some_and(|number| parameter.admits(number));
        match parameter.kind {
            ParameterKind::AnyImmediate if !is_fit => {
                return Err(format!("argument {position} of '{name}' must be a constant"));
            }
            ParameterKind::Immediate { limit } if !is_fit => {
                return Err(format!("argument {position} of '{name}' must be a constant from 0 to {}", limit - 1));
            }
            ParameterKind::OneOf { numbers } if !is_fit => {
                let admitted = (0..=numbers.ilog2()).filter(|&number| parameter.admits(number.into()));
                let list = admitted.map(|number| number.to_string()).collect::<Vec<_>>().join(", ");
                return Err(format!("argument {position} of '{name}' must be one of the constants {list}"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// If the value is an intrinsic that only tells of a flag, and this is its one use: sets the flags, and gives the
/// condition under which it is 1.
pub fn absorb_flag(cx: &mut Context<'_>, value: Value) -> Option<Cc> {
    // One that may raise an exception must not move past an effect.
    let is_here = cx.matcher.is_fresh(value) && cx.matcher.uses().count(value) == 1;
    if cx.func.op(value) != Op::Intrinsic || !is_here {
        return None;
    }
    let used = use_of(cx, value);
    if used.instruction.condition.is_none() || check(cx, used).is_err() {
        return None;
    }
    Some(test_with(cx, used))
}

fn test_with(cx: &mut Context<'_>, used: Use) -> Cc {
    let operands = operands_for(cx, used);
    cx.code.emit(used.op.of(used.width), &operands);
    let name = used.instruction.condition;
    Cc::ALL.into_iter().find(|cc| Some(cc.name()) == name).expect("the table names a condition")
}

fn operands_for(cx: &mut Context<'_>, used: Use) -> Operands {
    let mut inputs = used.instruction.inputs.iter();
    let mut operands = Operands::new();
    for (position, field) in used.op.row().fields.iter().enumerate() {
        let operand = if !field.role.is_def() {
            match *inputs.next().expect("the table has an input for each field") {
                Term::Parameter(index) => input(cx, cx.func.operand(used.value, index.into()), used.form(), position),
                Term::Number(number) => Operand::Imm(number.into()),
                Term::Apply { .. } => panic!("an instruction's inputs are parameters and numbers"),
            }
        } else if used.instruction.condition.is_some() {
            cx.code.general(W32).into()
        } else {
            cx.result(used.value).into()
        };
        operands.push(operand);
    }
    operands
}

fn input(cx: &mut Context<'_>, value: Value, form: Form, position: usize) -> Operand {
    let field = &form.row().fields[position];
    let ty = cx.func.ty(value);
    if field.accepts == Accepts::IMM {
        Operand::Imm(cx.matcher.number(value).expect("immediates have been checked"))
    } else if field.accepts == Accepts::MEM {
        cx.address(value, 0).into()
    } else if field.class == Class::Vector && ty.is_int() {
        // The count of a shift.
        in_vector_register(cx, value).into()
    } else if field.class == Class::Vector {
        operand::for_field(cx, value, form, position)
    } else if field.accepts.contains(Accepts::MEM) {
        cx.reg_or_memory(value, Width::from_bytes(field.bytes(form.width).into()))
    } else {
        cx.reg(value).into()
    }
}

fn in_vector_register(cx: &mut Context<'_>, number: Value) -> Reg {
    let source = cx.reg(number);
    let vector = cx.code.temporary(Type::vector(Type::I32, 4));
    cx.code.emit_to(X::MovToXmm.of(W32), vector, &[source.into()]);
    vector
}

/// The stamp comes in two halves. `rdtscp` also gives the processor's number, which goes where the operand points.
fn read_time_stamp(cx: &mut Context<'_>, used: Use) {
    let low = cx.code.general(W64);
    let high = cx.code.general(W64);
    if used.op == X::Rdtscp {
        let processor = cx.code.general(W32);
        cx.code.emit(X::Rdtscp, &[low.into(), high.into(), processor.into()]);
        let place = cx.address(cx.func.operand(used.value, 0), 0);
        cx.code.emit(X::Store.of(W32), &[place.into(), processor.into()]);
    } else {
        cx.code.emit(X::Rdtsc, &[low.into(), high.into()]);
    }

    let raised = cx.code.compute(X::Shl, W64, &[high.into(), Operand::Imm(32)]);
    cx.define(used.value, X::Or.of(W64), &[raised.into(), low.into()]);
}

#[cfg(test)]
mod tests {
    use weft_target::x86_64::LINUX;

    use super::*;

    /// With the decoder's check of the instruction table, this ties each intrinsic's features to the processor's.
    #[test]
    fn each_intrinsic_names_an_instruction_that_its_features_allow() {
        for intrinsic in LINUX.intrinsics.all() {
            let Some(instruction) = intrinsic.instruction() else { continue };
            let op = X::from_name(instruction.name).unwrap_or_else(|| panic!("no row {}", instruction.name));
            assert!(op.has_width(Width::from_bytes(u32::from(instruction.bits) / 8)), "{}", intrinsic.name());
            assert_eq!(op.row().feature, intrinsic.features(), "{}", intrinsic.name());
        }
    }
}
