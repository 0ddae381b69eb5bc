//! Turns a use of an intrinsic into instructions: those of its formula if that holds, and else one that names it.
//!
//! ```text
//! and_not(a, b)             %not = xor %a, i32x4 <-1>
//!                           %result = and %not, %b
//!
//! shift_left(a, 3)          %result = shl %a, i32x4 <3>
//! shift_left(a, count)      %result = intrinsic shift_left(%a, %count)
//! ```
//!
//! The front end comes here first, and the optimizer again when an immediate has become constant.

use smallvec::SmallVec;
use weft_ops::{Op, Type};
use weft_target::intrinsics::{Intrinsic, Operation, Pattern, Term};

use crate::builder::Builder;
use crate::entities::Value;
use crate::eval::evaluate;
use crate::flags::{Access, Promises};
use crate::function::Instruction;

type Values = SmallVec<[Value; 4]>;

impl Builder<'_> {
    /// The arguments have the types of the row's parameters. The result means nothing if the row gives none.
    pub fn use_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        let Some(formula) = self.formula_for(intrinsic, arguments) else {
            return self.emit(Instruction::intrinsic(intrinsic), arguments);
        };

        let result = intrinsic.result().ir_type();
        let mut expansion = Expansion { builder: self, arguments, result };
        let computed = expansion.term(formula);
        if result == Type::VOID { expansion.natural(computed) } else { expansion.as_type(computed, result) }
    }
}

/// What a term has given. A number waits to learn its type from its use.
#[derive(Clone, Copy)]
enum Operand {
    Value(Value),
    Number(i32),
}

/// One row's formula on its way to instructions.
struct Expansion<'a, 'f> {
    builder: &'a mut Builder<'f>,
    arguments: &'a [Value],
    /// The type that the row gives.
    result: Type,
}

impl Expansion<'_, '_> {
    fn term(&mut self, term: Term) -> Operand {
        match term {
            Term::Parameter(index) => Operand::Value(self.arguments[usize::from(index)]),
            Term::Number(number) => Operand::Number(number),
            Term::Apply { operation, from, to, arguments } => {
                let terms = self.builder.target.intrinsics.terms(arguments);
                let operands: SmallVec<[Operand; 4]> = terms.iter().map(|&term| self.term(term)).collect();
                Operand::Value(self.apply(operation, from, to, &operands))
            }
        }
    }

    fn apply(&mut self, operation: Operation, lane: Type, result_lane: Type, operands: &[Operand]) -> Value {
        match operation {
            Operation::Neutral(op) if op.is_conversion() => {
                let ty = self.result_in(result_lane);
                let source = self.as_type(operands[0], ty.with_lane(lane.lane()));
                self.builder.convert(op, ty, source)
            }
            Operation::Neutral(op) => self.neutral(op, lane, operands),
            Operation::Row(id) => {
                let callee = self.builder.target.intrinsics.get(id);
                let types = callee.parameters().iter().map(|parameter| parameter.ty.ir_type());
                let arguments: Values = operands.iter().zip(types).map(|(&it, ty)| self.as_type(it, ty)).collect();
                self.builder.use_intrinsic(callee, &arguments)
            }
            Operation::Shuffle(pattern) => self.shuffle(pattern, lane, operands),
            Operation::Lanes => {
                let scalars: Values = operands.iter().map(|&operand| self.as_type(operand, lane.lane())).collect();
                self.builder.vector_of(self.result_in(lane), &scalars)
            }
            Operation::AlignedLoad => {
                let pointer = self.as_type(operands[0], Type::PTR);
                let ty = if lane == Type::VOID { self.result } else { lane };
                self.builder.emit(Instruction::aligned_load(ty), &[pointer])
            }
            Operation::Then => self.natural(operands[1]),
            Operation::Reduce(op) => {
                let vector = self.in_lanes(lane, operands)[0];
                self.builder.reduce(op, vector)
            }
            Operation::Part => {
                let whole = self.in_lanes(lane.lane(), &operands[..1])[0];
                let first = self.first_lane_of_part(whole, lane, operands[1]);
                self.builder.subvector(whole, first, lane.lane_count())
            }
            Operation::WithPart => self.with_part(lane, operands),
            Operation::Concatenate => {
                let halves = self.in_lanes(lane, operands);
                self.builder.concatenate(halves[0], halves[1])
            }
            Operation::Repeat => {
                let part = self.as_type(operands[0], lane);
                let count = self.result_in(lane.lane()).lane_count();
                self.builder.swizzle(part, (0..count).map(|index| index % lane.lane_count()))
            }
            Operation::Widen => {
                let part = self.in_lanes(lane, operands)[0];
                self.widened(part, self.result)
            }
        }
    }

    /// The type itself if it is a vector, and else the vector of such lanes that is as large as the row's result.
    fn result_in(&self, lane: Type) -> Type {
        if lane.is_vector() { lane } else { self.result.divided_into(lane) }
    }

    fn first_lane_of_part(&self, whole: Value, part: Type, number: Operand) -> u32 {
        self.immediate(number).wrapping_mul(part.lane_count()) % self.builder.ty(whole).lane_count()
    }

    fn with_part(&mut self, part_type: Type, operands: &[Operand]) -> Value {
        let whole = self.in_lanes(part_type.lane(), &operands[..1])[0];
        let part = self.as_type(operands[1], part_type);
        let first = self.first_lane_of_part(whole, part_type, operands[2]);
        let replaced = first..first + part_type.lane_count();

        let ty = self.builder.ty(whole);
        let source_of = |index| if replaced.contains(&index) { ty.lane_count() + index - first } else { index };
        let indices: Vec<u16> = (0..ty.lane_count()).map(|index| source_of(index) as u16).collect();
        let widened = self.widened(part, ty);
        self.builder.shuffle(whole, widened, &indices)
    }

    /// The vector, followed by unspecified lanes up to the size of `ty`.
    fn widened(&mut self, mut vector: Value, ty: Type) -> Value {
        while self.builder.ty(vector).bits() < ty.bits() {
            let unspecified = self.builder.func.undef(self.builder.ty(vector));
            vector = self.builder.concatenate(vector, unspecified);
        }
        vector
    }

    fn neutral(&mut self, op: Op, lane: Type, operands: &[Operand]) -> Value {
        match op {
            Op::Load => {
                let ty = if lane == Type::VOID { self.result } else { lane };
                let pointer = self.as_type(operands[0], Type::PTR);
                self.builder.load(ty, pointer, 0, Access::PLAIN)
            }
            Op::Store => {
                let pointer = self.as_type(operands[0], Type::PTR);
                let stored =
                    if lane == Type::VOID { self.natural(operands[1]) } else { self.as_type(operands[1], lane) };
                self.builder.store(pointer, 0, stored, Access::PLAIN)
            }
            Op::PtrAdd => {
                let pointer = self.as_type(operands[0], Type::PTR);
                let offset = self.as_type(operands[1], Type::I64);
                self.builder.binary(op, pointer, offset)
            }
            Op::Splat => {
                let scalar = self.as_type(operands[0], lane.lane());
                self.builder.splat(self.result_in(lane), scalar)
            }
            Op::Extract => {
                let vector = self.in_lanes(lane, &operands[..1])[0];
                let index = self.immediate(operands[1]);
                self.builder.extract(vector, index)
            }
            Op::Insert => {
                let vector = self.in_lanes(lane, &operands[..1])[0];
                let scalar = self.as_type(operands[1], lane.lane());
                let index = self.immediate(operands[2]);
                self.builder.insert_lane(vector, scalar, index)
            }
            _ => {
                let values = self.in_lanes(lane, operands);
                self.arithmetic(op, &values)
            }
        }
    }

    fn arithmetic(&mut self, op: Op, values: &[Value]) -> Value {
        match op {
            Op::SumProducts => self.builder.sum_products(values[0], values[1]),
            Op::SumDistances => self.builder.sum_distances(values[0], values[1]),
            Op::Blend => {
                let mask_type = self.builder.ty(values[0]).with_integer_lanes();
                let mask = self.builder.reinterpret(mask_type, values[0]);
                self.builder.blend(mask, values[1], values[2])
            }
            Op::Permute => {
                let indices_type = self.builder.ty(values[2]).with_integer_lanes();
                let indices = self.builder.reinterpret(indices_type, values[2]);
                self.builder.permute(values[0], values[1], indices)
            }
            Op::FLt | Op::FLe => self.builder.arithmetic(op, Promises::SIGNALS, values),
            _ if let Some(constant) = self.computed_immediate(op, values) => constant,
            _ => self.builder.arithmetic(op, Promises::empty(), values),
        }
    }

    /// A formula may take an immediate apart for the rows that it calls, and they need constants without the optimizer.
    fn computed_immediate(&mut self, op: Op, values: &[Value]) -> Option<Value> {
        let ty = self.builder.ty(values[0]);
        if !matches!(op, Op::And | Op::Or | Op::Shl | Op::LShr) || ty != Type::I32 {
            return None;
        }
        let operands = [self.builder.as_bits(values[0])?, self.builder.as_bits(values[1])?];
        let bits = evaluate(Instruction::for_types(op, ty, ty), ty, &operands).value()?;
        Some(self.builder.func.constant(ty, bits))
    }

    fn shuffle(&mut self, pattern: Pattern, unit: Type, operands: &[Operand]) -> Value {
        let sources = self.in_lanes(unit.lane(), &operands[..2]);
        let ty = self.builder.ty(sources[0]);
        let immediate = operands.get(2).map_or(0, |&operand| self.immediate(operand));

        let indices = self.builder.target.intrinsics.shuffle_indices(pattern, ty, unit, immediate);
        self.builder.shuffle(sources[0], sources[1], &indices)
    }

    fn immediate(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Number(number) => number as u32,
            Operand::Value(value) => self.builder.as_bits(value).expect("a formula waits for its immediates") as u32,
        }
    }

    /// The operands in one type: vectors of `lane` if the first that is no number is a vector, and else `lane` itself.
    fn in_lanes(&mut self, lane: Type, operands: &[Operand]) -> Values {
        let first_type = operands.iter().find_map(|&operand| match operand {
            Operand::Value(value) => Some(self.builder.ty(value)),
            Operand::Number(_) => None,
        });
        let ty = match first_type {
            Some(ty) if ty.is_vector() && !lane.is_vector() => ty.divided_into(lane),
            _ => lane,
        };
        operands.iter().map(|&operand| self.as_type(operand, ty)).collect()
    }

    fn natural(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Number(_) => self.as_type(operand, Type::I32),
        }
    }

    fn as_type(&mut self, operand: Operand, ty: Type) -> Value {
        match operand {
            Operand::Number(number) => self.builder.splat_constant(ty, number as u128),
            Operand::Value(value) => self.low_bits_as(value, ty),
        }
    }

    /// The low bits of the value, padded with zeros if `to` is larger.
    fn low_bits_as(&mut self, value: Value, to: Type) -> Value {
        let builder = &mut *self.builder;
        let from = builder.ty(value);
        if from.bits() == to.bits() {
            return builder.reinterpret(to, value);
        }

        match (from.is_vector(), to.is_vector()) {
            (false, false) => builder.resize(Op::ZExt, to, value),
            (true, false) => {
                let lanes = builder.divide_into(to, value);
                builder.extract(lanes, 0)
            }
            (false, true) => {
                let zeros = builder.zero(to.divided_into(from));
                let padded = builder.insert_lane(zeros, value, 0);
                builder.reinterpret(to, padded)
            }
            (true, true) if from.bits() > to.bits() => {
                let lanes = builder.divide_into(to.lane(), value);
                builder.subvector(lanes, 0, to.lane_count())
            }
            (true, true) => {
                let zeros = builder.zero(from);
                let count = from.lane_count() as u16;
                let lanes = 0..to.divided_into(from.lane()).lane_count() as u16;
                let indices: Vec<u16> =
                    lanes.map(|lane| if lane < count { lane } else { count + lane % count }).collect();
                let padded = builder.shuffle(value, zeros, &indices);
                builder.reinterpret(to, padded)
            }
        }
    }
}
