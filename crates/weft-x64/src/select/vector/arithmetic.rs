//! Arithmetic on vectors. Legalization has left only what one instruction does.

use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Operand};

use super::counts::ShiftCounts;
use super::instructions::{self, Domain};
use super::{operand, ternary};
use crate::legalize::{has_narrow_factors, is_native, repertoire};
use crate::select::parts::context::Context;
use crate::select::parts::opcodes::{exact_width, float_predicate, sized};
use crate::table::Width::{self, W8, W16, W32, W64};
use crate::table::{Form, Op as X};

/// The instruction for `op left, right` on lanes of this width.
fn binary_opcode(op: Op, width: Width) -> Opcode {
    let by_width = |bytes: X, words: X, doublewords: X, quadwords: X| match width {
        W8 => bytes.into(),
        W16 => words.into(),
        W32 => doublewords.into(),
        W64 => quadwords.into(),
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
        Op::Mul if width == W32 => X::Pmulld.into(),
        Op::Mul => X::Vpmullq.into(),
        Op::SMulHigh => X::Pmulhw.into(),
        Op::UMulHigh => X::Pmulhuw.into(),
        Op::SMin => by_width(X::Pminsb, X::Pminsw, X::Pminsd, X::Vpminsq),
        Op::SMax => by_width(X::Pmaxsb, X::Pmaxsw, X::Pmaxsd, X::Vpmaxsq),
        Op::UMin => by_width(X::Pminub, X::Pminuw, X::Pminud, X::Vpminuq),
        Op::UMax => by_width(X::Pmaxub, X::Pmaxuw, X::Pmaxud, X::Vpmaxuq),
        Op::RotL => X::Vprolv.of(width),
        Op::RotR => X::Vprorv.of(width),
        Op::Shl => X::Vpsllv.of(width),
        Op::LShr => X::Vpsrlv.of(width),
        Op::AShr => X::Vpsrav.of(width),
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
const TRUNCATIONS: [X; 6] = [X::Vpmovwb, X::Vpmovdb, X::Vpmovqb, X::Vpmovdw, X::Vpmovqw, X::Vpmovqd];

fn resizing(rows: [X; 6], narrow: Type, wide: Type) -> X {
    match (narrow, wide) {
        (Type::I8, Type::I16) => rows[0],
        (Type::I8, Type::I32) => rows[1],
        (Type::I8, _) => rows[2],
        (Type::I16, Type::I32) => rows[3],
        (Type::I16, _) => rows[4],
        _ => rows[5],
    }
}

/// The instruction that converts between floats and integers, or floats of two widths.
fn conversion(op: Op, from: Type, to: Type) -> X {
    use Op::*;
    match (op, from.bits(), to.bits()) {
        (FConvert, 32, _) => X::Cvtps2pd,
        (FConvert, ..) => X::Cvtpd2ps,
        (SIntToFloat, 32, 32) => X::Cvtdq2ps,
        (SIntToFloat, 32, _) => X::Cvtdq2pd,
        (SIntToFloat, _, 32) => X::Vcvtqq2ps,
        (SIntToFloat, ..) => X::Vcvtqq2pd,
        (UIntToFloat, 32, 32) => X::Vcvtudq2ps,
        (UIntToFloat, 32, _) => X::Vcvtudq2pd,
        (UIntToFloat, _, 32) => X::Vcvtuqq2ps,
        (UIntToFloat, ..) => X::Vcvtuqq2pd,
        (FloatToSInt, 32, 32) => X::Cvttps2dq,
        (FloatToSInt, 32, _) => X::Vcvttps2qq,
        (FloatToSInt, _, 32) => X::Cvttpd2dq,
        (FloatToSInt, ..) => X::Vcvttpd2qq,
        (FloatToUInt, 32, 32) => X::Vcvttps2udq,
        (FloatToUInt, 32, _) => X::Vcvttps2uqq,
        (FloatToUInt, _, 32) => X::Vcvttpd2udq,
        (FloatToUInt, ..) => X::Vcvttpd2uqq,
        _ => panic!("{} on vectors reached instruction selection", op.name()),
    }
}

fn define_packed(cx: &mut Context<'_>, value: Value, opcode: impl Into<Opcode>, left: Value, right: Value) {
    let left = cx.reg(left).into();
    let (form, right) = operand::or_broadcast(cx, right, sized(opcode, cx.func.ty(value).bytes()), 2);
    cx.define(value, form, &[left, right]);
}

pub fn unary(cx: &mut Context<'_>, value: Value) {
    let operand = cx.func.operand(value, 0);
    let from = cx.func.ty(operand).lane();
    let to = cx.func.ty(value).lane();
    let opcode = match cx.func.instruction(value).written_op() {
        Op::ZExt => resizing(ZERO_EXTENSIONS, from, to).into(),
        Op::SExt => resizing(SIGN_EXTENSIONS, from, to).into(),
        Op::Trunc => resizing(TRUNCATIONS, to, from).into(),
        Op::Abs => X::Pabs.of(exact_width(to)),
        Op::Clz => X::Vplzcnt.of(exact_width(to)),
        Op::Popcount => X::Vpopcnt.of(exact_width(to)),
        Op::FSqrt => X::Sqrtp.of(exact_width(to)),
        op => conversion(op, from, to).into(),
    };
    let form = sized(opcode, cx.func.ty(operand).bytes().max(cx.func.ty(value).bytes()));
    let source = operand::for_field(cx, operand, form, 1);
    cx.define(value, form, &[source]);
}

pub fn binary(cx: &mut Context<'_>, shift_counts: &mut ShiftCounts, value: Value) {
    let func = cx.func;
    let instruction = func.instruction(value);
    let op = instruction.written_op();
    let (mut left, mut right) = func.operand_pair(value);
    let ty = func.ty(left);
    let width = exact_width(ty.lane());
    if instruction.is_commutative() && operand::is_foldable(cx, left) && !operand::is_foldable(cx, right) {
        std::mem::swap(&mut left, &mut right);
    }

    match op {
        Op::And | Op::Or | Op::Xor => logic(cx, value, left, right),
        Op::Shl | Op::LShr | Op::AShr | Op::RotL | Op::RotR => shift(cx, shift_counts, value, op, width),
        Op::SLt if width > W32 => define_packed(cx, value, X::Pcmpgtq, right, left),
        Op::SLt => define_packed(cx, value, X::Pcmpgt.of(width), right, left),
        // Without an instruction for it, a product of wider factors has been expanded.
        Op::Mul if width == W64 && (!is_native(func, op, ty) || has_narrow_factors(func, value)) => {
            define_packed(cx, value, X::Pmuludq, unmasked(cx, left), unmasked(cx, right));
        }
        _ if op.is_float_comparison() => {
            let form = sized(X::Cmpp.of(width), ty.bytes());
            let predicate = Operand::Imm(float_predicate(instruction, func.features));
            let operands = [cx.reg(left).into(), operand::for_field(cx, right, form, 2), predicate];
            cx.define(value, form, &operands);
        }
        _ => define_packed(cx, value, binary_opcode(op, width), left, right),
    }
}

fn logic(cx: &mut Context<'_>, value: Value, left: Value, right: Value) {
    let op = cx.func.instruction(value).written_op();
    let ty = cx.func.ty(value);
    let unit = repertoire(cx.func, op, ty);
    if ternary::try_select(cx, value) {
        return;
    }

    // The width says only what a broadcast repeats.
    let width = if ty.lane() == Type::I32 { W32 } else { W64 };
    let with_width = |opcode| {
        let form = Form::new(opcode);
        if form.op.has_width(width) { Form { width, ..form } } else { form }
    };
    if op == Op::And {
        for (one, other) in [(left, right), (right, left)] {
            if let Some(inverted) = complemented(cx, one) {
                let opcode = Domain::Integer.within(unit).choose(X::Pandn, X::Andnps);
                return define_packed(cx, value, with_width(opcode), inverted, other);
            }
        }
    }
    define_packed(cx, value, with_width(instructions::bitwise(unit, op)), left, right);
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

/// A shift or a rotation.
fn shift(cx: &mut Context<'_>, shift_counts: &mut ShiftCounts, value: Value, op: Op, width: Width) {
    let (vector, counts) = cx.func.operand_pair(value);
    let bytes = cx.func.ty(value).bytes();
    let (by_immediate, by_one_count) = match op {
        Op::Shl => (X::PsllImm, Some(X::Psll)),
        Op::LShr => (X::PsrlImm, Some(X::Psrl)),
        Op::AShr => (X::PsraImm, Some(X::Psra)),
        Op::RotL => (X::VprolImm, None),
        _ => (X::VprorImm, None),
    };

    if let Some(count) = cx.func.as_splat_bits(counts) {
        let is_rotation = by_one_count.is_none();
        let count = if is_rotation { count % u128::from(width.bits()) } else { count.min(64) };
        let source = cx.reg(vector).into();
        cx.define(value, sized(by_immediate.of(width), bytes), &[source, Operand::Imm(count as i64)]);
    } else if let Some(row) = by_one_count.filter(|_| cx.func.op(counts) == Op::Splat) {
        let operands = [cx.reg(vector).into(), shift_counts.request(cx, counts).into()];
        cx.define(value, sized(row.of(width), bytes), &operands);
    } else {
        define_packed(cx, value, binary_opcode(op, width), vector, counts);
    }
}
