//! Random vectors of any shape: made from scalars or loaded, worked on, and stored over scalars.

use weft_ir::{Access, Instruction, Lanes, Op, Promises, SlotData, Type, Value};
use weft_target::intrinsics::{Intrinsic, ParameterKind};

use super::body::{Body, SAFE_INDEXES};

const INTEGER_LANES: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const SIZES: [u32; 10] = [2, 4, 8, 16, 16, 16, 32, 32, 64, 256];
const UNARY: [Op; 4] = [Op::Abs, Op::Clz, Op::Ctz, Op::Popcount];
const SHIFTS: [Op; 5] = [Op::Shl, Op::LShr, Op::AShr, Op::RotL, Op::RotR];
const ASSOCIATIVE: [Op; 9] = [Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax];
const OTHERS: [Op; 14] = {
    use Op::*;
    [Sub, SMulHigh, UMulHigh, SAddSat, UAddSat, SSubSat, USubSat, UAverage, Eq, Ne, SLt, SLe, ULt, ULe]
};
const ON_FLOATS: [Op; 9] = {
    use Op::*;
    [FAdd, FSub, FMul, FCopySign, FEq, FNe, FLt, FLe, FUnordered]
};

impl Body<'_> {
    /// The first vector lives across other statements.
    pub fn vectors(&mut self) {
        let lane = self.pick(&INTEGER_LANES);
        let ty = Type::vector(lane, (self.pick(&SIZES) / lane.bytes()).max(1));
        let first = self.vector(ty, 3);
        self.statements();

        let condition = self.condition();
        let other = self.vector(ty, 1);
        let result =
            if self.chance(25) { self.at().select(condition, first, other) } else { self.combine(first, other) };
        self.use_vector(result);
    }

    fn use_vector(&mut self, vector: Value) {
        let ty = self.func.ty(vector);
        if let Some((pointer, offset)) = self.vector_place(ty, true) {
            if self.chance(75) {
                self.at().store(pointer, offset, vector, Access::PLAIN);
            } else {
                let mask = self.vector(ty, 1);
                self.at().masked_store(pointer, vector, mask, Access::PLAIN);
            }
            return;
        }

        let scalar = if ty.lane_count() <= 64 && self.chance(15) {
            self.at().sign_bits(vector)
        } else if self.chance(60) {
            let op = if self.chance(50) { Op::Add } else { self.pick(&ASSOCIATIVE) };
            self.at().reduce(op, vector)
        } else {
            let part = self.lane_within(ty);
            let offset = self.offset_of_part(ty, part);
            let slot = self.slot_holding(vector);
            self.at().load(part, slot, offset, Access::PLAIN)
        };
        self.keep(scalar);
    }

    fn slot_holding(&mut self, vector: Value) -> Value {
        let slot = self.func.slots.push(SlotData::new(self.func.ty(vector).bytes().into(), 16));
        let address = self.func.slot_address(slot, 0);
        self.at().store(address, 0, vector, Access::PLAIN);
        address
    }

    /// A type of lanes that this vector can be divided into.
    fn lane_within(&mut self, ty: Type) -> Type {
        let lane = self.pick(&INTEGER_LANES);
        if lane.bytes() <= ty.bytes() { lane } else { ty.lane() }
    }

    fn offset_of_part(&mut self, ty: Type, part: Type) -> i32 {
        (self.random.u32(..ty.bytes() / part.bytes()) * part.bytes()) as i32
    }

    /// A vector of integers.
    fn vector(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 {
            return self.fresh_vector(ty);
        }
        let depth = depth - 1;
        match self.random.u32(..18) {
            0..6 => {
                let [left, right] = [(); 2].map(|()| self.vector(ty, depth));
                self.combine(left, right)
            }
            6 => {
                let op = if ty.lane() != Type::I8 && self.chance(40) { Op::ByteSwap } else { self.pick(&UNARY) };
                let operand = self.vector(ty, depth);
                self.at().unary(op, operand)
            }
            7 => {
                let [first, second, third] = [(); 3].map(|()| self.vector(ty, depth));
                if self.chance(70) {
                    self.at().blend(first, second, third)
                } else {
                    self.at().permute(first, second, third)
                }
            }
            8..11 => self.shuffled(ty, depth),
            11 => {
                let source = Type::try_vector(self.pick(&INTEGER_LANES), ty.lane_count()).unwrap_or(ty);
                let extension = self.pick(&[Op::ZExt, Op::SExt]);
                let operand = self.vector(source, depth);
                self.at().resize(extension, ty, operand)
            }
            12 => self.regrouped(ty, depth),
            13 => self.with_part_replaced(ty, depth),
            14 => self.by_way_of_floats(ty, depth),
            15 | 16 if let Some(intrinsic) = self.intrinsic_for(ty) => self.intrinsic(intrinsic, ty, depth),
            _ => self.fresh_vector(ty),
        }
    }

    /// One of the target's pure instructions on integers that gives a vector of this size.
    fn intrinsic_for(&mut self, ty: Type) -> Option<Intrinsic> {
        let is_fit = |intrinsic: &Intrinsic| {
            let result = intrinsic.result().ir_type();
            intrinsic.instruction().is_some()
                && intrinsic.features().is_baseline()
                && result.is_vector()
                && result.bytes() == ty.bytes()
                && intrinsic.parameters().iter().all(|parameter| parameter.ty.ir_type().lane().is_int())
        };
        let candidates: Vec<Intrinsic> = self.func.target.intrinsics.all().filter(is_fit).collect();
        self.random.choice(candidates)
    }

    /// It is written as an instruction even where its formula holds, which leaves that step to the optimizer.
    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, depth: u32) -> Value {
        let mut arguments = Vec::new();
        for parameter in intrinsic.parameters() {
            let parameter_type = parameter.ty.ir_type();
            arguments.push(match parameter.kind {
                _ if parameter_type.is_vector() => self.vector(parameter_type, depth),
                ParameterKind::Immediate { limit } | ParameterKind::Count { limit } => {
                    let number = self.random.u16(..limit.min(20));
                    self.func.int(parameter_type, number.into())
                }
                ParameterKind::AnyImmediate => {
                    let number = self.random.u8(..);
                    self.func.int(parameter_type, number.into())
                }
                ParameterKind::OneOf { numbers } => self.func.int(parameter_type, numbers.ilog2().into()),
                ParameterKind::Variable => self.expression(parameter_type, 1),
            });
        }

        let result = self.at().emit(Instruction::intrinsic(intrinsic), &arguments);
        self.at().reinterpret(ty, result)
    }

    fn fresh_vector(&mut self, ty: Type) -> Value {
        if let Some((pointer, offset)) = self.vector_place(ty, false) {
            if self.chance(80) {
                return self.at().load(ty, pointer, offset, Access::PLAIN);
            }
            let mask = self.fresh_vector(ty);
            return self.at().masked_load(ty, pointer, mask, Access::PLAIN);
        }
        if self.chance(40) {
            let lanes = Lanes::from_fn(ty, |_| self.shared.style.number(self.random, ty.lane()));
            return self.func.constant_of(&lanes);
        }

        let few = [(); 3].map(|()| self.value(ty.lane()));
        if self.chance(30) {
            return self.at().splat(ty, few[0]);
        }
        let scalars: Vec<Value> = (0..ty.lane_count()).map(|_| self.pick(&few)).collect();
        self.at().vector_of(ty, &scalars)
    }

    fn combine(&mut self, left: Value, mut right: Value) -> Value {
        let ty = self.func.ty(left);
        let op = match self.random.u32(..10) {
            0..3 => self.pick(&ASSOCIATIVE),
            3..6 => self.pick(&SHIFTS),
            6..9 => self.pick(&OTHERS),
            _ => self.pick(&[Op::SDiv, Op::UDiv, Op::SRem, Op::URem]),
        };
        if self.chance(30) {
            let bits = self.shared.style.number(self.random, ty.lane());
            right = self.func.splat_constant(ty, bits);
        } else if self.chance(30) {
            let scalar = self.value(ty.lane());
            right = self.at().splat(ty, scalar);
        }
        if matches!(op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) {
            let positive = self.at().with_immediate(Op::LShr, right, 1);
            right = self.at().with_immediate(Op::UMax, positive, 1);
        }
        self.at().binary(op, left, right)
    }

    /// Regular patterns have instructions of their own, so they are drawn more often than chance would have it.
    fn shuffled(&mut self, ty: Type, depth: u32) -> Value {
        let source = Type::vector(ty.lane(), (self.pick(&SIZES) / ty.lane().bytes()).max(1));
        let source = if self.chance(60) { ty } else { source };
        let count = source.lane_count();
        let first = self.vector(source, depth);
        let second = match self.random.u32(..4) {
            0 => first,
            1 => self.func.zero(source),
            _ => self.vector(source, depth),
        };

        let kind = self.random.u32(..8);
        let number = self.random.u32(..2 * count);
        let index_for = |lane: u32| match kind {
            0 => lane + number,
            1 => lane ^ number,
            2 => lane / 2 + lane % 2 * count + number % 2 * count / 2,
            3 => 2 * lane + number % 2,
            4 => number,
            5 => lane + self.random.u32(..2) * count,
            _ => self.random.u32(..2 * count),
        };
        let indices: Vec<u16> = (0..ty.lane_count()).map(index_for).map(|index| (index % (2 * count)) as u16).collect();
        self.at().shuffle(first, second, &indices)
    }

    /// From other lanes of the same size in all.
    fn regrouped(&mut self, ty: Type, depth: u32) -> Value {
        let source = ty.divided_into(self.lane_within(ty));
        let [left, right] = [(); 2].map(|()| self.vector(source, depth));
        let made = match source.lane() {
            Type::I8 if ty.bytes() >= 8 && self.chance(50) => self.at().sum_distances(left, right),
            Type::I16 if ty.bytes() >= 4 && self.chance(50) => self.at().sum_products(left, right),
            _ if ty.bytes() <= 16 && self.chance(30) => self.at().reinterpret(Type::int(ty.bits()), left),
            _ => left,
        };
        self.at().reinterpret(ty, made)
    }

    fn with_part_replaced(&mut self, ty: Type, depth: u32) -> Value {
        let vector = self.vector(ty, depth);
        if self.chance(50) {
            let other = self.vector(ty, depth);
            let [from, to] = [(); 2].map(|()| self.random.u32(..ty.lane_count()));
            let scalar = self.at().extract(other, from);
            return self.at().insert_lane(vector, scalar, to);
        }

        let part = if self.chance(50) {
            let lane = self.lane_within(ty);
            self.value(lane)
        } else {
            self.fresh_vector(Type::vector(ty.lane(), ty.lane_count().div_ceil(2)))
        };
        let offset = self.offset_of_part(ty, self.func.ty(part));
        let slot = self.slot_holding(vector);
        self.at().store(slot, offset, part, Access::PLAIN);
        self.at().load(ty, slot, 0, Access::PLAIN)
    }

    /// The numbers stay finite, and what is converted back fits, so that no bit is unspecified.
    fn by_way_of_floats(&mut self, ty: Type, depth: u32) -> Value {
        let Some(floats) = Type::try_vector(self.pick(&[Type::F32, Type::F64]), ty.lane_count()) else {
            return self.vector(ty, depth);
        };
        let [left, right] = [(); 2].map(|()| {
            let numbers = self.vector(ty, depth);
            let halved = self.at().with_immediate(Op::LShr, numbers, (ty.lane().bits() / 2 + 1).into());
            let op = self.pick(&[Op::SIntToFloat, Op::UIntToFloat]);
            self.at().convert(op, floats, halved)
        });

        let op = self.pick(&ON_FLOATS);
        let signals = matches!(op, Op::FLt | Op::FLe) && self.chance(50);
        let promises = if signals { Promises::SIGNALS } else { Promises::empty() };
        let result = self.at().arithmetic(op, promises, &[left, right]);
        if op.is_test() {
            self.at().resize(Op::SExt, ty, result)
        } else {
            self.at().convert(Op::FloatToSInt, ty, result)
        }
    }

    /// Room for the vector among integers, if the array that is drawn has it.
    fn vector_place(&mut self, ty: Type, for_writing: bool) -> Option<(Value, i32)> {
        let (pointer, element, _) = self.stretch(for_writing);
        let spare = (SAFE_INDEXES * element.bytes()).checked_sub(ty.bytes())?;
        (element.is_int() && self.chance(70)).then(|| (pointer, self.random.u32(..=spare) as i32))
    }
}
