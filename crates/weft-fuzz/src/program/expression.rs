//! Random values of a given type.

use weft_ir::{Op, Type, Value, float_from_f64};

use super::body::Body;

#[rustfmt::skip]
const BINARY: &[Op] = &[
    Op::Add, Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Sub, Op::Mul, Op::Mul, Op::And, Op::And, Op::And,
    Op::Or, Op::Or, Op::Xor, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax,
];
const SHIFTS: &[Op] = &[Op::Shl, Op::Shl, Op::LShr, Op::LShr, Op::AShr, Op::AShr, Op::RotL, Op::RotR];

impl Body<'_> {
    /// Of the depth that the style likes.
    pub fn value(&mut self, ty: Type) -> Value {
        let depth = self.random.u32(..=self.shared.style.expression_depth);
        self.expression(ty, depth)
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        let bits = self.shared.style.number(self.random, ty);
        self.func.constant(ty, bits)
    }

    pub fn number_type(&mut self) -> Type {
        let types = &self.shared.style.types;
        Some(self.pick(types)).filter(|&ty| ty != Type::PTR).unwrap_or(types[0])
    }

    /// One that can count, index and be switched on.
    pub fn ordinary_type(&mut self) -> Type {
        Some(self.number_type()).filter(|&ty| is_ordinary(ty)).unwrap_or(self.shared.style.types[0])
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 {
            return self.leaf(ty);
        }
        match self.random.u8(..12) {
            0 => {
                let condition = self.condition();
                let [if_true, if_false] = [(); 2].map(|()| self.operand(ty, depth - 1));
                self.at().select(condition, if_true, if_false)
            }
            _ if ty == Type::PTR => self.leaf(ty),
            1 | 2 => {
                let from = self.number_type();
                let value = self.expression(from, depth - 1);
                self.convert(value, ty)
            }
            _ if ty.is_float() => self.float(ty, depth - 1),
            _ if ty == Type::I1 && self.chance(90) => self.condition(),
            _ => self.integer(ty, depth - 1),
        }
    }

    /// Often a constant.
    fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if ty != Type::PTR && self.chance(45) { self.constant(ty) } else { self.expression(ty, depth) }
    }

    fn leaf(&mut self, ty: Type) -> Value {
        match (self.any_variable(|it| it == ty), self.random.u8(..12)) {
            (Some(variable), 3..) => self.values[variable],
            _ if ty == Type::PTR => self.pointer(),
            (_, 0) => self.constant(ty),
            (_, 1 | 2) => {
                let value = self.load();
                self.convert(value, ty)
            }
            _ => {
                let variable = self.any_variable(|it| it != Type::PTR).unwrap_or(0);
                self.convert(self.values[variable], ty)
            }
        }
    }

    fn integer(&mut self, ty: Type, depth: u32) -> Value {
        let left = self.expression(ty, depth);
        let (op, right) = match self.random.u8(..40) {
            0..=22 => (self.pick(BINARY), self.operand(ty, depth)),
            23..=29 => (self.pick(SHIFTS), self.shift_count(ty, depth)),
            // One that turns out undefined is replaced after a trial run.
            30..=33 => (self.pick(&[Op::SDiv, Op::UDiv, Op::SRem, Op::URem]), self.operand(ty, depth)),
            34 if matches!(ty, Type::I32 | Type::I64) => {
                (self.pick(&[Op::SMulHigh, Op::UMulHigh]), self.operand(ty, depth))
            }
            35 if matches!(ty, Type::I16 | Type::I32 | Type::I64) => return self.at().unary(Op::ByteSwap, left),
            34..=36 => {
                let op = self.pick(&[Op::Abs, Op::Abs, Op::Clz, Op::Ctz, Op::Popcount]);
                return self.at().unary(op, left);
            }
            _ => {
                let condition = self.condition();
                (self.pick(BINARY), self.convert(condition, ty))
            }
        };
        let (left, right) = if self.chance(12) { (right, left) } else { (left, right) };
        self.at().binary(op, left, right)
    }

    fn shift_count(&mut self, ty: Type, depth: u32) -> Value {
        if self.chance(60) {
            let bits = ty.bits();
            let counts = [1, 2, 3, 8, bits / 2, bits - 1, self.random.u32(..bits), self.random.u32(..bits)];
            return self.func.int(ty, pick_below(self.random, &counts, bits).into());
        }
        let count = self.expression(ty, depth);
        if self.chance(70) { self.at().with_immediate(Op::And, count, i64::from(ty.bits()) - 1) } else { count }
    }

    fn float(&mut self, ty: Type, depth: u32) -> Value {
        let left = self.expression(ty, depth);
        match self.pick(&[Op::FAdd, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FNeg, Op::FCopySign, Op::FSqrt]) {
            Op::FSqrt if ty.bits() <= 64 => self.at().unary(Op::FSqrt, left),
            Op::FSqrt => self.at().unary(Op::FAbs, left),
            Op::FNeg => self.at().unary(Op::FNeg, left),
            op => {
                let right = self.operand(ty, depth);
                let right = if op == Op::FCopySign { self.without_nan(right) } else { right };
                self.at().binary(op, left, right)
            }
        }
    }

    /// Zero for a NaN, whose bits are not fixed, and otherwise the value.
    pub fn without_nan(&mut self, value: Value) -> Value {
        let ty = self.func.ty(value);
        if !ty.is_float() {
            return value;
        }
        let is_nan = self.at().binary(Op::FUnordered, value, value);
        let zero = self.func.constant(ty, 0);
        self.at().select(is_nan, zero, value)
    }

    /// Between any two types of number.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.func.ty(value);
        let is_signed = self.random.bool();
        match (from.is_float(), to.is_float()) {
            _ if from == to => value,
            (false, false) => self.at().resize(if is_signed { Op::SExt } else { Op::ZExt }, to, value),
            (true, true) => self.at().convert(Op::FConvert, to, value),
            (false, true) => self.at().convert(if is_signed { Op::SIntToFloat } else { Op::UIntToFloat }, to, value),
            (true, false) => {
                // Two to the 128th is no `float`, so the limit is then infinity, which serves as well.
                let limit = float_from_f64(from, 2f64.powi(to.bits() as i32 - i32::from(is_signed)));
                let [limit, zero] = [limit, 0].map(|bits| self.func.constant(from, bits));
                let size = self.at().unary(Op::FAbs, value);
                let fits = self.at().binary(Op::FLt, size, limit);
                let safe = self.at().select(fits, if is_signed { value } else { size }, zero);
                self.at().convert(if is_signed { Op::FloatToSInt } else { Op::FloatToUInt }, to, safe)
            }
        }
    }

    /// An `i64` that depends on all of a value that is the same on every machine.
    pub fn digest(&mut self, value: Value) -> Value {
        match self.func.ty(value) {
            Type::PTR => {
                let pointee = self.shared.pointee;
                let access = self.access(self.shared.pointee, None);
                let first = self.at().load(pointee, value, 0, access);
                self.digest(first)
            }
            Type::I128 => {
                let high = self.at().with_immediate(Op::LShr, value, 64);
                let both = self.at().binary(Op::Add, value, high);
                self.convert(both, Type::I64)
            }
            ty if ty.is_float() => {
                let value = self.without_nan(value);
                let double = self.convert(value, Type::F64);
                self.at().reinterpret(Type::I64, double)
            }
            _ => self.convert(value, Type::I64),
        }
    }
}

pub(super) fn is_ordinary(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64)
}

fn pick_below(random: &mut fastrand::Rng, choices: &[u32], limit: u32) -> u32 {
    choices[random.usize(..choices.len())] % limit
}
