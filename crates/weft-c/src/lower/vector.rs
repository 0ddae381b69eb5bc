//! GNU vectors.
//!
//! A vector that the IR has a type for is a value, and each operator on it is one instruction. A larger one stays in
//! memory and is worked on in pieces of the largest type. Lanes that the IR's vectors cannot have, such as `__int128`
//! and `long double`, are pieces of one scalar each, as are lanes that must be checked for overflow.

use smallvec::SmallVec;
use weft_ir::{self as ir, Op, Promises, Value};

use super::arithmetic::operation;
use super::context::{Lowerer, Overflow};
use super::value::{Place, Rvalue, lane_type, vector_type};
use crate::builtin::Builtin;
use crate::tree::{BinaryOp, CompareOp, ExprId, InitItem, UnaryOp};
use crate::types::{Type, TypeKind};

/// A vector that has been evaluated.
#[derive(Clone, Copy)]
struct Vector {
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

impl Lowerer<'_> {
    /// The type of a lane, and how many there are.
    fn layout(&self, ty: Type) -> (Type, u32) {
        let TypeKind::Vector { element, lanes } = self.types.kind(ty) else { panic!("{ty:?} is not a vector") };
        (element, lanes)
    }

    fn element(&self, ty: Type) -> Type {
        self.layout(ty).0
    }

    fn lane_count(&self, ty: Type) -> u32 {
        self.layout(ty).1
    }

    /// The largest piece that the IR has a type for in each of these vectors, which have one number of lanes.
    fn largest_piece(&self, types: &[Type]) -> Piece {
        let mut count = self.lane_count(types[0]);
        for &ty in types {
            let Some(lane) = lane_type(self.types, self.element(ty)) else { return Piece::Scalar };
            count = count.min(ir::Type::MAX_VECTOR_BYTES / lane.bytes());
        }
        Piece::Lanes(count)
    }

    /// Under `-ftrapv` each signed lane is checked by itself.
    fn piece_for_arithmetic(&self, ty: Type) -> Piece {
        let is_signed = self.types.integer(self.element(ty)).is_some_and(|integer| integer.signed);
        if is_signed && self.overflow == Overflow::Traps { Piece::Scalar } else { self.largest_piece(&[ty]) }
    }

    fn piece_type(&self, ty: Type, piece: Piece) -> ir::Type {
        let lane = self.scalar_type(self.element(ty));
        match piece {
            Piece::Scalar => lane,
            Piece::Lanes(count) => ir::Type::vector(lane, count),
        }
    }

    /// The same vector, as a value if the IR has its type and else in memory.
    fn divisible(&mut self, value: Rvalue, ty: Type) -> Vector {
        match vector_type(self.types, ty) {
            Some(_) => Vector { value, ty },
            None => Vector { value: Rvalue::Memory(self.in_memory(value, ty)), ty },
        }
    }

    fn vector_operand(&mut self, id: ExprId) -> Vector {
        let value = self.value(id);
        self.divisible(value, self.body[id].ty)
    }

    /// The piece that begins at lane number `first`.
    fn read_piece(&mut self, vector: Vector, piece: Piece, first: u32) -> Value {
        let element = self.element(vector.ty);
        let Rvalue::Memory(place) = vector.value else {
            return match piece {
                Piece::Scalar => self.code.extract(vector.value.scalar(), first),
                Piece::Lanes(count) => self.code.subvector(vector.value.scalar(), first, count),
            };
        };

        let place = place.advanced(u64::from(first) * self.size(element));
        match piece {
            Piece::Scalar => self.load_scalar(place, element),
            Piece::Lanes(_) => self.load_bytes(place, self.piece_type(vector.ty, piece)),
        }
    }

    /// Makes a vector of the pieces that `make` gives for the number of their first lane.
    fn build_vector(&mut self, ty: Type, piece: Piece, mut make: impl FnMut(&mut Self, u32) -> Value) -> Rvalue {
        let (element, count) = self.layout(ty);
        let firsts = (0..count).step_by(piece.lane_count() as usize);
        let Some(whole) = vector_type(self.types, ty) else {
            let place = self.temporary(ty);
            for first in firsts {
                let value = make(self, first);
                self.store_bytes(place.advanced(u64::from(first) * self.size(element)), value);
            }
            return self.load(place, ty);
        };

        let mut pieces: Vec<Value> = firsts.map(|first| make(self, first)).collect();
        if piece == Piece::Scalar {
            return self.code.vector_of(whole, &pieces).into();
        }
        while pieces.len() > 1 {
            pieces = pieces.chunks(2).map(|pair| self.code.concatenate(pair[0], pair[1])).collect();
        }
        pieces[0].into()
    }

    /// The value of an initializer that gives the first lanes of a vector, in order.
    pub(super) fn vector_of_items(&mut self, ty: Type, items: &[InitItem]) -> Option<Rvalue> {
        let lane = vector_type(self.types, ty)?.lane();
        let is_lane = |(index, item): (u64, &InitItem)| {
            item.offset == index * u64::from(lane.bytes())
                && item.repeats.is_empty()
                && self.types.kind(self.body[item.value].ty) == self.types.kind(self.element(ty))
        };
        if !(0..).zip(items).all(is_lane) {
            return None;
        }
        Some(self.build_vector(ty, Piece::Scalar, |this, index| match items.get(index as usize) {
            Some(item) => this.scalar(item.value),
            None => this.code.constant(lane, 0),
        }))
    }

    fn repeat(&mut self, scalar: Value, piece_type: ir::Type) -> Value {
        if piece_type.is_vector() { self.code.splat(piece_type, scalar) } else { scalar }
    }

    pub(super) fn splat(&mut self, ty: Type, lane: Value) -> Rvalue {
        let piece = self.largest_piece(&[ty]);
        let repeated = self.repeat(lane, self.piece_type(ty, piece));
        self.build_vector(ty, piece, |_, _| repeated)
    }

    pub(super) fn unary_vector(&mut self, op: UnaryOp, ty: Type, operand: Rvalue) -> Rvalue {
        let operand = self.divisible(operand, ty);
        let element = self.element(ty);
        let piece = if op == UnaryOp::Negate { self.piece_for_arithmetic(ty) } else { self.largest_piece(&[ty]) };

        self.build_vector(ty, piece, |this, first| {
            let lanes = this.read_piece(operand, piece, first);
            let piece_type = this.code.ty(lanes);
            if piece == Piece::Scalar {
                this.unary_scalar(op, element, lanes)
            } else if op != UnaryOp::Negate {
                this.code.not(lanes)
            } else if piece_type.lane().is_float() {
                this.code.unary(Op::FNeg, lanes)
            } else {
                let zero = this.code.zero(piece_type);
                this.code.arithmetic(Op::Sub, Promises::empty(), &[zero, lanes])
            }
        })
    }

    pub(super) fn binary_vector(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
        right_type: Type,
    ) -> Rvalue {
        let element = self.element(ty);
        let may_overflow = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem);
        let piece = if may_overflow { self.piece_for_arithmetic(ty) } else { self.largest_piece(&[ty]) };
        let piece_type = self.piece_type(ty, piece);
        let left = self.divisible(left, ty);

        // Only a shift may have a scalar on its right.
        if !matches!(self.types.kind(right_type), TypeKind::Vector { .. }) {
            let count = self.code.resize(right.scalar(), piece_type.lane(), false);
            let counts = self.repeat(count, piece_type);
            return self.build_vector(ty, piece, |this, first| {
                let lanes = this.read_piece(left, piece, first);
                this.binary_piece(op, element, lanes, counts)
            });
        }

        let right = self.divisible(right, right_type);
        self.build_vector(ty, piece, |this, first| {
            let [left, right] = [left, right].map(|operand| this.read_piece(operand, piece, first));
            this.binary_piece(op, element, left, right)
        })
    }

    fn binary_piece(&mut self, op: BinaryOp, element: Type, left: Value, right: Value) -> Value {
        let ty = self.code.ty(left);
        if !ty.is_vector() {
            return self.binary_scalar(op, element, left, right);
        }
        let promises = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) { Promises::IN_RANGE } else { Promises::empty() };
        let op = operation(op, ty.lane(), self.is_signed(element));
        self.code.arithmetic(op, promises, &[left, right])
    }

    pub(super) fn compare_vectors(
        &mut self,
        op: CompareOp,
        ty: Type,
        left: Rvalue,
        right: Rvalue,
        mask: Type,
    ) -> Rvalue {
        let operands = [left, right].map(|operand| self.divisible(operand, ty));
        let is_signed = self.is_signed(self.element(ty));
        let piece = self.largest_piece(&[ty, mask]);

        self.build_vector(mask, piece, |this, first| {
            let [left, right] = operands.map(|operand| this.read_piece(operand, piece, first));
            let holds = this.compare_scalars(op, is_signed, left, right);
            match piece {
                Piece::Scalar => {
                    let lane = this.piece_type(mask, piece);
                    this.code.convert(Op::SExt, lane, holds)
                }
                Piece::Lanes(_) => holds,
            }
        })
    }

    pub(super) fn vector_builtin(&mut self, builtin: Builtin, ty: Type, arguments: &[ExprId]) -> Rvalue {
        match builtin {
            Builtin::ConvertVector => self.convert_vector(ty, arguments[0]),
            Builtin::Shuffle => self.shuffle_by_vector(ty, arguments),
            _ => self.shuffle_by_constants(ty, arguments),
        }
    }

    fn convert_vector(&mut self, ty: Type, operand: ExprId) -> Rvalue {
        let source = self.vector_operand(operand);
        let from = self.element(source.ty);
        let to = self.element(ty);
        let piece = self.largest_piece(&[source.ty, ty]);
        let piece_type = self.piece_type(ty, piece);

        self.build_vector(ty, piece, |this, first| {
            let lanes = this.read_piece(source, piece, first);
            if piece == Piece::Scalar {
                return this.convert_scalar(lanes, from, to);
            }
            let lane = this.code.ty(lanes).lane();
            let op = match (lane.is_float(), piece_type.lane().is_float()) {
                _ if lane == piece_type.lane() => return lanes,
                (false, false) => {
                    let is_signed = this.is_signed(from);
                    return this.code.resize(lanes, piece_type, is_signed);
                }
                (false, true) if this.is_signed(from) => Op::SIntToFloat,
                (false, true) => Op::UIntToFloat,
                (true, false) if this.is_signed(to) => Op::FloatToSInt,
                (true, false) => Op::FloatToUInt,
                (true, true) => Op::FConvert,
            };
            this.code.convert(op, piece_type, lanes)
        })
    }

    /// `__builtin_shufflevector`, whose two operands may differ in length.
    fn shuffle_by_constants(&mut self, ty: Type, arguments: &[ExprId]) -> Rvalue {
        let first = self.vector_operand(arguments[0]);
        let second = self.vector_operand(arguments[1]);
        let first_count = self.lane_count(first.ty);
        // The index -1 asks for any lane.
        let index_of = |&id: &ExprId| self.constant_bits(id).and_then(|bits| u16::try_from(bits).ok()).unwrap_or(0);
        let indices: Vec<u32> = arguments[2..].iter().map(index_of).map(u32::from).collect();

        if [ty, first.ty, second.ty].iter().any(|&ty| vector_type(self.types, ty).is_none()) {
            return self.build_vector(ty, Piece::Scalar, |this, lane| match indices[lane as usize] {
                index if index < first_count => this.read_piece(first, Piece::Scalar, index),
                index => this.read_piece(second, Piece::Scalar, index - first_count),
            });
        }

        let count = first_count.max(self.lane_count(second.ty));
        let [first, second] = [first, second].map(|operand| self.lengthened(operand, count));
        let renumbered = |&index: &u32| if index < first_count { index } else { index - first_count + count } as u16;
        let indices: Vec<u16> = indices.iter().map(renumbered).collect();
        self.code.shuffle(first, second, &indices).into()
    }

    /// A vector of `count` lanes that begins with those of this one.
    fn lengthened(&mut self, vector: Vector, count: u32) -> Value {
        let own = self.lane_count(vector.ty);
        let value = vector.value.scalar();
        if own == count { value } else { self.code.swizzle(value, (0..count).map(|lane| lane % own)) }
    }

    /// `__builtin_shuffle`, of one operand or two.
    fn shuffle_by_vector(&mut self, ty: Type, arguments: &[ExprId]) -> Rvalue {
        let (&mask, inputs) = arguments.split_last().expect("a mask");
        if vector_type(self.types, ty).is_some() && vector_type(self.types, self.body[mask].ty).is_some() {
            let sources: SmallVec<[Value; 2]> = inputs.iter().map(|&input| self.scalar(input)).collect();
            let indices = self.scalar(mask);
            return self.code.permute(sources[0], sources[sources.len() - 1], indices).into();
        }

        // The inputs are put side by side in memory, and indexed there.
        let size = self.size(ty);
        let table = Place::untyped(self.code.slot(size * inputs.len() as u64, self.types.align(ty)));
        for (index, &input) in inputs.iter().enumerate() {
            self.evaluate_into(input, table.advanced(index as u64 * size));
        }
        let mask = self.vector_operand(mask);
        let (element, count) = self.layout(ty);
        let choices = i64::from(count) * inputs.len() as i64;
        let step = self.size(element) as i64;

        self.build_vector(ty, Piece::Scalar, |this, lane| {
            let chosen = this.read_piece(mask, Piece::Scalar, lane);
            let chosen = this.code.resize(chosen, ir::Type::I64, false);
            let chosen = this.code.with_immediate(Op::And, chosen, choices - 1);
            let offset = this.code.with_immediate(Op::Mul, chosen, step);
            let address = this.code.promising(Op::PtrAdd, Promises::IN_RANGE, table.base, offset);
            this.load_scalar(Place::untyped(address), element)
        })
    }
}
