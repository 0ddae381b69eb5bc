//! Extended `asm`: its operands, and the labels of `asm goto`.
//!
//! The IR's `asm` never jumps. For `asm goto` the template's labels become stubs that put their number in one more
//! output, and a switch on that output follows.

use std::fmt::Write;

use weft_ir::{self as ir, InlineAsm, Value};

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape, integer_of_size};
use crate::tree::{Asm, AsmOperand, ExprId, ExprKind};
use crate::types::Type;

/// The letters of constraints that allow memory alone, and the characters that allow nothing.
const NO_REGISTER: &str = "moV<>=+&%,?!*# ";

/// The general registers that operands can count on, which leaves out the stack and frame pointers.
const REGISTERS: usize = 14;

/// An output that must be stored once the `asm` has run.
struct Output {
    place: Place,
    ty: Type,
}

/// The operands so far, and the values of those that are no results.
#[derive(Default)]
struct Operands {
    described: Vec<ir::AsmOperand>,
    values: Vec<Value>,
}

impl Operands {
    fn add(&mut self, constraint: String, ty: ir::Type, is_output: bool, in_memory: bool, value: Option<Value>) {
        self.described.push(ir::AsmOperand { constraint, ty, is_output, in_memory });
        self.values.extend(value);
    }
}

impl Lowerer<'_> {
    pub(super) fn inline_asm(&mut self, asm: &Asm) {
        let location = self.code.location;
        let is_crowded = is_crowded(asm);
        let (mut operands, mut outputs, mut updated) = (Operands::default(), Vec::new(), Vec::new());
        for (number, operand) in asm.outputs.iter().enumerate() {
            let (place, ty) = (self.place(operand.expr), self.body[operand.expr].ty);
            let constraint = self.constraint(operand);
            let register = self.operand_register(ty, &constraint, is_crowded && !is_matched(asm, number));
            let address = register.is_none().then(|| self.address(place));
            if operand.constraint.contains('+') {
                updated.push((number, place, ty, address));
            }
            outputs.extend(register.map(|_| Output { place, ty }));
            let scalar = register.or(self.register_type(ty)).unwrap_or(ir::Type::I8);
            operands.add(constraint, scalar, true, register.is_none(), address);
        }
        if !asm.labels.is_empty() {
            operands.add("r".into(), ir::Type::I32, true, false, None);
        }
        for operand in &asm.inputs {
            self.input(operand, is_crowded, &mut operands);
        }
        for (number, place, ty, address) in updated {
            if address.is_none() && is_matched(asm, number) {
                // An explicit input takes this one's place. It keeps its number, which those of labels follow.
                operands.add("i".into(), ir::Type::I32, false, false, Some(self.code.int(ir::Type::I32, 0)));
                continue;
            }
            let scalar = operands.described[number].ty;
            let value = address.unwrap_or_else(|| {
                let value = self.load(place, ty);
                self.in_register(value, ty, scalar)
            });
            let constraint = if address.is_some() { "m".into() } else { number.to_string() };
            operands.add(constraint, scalar, false, address.is_some(), Some(value));
        }
        let Operands { described, values } = operands;
        let template = if asm.labels.is_empty() { asm.template.clone() } else { with_stubs(asm, described.len() - 1) };
        let (template, clobbers) = (template.into_bytes(), asm.clobbers.clone());
        let touches_memory = described.iter().any(|it| it.in_memory) || clobbers.iter().any(|it| it == "memory");
        let pure = !asm.volatile && !touches_memory;
        let lowered = InlineAsm { template, pure, verbatim: asm.basic, operands: described, clobbers };
        self.code.location = location;
        let results = self.emit_asm(lowered, &values);
        for (output, &value) in outputs.iter().zip(&results) {
            match self.shape(output.ty) {
                Shape::Scalar(scalar) => {
                    let value = self.in_register(value.into(), output.ty, scalar);
                    self.store_scalar(output.place, output.ty, value);
                }
                _ => self.store_bytes(output.place, value),
            }
        }
        for (number, &label) in (1..).zip(&asm.labels) {
            let is_taken = self.code.with_immediate(ir::Op::Eq, results[outputs.len()], number);
            let (taken, onward) = (self.code.add_block(), self.code.add_block());
            self.code.branch(is_taken, taken.into(), onward.into(), None);
            self.code.enter(taken);
            let destination = self.label_destination(label);
            self.go_to(destination);
            self.code.enter(onward);
        }
    }

    pub(super) fn emit_asm(&mut self, asm: InlineAsm, values: &[Value]) -> Vec<Value> {
        let types = asm.results();
        let instruction = self.code.describe_asm(asm);
        let value = self.code.emit(instruction, values);
        match types[..] {
            [_] => vec![value],
            _ => (0..).zip(types).map(|(index, ty)| self.code.project(ty, value, index)).collect(),
        }
    }

    fn input(&mut self, operand: &AsmOperand, is_crowded: bool, operands: &mut Operands) {
        let (expr, constraint) = (&self.body[operand.expr], self.constraint(operand));
        let register = self.register_type(expr.ty);
        let place = if expr.kind.is_place() {
            self.place(operand.expr)
        } else {
            let value = self.value(operand.expr);
            let matched = constraint.parse().ok().and_then(|output: usize| operands.described.get(output));
            let is_constant = matches!(value, Rvalue::Scalar(value) if self.code.is_constant(value));
            let letters = matched.map_or(&constraint, |output| &output.constraint);
            if let Some(scalar) =
                self.operand_register(expr.ty, letters, is_crowded && matched.is_none() && !is_constant)
            {
                let value = self.in_register(value, expr.ty, scalar);
                return operands.add(constraint, scalar, false, false, Some(value));
            }
            self.in_memory(value, expr.ty)
        };
        let address = self.address(place);
        operands.add(constraint, register.unwrap_or(ir::Type::I8), false, true, Some(address));
    }

    /// The type of the register for an operand, unless it goes in memory.
    fn operand_register(&self, ty: Type, constraint: &str, is_crowded: bool) -> Option<ir::Type> {
        let scalar = self.register_type(ty).filter(|_| !constraint.chars().all(|it| NO_REGISTER.contains(it)))?;
        let has = |letters: &str| !constraint.contains(['{', '@']) && constraint.contains(|it| letters.contains(it));
        match scalar {
            ir::Type::F32 | ir::Type::F64 if has("ftu") && !has("rgxvX") => Some(ir::Type::F80),
            ir::Type::F80 | ir::Type::I128 if has("mog") && !has("ftux") => None,
            _ if is_crowded && has("mog") => None,
            _ => Some(scalar),
        }
    }

    /// The type as which one register holds a value, if one can.
    fn register_type(&self, ty: Type) -> Option<ir::Type> {
        match (self.shape(ty), self.types.size(ty)) {
            (Shape::Scalar(scalar), _) => Some(scalar),
            (Shape::Memory | Shape::Complex(_), Some(size @ (1 | 2 | 4 | 8))) => Some(integer_of_size(size)),
            _ => None,
        }
    }

    fn in_register(&mut self, value: Rvalue, ty: Type, scalar: ir::Type) -> Value {
        if let Rvalue::Scalar(value) = value {
            // The x87 holds every float as a `long double`.
            return if self.code.ty(value) == scalar {
                value
            } else {
                self.code.convert(ir::Op::FConvert, scalar, value)
            };
        }
        let place = self.in_memory(value, ty);
        self.load_bytes(place, scalar)
    }

    /// Without `=` and `+`, and with the register of a register variable in place of its letters.
    fn constraint(&self, operand: &AsmOperand) -> String {
        match self.register_variable(operand.expr) {
            Some(register) => {
                let early = if operand.constraint.contains('&') { "&" } else { "" };
                format!("{early}{{{}}}", register.trim_start_matches('%'))
            }
            None => operand.constraint.replace(['=', '+'], ""),
        }
    }

    fn register_variable(&self, id: ExprId) -> Option<&str> {
        match self.body[id].kind {
            ExprKind::Load(place) => self.register_variable(place),
            ExprKind::Local(local) => self.body[local].register.map(|name| self.names.get(name)),
            _ => None,
        }
    }
}

/// Whether the registers might run out, so that operands which allow memory should go there.
fn is_crowded(asm: &Asm) -> bool {
    let is_general =
        |name: &&String| !name.contains("mm") && !name.contains("st") && !["memory", "cc"].contains(&name.as_str());
    asm.outputs.len() + asm.inputs.len() + asm.clobbers.iter().filter(is_general).count() > REGISTERS
}

/// Whether an input asks to be in the same register as this output.
fn is_matched(asm: &Asm, output: usize) -> bool {
    asm.inputs.iter().any(|input| input.constraint.trim_start_matches('%').parse() == Ok(output))
}

/// The template of an `asm goto` with so many operands, after one more output has been put behind its own.
fn with_stubs(asm: &Asm, operands: usize) -> String {
    let output = asm.outputs.len();
    let mut text = String::new();
    let mut rest = asm.template.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        let modifier = usize::from(after.starts_with(|it: char| it.is_ascii_alphabetic() || it == '%'));
        let digits = after[modifier..].bytes().take_while(u8::is_ascii_digit).count();
        let number = after[modifier..modifier + digits].parse::<usize>().ok().filter(|_| !after.starts_with('%'));
        _ = match number {
            Some(number) if number >= operands => write!(text, "{before}.Lgoto%=_{}", number - operands + 1),
            Some(number) => write!(text, "{before}%{}{}", &after[..modifier], number + usize::from(number >= output)),
            None => write!(text, "{before}%{}", &after[..modifier + digits]),
        };
        rest = &after[modifier + digits..];
    }
    text.push_str(rest);
    // Falling out of the template is stub 0. `mov` leaves the flags, which may be outputs.
    for stub in 0..=asm.labels.len() {
        _ = write!(text, "\n.Lgoto%=_{stub}:\n\tmovl ${stub}, %k{output}\n\tjmp .Lgoto%=_end");
    }
    text + "\n.Lgoto%=_end:"
}
