//! Arithmetic on vectors. Legalization has left only what one instruction does.

use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Operand};

use super::counts::ShiftCounts;
use super::operand;
use crate::legalize::has_narrow_factors;
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::exact_width;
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

fn define_packed(cx: &mut Context<'_>, value: Value, opcode: impl Into<Opcode>, left: Value, right: Value) {
    let operands = [cx.reg(left).into(), operand::packed(cx, right)];
    cx.define(value, opcode, &operands);
}

pub fn unary(cx: &mut Context<'_>, value: Value) {
    let operand = cx.func.operand(value, 0);
    let from = cx.func.ty(operand).lane();
    let to = cx.func.ty(value).lane();
    let opcode = match (cx.func.instruction(value).written_op(), from, to) {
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
    let source = operand::for_field(cx, operand, Form::new(opcode), 1);
    cx.define(value, opcode, &[source]);
}

pub fn binary(cx: &mut Context<'_>, shift_counts: &mut ShiftCounts, value: Value) {
    let instruction = cx.func.instruction(value);
    let op = instruction.written_op();
    let (mut left, mut right) = cx.func.operand_pair(value);
    let lane = cx.func.ty(left).lane();
    let width = exact_width(lane);
    if instruction.is_commutative() && operand::is_foldable(cx, left) && !operand::is_foldable(cx, right) {
        std::mem::swap(&mut left, &mut right);
    }

    match op {
        Op::Shl | Op::LShr | Op::AShr => shift(cx, shift_counts, value, op, width),
        Op::SLt if width > W32 => define_packed(cx, value, X::Pcmpgtq, right, left),
        Op::SLt => define_packed(cx, value, X::Pcmpgt.of(width), right, left),
        Op::And if let Some(inverted) = complemented(cx, left) => {
            define_packed(cx, value, X::Pandn, inverted, right);
        }
        Op::And if let Some(inverted) = complemented(cx, right) => {
            define_packed(cx, value, X::Pandn, inverted, left);
        }
        Op::Mul if lane == Type::I64 => {
            debug_assert!(has_narrow_factors(cx.func, value), "a wider product is expanded");
            define_packed(cx, value, X::Pmuludq, unmasked(cx, left), unmasked(cx, right));
        }
        _ if op.is_float_comparison() => {
            let operands = [cx.reg(left).into(), operand::packed(cx, right), Operand::Imm(predicate(op))];
            cx.define(value, X::Cmpp.of(width), &operands);
        }
        _ => define_packed(cx, value, binary_opcode(op, width), left, right),
    }
}

/// The other operand of `value`, if that applies `op` to it and a constant with these bits in each lane.
fn operand_beside(cx: &Context<'_>, value: Value, op: Op, bits: u128) -> Option<Value> {
    let func = cx.func;
    let matches = func.lane_op(value) == Some(op) && func.as_splat_bits(func.operand(value, 1)) == Some(bits);
    if matches { Some(func.operand(value, 0)) } else { None }
}

/// The vector that `value` is the complement of, if nothing else needs the complement.
fn complemented(cx: &Context<'_>, mut value: Value) -> Option<Value> {
    if cx.func.op(value) == Op::VectorBitcast && cx.matcher.is_absorbable(value) {
        value = cx.func.operand(value, 0);
    }
    operand_beside(cx, value, Op::Xor, cx.func.ty(value).lane().mask()).filter(|_| cx.matcher.is_absorbable(value))
}

/// `pmuludq` reads only the lower half of each lane, so the upper one need not be cleared.
fn unmasked(cx: &Context<'_>, factor: Value) -> Value {
    operand_beside(cx, factor, Op::And, u32::MAX.into()).unwrap_or(factor)
}

fn shift(cx: &mut Context<'_>, shift_counts: &mut ShiftCounts, value: Value, op: Op, width: Width) {
    let (vector, counts) = cx.func.operand_pair(value);
    let (by_immediate, by_register) = match op {
        Op::Shl => (X::PsllImm, X::Psll),
        Op::LShr => (X::PsrlImm, X::Psrl),
        _ => (X::PsraImm, X::Psra),
    };
    let source = cx.reg(vector).into();
    if let Some(count) = cx.func.as_splat_bits(counts) {
        return cx.define(value, by_immediate.of(width), &[source, Operand::Imm(count.min(64) as i64)]);
    }

    let count = shift_counts.request(cx, counts);
    cx.define(value, by_register.of(width), &[source, count.into()]);
}

pub fn blend(cx: &mut Context<'_>, value: Value) {
    let [mask, if_set, if_clear] = [0, 1, 2].map(|index| cx.func.operand(value, index));
    let width = exact_width(cx.func.ty(value).lane());
    let opcode = if width == W8 { X::Pblendvb.into() } else { X::Blendvp.of(width) };
    let operands = [cx.reg(if_clear).into(), operand::packed(cx, if_set), cx.reg(mask).into()];
    cx.define(value, opcode, &operands);
}
