//! The operands of an extended `asm`, once their expressions have been evaluated.
//!
//! An operand is a value wherever a register could hold it; the back end may still pass it through memory. Sixteen
//! bytes in general registers are two operands, of which the upper comes after all that the template can name.

use weft_ir::{self as ir, AsmOperand, Value};
use weft_target::{Allowed, PairConstraints};

use super::emitter::Emitter;
use crate::lower::source::Source;
use crate::lower::value::{Place, Rvalue, Shape, integer_of_size};
use crate::types::Type;

/// How an operand reaches the statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Value(ir::Type),
    Pair,
    Memory,
}

#[derive(Clone, Copy)]
struct Output {
    place: Place,
    ty: Type,
    carrier: Carrier,
    /// For one in memory: where the statement has it, if not in its place. An input is put there first.
    temporary: Option<Place>,
}

impl Output {
    /// Where the statement has it, if that is in memory.
    fn memory(&self) -> Option<Place> {
        if self.carrier == Carrier::Memory { Some(self.temporary.unwrap_or(self.place)) } else { None }
    }
}

struct Operand {
    described: AsmOperand,
    /// Its value or its address, unless it is a result.
    input: Option<Value>,
}

impl Operand {
    fn new(constraint: String, ty: ir::Type, input: Option<Value>) -> Operand {
        Operand { described: AsmOperand { constraint, ty, is_output: input.is_none(), in_memory: false }, input }
    }
}

struct UpperHalf {
    lower_number: usize,
    operand: Operand,
}

/// They are added in the order in which the template numbers them, so the outputs come first.
#[derive(Default)]
pub struct Operands {
    numbered: Vec<Operand>,
    upper_halves: Vec<UpperHalf>,
    outputs: Vec<Output>,
}

impl Operands {
    /// Those that the template can name.
    pub fn count(&self) -> usize {
        self.numbered.len()
    }

    /// `is_matched` if an input asks to be in the same place.
    pub fn add_output(&mut self, emit: &mut Emitter<'_>, constraint: String, place: Place, ty: Type, is_matched: bool) {
        let carrier = carrier(&emit.source, ty, &constraint);
        let needs_temporary = carrier == Carrier::Memory && is_matched && allowed(&emit.source, &constraint).general;
        let temporary = if needs_temporary { Some(emit.temporary(ty)) } else { None };
        self.outputs.push(Output { place, ty, carrier, temporary });

        match carrier {
            Carrier::Value(scalar) => self.numbered.push(Operand::new(constraint, scalar, None)),
            Carrier::Pair => self.add_pair(emit, &constraint, [None; 2]),
            Carrier::Memory => {
                let mut operand = in_memory(emit, constraint, temporary.unwrap_or(place), ty);
                operand.described.is_output = true;
                self.numbered.push(operand);
            }
        }
    }

    pub fn add_memory_input(&mut self, emit: &mut Emitter<'_>, constraint: String, place: Place, ty: Type) {
        self.numbered.push(in_memory(emit, constraint, place, ty));
    }

    pub fn add_input(&mut self, emit: &mut Emitter<'_>, constraint: String, value: Rvalue, ty: Type) {
        let matched = matched_outputs(&constraint).next().filter(|&number| number < self.outputs.len());
        let Some(number) = matched else {
            let carrier = carrier(&emit.source, ty, &constraint);
            return self.add_carried(emit, constraint, value, ty, carrier);
        };

        let output = self.outputs[number];
        if let Some(place) = output.memory() {
            // Without a temporary the output allows only memory, and the input must be the same object.
            if output.temporary.is_some() && emit.types.size(ty) <= emit.types.size(output.ty) {
                emit.store(place, ty, value);
            }
            return self.add_memory_input(emit, constraint, place, ty);
        }

        let letters = &self.numbered[number].described.constraint;
        let carrier = carrier(&emit.source, ty, &format!("{letters},{constraint}"));
        self.add_carried(emit, constraint, value, ty, carrier);
    }

    /// Adds the input that the `+` of an output stands for. `read` gives what a place of some type holds.
    pub fn add_implied_input<'a>(
        &mut self,
        emit: &mut Emitter<'a>,
        number: usize,
        is_matched: bool,
        read: impl FnOnce(&mut Emitter<'a>, Place, Type) -> Rvalue,
    ) {
        let output = self.outputs[number];
        if let Some(place) = output.memory() {
            self.add_memory_input(emit, "m".into(), place, output.ty);
        } else if is_matched {
            // An explicit input takes this one's place. It keeps its number, which those of labels follow.
            let zero = emit.code.int(ir::Type::I32, 0);
            self.numbered.push(Operand::new("i".into(), ir::Type::I32, Some(zero)));
        } else {
            let value = read(emit, output.place, output.ty);
            self.add_carried(emit, number.to_string(), value, output.ty, output.carrier);
        }
    }

    fn add_carried(&mut self, emit: &mut Emitter<'_>, constraint: String, value: Rvalue, ty: Type, carrier: Carrier) {
        match carrier {
            Carrier::Value(scalar) => {
                let value = carried(emit, value, ty, scalar);
                self.numbered.push(Operand::new(constraint, scalar, Some(value)));
            }
            Carrier::Pair => {
                let place = emit.in_memory(value, ty);
                let halves = [0, 8].map(|offset| Some(emit.load_bytes(place.advanced(offset), ir::Type::I64)));
                self.add_pair(emit, &constraint, halves);
            }
            Carrier::Memory => {
                let place = emit.in_memory(value, ty);
                self.add_memory_input(emit, constraint, place, ty);
            }
        }
    }

    fn add_pair(&mut self, emit: &mut Emitter<'_>, constraint: &str, [low, high]: [Option<Value>; 2]) {
        let constraints = (emit.source.options.target.assembly.split_pair)(constraint).unwrap_or_else(|name| {
            emit.error(format!("the register '{name}' cannot begin a pair"));
            PairConstraints { low: constraint.to_owned(), high: constraint.to_owned() }
        });
        let operand = Operand::new(constraints.high, ir::Type::I64, high);
        self.upper_halves.push(UpperHalf { lower_number: self.numbered.len(), operand });
        self.numbered.push(Operand::new(constraints.low, ir::Type::I64, low));
    }

    /// All of them as the IR wants them, with the values of those that are no results.
    pub fn describe(&self) -> (Vec<AsmOperand>, Vec<Value>) {
        let mut described: Vec<AsmOperand> = self.numbered.iter().map(|operand| operand.described.clone()).collect();
        for half in &self.upper_halves {
            let constraint = self.upper_constraint(&half.operand.described.constraint);
            described.push(AsmOperand { constraint, ..half.operand.described });
        }

        let all = self.numbered.iter().chain(self.upper_halves.iter().map(|half| &half.operand));
        (described, all.filter_map(|operand| operand.input).collect())
    }

    /// Where a lower half matches an output, the upper half matches that output's upper half. Without one it is free.
    fn upper_constraint(&self, constraint: &str) -> String {
        let alternative = |text: &str| {
            let Some(output) = matched_outputs(text).next() else { return text.to_owned() };
            match self.upper_halves.iter().position(|half| half.lower_number == output) {
                Some(position) => (self.numbered.len() + position).to_string(),
                None => "r".to_owned(),
            }
        };
        constraint.split(',').map(alternative).collect::<Vec<String>>().join(",")
    }

    /// After the statement, which has given these results.
    pub fn store_outputs(&self, emit: &mut Emitter<'_>, results: &[Value]) {
        let named_count = self.outputs.iter().filter(|output| output.carrier != Carrier::Memory).count();
        let mut named = results[..named_count].iter().copied();
        let mut upper_halves = results[named_count..].iter().copied();

        for &Output { place, ty, carrier, temporary } in &self.outputs {
            let temporary = match (carrier, emit.source.shape(ty)) {
                (Carrier::Memory, _) => temporary,
                (Carrier::Value(result), Shape::Scalar(scalar))
                    if result == scalar || !result.is_vector() && !scalar.is_vector() =>
                {
                    let value = carried(emit, named.next().expect("a result").into(), ty, scalar);
                    emit.store_scalar(place, ty, value);
                    None
                }
                _ => {
                    let bytes = emit.temporary(ty);
                    emit.store_bytes(bytes, named.next().expect("a result"));
                    if carrier == Carrier::Pair {
                        emit.store_bytes(bytes.advanced(8), upper_halves.next().expect("an upper half"));
                    }
                    Some(bytes)
                }
            };
            if let Some(temporary) = temporary {
                let value = emit.load(temporary, ty);
                emit.store(place, ty, value);
            }
        }
    }
}

/// An input that is an object.
fn in_memory(emit: &mut Emitter<'_>, constraint: String, place: Place, ty: Type) -> Operand {
    let allowed = allowed(&emit.source, &constraint);
    if emit.source.is_vector(ty) && allowed.vector && !allowed.memory {
        emit.error(format!("a vector of {} bytes in a register of 'asm' is not supported", emit.source.size(ty)));
    } else if place.bit_field.is_some() {
        emit.error("a bit-field cannot be a memory operand of 'asm'");
    }

    let ty = register_type(&emit.source, ty).unwrap_or(ir::Type::I8);
    Operand {
        described: AsmOperand { constraint, ty, is_output: false, in_memory: true },
        input: Some(emit.pointer_for_access(place)),
    }
}

fn allowed(source: &Source<'_>, constraint: &str) -> Allowed {
    (source.options.target.assembly.allowed)(constraint)
}

fn carrier(source: &Source<'_>, ty: Type, constraint: &str) -> Carrier {
    let allowed = allowed(source, constraint);
    let has_other_register = allowed.general || allowed.vector || allowed.anything;
    if allowed.memory && !has_other_register && !allowed.extended && !allowed.constant {
        return Carrier::Memory;
    }

    match register_type(source, ty) {
        Some(ir::Type::F32 | ir::Type::F64) if allowed.extended && !has_other_register => Carrier::Value(ir::Type::F80),
        Some(scalar) if scalar.bits() <= 64 => Carrier::Value(scalar),
        Some(ir::Type::I128) if constraint.contains('@') => Carrier::Value(ir::Type::I64),
        Some(ir::Type::F80) if allowed.extended => Carrier::Value(ir::Type::F80),
        Some(scalar) if allowed.memory && scalar.bytes() > vector_register_bytes(source) => Carrier::Memory,
        Some(scalar) if (scalar.is_vector() || scalar == ir::Type::F128) && allowed.vector => Carrier::Value(scalar),
        _ if allowed.memory || source.types.size(ty) != Some(16) => Carrier::Memory,
        _ if allowed.general => Carrier::Pair,
        _ if allowed.vector => Carrier::Value(ir::Type::I64X2),
        // Only a constant is left, and an immediate has 64 bits.
        Some(ir::Type::I128) => Carrier::Value(ir::Type::I64),
        Some(scalar) => Carrier::Value(scalar),
        None => Carrier::Memory,
    }
}

fn vector_register_bytes(source: &Source<'_>) -> u32 {
    (source.options.target.vectors.register_bytes)(source.options.features)
}

/// The type of a value that holds the whole object, if there is one.
pub fn register_type(source: &Source<'_>, ty: Type) -> Option<ir::Type> {
    match (source.shape(ty), source.types.size(ty)) {
        (Shape::Scalar(scalar), size) if !scalar.is_vector() || matches!(size, Some(16 | 32 | 64)) => Some(scalar),
        (Shape::Scalar(_) | Shape::Memory | Shape::Complex(_), Some(size @ (1 | 2 | 4 | 8))) => {
            Some(integer_of_size(size))
        }
        _ => None,
    }
}

/// The value as this type: converted if both are floats or both integers, and otherwise by its bytes.
fn carried(emit: &mut Emitter<'_>, value: Rvalue, ty: Type, scalar: ir::Type) -> Value {
    if let Rvalue::Scalar(value) = value {
        let own = emit.code.ty(value);
        if own == scalar || own.is_vector() && own.bits() == scalar.bits() {
            return emit.code.reinterpret(scalar, value);
        } else if scalar.is_float() {
            return emit.code.convert(ir::Op::FConvert, scalar, value);
        } else if scalar.is_int() {
            return emit.code.resize(value, scalar, false);
        }
    }
    let place = emit.in_memory(value, ty);
    emit.load_bytes(place, scalar)
}

/// The outputs that a constraint names, in any of its alternatives.
pub fn matched_outputs(constraint: &str) -> impl Iterator<Item = usize> {
    let letters = constraint.split('{').next().unwrap_or(constraint);
    letters.split(|character: char| !character.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}
