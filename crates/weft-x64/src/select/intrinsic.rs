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

use super::context::Selector;
use super::x87::Step;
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

impl Selector<'_> {
    fn use_of(&self, value: Value) -> Use {
        let intrinsic = self.func.intrinsic(self.func.instruction(value));
        let instruction = intrinsic.instruction().expect("the verifier admits only intrinsics that are instructions");
        let op = X::from_name(instruction.name).expect("the table of intrinsics names rows of the instruction table");
        Use { value, intrinsic, instruction, op, width: Width::from_bytes(u32::from(instruction.bits) / 8) }
    }

    pub(super) fn select_intrinsic(&mut self, value: Value) -> Result<(), Unsupported> {
        let used = self.use_of(value);
        self.check_intrinsic(used).map_err(|message| Unsupported::new(message, self.func.location(value)))?;

        match used.op {
            X::Rdtsc | X::Rdtscp => self.read_time_stamp(used),
            X::Mov => self.define(value, X::Mov, &[Mem::at(Anchor::Thread, 0).into()]),
            X::Ldmxcsr => {
                let place = self.transfer_place();
                self.store(place, self.func.operand(value, 0));
                self.emit(X::Ldmxcsr, &[place.into()]);
            }
            X::Stmxcsr => {
                let place = self.transfer_place();
                self.emit(X::Stmxcsr, &[place.into()]);
                self.define(value, X::Mov.of(W32), &[place.into()]);
            }
            X::Emms => {
                // It marks every x87 register as empty, so like a call it must find none in use.
                self.x87_step(Step::Give(SmallVec::new()));
                self.emit(X::Emms, &[]);
                self.x87_step(Step::Receive(SmallVec::new()));
            }
            _ if used.instruction.condition.is_some() => {
                let cc = self.test_with(used);
                let truth = self.compute(X::Set, W64, &[cc.into()]);
                self.define(value, X::Movzx8.of(W32), &[truth.into()]);
            }
            _ => {
                let operands = self.operands_for(used);
                self.emit(used.op.of(used.width), &operands);
            }
        }
        Ok(())
    }

    /// Immediates are checked only here, because inlining and folding may make them constant or remove their use.
    fn check_intrinsic(&self, used: Use) -> Result<(), String> {
        let name = used.intrinsic.name();
        if let Some(refusal) = used.intrinsic.refusal(self.func.target.processors, self.func.features) {
            return Err(refusal);
        }

        let arguments = used.intrinsic.parameters().iter().zip(self.func.operands(used.value));
        for (position, (parameter, argument)) in (1..).zip(arguments) {
            let is_fit = self.number(argument).is_some_and(|number| parameter.admits(number));
            match parameter.kind {
                ParameterKind::AnyImmediate if !is_fit => {
                    return Err(format!("argument {position} of '{name}' must be a constant"));
                }
                ParameterKind::Immediate { limit } if !is_fit => {
                    return Err(format!("argument {position} of '{name}' must be a constant from 0 to {}", limit - 1));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// If the value is an intrinsic that only tells of a flag, and this is its one use: sets the flags, and gives the
    /// condition under which it is 1.
    pub(super) fn absorb_flag_intrinsic(&mut self, value: Value) -> Option<Cc> {
        // One that may raise an exception must not move past an effect.
        let is_here = self.facts[value].epoch == self.epoch && self.facts[value].uses == 1;
        if self.func.op(value) != Op::Intrinsic || !is_here {
            return None;
        }
        let used = self.use_of(value);
        if used.instruction.condition.is_none() || self.check_intrinsic(used).is_err() {
            return None;
        }
        Some(self.test_with(used))
    }

    fn test_with(&mut self, used: Use) -> Cc {
        let operands = self.operands_for(used);
        self.emit(used.op.of(used.width), &operands);
        let name = used.instruction.condition;
        Cc::ALL.into_iter().find(|cc| Some(cc.name()) == name).expect("the table names a condition")
    }

    fn operands_for(&mut self, used: Use) -> Operands {
        let mut inputs = used.instruction.inputs.iter();
        let mut operands = Operands::new();
        for (position, field) in used.op.row().fields.iter().enumerate() {
            let operand = if !field.role.is_def() {
                match *inputs.next().expect("the table has an input for each field") {
                    Term::Parameter(index) => {
                        self.input(self.func.operand(used.value, index.into()), used.form(), position)
                    }
                    Term::Number(number) => Operand::Imm(number.into()),
                    Term::Apply { .. } => panic!("an instruction's inputs are parameters and numbers"),
                }
            } else if used.instruction.condition.is_some() {
                self.general(W32).into()
            } else {
                self.result(used.value).into()
            };
            operands.push(operand);
        }
        operands
    }

    fn input(&mut self, value: Value, form: Form, position: usize) -> Operand {
        let field = &form.row().fields[position];
        let ty = self.func.ty(value);
        if field.accepts == Accepts::IMM {
            Operand::Imm(self.number(value).expect("immediates have been checked"))
        } else if field.accepts == Accepts::MEM {
            self.address(value, 0).into()
        } else if field.class == Class::Vector && ty.is_int() {
            // The count of a shift.
            self.in_vector_register(value).into()
        } else if field.class == Class::Vector {
            self.vector_operand(value, form, position)
        } else if field.accepts.contains(Accepts::MEM) {
            self.reg_or_memory(value, Width::from_bytes(field.bytes(form.width).into()))
        } else {
            self.reg(value).into()
        }
    }

    fn in_vector_register(&mut self, number: Value) -> Reg {
        let source = self.reg(number);
        let vector = self.temporary(Type::vector(Type::I32, 4));
        self.emit_to(X::MovToXmm.of(W32), vector, &[source.into()]);
        vector
    }

    /// The stamp comes in two halves. `rdtscp` also gives the processor's number, which goes where the operand points.
    fn read_time_stamp(&mut self, used: Use) {
        let low = self.general(W64);
        let high = self.general(W64);
        if used.op == X::Rdtscp {
            let processor = self.general(W32);
            self.emit(X::Rdtscp, &[low.into(), high.into(), processor.into()]);
            let place = self.address(self.func.operand(used.value, 0), 0);
            self.emit(X::Store.of(W32), &[place.into(), processor.into()]);
        } else {
            self.emit(X::Rdtsc, &[low.into(), high.into()]);
        }

        let raised = self.compute(X::Shl, W64, &[high.into(), Operand::Imm(32)]);
        self.define(used.value, X::Or.of(W64), &[raised.into(), low.into()]);
    }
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
