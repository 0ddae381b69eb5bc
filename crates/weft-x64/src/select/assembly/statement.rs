//! Emits an `asm` whose operands have their places, with the moves before and after it.

use weft_ir::{Type, Value};
use weft_mach::{Anchor, Class, Mem, Opcode, Operand, Reg, Relocation, Role};

use super::constraint::StackPlace;
use super::placement::{Attempt, Placement, TOO_FEW_REGISTERS, place_operands, slot_align};
use super::plan::{self, Constant, Place, Request, StackPlan};
use crate::options::Unsupported;
use crate::print::Spelling;
use crate::select::memory::store_from_x87;
use crate::select::parts::context::Context;
use crate::select::parts::emitter::Emitter;
use crate::select::parts::opcodes::{full_width, loading, storing};
use crate::select::results::{Outcome, define_projections};
use crate::select::x87::program::{Step, Values};
use crate::table::Op as X;
use crate::table::Width::{W32, W64};
use crate::table::registers::{RBP, RSP, class_of};

const NEEDS_FRAME_POINTER: &str = "'rbp' cannot be clobbered by 'asm' in a function that has a frame pointer";

/// What a function's statements leave to be settled at its end.
#[derive(Default)]
pub struct Statements {
    /// Of one that cannot do without `rbp`. Whether the frame takes that is known only at the end.
    refusal_with_frame_pointer: Option<Unsupported>,
}

impl Statements {
    pub fn select(&mut self, cx: &mut Context<'_>, value: Value) -> Result<(), Unsupported> {
        let func = cx.func;
        let refusal = |message: &str| Unsupported::new(message, func.location(value));
        let mut placed = place_operands(cx, value).map_err(|message| refusal(&message))?;
        let stack = plan::assign_stack(&placed.requests, &mut placed.places, placed.clobbers).map_err(refusal)?;

        if placed.attempt == Attempt::TakeFramePointer {
            let names_it = placed.places.contains(&Place::Fixed(RBP));
            self.refusal_with_frame_pointer =
                Some(refusal(if names_it { NEEDS_FRAME_POINTER } else { TOO_FEW_REGISTERS }));
        } else if placed.clobbers.registers.contains(RBP) && !func.inline_asm(value).template.is_empty() {
            self.refusal_with_frame_pointer = Some(refusal(NEEDS_FRAME_POINTER));
        }

        if self.refusal_with_frame_pointer.is_some() {
            cx.frame.disturb();
        }

        Statement { cx, placed, outcomes: Vec::new(), fixes: Vec::new() }.emit(value, &stack);
        Ok(())
    }

    pub fn check_frame(self, code: &Emitter) -> Result<(), Unsupported> {
        match self.refusal_with_frame_pointer {
            Some(refusal) if code.has_frame_pointer() => Err(refusal),
            _ => Ok(()),
        }
    }
}

/// An instruction after the statement, which makes a result from what the statement left.
struct Fix {
    opcode: Opcode,
    result: Reg,
    input: Operand,
}

struct Statement<'s, 'a> {
    cx: &'s mut Context<'a>,
    placed: Placement,
    /// By operand.
    outcomes: Vec<Option<Outcome>>,
    fixes: Vec<Fix>,
}

impl Statement<'_, '_> {
    fn emit(mut self, value: Value, stack: &StackPlan) {
        let asm = self.cx.func.inline_asm(value);
        let mut operands = vec![self.cx.code.add_template(asm.template.clone())];
        for (index, operand) in asm.operands.iter().enumerate() {
            let outcome = if operand.is_result() { Some(Outcome::new(self.cx, value, operand.ty)) } else { None };
            let (spelling, placed) = match outcome {
                _ if operand.in_memory => (Spelling::of(operand.ty), self.memory_of(index).into()),
                Some(outcome) => self.output(index, outcome),
                None => self.input(index),
            };
            self.outcomes.push(outcome);
            operands.extend([spelling.into(), placed]);
        }
        operands.push(Operand::Clobbers(self.placed.clobbers.registers));
        if self.placed.clobbers.red_zone {
            // A function with a frame pointer keeps nothing below the stack pointer.
            self.cx.code.require_frame_pointer();
            self.cx.frame.disturb();
        }

        self.fill_x87_stack(stack);
        self.cx.code.emit(if asm.verbatim { X::BasicAsm } else { X::Asm }, &operands);
        for fix in &self.fixes {
            self.cx.code.emit_to(fix.opcode, fix.result, &[fix.input]);
        }
        self.take_x87_results(stack);

        let outcomes: Vec<Outcome> = self.outcomes.into_iter().flatten().collect();
        define_projections(self.cx, value, &outcomes);
    }

    fn fill_x87_stack(&mut self, stack: &StackPlan) {
        let inputs = stack.inputs.iter().rev().filter_map(|&input| self.placed.requests[input].value);
        let given = inputs.map(|input| self.cx.x87_operand(input)).collect();
        self.cx.x87_step(Step::Give(given));
    }

    fn take_x87_results(&mut self, stack: &StackPlan) {
        let extended = |output: usize| self.outcomes[output].and_then(Outcome::on_x87_stack);
        // The inputs that were not popped are still there, below the outputs.
        let mut left: Values = (stack.popped..stack.inputs.len()).map(|_| self.cx.x87.fresh()).collect();
        left.extend(stack.outputs.iter().rev().filter_map(|&output| extended(output)));
        self.cx.x87_step(Step::Receive(left));

        for (output, &address) in self.placed.addresses.iter().enumerate() {
            if let Some(result) = extended(output)
                && let Some(from) = address
            {
                self.cx.x87_step(Step::Load { result, opcode: X::X87Load80.into(), from });
            }
        }
    }

    /// The operand's own memory, or else room for its value to pass through, and for that of any input that matches it.
    fn memory_of(&mut self, index: usize) -> Mem {
        let align = slot_align(self.placed.requests[index].ty);
        *self.placed.addresses[index].get_or_insert_with(|| self.cx.frame.allocate(&mut self.cx.code, 16, align))
    }

    fn fix(&mut self, opcode: Opcode, result: Reg, input: impl Into<Operand>) {
        self.fixes.push(Fix { opcode, result, input: input.into() });
    }

    fn output(&mut self, index: usize, outcome: Outcome) -> (Spelling, Operand) {
        let ty = self.placed.requests[index].ty;
        let is_early = self.placed.is_early[index];
        let operand = match (outcome, self.placed.places[index]) {
            (_, Place::X87(StackPlace::Depth(depth))) => return (Spelling::StackPosition, Operand::Imm(depth as i64)),
            (Outcome::X87(_), Place::Memory) => self.memory_of(index).into(),
            (Outcome::Register(result), Place::Memory) => {
                let slot = self.memory_of(index);
                self.fix(loading(ty), result, slot);
                slot.into()
            }
            (Outcome::Register(result), Place::Flag(cc)) => {
                let byte = self.cx.code.general(W32);
                self.fix(X::Set.into(), byte, cc);
                self.fix(X::Movzx8.of(W32), result, byte);
                return (Spelling::Nothing, Operand::Imm(0));
            }
            (Outcome::Register(result), Place::StackPointer) => {
                self.placed.clobbers.red_zone = true;
                self.fix(X::Mov.of(full_width(ty)), result, RSP);
                Operand::Extra(RSP.into(), Role::Use)
            }
            (Outcome::Register(result), Place::Fixed(reg)) => {
                // A matching input keeps the others out of the register by being there itself.
                if is_early && !self.placed.places.contains(&Place::Matching(index)) {
                    self.placed.clobbers.registers.insert(reg);
                }
                Operand::Extra(self.written_register(result, ty, class_of(reg)), Role::DefIn(reg))
            }
            (Outcome::Register(result), Place::Any(class)) => {
                let role = if is_early { Role::EarlyDef } else { Role::Def };
                Operand::Extra(self.written_register(result, ty, class), role)
            }
            _ => unreachable!("the plan has a place that no output can take"),
        };
        (Spelling::of(ty), operand)
    }

    /// The result's own register, unless the statement writes it in the other bank.
    fn written_register(&mut self, result: Reg, ty: Type, class: Class) -> Reg {
        if (class == Class::General) == ty.is_int_or_ptr() {
            return result;
        }
        let written = self.cx.code.new_virtual(class, full_width(ty).bytes());
        let crossing = if ty.is_int_or_ptr() { X::MovFromXmm } else { X::MovToXmm };
        self.fix(crossing.of(full_width(ty)), result, written);
        written
    }

    fn input(&mut self, index: usize) -> (Spelling, Operand) {
        let Request { ty, value, constant, .. } = self.placed.requests[index];
        let input = value.expect("an input has a value");
        let matched = if let Place::Matching(output) = self.placed.places[index] { Some(output) } else { None };
        let owner = matched.unwrap_or(index);

        let operand = match self.placed.places[owner] {
            Place::Constant => return constant_operand(constant.expect("the plan has seen it"), ty),
            Place::X87(StackPlace::Depth(depth)) => return (Spelling::StackPosition, Operand::Imm(depth as i64)),
            Place::StackPointer => Operand::Extra(RSP.into(), Role::Use),
            Place::Memory => {
                let slot = self.memory_of(owner);
                if ty == Type::F80 {
                    store_from_x87(self.cx, input, X::X87Store80.into(), slot);
                } else {
                    let source = self.cx.reg(input);
                    self.cx.code.emit(storing(ty), &[slot.into(), source.into()]);
                }
                slot.into()
            }
            Place::Fixed(reg) => Operand::Extra(self.read_register(input, class_of(reg), matched), Role::UseIn(reg)),
            Place::Any(class) => {
                // Each operand is two of the instruction's, after the template.
                let role = matched.map_or(Role::Use, |output| Role::Tied(2 + 2 * output as u8));
                Operand::Extra(self.read_register(input, class, matched), role)
            }
            _ => unreachable!("the plan has a place that no input can take"),
        };
        (Spelling::of(ty), operand)
    }

    /// The input's own register, unless it is wanted in the other bank or the output that it matches is written early.
    fn read_register(&mut self, input: Value, class: Class, matched: Option<usize>) -> Reg {
        let ty = self.cx.func.ty(input);
        let source = self.cx.reg(input);
        let is_overwritten_early = matched.is_some_and(|output| self.placed.is_early[output]);
        let copy = match class {
            Class::General if !ty.is_int_or_ptr() => X::MovFromXmm.of(full_width(ty)),
            Class::Vector if ty.is_int_or_ptr() => X::MovToXmm.of(full_width(ty)),
            _ if !is_overwritten_early => return source,
            // The allocator would let any other use of the value read it from this register.
            Class::General => X::Mov.of(W64),
            Class::Vector => X::Movaps.into(),
            Class::Mask => unreachable!("no constraint allows a mask register"),
        };

        let reg = self.cx.code.new_virtual(class, ty.bytes().max(8) as u8);
        self.cx.code.emit_to(copy, reg, &[source.into()]);
        reg
    }
}

fn constant_operand(constant: Constant, ty: Type) -> (Spelling, Operand) {
    match constant {
        Constant::Integer(number) => (Spelling::of(ty), Operand::Imm(number)),
        Constant::Symbol { symbol, offset, .. } => {
            (Spelling::ConstantAddress, Mem::at(Anchor::Symbol(symbol, Relocation::Relative), offset).into())
        }
        Constant::Other { bits, .. } if ty.bits() <= 64 || bits == 0 => (Spelling::of(ty), Operand::Imm(bits as i64)),
        Constant::Other { .. } => (Spelling::Nothing, Operand::Imm(0)),
    }
}
