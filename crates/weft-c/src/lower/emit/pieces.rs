//! The moves between a value and the scalars that it travels as.

use smallvec::{SmallVec, smallvec};
use weft_ir::{self as ir, Op, Value};
use weft_target::Piece;

use super::emitter::Emitter;
use crate::lower::value::{Place, Rvalue, Shape, integer_of_size};
use crate::types::Type;

/// One for each piece.
pub type PieceValues = SmallVec<[Value; 4]>;

/// The accesses of 4, 2 and 1 bytes, or the one of 8, that cover so many bytes: the offset and size of each.
fn accesses(bytes: u8) -> impl Iterator<Item = (u8, u8)> {
    [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0).map(move |size| (bytes & !(2 * size - 1), size))
}

/// Whether the piece has all the bits of a scalar, and no others.
fn is_all_of(piece: Piece, scalar: ir::Type) -> bool {
    piece.is_whole() && piece.ty.bits() == scalar.bits()
}

pub fn widen_to_word(emit: &mut Emitter<'_>, value: Value, ty: Type, word: ir::Type) -> Value {
    let signed = emit.source.is_signed(ty);
    emit.code.resize(value, word, signed)
}

pub fn narrow_from_word(emit: &mut Emitter<'_>, word: Value, ty: Type) -> Value {
    let scalar = emit.source.scalar_type(ty);
    let narrow = emit.code.resize(word, scalar, false);
    emit.fit(narrow, ty)
}

/// Whether each part of a complex number is one piece as it is.
fn pieces_are_parts(emit: &Emitter<'_>, ty: Type, pieces: &[Piece]) -> bool {
    matches!((emit.source.shape(ty), pieces), (Shape::Complex(part), [first, _]) if emit.source.scalar_type(part) == first.ty)
}

pub fn split(emit: &mut Emitter<'_>, value: Rvalue, ty: Type, pieces: &[Piece]) -> PieceValues {
    match (value, pieces) {
        (Rvalue::Scalar(scalar), &[only]) if is_all_of(only, emit.code.ty(scalar)) => {
            smallvec![emit.code.reinterpret(only.ty, scalar)]
        }
        (Rvalue::Scalar(wide), [_, _]) if emit.code.ty(wide) == ir::Type::I128 => {
            let high = emit.code.with_immediate(Op::LShr, wide, 64);
            [wide, high].iter().map(|&half| emit.code.resize(half, ir::Type::I64, false)).collect()
        }
        (Rvalue::Complex(real, imaginary), _) if pieces_are_parts(emit, ty, pieces) => smallvec![real, imaginary],
        _ => {
            let place = emit.in_memory(value, ty);
            pieces.iter().map(|&piece| load_piece(emit, place, piece)).collect()
        }
    }
}

/// For a type whose values are not held in memory.
pub fn join(emit: &mut Emitter<'_>, ty: Type, pieces: &[Piece], values: &[Value]) -> Rvalue {
    match (emit.source.shape(ty), values) {
        (Shape::Scalar(scalar), &[only]) if is_all_of(pieces[0], scalar) => {
            let whole = emit.code.reinterpret(scalar, only);
            emit.fit(whole, ty).into()
        }
        (Shape::Scalar(ir::Type::I128), &[low, high]) => {
            let low = emit.code.resize(low, ir::Type::I128, false);
            let high = emit.code.resize(high, ir::Type::I128, false);
            let high = emit.code.with_immediate(Op::Shl, high, 64);
            let whole = emit.code.binary(Op::Or, low, high);
            emit.fit(whole, ty).into()
        }
        (_, &[real, imaginary]) if pieces_are_parts(emit, ty, pieces) => Rvalue::Complex(real, imaginary),
        _ => {
            let place = emit.temporary(ty);
            store(emit, place, pieces, values);
            emit.load(place, ty)
        }
    }
}

pub fn join_into(emit: &mut Emitter<'_>, place: Place, ty: Type, pieces: &[Piece], values: &[Value]) {
    if emit.source.shape(ty) == Shape::Memory {
        return store(emit, place, pieces, values);
    }
    let value = join(emit, ty, pieces, values);
    emit.store(place, ty, value);
}

fn load_piece(emit: &mut Emitter<'_>, object: Place, piece: Piece) -> Value {
    let place = object.advanced(piece.offset.into());
    if piece.is_whole() {
        return emit.load_bytes(place, piece.ty);
    }

    let mut whole = None;
    for (offset, size) in accesses(piece.bytes) {
        let part = emit.load_bytes(place.advanced(offset.into()), integer_of_size(size.into()));
        let part = emit.code.resize(part, ir::Type::int(piece.ty.bits()), false);
        let part = emit.code.shifted(Op::Shl, part, u32::from(offset) * 8);
        whole = Some(whole.map_or(part, |lower| emit.code.binary(Op::Or, lower, part)));
    }
    emit.code.reinterpret(piece.ty, whole.expect("a piece has bytes"))
}

pub fn store(emit: &mut Emitter<'_>, object: Place, pieces: &[Piece], values: &[Value]) {
    for (piece, &value) in pieces.iter().zip(values) {
        let place = object.advanced(piece.offset.into());
        if piece.is_whole() {
            emit.store_bytes(place, value);
            continue;
        }

        let whole = emit.code.reinterpret(ir::Type::int(piece.ty.bits()), value);
        for (offset, size) in accesses(piece.bytes) {
            let part = emit.code.shifted(Op::LShr, whole, u32::from(offset) * 8);
            let part = emit.code.resize(part, integer_of_size(size.into()), false);
            emit.store_bytes(place.advanced(offset.into()), part);
        }
    }
}
