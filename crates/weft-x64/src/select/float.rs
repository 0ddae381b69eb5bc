//! Scalar floats in vector registers, and the conversions between the banks.

use weft_ir::{Op, Type, Value};
use weft_mach::{Opcode, Operand, Reg};
use weft_target::x86_64::features::AVX;

use super::parts::context::Context;
use super::parts::opcodes::{exact_width, loading};
use crate::table::Op as X;
use crate::table::Width::{W32, W64};

/// Where an instruction that writes only the lowest lane takes the others from. It waits for that register, so this is
/// the source, which holds `operand`, or else a zero.
pub fn upper_lanes(cx: &mut Context<'_>, operand: Value, source: Operand) -> Reg {
    match source {
        Operand::Reg(source) if cx.func.ty(operand).is_float() => source,
        // With three operands the zero is not overwritten, so one serves a whole loop.
        _ if cx.has(AVX) => cx.code.vector_constant(&[0; 4]),
        _ => cx.code.compute_as(Type::F32, X::XmmZero, &[]),
    }
}

fn define_lowest_lane(cx: &mut Context<'_>, value: Value, opcode: Opcode, source: Operand) {
    let upper = upper_lanes(cx, cx.func.operand(value, 0), source);
    cx.define(value, opcode, &[upper.into(), source]);
}

pub fn arithmetic(cx: &mut Context<'_>, value: Value) {
    let instruction = match cx.func.op(value) {
        Op::FAdd => X::FAdd,
        Op::FSub => X::FSub,
        Op::FMul => X::FMul,
        _ => X::FDiv,
    };
    let width = exact_width(cx.func.ty(value));
    let (left, right) = cx.matcher.ordered_operands(value, width);
    let operands = [cx.reg(left).into(), cx.reg_or_memory(right, width)];
    cx.define(value, instruction.of(width), &operands);
}

pub fn square_root(cx: &mut Context<'_>, value: Value) {
    let width = exact_width(cx.func.ty(value));
    let source = cx.reg_or_memory(cx.func.operand(value, 0), width);
    define_lowest_lane(cx, value, X::FSqrt.of(width), source);
}

/// `fneg`, `fabs` and `fcopysign`, by masks.
pub fn sign(cx: &mut Context<'_>, value: Value) {
    let op = cx.func.op(value);
    let ty = cx.func.ty(value);
    let operand = cx.reg(cx.func.operand(value, 0)).into();
    let mask_bits = if op == Op::FNeg { ty.sign_bit() } else { ty.sign_bit() - 1 };
    let mask = cx.code.vector_constant(&u128::to_le_bytes(mask_bits)).into();

    match op {
        Op::FNeg => cx.define(value, X::Xorps, &[operand, mask]),
        Op::FAbs => cx.define(value, X::Andps, &[operand, mask]),
        _ => {
            let signed = cx.reg(cx.func.operand(value, 1)).into();
            let magnitude = cx.code.compute_as(ty, X::Andps, &[operand, mask]);
            let sign = cx.code.compute_as(ty, X::Andnps, &[mask, signed]);
            cx.define(value, X::Orps, &[magnitude.into(), sign.into()]);
        }
    }
}

pub fn conversion(cx: &mut Context<'_>, value: Value) {
    let operand = cx.func.operand(value, 0);
    let from = cx.func.ty(operand);
    let to = cx.func.ty(value);
    let source = cx.reg_or_memory(operand, exact_width(from));
    match (from, to) {
        (Type::F32, Type::F64) => define_lowest_lane(cx, value, X::Cvtss2sd.into(), source),
        (Type::F64, Type::F32) => define_lowest_lane(cx, value, X::Cvtsd2ss.into(), source),
        (Type::F32, _) => cx.define(value, X::Cvttss2si.of(exact_width(to)), &[source]),
        (Type::F64, _) => cx.define(value, X::Cvttsd2si.of(exact_width(to)), &[source]),
        (_, Type::F32) => define_lowest_lane(cx, value, X::Cvtsi2ss.of(exact_width(from)), source),
        _ => define_lowest_lane(cx, value, X::Cvtsi2sd.of(exact_width(from)), source),
    }
}

pub fn bitcast(cx: &mut Context<'_>, value: Value) {
    let ty = cx.func.ty(value);
    let width = if ty.bits() == 32 { W32 } else { W64 };
    let source = cx.reg_or_memory(cx.func.operand(value, 0), width);
    let opcode = match source {
        Operand::Mem(_) => loading(ty),
        _ if ty.is_int() => X::MovFromXmm.of(width),
        _ => X::MovToXmm.of(width),
    };
    cx.define(value, opcode, &[source]);
}
