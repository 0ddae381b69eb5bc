//! The vector operations that SSE2 to AVX-512 have, and the length of the back end's sequences for the others.

use super::features::{
    AVX, AVX2, AVX512BITALG, AVX512BW, AVX512CD, AVX512DQ, AVX512F, AVX512VBMI, AVX512VL, AVX512VPOPCNTDQ, SSE4_1,
    SSE4_2, SSSE3,
};
use crate::features::Features;
use crate::vectors::VectorSupport::{self, ByLanes, Native, Sequence};
use crate::vectors::{LaneOperation, VectorUnit};
use weft_ops::{Op, Type};

pub(super) const VECTORS: VectorUnit = VectorUnit { register_bytes, operation_bytes, piece_support, shifts_each_lane };

/// The instructions that there are for vectors of one size.
#[derive(Clone, Copy)]
pub struct Repertoire {
    pub features: Features,
    pub bytes: u32,
}

impl Repertoire {
    pub fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether the integer instructions that SSE has for such lanes exist at this size.
    pub fn has_integers(self, lane: Type) -> bool {
        match self.bytes {
            0..=16 => true,
            32 => self.has(AVX2),
            _ => self.has_avx512(lane),
        }
    }

    /// Whether AVX-512's instructions, and with them the mask registers, serve such lanes at this size.
    pub fn has_avx512(self, lane: Type) -> bool {
        let has_size = self.bytes == 64 || self.has(AVX512VL);
        has_size && self.has(if lane.bits() < 32 { AVX512BW } else { AVX512F })
    }

    /// Whether one instruction shifts each lane by a count of its own.
    pub fn shifts_each_lane(self, op: Op, lane: Type) -> bool {
        match (op, lane) {
            (_, Type::I8) => false,
            (_, Type::I16) | (Op::AShr, Type::I64) => self.has_avx512(lane),
            _ => self.has(AVX2),
        }
    }

    /// Whether one instruction takes any lanes of two whole registers, by a vector of indices.
    pub fn permutes_two(self, lane: Type) -> bool {
        self.bytes >= 16 && self.has_avx512(lane) && (lane != Type::I8 || self.has(AVX512VBMI))
    }

    /// The same for one register.
    pub fn permutes_one(self, lane: Type) -> bool {
        match (self.bytes, lane.bits()) {
            (16, 8) => self.has(SSSE3),
            (16, 32) => self.has(AVX),
            (32, 32) => self.has(AVX2),
            _ => self.permutes_two(lane),
        }
    }
}

fn register_bytes(features: Features) -> u32 {
    if features.contains(AVX512F) {
        64
    } else if features.contains(AVX) {
        32
    } else {
        16
    }
}

/// AVX computes only floats on 32 bytes, and AVX512F no bytes or words on 64.
fn operation_bytes(features: Features, operation: LaneOperation) -> u32 {
    use Op::*;
    let LaneOperation { op, from, to } = operation;
    let whole = Repertoire { features, bytes: register_bytes(features) };
    let takes_whole_register = match op {
        And | Or | Xor | Bitcast | VectorBitcast | Splat | Extract | Insert | Shuffle | Permute | Select => true,
        Blend | MaskedLoad | MaskedStore if from.bits() >= 32 => true,
        ZExt | SExt => whole.has_integers(to),
        _ => from.is_float() || to.is_float() || whole.has_integers(from),
    };
    if takes_whole_register { whole.bytes } else { whole.bytes / 2 }
}

fn shifts_each_lane(features: Features, operation: LaneOperation, bytes: u32) -> bool {
    Repertoire { features, bytes }.shifts_each_lane(operation.op, operation.from)
}

fn piece_support(features: Features, operation: LaneOperation, bytes: u32) -> VectorSupport {
    let LaneOperation { op, from, to } = operation;
    let unit = Repertoire { features, bytes };
    match op {
        Op::Bitcast | Op::VectorBitcast => Sequence(0),
        Op::SumProducts | Op::SumDistances => Native,
        Op::Blend if unit.has_avx512(from) || unit.has(SSE4_1) && from != Type::I16 => Native,
        Op::Blend if unit.has(AVX) => Sequence(2),
        Op::Blend | Op::Select => Sequence(3),
        Op::Splat if to.is_float() || unit.has_avx512(to) => Native,
        Op::Splat if unit.has(AVX2) => Sequence(2),
        Op::Splat => Sequence(2 + (4 / to.bytes()).max(1).ilog2()),
        Op::Extract | Op::Insert => Sequence(2),
        Op::Shuffle | Op::Permute if unit.permutes_two(to) => Native,
        Op::Shuffle if to.bytes() >= 4 => Sequence(2),
        Op::Shuffle if unit.has(SSSE3) => Sequence(3),
        Op::Permute if unit.permutes_one(to) => Sequence(4),
        Op::Reduce => Sequence(1 + 2 * (bytes.max(16) / to.bytes()).ilog2()),
        Op::MaskedLoad | Op::MaskedStore if accesses_under_mask(unit, from) => Native,
        Op::Shuffle | Op::Permute | Op::MaskedLoad | Op::MaskedStore => ByLanes,
        Op::ZExt | Op::SExt if unit.has(SSE4_1) => Native,
        _ if op.is_conversion() => conversion(unit, operation),
        _ if from.is_float() => on_floats(op),
        _ => on_integers(unit, op, from),
    }
}

/// A vector that does not fill its register would have lanes whose mask is unknown.
fn accesses_under_mask(unit: Repertoire, lane: Type) -> bool {
    unit.bytes >= 16 && (unit.has_avx512(lane) || unit.has(AVX) && lane.bits() >= 32)
}

fn on_floats(op: Op) -> VectorSupport {
    match op {
        Op::FNeg | Op::FAbs => Sequence(1),
        Op::FCopySign => Sequence(3),
        _ => Native,
    }
}

/// What AVX-512 adds for integers. A comparison gives a mask register, and takes one more instruction to be a vector.
fn is_native_in_avx512(unit: Repertoire, op: Op, lane: Type) -> bool {
    use Op::*;
    let exists = match (op, lane.bits()) {
        (Eq | Ne | SLt | SLe | ULt | ULe | SMin | SMax | UMin | UMax | Abs, _) => true,
        (AShr, 64) | (RotL | RotR, 32 | 64) => true,
        (Mul, 64) => unit.has(AVX512DQ),
        (Clz, 32 | 64) => unit.has(AVX512CD),
        (Popcount, 32 | 64) => unit.has(AVX512VPOPCNTDQ),
        (Popcount, _) => unit.has(AVX512BITALG),
        _ => false,
    };
    exists && unit.has_avx512(lane)
}

fn on_integers(unit: Repertoire, op: Op, lane: Type) -> VectorSupport {
    use Op::*;
    let has_sse4_1 = unit.has(SSE4_1);
    let after = |other: Op, more: u32| match on_integers(unit, other, lane).instructions() {
        Some(count) => Sequence(count + more),
        None => ByLanes,
    };

    match (op, lane.bits()) {
        _ if is_native_in_avx512(unit, op, lane) => Native,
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
        (ByteSwap, _) => Sequence(if unit.has(SSSE3) { 1 } else { 5 }),

        (Eq | SLt, 8 | 16 | 32) => Native,
        (Eq, _) if has_sse4_1 => Native,
        (SLt, _) if unit.has(SSE4_2) => Native,
        (Eq, _) => Sequence(3),
        (SLt, _) => Sequence(7),
        (Ne, _) => after(Eq, 1),
        (SLe, _) => after(SLt, 1),
        (ULt, _) => after(SLt, 2),
        (ULe, 8 | 16) => Sequence(2),
        (ULe, 32) if unit.has(AVX) => Sequence(2),
        (ULe, _) => after(SLt, 3),

        (UMin | UMax, 8) | (SMin | SMax, 16) => Native,
        (SMin | SMax | UMin | UMax, 8 | 16 | 32) if has_sse4_1 => Native,
        (UMin | UMax, 16) => Sequence(2),
        (SMin | SMax, _) => after(SLt, 3),
        (UMin | UMax, _) => after(ULt, 3),
        (Abs, 8 | 16 | 32) if unit.has(SSSE3) => Native,
        (Abs, 8 | 16) => Sequence(2),
        (Abs, 32) => Sequence(3),
        (Abs, _) => Sequence(4),
        _ => ByLanes,
    }
}

fn conversion(unit: Repertoire, operation: LaneOperation) -> VectorSupport {
    let LaneOperation { op, from, to } = operation;
    let integer = if from.is_int() { from } else { to };
    let has_avx512 = unit.has_avx512(integer);
    let doublings = from.bytes().ilog2().abs_diff(to.bytes().ilog2());
    match op {
        Op::ZExt => Sequence(doublings),
        Op::SExt => Sequence(doublings + 1),
        Op::Trunc if has_avx512 => Native,
        Op::Trunc if from == Type::I64 => Sequence(doublings),
        Op::Trunc => Sequence(2 * doublings),
        Op::FConvert => Native,
        _ if has_avx512 && (integer == Type::I32 || integer == Type::I64 && unit.has(AVX512DQ)) => Native,
        Op::SIntToFloat if from == Type::I32 => Native,
        Op::UIntToFloat if from == Type::I32 => Sequence(6),
        Op::SIntToFloat | Op::UIntToFloat if from.bits() < 32 => Sequence(3),
        Op::FloatToSInt if to == Type::I32 => Native,
        Op::FloatToSInt | Op::FloatToUInt if to.bits() < 32 => Sequence(4),
        _ => ByLanes,
    }
}
