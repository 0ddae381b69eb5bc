//! Emits an `asm` whose operands have their places, with the moves before and after it.

use weft_ir::{CodeFlags, Op, Type, Value};
use weft_mach::{Anchor, Class, Mem, Opcode, Operand, PReg, Reg, Relocation, Role};
use weft_target::x86_64::features::AVX512VL;

use super::constraint::{MMX, StackPlace, mmx_number};
use super::placement::{Attempt, Placement, TOO_FEW_REGISTERS, place_operands, slot_align};
use super::plan::{self, Constant, Place, Request, StackPlan};
use super::text;
use crate::moves::mask_width;
use crate::options::Unsupported;
use crate::print::Spelling;
use crate::reserved;
use crate::select::memory::store_from_x87;
use crate::select::parts::context::Context;
use crate::select::parts::emitter::Emitter;
use crate::select::parts::opcodes::{full_width, loading, storing};
use crate::select::results::{Outcome, define_projections};
use crate::select::variables::copying;
use crate::select::x87::program::{Step, Values};
use crate::table::Width::{W32, W64};
use crate::table::registers::{LOW_VECTOR, RBP, RSP, VECTOR, class_of};
use crate::table::{Length, Op as X};
use crate::upper_halves::{self, is_wide};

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
        // The template's place.
        let mut operands = vec![Operand::Imm(0)];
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
        let mut template = asm.template.clone();
        if !asm.verbatim {
            template = text::under_features(&template, self.cx.func.features, |number| self.is_in_register(number));
            self.add_mmx_moves(&mut template, &mut operands);
        }
        operands[0] = self.cx.code.add_template(template);
        operands.push(Operand::Clobbers(self.placed.clobbers.registers - MMX));
        let has_wide = (0..asm.operands.len()).any(|it| is_wide(asm.operands[it].ty) && self.is_in_register(it));
        operands.extend(upper_halves::note(false, has_wide));
        if self.placed.clobbers.red_zone && !self.cx.func.code_options.has(CodeFlags::NAKED) {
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

    /// The operand whose place this one has: the output that it matches, or else itself.
    fn owner(&self, index: usize) -> usize {
        if let Place::Matching(output) = self.placed.places[index] { output } else { index }
    }

    fn is_in_register(&self, index: usize) -> bool {
        index < self.placed.places.len()
            && matches!(self.placed.places[self.owner(index)], Place::Any(_) | Place::Fixed(_) | Place::Reserved(_))
    }

    fn mmx_register(&self, index: usize) -> Option<u8> {
        if let Place::Fixed(reg) = self.placed.places[self.owner(index)] { mmx_number(reg) } else { None }
    }

    /// A value reaches a register of MMX through a slot. The text itself loads and stores it, and has the slot as
    /// one more operand.
    fn add_mmx_moves(&mut self, template: &mut Vec<u8>, operands: &mut Vec<Operand>) {
        for index in 0..self.placed.places.len() {
            let Some(register) = self.mmx_register(index) else { continue };
            let Request { ty, is_output, .. } = self.placed.requests[index];
            let slot_number = operands.len() / 2;
            operands.extend([Spelling::of(ty).into(), Operand::Mem(self.memory_of(self.owner(index)))]);

            let mnemonic = if ty.bits() > 32 { "movq" } else { "movd" };
            if is_output {
                template.extend(format!("\n\t{mnemonic} %%mm{register}, %{slot_number}").bytes());
            } else {
                template.splice(..0, format!("{mnemonic} %{slot_number}, %%mm{register}\n\t").bytes());
            }
        }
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
        let sharers = (0..self.placed.places.len()).filter(|&other| self.owner(other) == index);
        let align = sharers.map(|other| slot_align(self.placed.requests[other].ty)).fold(1, u32::max);
        let size = align.max(16).into();
        *self.placed.addresses[index].get_or_insert_with(|| self.cx.frame.allocate(&mut self.cx.code, size, align))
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
            (Outcome::Register(result), _) if let Some(register) = self.mmx_register(index) => {
                let slot = self.memory_of(index);
                self.fix(loading(ty), result, slot);
                return (Spelling::MmxRegister, Operand::Imm(register.into()));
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
            (Outcome::Register(result), Place::Reserved(reg)) => {
                let written = self.written_register(result, ty, class_of(reg));
                self.fixes.insert(0, Fix { opcode: copying(reg, ty), result: written, input: reg.into() });
                Operand::Extra(reg.into(), Role::Use)
            }
            (Outcome::Register(result), Place::Fixed(reg)) => {
                // A matching input keeps the others out of the register by being there itself.
                if is_early && !self.placed.places.contains(&Place::Matching(index)) {
                    self.placed.clobbers.registers.insert(reg);
                }
                let mut written = self.written_register(result, ty, class_of(reg));
                if is_upper(reg) {
                    let whole = self.upper_register(ty);
                    // The other fixes read what this one makes.
                    self.fixes.insert(0, Fix { opcode: vector_copy(ty), result: written, input: whole.into() });
                    written = whole;
                }
                Operand::Extra(written, Role::DefIn(reg))
            }
            (Outcome::Register(result), Place::Any(class)) => {
                let role = if is_early { Role::EarlyDef } else { Role::Def };
                let written = self.written_register(result, ty, class);
                self.confine_if_needed(index, written);
                Operand::Extra(written, role)
            }
            _ => unreachable!("the plan has a place that no output can take"),
        };
        (Spelling::of(ty), operand)
    }

    fn confine_if_needed(&mut self, index: usize, reg: Reg) {
        if self.placed.places[index] == Place::Any(Class::Vector) && self.placed.is_confined[index] {
            self.cx.code.confine(reg);
        }
    }

    /// A value for one of the upper sixteen vector registers. Without AVX512VL those move only as a whole.
    fn upper_register(&mut self, ty: Type) -> Reg {
        let bytes = if self.cx.has(AVX512VL) { ty.bytes().max(8) as u8 } else { 64 };
        self.cx.code.new_virtual(Class::Vector, bytes)
    }

    fn on_masks(&self, op: X, ty: Type) -> Opcode {
        op.of(mask_width(self.cx.func.features, ty.bytes() as u8))
    }

    /// The result's own register, unless the statement writes it in another class.
    fn written_register(&mut self, result: Reg, ty: Type, class: Class) -> Reg {
        let crossing = match class {
            Class::General if !ty.is_int_or_ptr() => X::MovToXmm.of(full_width(ty)),
            Class::Vector if ty.is_int_or_ptr() => X::MovFromXmm.of(full_width(ty)),
            Class::Mask => self.on_masks(X::KmovFromMask, ty),
            _ => return result,
        };
        let written = self.cx.code.new_virtual(class, full_width(ty).bytes());
        self.fix(crossing, result, written);
        written
    }

    fn input(&mut self, index: usize) -> (Spelling, Operand) {
        let Request { ty, value, constant, .. } = self.placed.requests[index];
        let input = value.expect("an input has a value");
        let owner = self.owner(index);
        let matched = if owner == index { None } else { Some(owner) };

        let operand = match self.placed.places[owner] {
            Place::Constant => return constant_operand(constant.expect("the plan has seen it"), ty),
            Place::X87(StackPlace::Depth(depth)) => return (Spelling::StackPosition, Operand::Imm(depth as i64)),
            Place::StackPointer => Operand::Extra(RSP.into(), Role::Use),
            Place::Reserved(reg) => {
                // The variable itself is there already. Another operand may even have changed it since it was read.
                if matched.is_some() || !self.is_read_from(input, reg) {
                    let source = self.read_register(input, class_of(reg), None);
                    self.cx.code.emit(copying(reg, ty), &[reg.into(), source.into()]);
                }
                Operand::Extra(reg.into(), Role::Use)
            }
            Place::Memory => self.store_input(input, owner).into(),
            _ if let Some(register) = self.mmx_register(index) => {
                self.store_input(input, owner);
                return (Spelling::MmxRegister, Operand::Imm(register.into()));
            }
            Place::Fixed(reg) => {
                let mut read = self.read_register(input, class_of(reg), matched);
                if is_upper(reg) {
                    let whole = self.upper_register(ty);
                    self.cx.code.emit_to(vector_copy(ty), whole, &[read.into()]);
                    read = whole;
                }
                Operand::Extra(read, Role::UseIn(reg))
            }
            Place::Any(class) => {
                // Each operand is two of the instruction's, after the template.
                let role = matched.map_or(Role::Use, |output| Role::Tied(2 + 2 * output as u8));
                let read = self.read_register(input, class, matched);
                self.confine_if_needed(index, read);
                Operand::Extra(read, role)
            }
            _ => unreachable!("the plan has a place that no input can take"),
        };
        (Spelling::of(ty), operand)
    }

    fn is_read_from(&self, input: Value, reg: PReg) -> bool {
        let instruction = self.cx.func.instruction(input);
        instruction.op == Op::ReadRegister && reserved::physical(instruction.register()) == reg
    }

    /// Puts an input in the slot of the operand `owner`.
    fn store_input(&mut self, input: Value, owner: usize) -> Mem {
        let ty = self.cx.func.ty(input);
        let slot = self.memory_of(owner);
        if ty == Type::F80 {
            store_from_x87(self.cx, input, X::X87Store80.into(), slot);
        } else {
            let source = self.cx.reg(input);
            self.cx.code.emit(storing(ty), &[slot.into(), source.into()]);
        }
        slot
    }

    /// The input's own register, unless it is wanted in another class or the output that it matches is written early.
    fn read_register(&mut self, input: Value, class: Class, matched: Option<usize>) -> Reg {
        let ty = self.cx.func.ty(input);
        let source = self.cx.reg(input);
        let is_overwritten_early = matched.is_some_and(|output| self.placed.is_early[output]);
        let copy = match class {
            Class::General if !ty.is_int_or_ptr() => X::MovFromXmm.of(full_width(ty)),
            Class::Vector if ty.is_int_or_ptr() => X::MovToXmm.of(full_width(ty)),
            Class::Mask => self.on_masks(X::KmovToMask, ty),
            _ if !is_overwritten_early => return source,
            // The allocator would let any other use of the value read it from this register.
            Class::General => X::Mov.of(W64),
            Class::Vector => vector_copy(ty),
        };

        let reg = self.cx.code.new_virtual(class, ty.bytes().max(8) as u8);
        self.cx.code.emit_to(copy, reg, &[source.into()]);
        reg
    }
}

fn is_upper(reg: PReg) -> bool {
    (VECTOR - LOW_VECTOR).contains(reg)
}

fn vector_copy(ty: Type) -> Opcode {
    X::Movaps.at(W64, Length::for_bytes(ty.bytes())).opcode()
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
