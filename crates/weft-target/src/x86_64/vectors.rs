//! The vector operations that SSE2 to SSE4.2 have, and the length of the back end's sequences for the others.

use super::features::{SSE4_1, SSE4_2, SSSE3};
use crate::features::Features;
use crate::vectors::VectorSupport::{self, ByLanes, Native, Sequence};
use crate::vectors::VectorUnit;
use weft_ops::{Op, Type};

pub(super) const VECTORS: VectorUnit = VectorUnit { register_bytes: |_| 16, support };

fn support(features: Features, op: Op, from: Type, to: Type) -> VectorSupport {
    let has_sse4_1 = features.contains(SSE4_1);
    match op {
        Op::Bitcast | Op::VectorBitcast => Sequence(0),
        Op::SumProducts | Op::SumDistances => Native,
        Op::Blend if has_sse4_1 && from != Type::I16 => Native,
        Op::Blend | Op::Select => Sequence(3),
        Op::Splat if to.is_float() => Native,
        Op::Splat => Sequence(2 + (4 / to.bytes()).max(1).ilog2()),
        Op::Extract | Op::Insert => Sequence(2),
        Op::Shuffle if to.bytes() >= 4 => Sequence(2),
        Op::Shuffle if features.contains(SSSE3) => Sequence(3),
        Op::Reduce => Sequence(1 + 2 * (16 / to.bytes()).ilog2()),
        Op::Shuffle | Op::Permute | Op::MaskedLoad | Op::MaskedStore => ByLanes,
        Op::ZExt | Op::SExt if has_sse4_1 => Native,
        _ if op.is_conversion() => conversion(op, from, to),
        _ if from.is_float() => on_floats(op),
        _ => on_integers(features, op, from.bits()),
    }
}

fn on_floats(op: Op) -> VectorSupport {
    match op {
        Op::FNeg | Op::FAbs => Sequence(1),
        Op::FCopySign => Sequence(3),
        _ => Native,
    }
}

fn on_integers(features: Features, op: Op, bits: u32) -> VectorSupport {
    use Op::*;
    let has_sse4_1 = features.contains(SSE4_1);
    let after = |other: Op, more: u32| match on_integers(features, other, bits).instructions() {
        Some(count) => Sequence(count + more),
        None => ByLanes,
    };

    match (op, bits) {
        (Add | Sub | And | Or | Xor, _) => Native,
        (SAddSat | UAddSat | SSubSat | USubSat | UAverage, 8 | 16) => Native,
        (SAddSat | SSubSat, _) => Sequence(10),
        (UAddSat | USubSat, _) => after(UMin, 2),
        (UAverage, _) => Sequence(4),

        (Mul | SMulHigh | UMulHigh, 16) => Native,
        (Mul, 32) if has_sse4_1 => Native,
        (Mul, 8 | 32) => Sequence(6),
        (Mul, _) => Sequence(8),
        (UMulHigh, 8 | 32) => Sequence(8),
        (SMulHigh, 8 | 32) => after(UMulHigh, 6),

        (Shl | LShr, 16 | 32 | 64) | (AShr, 16 | 32) => Native,
        (Shl | LShr, _) => Sequence(2),
        (AShr, _) => after(LShr, 2),
        (RotL | RotR, 8) => Sequence(5),
        (RotL | RotR, _) => Sequence(3),
        (ByteSwap, _) => Sequence(if features.contains(SSSE3) { 1 } else { 5 }),

        (Eq | SLt, 8 | 16 | 32) => Native,
        (Eq, _) if has_sse4_1 => Native,
        (SLt, _) if features.contains(SSE4_2) => Native,
        (Eq, _) => Sequence(3),
        (SLt, _) => Sequence(7),
        (Ne, _) => after(Eq, 1),
        (SLe, _) => after(SLt, 1),
        (ULt, _) => after(SLt, 2),
        (ULe, 8 | 16) => Sequence(2),
        (ULe, _) => after(SLt, 3),

        (UMin | UMax, 8) | (SMin | SMax, 16) => Native,
        (SMin | SMax | UMin | UMax, 8 | 16 | 32) if has_sse4_1 => Native,
        (UMin | UMax, 16) => Sequence(2),
        (SMin | SMax, _) => after(SLt, 3),
        (UMin | UMax, _) => after(ULt, 3),
        (Abs, 8 | 16 | 32) if features.contains(SSSE3) => Native,
        (Abs, 8 | 16) => Sequence(2),
        (Abs, 32) => Sequence(3),
        (Abs, _) => Sequence(4),
        _ => ByLanes,
    }
}

fn conversion(op: Op, from: Type, to: Type) -> VectorSupport {
    let doublings = from.bytes().ilog2().abs_diff(to.bytes().ilog2());
    match op {
        Op::ZExt => Sequence(doublings),
        Op::SExt => Sequence(doublings + 1),
        Op::Trunc if from == Type::I64 => Sequence(doublings),
        Op::Trunc => Sequence(2 * doublings),
        Op::FConvert => Native,
        Op::SIntToFloat if from == Type::I32 => Native,
        Op::UIntToFloat if from == Type::I32 => Sequence(6),
        Op::SIntToFloat | Op::UIntToFloat if from.bits() < 32 => Sequence(3),
        Op::FloatToSInt if to == Type::I32 => Native,
        Op::FloatToSInt | Op::FloatToUInt if to.bits() < 32 => Sequence(4),
        _ => ByLanes,
    }
}
