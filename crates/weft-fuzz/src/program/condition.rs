//! Random conditions, many of them related to earlier ones, so that paths decide them.

use weft_ir::{Instruction, Op, Type, Value};

use super::body::{Body, Comparison, SAFE_INDEXES, Subject};

const INTEGER_TESTS: &[Op] = &[Op::Eq, Op::Eq, Op::Ne, Op::Ne, Op::SLt, Op::SLe, Op::ULt, Op::ULe];
const FLOAT_TESTS: &[Op] = &[Op::FEq, Op::FNe, Op::FLt, Op::FLt, Op::FLe, Op::FUnordered];
const OVERFLOW_TESTS: &[Op] =
    &[Op::SAddOverflow, Op::UAddOverflow, Op::SSubOverflow, Op::USubOverflow, Op::SMulOverflow, Op::UMulOverflow];

impl Body<'_> {
    pub fn condition(&mut self) -> Value {
        match self.random.u8(..32) {
            0..=2 => {
                let op = self.pick(&[Op::And, Op::Or, Op::Xor]);
                let [left, right] = [(); 2].map(|()| self.condition());
                self.at().binary(op, left, right)
            }
            3 => {
                let condition = self.condition();
                self.at().not(condition)
            }
            4 => {
                let condition = self.condition();
                let expected = self.constant(Type::I1);
                self.at().emit(Instruction::new(Op::Expect, Type::I1), &[condition, expected])
            }
            5..=11 => self.computed_test(),
            _ => {
                let comparison = self.comparison();
                let [left, right] = comparison.sides.map(|side| self.read(side, comparison.ty));
                self.at().binary(comparison.op, left, right)
            }
        }
    }

    fn test_for(&mut self, ty: Type) -> Op {
        match ty {
            Type::PTR => self.pick(&[Op::Eq, Op::Ne]),
            _ if ty.is_float() => self.pick(FLOAT_TESTS),
            _ => self.pick(INTEGER_TESTS),
        }
    }

    fn computed_test(&mut self) -> Value {
        let ty = self.pick(&self.shared.style.types);
        let left = self.expression(ty, 1);
        let right = if ty != Type::PTR && self.chance(60) { self.constant(ty) } else { self.expression(ty, 0) };
        let op = match self.chance(12) {
            true if ty.is_int() => self.pick(OVERFLOW_TESTS),
            true if ty.is_float() => {
                let number = self.without_nan(left);
                return self.at().unary(Op::FSignBit, number);
            }
            _ => self.test_for(ty),
        };
        self.at().binary(op, left, right)
    }

    fn comparison(&mut self) -> Comparison {
        if !self.comparisons.is_empty() && self.chance(self.shared.style.repeated_conditions) {
            let recent = self.comparisons.len().saturating_sub(4)..self.comparisons.len();
            let mut again = self.comparisons[self.random.usize(recent)];
            match (self.random.u8(..6), &mut again.sides) {
                (0, sides) => sides.reverse(),
                (1, [Subject::Constant(bits), _] | [_, Subject::Constant(bits)]) if again.ty.is_int() => {
                    *bits = bits.wrapping_add_signed(self.random.i128(-2..=2));
                }
                (1..=3, _) => again.op = self.test_for(again.ty),
                _ => {}
            }
            return again;
        }
        let (subject, ty) = self.subject();
        let other = match self.any_variable(|it| it == ty) {
            Some(variable) if ty == Type::PTR || self.chance(30) => Subject::Variable(variable),
            _ => Subject::Constant(self.shared.style.number(self.random, ty)),
        };
        let sides = if self.random.bool() { [subject, other] } else { [other, subject] };
        let comparison = Comparison { op: self.test_for(ty), ty, sides };
        self.comparisons.push(comparison);
        comparison
    }

    fn subject(&mut self) -> (Subject, Type) {
        let element = self.random.u32(..SAFE_INDEXES / 4);
        let variable = self.random.usize(..self.values.len());
        let array = self.arrays[self.random.usize(..self.arrays.len())];
        match self.type_of(variable) {
            Type::PTR if self.chance(70) => (Subject::Pointee(variable, element), self.shared.pointee),
            _ if array.is_lasting && self.chance(15) => (Subject::Element(array, element), array.element),
            ty => (Subject::Variable(variable), ty),
        }
    }

    fn read(&mut self, subject: Subject, ty: Type) -> Value {
        let (base, element, member) = match subject {
            Subject::Variable(variable) => return self.values[variable],
            Subject::Constant(bits) => return self.func.constant(ty, bits),
            Subject::Element(array, element) => (array.base, element, Some(element)),
            Subject::Pointee(variable, element) => (self.values[variable], element, None),
        };
        let access = self.access(ty, member);
        self.at().load(ty, base, (element * ty.bytes()) as i32, access)
    }
}
