//! Extended `asm`: its operands, the labels of `asm goto`, and register variables.
//!
//! An operand is a value wherever a register could hold it; the back end may still pass it through memory. Sixteen
//! bytes in general registers are two operands, of which the upper comes after all that the template can name.
//!
//! The IR's `asm` never jumps. For `asm goto` the template's labels become stubs that put their number in one more
//! output, and a switch on that output follows.

use std::io::Write;

use weft_ir::{self as ir, InlineAsm, Value};
use weft_target::{Allowed, Assembly, PairConstraints, Register};

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape, integer_of_size};
use crate::tree::{Asm, AsmOperand, ExprId, ExprKind, LocalFlags};
use crate::types::{Class, LocalId, Type, TypeKind};

/// How an operand reaches the statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Value(ir::Type),
    Pair,
    Memory,
}

struct Output {
    place: Place,
    ty: Type,
    carrier: Carrier,
    /// For one in memory, where the statement has it. That is a temporary if an input is put there first.
    memory: Option<Place>,
    is_in_temporary: bool,
}

/// An operand, with its value or address unless it is a result.
type Operand = (ir::AsmOperand, Option<Value>);

#[derive(Default)]
struct Operands {
    numbered: Vec<Operand>,
    /// The upper half of each pair, with the number of its lower half.
    upper_halves: Vec<(usize, Operand)>,
    /// The register variables that have been read, so that two mentions of one are seen to be one value.
    variables: Vec<(LocalId, Rvalue)>,
}

fn operand(constraint: String, ty: ir::Type, value: Option<Value>) -> Operand {
    (ir::AsmOperand { constraint, ty, is_output: value.is_none(), in_memory: false }, value)
}

impl Lowerer<'_> {
    pub(super) fn inline_asm(&mut self, asm: &Asm) {
        let location = self.code.location;
        let mut operands = Operands::default();
        let outputs: Vec<Output> =
            (0..asm.outputs.len()).map(|number| self.output(asm, number, &mut operands)).collect();
        for input in &asm.inputs {
            self.input(input, &outputs, &mut operands);
        }
        for (number, output) in asm.outputs.iter().enumerate().filter(|it| it.1.constraint.contains('+')) {
            self.implied_input(asm, number, output.expr, &outputs[number], &mut operands);
        }

        let Operands { mut numbered, upper_halves, .. } = operands;
        let first_label = numbered.len();
        let upper_number =
            |lower: usize| upper_halves.iter().position(|half| half.0 == lower).map(|it| first_label + it);
        for (_, (half, value)) in &upper_halves {
            let constraint = renumbered(&half.constraint, upper_number);
            numbered.push((ir::AsmOperand { constraint, ..*half }, *value));
        }
        let mut template = asm.template.clone();
        if !asm.labels.is_empty() {
            template = with_stubs(self.assembly(), asm, first_label, numbered.len());
            numbered.push(operand("rm".into(), ir::Type::I32, None));
        }
        let values: Vec<Value> = numbered.iter().filter_map(|it| it.1).collect();
        let described: Vec<ir::AsmOperand> = numbered.into_iter().map(|it| it.0).collect();
        let touches_memory = described.iter().any(|it| it.in_memory) || asm.clobbers.iter().any(|it| it == "memory");
        let lowered = InlineAsm {
            template,
            pure: !asm.volatile && !touches_memory,
            verbatim: asm.basic,
            operands: described,
            clobbers: asm.clobbers.clone(),
        };
        self.code.location = location;
        let results = self.emit_asm(lowered, &values);
        self.store_outputs(&outputs, &results);
        for (number, &label) in (1..).zip(&asm.labels) {
            let is_taken = self.code.with_immediate(ir::Op::Eq, results[results.len() - 1], number);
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

    fn output(&mut self, asm: &Asm, number: usize, operands: &mut Operands) -> Output {
        let source = &asm.outputs[number];
        let ty = self.body[source.expr].ty;
        let place = self.place(source.expr);
        let constraint = self.constraint(source);
        let carrier = self.carrier(ty, &constraint);
        let is_in_temporary =
            carrier == Carrier::Memory && is_matched(asm, number) && self.allowed(&constraint).general;
        let memory = (carrier == Carrier::Memory).then(|| if is_in_temporary { self.temporary(ty) } else { place });
        match carrier {
            Carrier::Value(scalar) => operands.numbered.push(operand(constraint, scalar, None)),
            Carrier::Pair => self.add_pair(&constraint, [None; 2], operands),
            Carrier::Memory => self.add_memory(constraint, memory.unwrap_or(place), ty, true, operands),
        }
        Output { place, ty, carrier, memory, is_in_temporary }
    }

    fn input(&mut self, source: &AsmOperand, outputs: &[Output], operands: &mut Operands) {
        let expr = &self.body[source.expr];
        let constraint = self.constraint(source);
        if expr.kind.is_place() {
            let place = self.place(source.expr);
            return self.add_memory(constraint, place, expr.ty, false, operands);
        }
        let value = match self.register_variable(source.expr) {
            Some((local, _)) => self.read_once(local, operands, |this| this.value(source.expr)),
            None => self.value(source.expr),
        };
        let matched = matched_outputs(&constraint).next().and_then(|number| Some((number, outputs.get(number)?)));
        let carrier = match matched {
            Some((_, &Output { ty, memory: Some(place), is_in_temporary, .. })) => {
                // Otherwise the output allows only memory, and the input must be the same object.
                if is_in_temporary && self.types.size(expr.ty) <= self.types.size(ty) {
                    self.store(place, expr.ty, value);
                }
                return self.add_memory(constraint, place, expr.ty, false, operands);
            }
            Some((number, _)) => {
                let letters = &operands.numbered[number].0.constraint;
                self.carrier(expr.ty, &format!("{letters},{constraint}"))
            }
            None => self.carrier(expr.ty, &constraint),
        };
        self.add_input(constraint, value, expr.ty, carrier, operands);
    }

    /// The input that a `+` stands for.
    fn implied_input(&mut self, asm: &Asm, number: usize, expr: ExprId, output: &Output, operands: &mut Operands) {
        if let Some(place) = output.memory {
            self.add_memory("m".into(), place, output.ty, false, operands);
        } else if is_matched(asm, number) {
            // An explicit input takes this one's place. It keeps its number, which those of labels follow.
            let zero = self.code.int(ir::Type::I32, 0);
            operands.numbered.push(operand("i".into(), ir::Type::I32, Some(zero)));
        } else {
            let load = |this: &mut Self| this.load(output.place, output.ty);
            let value = match self.register_variable(expr) {
                Some((local, _)) => self.read_once(local, operands, load),
                None => load(self),
            };
            self.add_input(number.to_string(), value, output.ty, output.carrier, operands);
        }
    }

    fn read_once(&mut self, local: LocalId, operands: &mut Operands, read: impl FnOnce(&mut Self) -> Rvalue) -> Rvalue {
        let known = operands.variables.iter().find(|it| it.0 == local).map(|it| it.1);
        let value = known.unwrap_or_else(|| read(self));
        operands.variables.push((local, value));
        value
    }

    fn add_input(&mut self, constraint: String, value: Rvalue, ty: Type, carrier: Carrier, operands: &mut Operands) {
        match carrier {
            Carrier::Value(scalar) => {
                let value = self.carried(value, ty, scalar);
                operands.numbered.push(operand(constraint, scalar, Some(value)));
            }
            Carrier::Pair => {
                let place = self.in_memory(value, ty);
                let halves = [0, 8].map(|offset| Some(self.load_bytes(place.advanced(offset), ir::Type::I64)));
                self.add_pair(&constraint, halves, operands);
            }
            Carrier::Memory => {
                let place = self.in_memory(value, ty);
                self.add_memory(constraint, place, ty, false, operands);
            }
        }
    }

    fn add_pair(&mut self, constraint: &str, [low, high]: [Option<Value>; 2], operands: &mut Operands) {
        let constraints = (self.assembly().split_pair)(constraint).unwrap_or_else(|name| {
            self.error(format!("the register '{name}' cannot begin a pair"));
            PairConstraints { low: constraint.to_owned(), high: constraint.to_owned() }
        });
        operands.upper_halves.push((operands.numbered.len(), operand(constraints.high, ir::Type::I64, high)));
        operands.numbered.push(operand(constraints.low, ir::Type::I64, low));
    }

    fn add_memory(&mut self, constraint: String, place: Place, ty: Type, is_output: bool, operands: &mut Operands) {
        let is_vector = matches!(self.types.kind(ty), TypeKind::Vector { .. });
        let allowed = self.allowed(&constraint);
        if is_vector && allowed.vector && !allowed.memory {
            self.error(format!("a vector of {} bytes in a register of 'asm' is not supported", self.size(ty)));
        } else if place.bit_field.is_some() {
            self.error("a bit-field cannot be a memory operand of 'asm'");
        }
        let ty = self.register_type(ty).unwrap_or(ir::Type::I8);
        let address = self.address(place);
        operands.numbered.push((ir::AsmOperand { constraint, ty, is_output, in_memory: true }, Some(address)));
    }

    fn store_outputs(&mut self, outputs: &[Output], results: &[Value]) {
        let (named, upper_halves) = results.split_at(outputs.iter().filter(|it| it.carrier != Carrier::Memory).count());
        let mut named = named.iter().copied();
        let mut upper_halves = upper_halves.iter().copied();
        for &Output { place, ty, carrier, memory, is_in_temporary } in outputs {
            let temporary = match (carrier, self.shape(ty)) {
                (Carrier::Memory, _) => memory.filter(|_| is_in_temporary),
                (Carrier::Value(carried), Shape::Scalar(scalar))
                    if carried == scalar || !carried.is_vector() && !scalar.is_vector() =>
                {
                    let value = self.carried(named.next().expect("a result").into(), ty, scalar);
                    self.store_scalar(place, ty, value);
                    None
                }
                _ => {
                    let temporary = self.temporary(ty);
                    self.store_bytes(temporary, named.next().expect("a result"));
                    if carrier == Carrier::Pair {
                        self.store_bytes(temporary.advanced(8), upper_halves.next().expect("an upper half"));
                    }
                    Some(temporary)
                }
            };
            if let Some(temporary) = temporary {
                let value = self.load(temporary, ty);
                self.store(place, ty, value);
            }
        }
    }

    fn assembly(&self) -> &'static Assembly {
        self.options.target.assembly
    }

    fn allowed(&self, constraint: &str) -> Allowed {
        (self.assembly().allowed)(constraint)
    }

    fn carrier(&self, ty: Type, constraint: &str) -> Carrier {
        let allowed = self.allowed(constraint);
        let has_other_register = allowed.general || allowed.vector || allowed.anything;
        let is_memory_only = allowed.memory && !has_other_register && !allowed.extended && !allowed.constant;
        match self.register_type(ty) {
            _ if is_memory_only => Carrier::Memory,
            Some(ir::Type::F32 | ir::Type::F64) if allowed.extended && !has_other_register => {
                Carrier::Value(ir::Type::F80)
            }
            Some(scalar) if scalar.bits() <= 64 => Carrier::Value(scalar),
            Some(ir::Type::I128) if constraint.contains('@') => Carrier::Value(ir::Type::I64),
            Some(ir::Type::F80) if allowed.extended => Carrier::Value(ir::Type::F80),
            Some(scalar) if (scalar.is_vector() || scalar == ir::Type::F128) && allowed.vector => {
                Carrier::Value(scalar)
            }
            _ if allowed.memory || self.types.size(ty) != Some(16) => Carrier::Memory,
            _ if allowed.general => Carrier::Pair,
            _ if allowed.vector => Carrier::Value(ir::Type::I64X2),
            // Only a constant is left, and an immediate has 64 bits.
            Some(ir::Type::I128) => Carrier::Value(ir::Type::I64),
            scalar => scalar.map_or(Carrier::Memory, Carrier::Value),
        }
    }

    /// The type of a value that holds the whole object, if there is one.
    fn register_type(&self, ty: Type) -> Option<ir::Type> {
        match (self.shape(ty), self.types.size(ty)) {
            (Shape::Scalar(scalar), size) if !scalar.is_vector() || size == Some(16) => Some(scalar),
            (Shape::Scalar(_) | Shape::Memory | Shape::Complex(_), Some(size @ (1 | 2 | 4 | 8))) => {
                Some(integer_of_size(size))
            }
            _ => None,
        }
    }

    /// The value as this type: converted if both are floats or both integers, and otherwise by its bytes.
    fn carried(&mut self, value: Rvalue, ty: Type, scalar: ir::Type) -> Value {
        match value {
            Rvalue::Scalar(value) if self.code.ty(value) == scalar => value,
            Rvalue::Scalar(value) if self.code.ty(value).is_vector() && self.code.ty(value).bits() == scalar.bits() => {
                self.code.reinterpret(scalar, value)
            }
            Rvalue::Scalar(value) if scalar.is_float() => self.code.convert(ir::Op::FConvert, scalar, value),
            Rvalue::Scalar(value) if scalar.is_int() => self.code.resize(value, scalar, false),
            _ => {
                let place = self.in_memory(value, ty);
                self.load_bytes(place, scalar)
            }
        }
    }

    /// Without `=` and `+`. A register variable's register takes the place of letters that allow it; for others the
    /// value is moved.
    fn constraint(&self, operand: &AsmOperand) -> String {
        let text = &operand.constraint;
        let Some((local, register)) = self.register_variable(operand.expr) else { return text.replace(['=', '+'], "") };
        // Nothing needs putting in the frame pointer that was just read from it.
        let is_frame = register == self.assembly().frame_pointer && self.mirrors_register(local);
        if is_frame
            || text.contains('@')
            || matched_outputs(text).next().is_some()
            || !(self.assembly().satisfies)(register, text)
        {
            return text.replace(['=', '+'], "");
        }
        let early = if text.contains('&') { "&" } else { "" };
        format!("{early}{{{}}}", (self.assembly().register_name)(register))
    }

    fn register_variable(&self, id: ExprId) -> Option<(LocalId, Register)> {
        let is_pointer = |id: ExprId| self.types.class(self.body[id].ty) == Class::Pointer;
        match self.body[id].kind {
            ExprKind::Load(place) => self.register_variable(place),
            ExprKind::Convert(value) if is_pointer(id) && is_pointer(value) => self.register_variable(value),
            ExprKind::Local(local) => Some((local, self.body[local].register?)),
            _ => None,
        }
    }

    /// Whether the variable stands for whatever its register holds, since the program never gives it a value.
    fn mirrors_register(&self, local: LocalId) -> bool {
        let variable = &self.body[local];
        !variable.flags.contains(LocalFlags::ASSIGNED) || variable.register == Some(self.assembly().stack_pointer)
    }

    /// Before a read of a register variable. Says whether it mirrors its register.
    #[cold]
    pub(super) fn refresh_register_variable(&mut self, local: LocalId) -> bool {
        let mirrors = self.mirrors_register(local);
        if mirrors
            && !self.copy_from_register(local, false)
            && let Some(register) = self.body[local].register
        {
            let name = (self.assembly().register_name)(register);
            self.error(format!("reading the register '{name}' through this variable is not supported"));
        }
        mirrors
    }

    /// Gives a register variable what its register holds, if that can be done. A `pure` copy is dropped when unused.
    #[cold]
    pub(super) fn copy_from_register(&mut self, local: LocalId, pure: bool) -> bool {
        let Some(register) = self.body[local].register else { return false };
        let Some(scalar) = self.register_type(self.body[local].ty) else { return false };
        let Some(read) = (self.assembly().read_register)(register, scalar) else { return false };
        let operands = vec![operand(read.constraint.into(), scalar, None).0];
        let asm = InlineAsm { template: read.template.into_bytes(), pure, operands, ..InlineAsm::default() };
        let value = self.emit_asm(asm, &[])[0];
        let place = self.local_place(local);
        self.store_bytes(place, value);
        true
    }
}

/// The outputs that a constraint names, in any of its alternatives.
fn matched_outputs(constraint: &str) -> impl Iterator<Item = usize> {
    let letters = constraint.split('{').next().unwrap_or(constraint);
    letters.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// Whether an input asks to be in the same place as this output.
fn is_matched(asm: &Asm, output: usize) -> bool {
    asm.inputs.iter().any(|input| matched_outputs(&input.constraint).any(|number| number == output))
}

/// The constraint of an upper half, which matches the upper half of an output. Without one it is free.
fn renumbered(constraint: &str, upper_number: impl Fn(usize) -> Option<usize>) -> String {
    let alternative = |text: &str| match matched_outputs(text).next() {
        Some(output) => upper_number(output).map_or("r".into(), |number| number.to_string()),
        None => text.to_owned(),
    };
    constraint.split(',').map(alternative).collect::<Vec<String>>().join(",")
}

/// The template of an `asm goto`, whose labels are numbered from `first_label`. The stubs write to operand `output`.
fn with_stubs(assembly: &Assembly, asm: &Asm, first_label: usize, output: usize) -> Vec<u8> {
    let mut text = Vec::new();
    let mut rest = &asm.template[..];
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..percent]);
        rest = &rest[percent..];
        let (number, length) = operand_reference(rest);
        match number.and_then(|number| number.checked_sub(first_label)) {
            Some(label) if label < asm.labels.len() => _ = write!(text, ".Lgoto%=_{}", label + 1),
            // A number beyond the labels must not reach the operands that come after them here.
            Some(_) => _ = write!(text, "%{}", output + 1),
            None => text.extend(&rest[..length]),
        }
        rest = &rest[length..];
    }
    text.extend(rest);
    // Falling out of the template is stub 0.
    for stub in 0..=asm.labels.len() {
        _ = write!(text, "\n.Lgoto%=_{stub}:\n\t{}", (assembly.set_and_jump)(output, stub, ".Lgoto%=_end"));
    }
    text.extend(b"\n.Lgoto%=_end:");
    text
}

/// The operand that the `%` at the start of `text` names, if any, and the length of that sequence.
fn operand_reference(text: &[u8]) -> (Option<usize>, usize) {
    let start = match text.get(1) {
        Some(b'%') => return (None, 2),
        Some(letter) if letter.is_ascii_alphabetic() => 2,
        _ => 1,
    };
    let end = start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    (String::from_utf8_lossy(&text[start..end]).parse().ok(), end)
}
