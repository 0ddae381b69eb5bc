//! GNU vectors.
//!
//! A vector that the IR has a type for is a value, and each operator on it is one instruction. A larger one stays in
//! memory and is worked on in pieces of the largest type. Lanes that the IR's vectors cannot have, such as `__int128`
//! and `long double`, are pieces of one scalar each, as are lanes that must be checked for overflow. A vector of
//! `_Float16` is held as one of integers, and so is computed on lane by lane too.

use weft_ir::{self as ir, Op, Promises, Value};

use super::arithmetic::operation;
use super::emitter::{Emitter, Overflow};
use crate::lower::scalar;
use crate::lower::value::{Place, Rvalue, lane_type, vector_type};
use crate::tree::{BinaryOp, CompareOp, UnaryOp};
use crate::types::{Type, TypeKind, Types};

/// A vector that has been evaluated.
#[derive(Clone, Copy)]
pub struct Vector {
    value: Rvalue,
    ty: Type,
}

/// How many lanes one instruction works on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Scalar,
    Lanes(u32),
}

impl Piece {
    fn lane_count(self) -> u32 {
        match self {
            Piece::Scalar => 1,
            Piece::Lanes(count) => count,
        }
    }
}

/// The type of a lane, and how many there are.
pub fn layout(types: &Types, ty: Type) -> (Type, u32) {
    let TypeKind::Vector { element, lanes } = types.kind(ty) else { panic!("{ty:?} is not a vector") };
    (element, lanes)
}

fn element_of(types: &Types, ty: Type) -> Type {
    layout(types, ty).0
}

fn lane_count(types: &Types, ty: Type) -> u32 {
    layout(types, ty).1
}

/// The largest piece that the IR has a type for in each of these vectors, which have one number of lanes.
fn largest_piece(types: &Types, vectors: &[Type]) -> Piece {
    let mut count = lane_count(types, vectors[0]);
    for &ty in vectors {
        let element = element_of(types, ty);
        let Some(lane) = lane_type(types, element).filter(|_| !types.is_half(element)) else { return Piece::Scalar };
        count = count.min(ir::Type::MAX_VECTOR_BYTES / lane.bytes());
    }
    Piece::Lanes(count)
}

/// Under `-ftrapv` or a sanitizer, each signed lane is checked by itself.
fn piece_for_arithmetic(emit: &Emitter<'_>, ty: Type) -> Piece {
    let is_signed = emit.types.integer(element_of(emit.types, ty)).is_some_and(|integer| integer.signed);
    let is_checked = emit.overflow() == Overflow::Traps || emit.checks_overflow_of(element_of(emit.types, ty));
    if is_signed && is_checked { Piece::Scalar } else { largest_piece(emit.types, &[ty]) }
}

fn type_of_piece(emit: &Emitter<'_>, ty: Type, piece: Piece) -> ir::Type {
    let lane = emit.source.scalar_type(element_of(emit.types, ty));
    match piece {
        Piece::Scalar => lane,
        Piece::Lanes(count) => ir::Type::vector(lane, count),
    }
}

/// The same vector, as a value if the IR has its type and else in memory.
pub fn divisible(emit: &mut Emitter<'_>, value: Rvalue, ty: Type) -> Vector {
    match vector_type(emit.types, ty) {
        Some(_) => Vector { value, ty },
        None => Vector { value: Rvalue::Memory(emit.in_memory(value, ty)), ty },
    }
}

/// The piece that begins at lane number `first`.
fn read_piece(emit: &mut Emitter<'_>, vector: Vector, piece: Piece, first: u32) -> Value {
    let element = element_of(emit.types, vector.ty);
    let Rvalue::Memory(place) = vector.value else {
        return match piece {
            Piece::Scalar => emit.code.extract(vector.value.scalar(), first),
            Piece::Lanes(count) => emit.code.subvector(vector.value.scalar(), first, count),
        };
    };

    let place = place.advanced(u64::from(first) * emit.source.size(element));
    match piece {
        Piece::Scalar => emit.load_scalar(place, element),
        Piece::Lanes(_) => emit.load_bytes(place, type_of_piece(emit, vector.ty, piece)),
    }
}

/// Makes a vector of the pieces that `make` gives for the number of their first lane.
fn build(
    emit: &mut Emitter<'_>,
    ty: Type,
    piece: Piece,
    mut make: impl FnMut(&mut Emitter<'_>, u32) -> Value,
) -> Rvalue {
    let (element, count) = layout(emit.types, ty);
    let firsts = (0..count).step_by(piece.lane_count() as usize);
    let Some(whole) = vector_type(emit.types, ty) else {
        let place = emit.temporary(ty);
        for first in firsts {
            let value = make(emit, first);
            emit.store_bytes(place.advanced(u64::from(first) * emit.source.size(element)), value);
        }
        return emit.load(place, ty);
    };

    let mut pieces: Vec<Value> = firsts.map(|first| make(emit, first)).collect();
    if piece == Piece::Scalar {
        return emit.code.vector_of(whole, &pieces).into();
    }
    while pieces.len() > 1 {
        pieces = pieces.chunks(2).map(|pair| emit.code.concatenate(pair[0], pair[1])).collect();
    }
    pieces[0].into()
}

fn repeat(emit: &mut Emitter<'_>, scalar: Value, piece_type: ir::Type) -> Value {
    if piece_type.is_vector() { emit.code.splat(piece_type, scalar) } else { scalar }
}

pub fn splat(emit: &mut Emitter<'_>, ty: Type, lane: Value) -> Rvalue {
    let piece = largest_piece(emit.types, &[ty]);
    let piece_type = type_of_piece(emit, ty, piece);
    let repeated = repeat(emit, lane, piece_type);
    build(emit, ty, piece, |_, _| repeated)
}

pub fn unary(emit: &mut Emitter<'_>, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
    let operand = divisible(emit, operand, ty);
    let element = element_of(emit.types, ty);
    let piece = if op == UnaryOp::Negate { piece_for_arithmetic(emit, ty) } else { largest_piece(emit.types, &[ty]) };

    build(emit, ty, piece, |emit, first| {
        let lanes = read_piece(emit, operand, piece, first);
        let piece_type = emit.code.ty(lanes);
        if piece == Piece::Scalar {
            emit.unary_scalar(op, element, lanes)
        } else if op != UnaryOp::Negate {
            emit.code.not(lanes)
        } else if piece_type.lane().is_float() {
            emit.code.unary(Op::FNeg, lanes)
        } else {
            let zero = emit.code.zero(piece_type);
            emit.code.arithmetic(Op::Sub, Promises::empty(), &[zero, lanes])
        }
    })
}

pub fn binary(emit: &mut Emitter<'_>, op: BinaryOp, ty: Type, left: Rvalue, right: Rvalue, right_type: Type) -> Rvalue {
    let element = element_of(emit.types, ty);
    let may_overflow = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem);
    let piece = if may_overflow { piece_for_arithmetic(emit, ty) } else { largest_piece(emit.types, &[ty]) };
    let piece_type = type_of_piece(emit, ty, piece);
    let left = divisible(emit, left, ty);

    // Only a shift may have a scalar on its right.
    if !matches!(emit.types.kind(right_type), TypeKind::Vector { .. }) {
        let count = emit.code.resize(right.scalar(), piece_type.lane(), false);
        let counts = repeat(emit, count, piece_type);
        return build(emit, ty, piece, |emit, first| {
            let lanes = read_piece(emit, left, piece, first);
            binary_piece(emit, op, element, lanes, counts)
        });
    }

    let right = divisible(emit, right, right_type);
    build(emit, ty, piece, |emit, first| {
        let left = read_piece(emit, left, piece, first);
        let right = read_piece(emit, right, piece, first);
        binary_piece(emit, op, element, left, right)
    })
}

fn binary_piece(emit: &mut Emitter<'_>, op: BinaryOp, element: Type, left: Value, right: Value) -> Value {
    let ty = emit.code.ty(left);
    if !ty.is_vector() {
        let result = emit.binary_scalar(op, element, left, right);
        emit.check_overflow(op, element, [left, right], result);
        return result;
    }
    let promises = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { Promises::IN_RANGE } else { Promises::empty() };
    let op = operation(op, ty.lane(), emit.source.is_signed(element));
    emit.code.arithmetic(op, promises, &[left, right])
}

pub fn compare(emit: &mut Emitter<'_>, op: CompareOp, ty: Type, left: Rvalue, right: Rvalue, mask: Type) -> Rvalue {
    let left = divisible(emit, left, ty);
    let right = divisible(emit, right, ty);
    let element = element_of(emit.types, ty);
    let is_signed = emit.source.is_signed(element);
    let piece = largest_piece(emit.types, &[ty, mask]);

    build(emit, mask, piece, |emit, first| {
        let left = read_piece(emit, left, piece, first);
        let right = read_piece(emit, right, piece, first);
        let [left, right] = [left, right].map(|lanes| emit.comparable(lanes.into(), element).scalar());
        let holds = scalar::compare::scalars(&mut emit.code, op, is_signed, left, right);
        match piece {
            Piece::Scalar => {
                let lane = type_of_piece(emit, mask, piece);
                emit.code.convert(Op::SExt, lane, holds)
            }
            Piece::Lanes(_) => holds,
        }
    })
}

/// `__builtin_convertvector`.
pub fn convert(emit: &mut Emitter<'_>, ty: Type, source: Vector) -> Rvalue {
    let from = element_of(emit.types, source.ty);
    let to = element_of(emit.types, ty);
    let piece = largest_piece(emit.types, &[source.ty, ty]);
    let piece_type = type_of_piece(emit, ty, piece);

    build(emit, ty, piece, |emit, first| {
        let lanes = read_piece(emit, source, piece, first);
        if piece == Piece::Scalar {
            return emit.convert_scalar(lanes, from, to);
        }
        let lane = emit.code.ty(lanes).lane();
        let op = match (lane.is_float(), piece_type.lane().is_float()) {
            _ if lane == piece_type.lane() => return lanes,
            (false, false) => {
                let is_signed = emit.source.is_signed(from);
                return emit.code.resize(lanes, piece_type, is_signed);
            }
            (false, true) if emit.source.is_signed(from) => Op::SIntToFloat,
            (false, true) => Op::UIntToFloat,
            (true, false) if emit.source.is_signed(to) => Op::FloatToSInt,
            (true, false) => Op::FloatToUInt,
            (true, true) => Op::FConvert,
        };
        emit.code.convert(op, piece_type, lanes)
    })
}

/// `__builtin_shufflevector`, whose two operands may differ in length.
pub fn shuffle(emit: &mut Emitter<'_>, ty: Type, first: Vector, second: Vector, indices: &[u32]) -> Rvalue {
    let first_count = lane_count(emit.types, first.ty);
    if [ty, first.ty, second.ty].iter().any(|&ty| vector_type(emit.types, ty).is_none()) {
        return build(emit, ty, Piece::Scalar, |emit, lane| match indices[lane as usize] {
            index if index < first_count => read_piece(emit, first, Piece::Scalar, index),
            index => read_piece(emit, second, Piece::Scalar, index - first_count),
        });
    }

    let count = first_count.max(lane_count(emit.types, second.ty));
    let first = lengthened(emit, first, count);
    let second = lengthened(emit, second, count);
    let renumbered = |&index: &u32| if index < first_count { index } else { index - first_count + count } as u16;
    let indices: Vec<u16> = indices.iter().map(renumbered).collect();
    emit.code.shuffle(first, second, &indices).into()
}

/// A vector of `count` lanes that begins with those of this one.
fn lengthened(emit: &mut Emitter<'_>, vector: Vector, count: u32) -> Value {
    let own = lane_count(emit.types, vector.ty);
    let value = vector.value.scalar();
    if own == count { value } else { emit.code.swizzle(value, (0..count).map(|lane| lane % own)) }
}

/// The lanes that `mask` chooses among those of some vectors, which lie side by side at `table`.
pub fn look_up(emit: &mut Emitter<'_>, ty: Type, table: Value, input_count: usize, mask: Vector) -> Rvalue {
    let (element, count) = layout(emit.types, ty);
    let choices = i64::from(count) * input_count as i64;
    let step = emit.source.size(element) as i64;

    build(emit, ty, Piece::Scalar, |emit, lane| {
        let chosen = read_piece(emit, mask, Piece::Scalar, lane);
        let chosen = emit.code.resize(chosen, ir::Type::I64, false);
        let chosen = emit.code.with_immediate(Op::And, chosen, choices - 1);
        let offset = emit.code.with_immediate(Op::Mul, chosen, step);
        let address = emit.code.promising(Op::PtrAdd, Promises::IN_RANGE, table, offset);
        emit.load_scalar(Place::untyped(address), element)
    })
}
