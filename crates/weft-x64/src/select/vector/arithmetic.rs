//! Arithmetic on vectors. Legalization has left only what one instruction does.

use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Operand};

use crate::legalize::has_narrow_factors;
use crate::select::context::{Selector, exact_width};
use crate::select::facts::Marks;
use crate::table::Width::{self, W8, W16, W32};
use crate::table::{Form, Op as X};

/// The instruction for `op left, right` on lanes of this width.
fn binary_opcode(op: Op, width: Width) -> Opcode {
    let by_width = |bytes: X, words: X, doublewords: X| match width {
        W8 => bytes.into(),
        W16 => words.into(),
        _ => doublewords.into(),
    };
    match op {
        Op::Add => X::Padd.of(width),
        Op::Sub => X::Psub.of(width),
        Op::SAddSat => X::Padds.of(width),
        Op::UAddSat => X::Paddus.of(width),
        Op::SSubSat => X::Psubs.of(width),
        Op::USubSat => X::Psubus.of(width),
        Op::UAverage => X::Pavg.of(width),
        Op::Mul if width == W16 => X::Pmullw.into(),
        Op::Mul => X::Pmulld.into(),
        Op::SMulHigh => X::Pmulhw.into(),
        Op::UMulHigh => X::Pmulhuw.into(),
        Op::SMin => by_width(X::Pminsb, X::Pminsw, X::Pminsd),
        Op::SMax => by_width(X::Pmaxsb, X::Pmaxsw, X::Pmaxsd),
        Op::UMin => by_width(X::Pminub, X::Pminuw, X::Pminud),
        Op::UMax => by_width(X::Pmaxub, X::Pmaxuw, X::Pmaxud),
        Op::And => X::Pand.into(),
        Op::Or => X::Por.into(),
        Op::Xor => X::Pxor.into(),
        Op::Eq if width > W32 => X::Pcmpeqq.into(),
        Op::Eq => X::Pcmpeq.of(width),
        Op::FAdd => X::Addp.of(width),
        Op::FSub => X::Subp.of(width),
        Op::FMul => X::Mulp.of(width),
        Op::FDiv => X::Divp.of(width),
        Op::SumProducts => X::Pmaddwd.into(),
        Op::SumDistances => X::Psadbw.into(),
        _ => panic!("{} on vectors reached instruction selection", op.name()),
    }
}

const ZERO_EXTENSIONS: [X; 6] = [X::Pmovzxbw, X::Pmovzxbd, X::Pmovzxbq, X::Pmovzxwd, X::Pmovzxwq, X::Pmovzxdq];
const SIGN_EXTENSIONS: [X; 6] = [X::Pmovsxbw, X::Pmovsxbd, X::Pmovsxbq, X::Pmovsxwd, X::Pmovsxwq, X::Pmovsxdq];

fn extension(rows: [X; 6], from: Type, to: Type) -> X {
    match (from, to) {
        (Type::I8, Type::I16) => rows[0],
        (Type::I8, Type::I32) => rows[1],
        (Type::I8, _) => rows[2],
        (Type::I16, Type::I32) => rows[3],
        (Type::I16, _) => rows[4],
        _ => rows[5],
    }
}

/// The immediate of `cmpps`.
fn predicate(op: Op) -> i64 {
    match op {
        Op::FEq => 0,
        Op::FLt => 1,
        Op::FLe => 2,
        Op::FUnordered => 3,
        _ => 4,
    }
}

impl Selector<'_> {
    /// The bytes of a constant vector.
    pub(in crate::select) fn vector_bits(&self, value: Value) -> Option<u128> {
        let bytes = self.func.as_vector_bytes(value)?;
        Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
    }

    fn define_packed(&mut self, value: Value, opcode: impl Into<Opcode>, left: Value, right: Value) {
        let operands = [self.reg(left).into(), self.vector_or_memory(right)];
        self.define(value, opcode, &operands);
    }

    pub(in crate::select) fn select_lanewise_unary(&mut self, value: Value) {
        let operand = self.func.operand(value, 0);
        let from = self.func.ty(operand).lane();
        let to = self.func.ty(value).lane();
        let opcode = match (self.func.instruction(value).written_op(), from, to) {
            (Op::ZExt, ..) => extension(ZERO_EXTENSIONS, from, to).into(),
            (Op::SExt, ..) => extension(SIGN_EXTENSIONS, from, to).into(),
            (Op::Abs, ..) => X::Pabs.of(exact_width(to)),
            (Op::FSqrt, ..) => X::Sqrtp.of(exact_width(to)),
            (Op::FConvert, Type::F32, _) => X::Cvtps2pd.into(),
            (Op::FConvert, ..) => X::Cvtpd2ps.into(),
            (Op::SIntToFloat, _, Type::F32) => X::Cvtdq2ps.into(),
            (Op::SIntToFloat, ..) => X::Cvtdq2pd.into(),
            (Op::FloatToSInt, Type::F32, _) => X::Cvttps2dq.into(),
            (Op::FloatToSInt, ..) => X::Cvttpd2dq.into(),
            (op, ..) => panic!("{} on vectors reached instruction selection", op.name()),
        };
        let source = self.vector_operand(operand, Form::new(opcode), 1);
        self.define(value, opcode, &[source]);
    }

    pub(in crate::select) fn select_lanewise(&mut self, value: Value) {
        let instruction = self.func.instruction(value);
        let op = instruction.written_op();
        let (mut left, mut right) = self.func.operand_pair(value);
        let lane = self.func.ty(left).lane();
        let width = exact_width(lane);
        if instruction.is_commutative() && self.is_foldable(left) && !self.is_foldable(right) {
            std::mem::swap(&mut left, &mut right);
        }

        match op {
            Op::Shl | Op::LShr | Op::AShr => self.shift_vector(value, op, width),
            Op::SLt if width > W32 => self.define_packed(value, X::Pcmpgtq, right, left),
            Op::SLt => self.define_packed(value, X::Pcmpgt.of(width), right, left),
            Op::And if let Some(inverted) = self.complemented_vector(left) => {
                self.define_packed(value, X::Pandn, inverted, right);
            }
            Op::And if let Some(inverted) = self.complemented_vector(right) => {
                self.define_packed(value, X::Pandn, inverted, left);
            }
            Op::Mul if lane == Type::I64 => {
                debug_assert!(has_narrow_factors(self.func, value), "a wider product is expanded");
                self.define_packed(value, X::Pmuludq, self.unmasked(left), self.unmasked(right));
            }
            _ if op.is_float_comparison() => {
                let operands = [self.reg(left).into(), self.vector_or_memory(right), Operand::Imm(predicate(op))];
                self.define(value, X::Cmpp.of(width), &operands);
            }
            _ => self.define_packed(value, binary_opcode(op, width), left, right),
        }
    }

    /// The other operand of `value`, if that applies `op` to it and a constant with these bits in each lane.
    fn operand_beside(&self, value: Value, op: Op, bits: u128) -> Option<Value> {
        let func = self.func;
        let matches = func.lane_op(value) == Some(op) && func.as_splat_bits(func.operand(value, 1)) == Some(bits);
        matches.then(|| func.operand(value, 0))
    }

    /// The vector that `value` is the complement of, if nothing else needs the complement.
    fn complemented_vector(&self, mut value: Value) -> Option<Value> {
        if self.func.op(value) == Op::VectorBitcast && self.is_absorbable(value) {
            value = self.func.operand(value, 0);
        }
        self.operand_beside(value, Op::Xor, self.func.ty(value).lane().mask()).filter(|_| self.is_absorbable(value))
    }

    /// `pmuludq` reads only the lower half of each lane, so the upper one need not be cleared.
    fn unmasked(&self, factor: Value) -> Value {
        self.operand_beside(factor, Op::And, u32::MAX.into()).unwrap_or(factor)
    }

    fn shift_vector(&mut self, value: Value, op: Op, width: Width) {
        let (vector, counts) = self.func.operand_pair(value);
        let (by_immediate, by_register) = match op {
            Op::Shl => (X::PsllImm, X::Psll),
            Op::LShr => (X::PsrlImm, X::Psrl),
            _ => (X::PsraImm, X::Psra),
        };
        let source = self.reg(vector).into();
        if let Some(count) = self.func.as_splat_bits(counts) {
            return self.define(value, by_immediate.of(width), &[source, Operand::Imm(count.min(64) as i64)]);
        }

        // The splat, which may stand outside a loop, will put the count alone in this register.
        let count = match self.shift_counts.get(&counts) {
            Some(&count) => count,
            None => self.temporary(Type::I64X2),
        };
        self.shift_counts.insert(counts, count);
        self.facts[counts].marks |= Marks::NEEDED;
        self.define(value, by_register.of(width), &[source, count.into()]);
    }

    pub(in crate::select) fn select_blend(&mut self, value: Value) {
        let [mask, if_set, if_clear] = [0, 1, 2].map(|index| self.func.operand(value, index));
        let width = exact_width(self.func.ty(value).lane());
        let opcode = if width == W8 { X::Pblendvb.into() } else { X::Blendvp.of(width) };
        let operands = [self.reg(if_clear).into(), self.vector_or_memory(if_set), self.reg(mask).into()];
        self.define(value, opcode, &operands);
    }
}
