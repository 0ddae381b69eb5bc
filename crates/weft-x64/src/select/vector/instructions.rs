//! Which row does a job that several rows share, for each size of vector and set of features.

use weft_ir::{Op, Type};
use weft_mach::Opcode;
use weft_target::x86_64::Repertoire;
use weft_target::x86_64::features::{AVX, AVX2};

use crate::legalize::XMM_BYTES;
use crate::table::Op as X;
use crate::table::Width::{self, W32};

/// The table of `vpternlog` that gives a bit of the second input where the third has a one, and else of the first.
pub(super) const THIRD_CHOOSES: i64 = 0xd8;

/// Instructions that only move bits come in two kinds. A value is delayed if it goes from one to the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Integer,
    Float,
}

impl Domain {
    pub fn of(ty: Type) -> Domain {
        if ty.lane().is_float() { Domain::Float } else { Domain::Integer }
    }

    /// Without AVX2, only the instructions for floats take 32 bytes.
    pub fn within(self, unit: Repertoire) -> Domain {
        if unit.has_integers(Type::I32) { self } else { Domain::Float }
    }

    /// The first for integers, and the second for floats.
    pub fn choose(self, for_integers: impl Into<Opcode>, for_floats: impl Into<Opcode>) -> Opcode {
        match self {
            Domain::Integer => for_integers.into(),
            Domain::Float => for_floats.into(),
        }
    }
}

/// For `and`, `or` and `xor`.
pub(super) fn bitwise(unit: Repertoire, op: Op) -> Opcode {
    let domain = Domain::Integer.within(unit);
    match op {
        Op::And => domain.choose(X::Pand, X::Andps),
        Op::Or => domain.choose(X::Por, X::Orps),
        _ => domain.choose(X::Pxor, X::Xorps),
    }
}

/// Takes out a part of 16 or 32 bytes.
pub(super) fn extraction(unit: Repertoire, domain: Domain, part_bytes: u32) -> Opcode {
    match part_bytes {
        XMM_BYTES => domain.within(unit).choose(X::Vextracti128, X::Vextractf128),
        _ => domain.choose(X::Vextracti64x4, X::Vextractf64x4),
    }
}

/// Replaces such a part.
pub(super) fn insertion(unit: Repertoire, domain: Domain, part_bytes: u32) -> Opcode {
    match part_bytes {
        XMM_BYTES => domain.within(unit).choose(X::Vinserti128, X::Vinsertf128),
        _ => domain.choose(X::Vinserti64x4, X::Vinsertf64x4),
    }
}

/// Repeats the lowest 1 to 8 bytes of a register, given AVX2.
pub(super) fn broadcast(unit: Repertoire, domain: Domain, bytes: u32) -> Opcode {
    match (domain, bytes) {
        (Domain::Float, 4) => X::Vbroadcastss.into(),
        (Domain::Float, 8) if unit.bytes > XMM_BYTES => X::Vbroadcastsd.into(),
        _ => X::Vpbroadcast.of(Width::from_bytes(bytes)),
    }
}

/// Repeats 1 to 32 bytes of memory.
pub(super) fn broadcast_load(unit: Repertoire, domain: Domain, bytes: u32) -> Option<Opcode> {
    if !unit.has(AVX) {
        return None;
    }
    let domain = if unit.has(AVX2) { domain } else { Domain::Float };
    Some(match (domain, bytes) {
        (_, 1 | 2) if !unit.has(AVX2) || !unit.has_integers(Type::I8) => return None,
        (_, 32) => domain.choose(X::Vbroadcasti64x4, X::Vbroadcastf64x4),
        (_, 16) => domain.choose(X::Vbroadcasti128, X::Vbroadcastf128),
        (Domain::Float, 8) if unit.bytes <= XMM_BYTES => X::Movddup.into(),
        (Domain::Float, 8) => X::VbroadcastsdLoad.into(),
        (Domain::Float, 4) => X::VbroadcastssLoad.into(),
        _ => X::Vpbroadcast.of(Width::from_bytes(bytes)),
    })
}

/// Takes the indices, and then one source of more than 16 bytes.
pub(super) fn permutation(domain: Domain, lane_bytes: u32) -> Opcode {
    let width = Width::from_bytes(lane_bytes);
    match lane_bytes {
        1 => X::Vpermb.into(),
        2 => X::Vpermw.into(),
        _ => domain.choose(X::Vperm.of(width), X::Vpermp.of(width)),
    }
}

/// Takes one source, which it overwrites, the indices, and the other source.
pub(super) fn permutation_of_two(domain: Domain, lane_bytes: u32) -> Opcode {
    let width = Width::from_bytes(lane_bytes);
    if width < W32 { X::Vpermt2.of(width) } else { domain.choose(X::Vpermt2.of(width), X::Vpermt2p.of(width)) }
}
