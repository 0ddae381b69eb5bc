//! The moves between a value and the scalars that it travels as.

use smallvec::{SmallVec, smallvec};
use weft_ir::{self as ir, Op, Value};
use weft_target::Piece;

use super::context::Lowerer;
use super::value::{Place, Rvalue, Shape, integer_of_size};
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

impl Lowerer<'_> {
    pub(super) fn widen_to_word(&mut self, value: Value, ty: Type, word: ir::Type) -> Value {
        let signed = self.is_signed(ty);
        self.code.resize(value, word, signed)
    }

    pub(super) fn narrow_from_word(&mut self, word: Value, ty: Type) -> Value {
        let scalar = self.scalar_type(ty);
        let narrow = self.code.resize(word, scalar, false);
        self.fit(narrow, ty)
    }

    /// Whether each part of a complex number is one piece as it is.
    fn pieces_are_parts(&self, ty: Type, pieces: &[Piece]) -> bool {
        matches!((self.shape(ty), pieces), (Shape::Complex(part), [first, _]) if self.scalar_type(part) == first.ty)
    }

    pub(super) fn split_into_pieces(&mut self, value: Rvalue, ty: Type, pieces: &[Piece]) -> PieceValues {
        match (value, pieces) {
            (Rvalue::Scalar(scalar), &[only]) if is_all_of(only, self.code.ty(scalar)) => {
                smallvec![self.code.reinterpret(only.ty, scalar)]
            }
            (Rvalue::Scalar(wide), [_, _]) if self.code.ty(wide) == ir::Type::I128 => {
                let high = self.code.with_immediate(Op::LShr, wide, 64);
                [wide, high].iter().map(|&half| self.code.resize(half, ir::Type::I64, false)).collect()
            }
            (Rvalue::Complex(real, imaginary), _) if self.pieces_are_parts(ty, pieces) => smallvec![real, imaginary],
            _ => {
                let place = self.in_memory(value, ty);
                pieces.iter().map(|&piece| self.load_piece(place, piece)).collect()
            }
        }
    }

    /// For a type whose values are not held in memory.
    pub(super) fn join_pieces(&mut self, ty: Type, pieces: &[Piece], values: &[Value]) -> Rvalue {
        match (self.shape(ty), values) {
            (Shape::Scalar(scalar), &[only]) if is_all_of(pieces[0], scalar) => {
                let whole = self.code.reinterpret(scalar, only);
                self.fit(whole, ty).into()
            }
            (Shape::Scalar(ir::Type::I128), &[low, high]) => {
                let low = self.code.resize(low, ir::Type::I128, false);
                let high = self.code.resize(high, ir::Type::I128, false);
                let high = self.code.with_immediate(Op::Shl, high, 64);
                let whole = self.code.binary(Op::Or, low, high);
                self.fit(whole, ty).into()
            }
            (_, &[real, imaginary]) if self.pieces_are_parts(ty, pieces) => Rvalue::Complex(real, imaginary),
            _ => {
                let place = self.temporary(ty);
                self.store_pieces(place, pieces, values);
                self.load(place, ty)
            }
        }
    }

    pub(super) fn join_pieces_into(&mut self, place: Place, ty: Type, pieces: &[Piece], values: &[Value]) {
        if self.shape(ty) == Shape::Memory {
            return self.store_pieces(place, pieces, values);
        }
        let value = self.join_pieces(ty, pieces, values);
        self.store(place, ty, value);
    }

    fn load_piece(&mut self, object: Place, piece: Piece) -> Value {
        let place = object.advanced(piece.offset.into());
        if piece.is_whole() {
            return self.load_bytes(place, piece.ty);
        }

        let mut whole = None;
        for (offset, size) in accesses(piece.bytes) {
            let part = self.load_bytes(place.advanced(offset.into()), integer_of_size(size.into()));
            let part = self.code.resize(part, ir::Type::int(piece.ty.bits()), false);
            let part = self.code.shifted(Op::Shl, part, u32::from(offset) * 8);
            whole = Some(whole.map_or(part, |lower| self.code.binary(Op::Or, lower, part)));
        }
        self.code.reinterpret(piece.ty, whole.expect("a piece has bytes"))
    }

    pub(super) fn store_pieces(&mut self, object: Place, pieces: &[Piece], values: &[Value]) {
        for (piece, &value) in pieces.iter().zip(values) {
            let place = object.advanced(piece.offset.into());
            if piece.is_whole() {
                self.store_bytes(place, value);
                continue;
            }

            let whole = self.code.reinterpret(ir::Type::int(piece.ty.bits()), value);
            for (offset, size) in accesses(piece.bytes) {
                let part = self.code.shifted(Op::LShr, whole, u32::from(offset) * 8);
                let part = self.code.resize(part, integer_of_size(size.into()), false);
                self.store_bytes(place.advanced(offset.into()), part);
            }
        }
    }
}
