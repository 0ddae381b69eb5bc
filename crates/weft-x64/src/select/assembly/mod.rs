//! Inline assembly: from constraints to operands. The text itself is left to the printer and the assembler.
//!
//! The alternatives of the constraints are tried in turn, first with values in registers and then with all in memory
//! that may be there. The first that [`plan`] can satisfy is emitted.

mod constraint;
mod plan;

use smallvec::SmallVec;
use weft_ir::{InlineAsm, Type, Value, float_from_f64};
use weft_mach::{Anchor, Class, Mem, Opcode, Operand, Reg, Relocation, Role};

use self::constraint::{
    Alternative, Clobbers, OPERAND_REGISTERS, StackPlace, high_byte_operands, unsupported_registers,
};
use self::plan::{Constant, Place, Places, Request, class_of};
use super::call::Outcome;
use super::context::{Selector, full_width};
use super::memory::{loading, storing};
use super::x87::Step;
use crate::options::Unsupported;
use crate::print::Spelling;
use crate::table::Op as X;
use crate::table::Width::{W32, W64};
use crate::table::registers::{RBP, RSP, VECTOR};

const IMPOSSIBLE: &str = "impossible constraint in 'asm'";
const TOO_FEW_REGISTERS: &str = "'asm' operand has impossible constraints";
const NEEDS_FRAME_POINTER: &str = "'rbp' cannot be clobbered by 'asm' in a function that has a frame pointer";

/// A statement on its way to an instruction. Its lists go by operand.
struct Statement {
    requests: Vec<Request>,
    /// Where each operand in memory is.
    addresses: Vec<Option<Mem>>,
    places: Places,
    is_early: SmallVec<[bool; 8]>,
    clobbers: Clobbers,
    /// Results that take an instruction after the statement: its opcode, the result and its input.
    fixes: Vec<(Opcode, Reg, Operand)>,
}

impl Selector<'_> {
    pub(super) fn select_assembly(&mut self, value: Value) -> Result<(), Unsupported> {
        self.try_assembly(value).map_err(|message| Unsupported::new(message, self.func.location(value)))
    }

    fn try_assembly(&mut self, value: Value) -> Result<(), String> {
        let asm = self.func.inline_asm(value);
        let requests = self.requests(value);
        let address = |request: &Request| request.value.filter(|_| request.in_memory).map(|it| self.address(it, 0));
        let mut statement = Statement {
            addresses: requests.iter().map(address).collect(),
            requests,
            places: Places::new(),
            is_early: SmallVec::new(),
            clobbers: Clobbers::parse(&asm.clobbers)?,
            fixes: Vec::new(),
        };
        let needs_rbp = self.plan_assembly(asm, &mut statement)?;
        let stack = plan::assign_stack(&statement.requests, &mut statement.places, statement.clobbers)?;
        if needs_rbp || statement.clobbers.registers.contains(RBP) && !asm.template.is_empty() {
            let takes_any = needs_rbp && !statement.places.contains(&Place::Fixed(RBP));
            let message = if takes_any { TOO_FEW_REGISTERS } else { NEEDS_FRAME_POINTER };
            self.refusal_with_frame_pointer = Some(Unsupported::new(message, self.func.location(value)));
        }

        let mut operands = vec![Operand::Template(self.out.templates.len() as u32)];
        self.out.templates.push(asm.template.clone());
        let mut outcomes: Vec<Option<Outcome>> = Vec::new();
        for (index, operand) in asm.operands.iter().enumerate() {
            let outcome = operand.is_result().then(|| self.outcome(value, operand.ty));
            let (spelling, placed) = match outcome {
                _ if operand.in_memory => (Spelling::of(operand.ty), statement.address(index).into()),
                Some(outcome) => self.assembly_output(&mut statement, index, outcome),
                None => self.assembly_input(&mut statement, index),
            };
            outcomes.push(outcome);
            operands.extend([spelling.into(), placed]);
        }
        operands.push(Operand::Clobbers(statement.clobbers.registers));
        // A function with a frame pointer keeps nothing below the stack pointer.
        self.out.frame_pointer |= statement.clobbers.red_zone;

        let given = stack.inputs.iter().rev().filter_map(|&input| statement.requests[input].value);
        let given = given.map(|input| self.x87_operand(input)).collect();
        self.x87_step(Step::Give(given));
        self.emit(if asm.verbatim { X::BasicAsm } else { X::Asm }, &operands);
        for &(opcode, result, input) in &statement.fixes {
            self.emit_to(opcode, result, &[input]);
        }
        let extended = |output: usize| match outcomes[output] {
            Some(Outcome::X87(result)) => Some(result),
            _ => None,
        };
        // The inputs that were not popped are still there, below the outputs.
        let mut left: SmallVec<_> = (stack.popped..stack.inputs.len()).map(|_| self.x87.fresh()).collect();
        left.extend(stack.outputs.iter().rev().filter_map(|&output| extended(output)));
        self.x87_step(Step::Receive(left));
        for (output, &address) in statement.addresses.iter().enumerate() {
            if let Some((result, address)) = extended(output).zip(address) {
                self.x87_push(result, X::X87Load80.into(), address);
            }
        }
        self.define_projections(value, &Vec::from_iter(outcomes.into_iter().flatten()));
        Ok(())
    }

    fn requests(&self, asm: Value) -> Vec<Request> {
        let mut inputs = self.func.operands(asm);
        let request = |operand: &weft_ir::AsmOperand| {
            let value = (!operand.is_result()).then(|| inputs.next().expect("an operand for each input"));
            let constant = value.and_then(|value| self.assembly_constant(value));
            Request { ty: operand.ty, is_output: operand.is_output, in_memory: operand.in_memory, value, constant }
        };
        self.func.inline_asm(asm).operands.iter().map(request).collect()
    }

    fn assembly_constant(&self, value: Value) -> Option<Constant> {
        let ty = self.func.ty(value);
        if let Some((symbol, offset)) = self.func.as_address(self.without_pointer_casts(value)) {
            let is_within_reach = self.is_within_reach(symbol);
            Some(Constant::Symbol { symbol, offset: offset.try_into().ok()?, is_within_reach })
        } else if ty.is_int_or_ptr() {
            self.number(value).map(Constant::Integer)
        } else {
            let bits = self.func.as_bits(value)?;
            Some(Constant::Other { bits, is_one: ty.is_float() && bits == float_from_f64(ty, 1.0) })
        }
    }

    fn without_pointer_casts(&self, value: Value) -> Value {
        if self.func.op(value) == weft_ir::Op::PtrToInt { self.func.operand(value, 0) } else { value }
    }

    /// Gives the operands their places, and says whether that takes `rbp`.
    fn plan_assembly(&mut self, asm: &InlineAsm, statement: &mut Statement) -> Result<bool, String> {
        let constraints = parse_constraints(asm)?;
        // A constraint with one alternative goes with each of the others'.
        let count = constraints.iter().map(Vec::len).max().unwrap_or(1);
        let column = |number: usize| constraints.iter().map(|all| &all[number.min(all.len() - 1)]).collect();
        let mut columns: Vec<Vec<&Alternative>> = (0..count).map(column).collect();
        columns.sort_by_cached_key(|column| {
            let places = plan::choose(&statement.requests, column, false).unwrap_or_default();
            let in_memory = places.iter().filter(|&&place| place == Place::Memory).count() as u32;
            in_memory + column.iter().map(|alternative| alternative.cost).sum::<u32>()
        });

        let mut is_possible = false;
        for (spares_registers, takes_rbp) in [(false, false), (true, false), (true, true)] {
            if spares_registers {
                self.shorten_addresses(&mut statement.addresses);
            }
            let usable = (OPERAND_REGISTERS | VECTOR) - statement.clobbers.registers;
            let usable = if takes_rbp { usable } else { usable.without(RBP) };
            for column in &columns {
                let Some(mut places) = plan::choose(&statement.requests, column, spares_registers) else { continue };
                is_possible = true;
                let addresses = self.address_registers(statement, &places);
                if plan::assign_registers(&statement.requests, column, &mut places, usable, addresses) {
                    statement.places = places;
                    statement.is_early = column.iter().map(|alternative| alternative.is_early).collect();
                    return Ok(takes_rbp);
                }
            }
        }
        let unsupported = asm.operands.iter().find_map(|operand| unsupported_registers(&operand.constraint));
        Err(if is_possible { TOO_FEW_REGISTERS } else { unsupported.unwrap_or(IMPOSSIBLE) }.into())
    }

    /// Makes each address do with one register.
    fn shorten_addresses(&mut self, addresses: &mut [Option<Mem>]) {
        for index in 0..addresses.len() {
            let Some(long) = addresses[index].filter(|mem| !mem.base.is_none() && !mem.index.is_none()) else {
                continue;
            };
            let short = Mem::based(self.compute(X::Lea, W64, &[long.into()]), 0);
            addresses.iter_mut().filter(|address| **address == Some(long)).for_each(|address| *address = Some(short));
        }
    }

    /// How many registers the addresses need, beside those of the inputs that may be in any.
    fn address_registers(&self, statement: &Statement, places: &[Place]) -> usize {
        let is_input = |reg: Reg| {
            let mut inputs = statement.requests.iter().zip(places).filter(|it| *it.1 == Place::Any(Class::General));
            inputs.any(|(request, _)| request.value.is_some_and(|value| self.facts[value].reg == reg))
        };
        let named = statement.addresses.iter().flatten().flat_map(|mem| [mem.base, mem.index]);
        let mut registers: SmallVec<[Reg; 8]> = named.filter(|&reg| !reg.is_none() && !is_input(reg)).collect();
        registers.sort_unstable();
        registers.dedup();
        let is_realigned = |(request, place): &(&Request, &Place)| {
            **place == Place::Memory && !request.in_memory && slot_align(request.ty) > self.frame_align()
        };
        registers.len() + statement.requests.iter().zip(places).filter(is_realigned).count()
    }

    /// Room for a value that passes through memory, and for any that matches it.
    fn assembly_slot(&mut self, statement: &mut Statement, index: usize) -> Mem {
        let align = slot_align(statement.requests[index].ty);
        *statement.addresses[index].get_or_insert_with(|| self.new_room(16, align))
    }

    fn assembly_output(&mut self, statement: &mut Statement, index: usize, outcome: Outcome) -> (Spelling, Operand) {
        let ty = statement.requests[index].ty;
        let spelling = Spelling::of(ty);
        let is_early = statement.is_early[index];
        let (result, class, role) = match (outcome, statement.places[index]) {
            (_, Place::X87(StackPlace::Depth(depth))) => return (Spelling::StackPosition, Operand::Imm(depth as i64)),
            (_, Place::Memory) => {
                let slot = self.assembly_slot(statement, index);
                if let Outcome::Register(result) = outcome {
                    statement.fixes.push((loading(ty), result, slot.into()));
                }
                return (spelling, slot.into());
            }
            (Outcome::Register(result), Place::Flag(cc)) => {
                let byte = self.general(W32);
                statement.fixes.extend([(X::Set.into(), byte, cc.into()), (X::Movzx8.of(W32), result, byte.into())]);
                return (Spelling::Nothing, Operand::Imm(0));
            }
            (Outcome::Register(result), Place::StackPointer) => {
                statement.clobbers.red_zone = true;
                statement.fixes.push((X::Mov.of(full_width(ty)), result, RSP.into()));
                return (spelling, Operand::Extra(RSP.into(), Role::Use));
            }
            (Outcome::Register(result), Place::Fixed(reg)) => {
                // A matching input keeps the others out of the register by being there itself.
                if is_early && !statement.places.contains(&Place::Matching(index)) {
                    statement.clobbers.registers.insert(reg);
                }
                (result, class_of(reg), Role::DefIn(reg))
            }
            (Outcome::Register(result), Place::Any(class)) => {
                (result, class, if is_early { Role::EarlyDef } else { Role::Def })
            }
            _ => unreachable!("the plan has a place that no output can take"),
        };
        let mut written = result;
        if (class == Class::General) != ty.is_int_or_ptr() {
            written = self.out.new_virtual(class, full_width(ty).bytes());
            let crossing = if ty.is_int_or_ptr() { X::MovFromXmm } else { X::MovToXmm };
            statement.fixes.push((crossing.of(full_width(ty)), result, written.into()));
        }
        (spelling, Operand::Extra(written, role))
    }

    fn assembly_input(&mut self, statement: &mut Statement, index: usize) -> (Spelling, Operand) {
        let Request { ty, value, constant, .. } = statement.requests[index];
        let input = value.expect("an input has a value");
        let spelling = Spelling::of(ty);
        let owner = if let Place::Matching(output) = statement.places[index] { output } else { index };
        let (class, role) = match statement.places[owner] {
            Place::Constant => return constant_operand(constant.expect("the plan has seen it"), ty),
            Place::X87(StackPlace::Depth(depth)) => return (Spelling::StackPosition, Operand::Imm(depth as i64)),
            Place::StackPointer => return (spelling, Operand::Extra(RSP.into(), Role::Use)),
            Place::Memory => {
                let slot = self.assembly_slot(statement, owner);
                if ty == Type::F80 {
                    self.x87_store(input, X::X87Store80.into(), slot);
                } else {
                    let source = self.reg(input);
                    self.emit(storing(ty), &[slot.into(), source.into()]);
                }
                return (spelling, slot.into());
            }
            Place::Fixed(reg) => (class_of(reg), Role::UseIn(reg)),
            // Each operand is two of the instruction's, after the template.
            Place::Any(class) if owner != index => (class, Role::Tied(2 + 2 * owner as u8)),
            Place::Any(class) => (class, Role::Use),
            _ => unreachable!("the plan has a place that no input can take"),
        };
        let source = self.reg(input);
        let is_overwritten_early = owner != index && statement.is_early[owner];
        let copy = match (class, ty.is_int_or_ptr()) {
            (Class::General, false) => X::MovFromXmm.of(full_width(ty)),
            (Class::Vector, true) => X::MovToXmm.of(full_width(ty)),
            // The allocator would let any other use of the value read it from this register.
            (Class::General, true) if is_overwritten_early => X::Mov.of(W64),
            (Class::Vector, false) if is_overwritten_early => X::Movaps.into(),
            _ => return (spelling, Operand::Extra(source, role)),
        };
        let reg = self.out.new_virtual(class, ty.bytes().max(8) as u8);
        self.emit_to(copy, reg, &[source.into()]);
        (spelling, Operand::Extra(reg, role))
    }
}

impl Statement {
    fn address(&self, operand: usize) -> Mem {
        self.addresses[operand].expect("an operand in memory")
    }
}

/// The alternatives of each operand.
fn parse_constraints(asm: &InlineAsm) -> Result<Vec<Vec<Alternative>>, String> {
    let parse = |operand: &weft_ir::AsmOperand| operand.constraint.split(',').map(Alternative::parse).collect();
    let mut constraints: Vec<Vec<Alternative>> = asm.operands.iter().map(parse).collect::<Result<_, _>>()?;
    // Code from the i386 writes `q` for these, which is any register here.
    for operand in high_byte_operands(&asm.template) {
        let output = constraints.get(operand).and_then(|alternatives| alternatives[0].matches);
        constraints.get_mut(output.unwrap_or(operand)).into_iter().flatten().for_each(Alternative::prefer_high_byte);
    }
    Ok(constraints)
}

/// Only the instructions of vector registers insist on alignment.
fn slot_align(ty: Type) -> u32 {
    if ty == Type::F128 || ty.is_vector() && ty.bytes() == 16 { 16 } else { 8 }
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
