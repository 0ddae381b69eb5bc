//! Short copies and fills, written out as loads and stores. Legalization has made calls of the long ones, except in
//! a function that keeps out of vector registers, where they become string instructions.

use smallvec::SmallVec;
use weft_ir::{Function, Op, Type, Value};
use weft_mach::{Mem, Operand, Reg};
use weft_target::x86_64::features::AVX2;

use super::parts::context::Context;
use super::parts::emitter::Emitter;
use super::parts::opcodes::{exact_width, fits_immediate, loading, offset_by, sized, storing};
use crate::legalize::longest_in_pieces;
use crate::table::Op as X;
use crate::table::Width::{W8, W64};

const WORD_BYTES: u32 = 8;
const XMM_BYTES: u32 = 16;
const YMM_BYTES: u32 = 32;
/// How many instructions before a copy a store to its source is taken to be still under way.
const RECENT_INSTRUCTIONS: usize = 24;
/// The most pieces that a copy is cut into for the sake of such stores.
const MOST_NARROW_PIECES: u32 = 8;
/// A byte times this is that byte in every position.
const EACH_BYTE: u128 = u128::MAX / 255;

/// One access of a copy or a fill.
#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    ty: Type,
}

impl Piece {
    fn load(self, code: &mut Emitter, from: Mem) -> Reg {
        code.compute_as(self.ty, loading(self.ty), &[offset_by(from, self.offset).into()])
    }

    fn store(self, code: &mut Emitter, to: Mem, source: Operand) {
        code.emit(storing(self.ty), &[offset_by(to, self.offset).into(), source]);
    }
}

fn vector_of(bytes: u32) -> Type {
    Type::vector(Type::I64, bytes / 8)
}

/// The size of the largest access. `zmm` registers are left out, since they slow some processors down for long.
fn widest_piece(cx: &Context<'_>) -> u32 {
    if cx.func.code_options.avoids_vectors() {
        return WORD_BYTES;
    }
    cx.func.code_options.preferred_vector_bytes(if cx.has(AVX2) { YMM_BYTES } else { XMM_BYTES })
}

/// The same for an argument, whose call would have to clear wider registers.
fn widest_piece_of_argument(cx: &Context<'_>) -> u32 {
    widest_piece(cx).min(XMM_BYTES)
}

/// Accesses that cover `length` bytes. The last overlaps the one before, if that saves an access.
fn pieces(length: u32, widest: u32) -> SmallVec<[Piece; 16]> {
    let mut pieces = SmallVec::new();
    let mut done = 0;
    while done < length {
        let left = length - done;
        let covering = left.next_power_of_two();
        let size = if covering <= done.min(widest) { covering } else { 1 << left.min(widest).ilog2() };

        let offset = done.min(length - size);
        pieces.push(Piece { offset, ty: if size >= XMM_BYTES { vector_of(size) } else { Type::int(size * 8) } });
        done = offset + size;
    }
    pieces
}

/// `mem_copy`, `mem_move` and `mem_set`.
pub fn block_operation(cx: &mut Context<'_>, value: Value) {
    let [destination, source, length] = [0, 1, 2].map(|index| cx.func.operand(value, index));
    let longest = longest_in_pieces(cx.func.op(value), cx.options.goal);
    let Some(length) = cx.matcher.number(length).filter(|&length| length as u64 <= longest) else {
        let instruction = if cx.func.op(value) == Op::MemSet { X::RepStos } else { X::RepMovs };
        let operands = [destination, source, length].map(|operand| cx.reg(operand).into());
        return cx.code.emit(instruction.of(W8), &operands);
    };

    let length = length as u32;
    let to = cx.address(destination, 0);
    if cx.func.op(value) == Op::MemSet {
        return fill(cx, to, source, length);
    }

    let from = cx.address(source, 0);
    let widest = forwardable_piece(cx.func, value, source, length).unwrap_or(widest_piece(cx));
    let pieces = pieces(length, widest);
    if cx.func.op(value) == Op::MemMove {
        move_pieces(&mut cx.code, to, from, &pieces);
    } else {
        copy_pieces(&mut cx.code, to, from, &pieces);
    }
}

/// Copies an argument to the stack.
pub fn argument(cx: &mut Context<'_>, call: Value, to: Mem, source: Value, length: u32) {
    let widest = forwardable_piece(cx.func, call, source, length).unwrap_or(widest_piece_of_argument(cx));
    let from = cx.address(source, 0);
    copy_pieces(&mut cx.code, to, from, &pieces(length, widest));
}

/// The size of the narrowest scalar that has just been stored to the source, if the copy can go by such pieces. A wider
/// load could not take its bytes from the store, and would wait until that has reached the cache.
fn forwardable_piece(func: &Function, copy: Value, source: Value, length: u32) -> Option<u32> {
    let earlier = std::iter::successors(func.previous(copy), |&value| func.previous(value));
    let recent = earlier.take(RECENT_INSTRUCTIONS).take_while(|&value| func.op(value) != Op::Call);

    let mut narrowest = None;
    for store in recent.filter(|&value| func.op(value) == Op::Store) {
        let bytes = func.ty(func.operand(store, 1)).bytes();
        let is_inside = offset_from(func, source, store).is_some_and(|offset| (0..length.into()).contains(&offset));
        if is_inside && matches!(bytes, 4 | 8) && length <= MOST_NARROW_PIECES * bytes {
            narrowest = Some(bytes.min(narrowest.unwrap_or(bytes)));
        }
    }
    narrowest
}

/// How far after `base` the access is, if that is evident.
fn offset_from(func: &Function, base: Value, access: Value) -> Option<i64> {
    let pointer = func.operand(access, 0);
    let distance = match (func.as_slot_address(base), func.as_slot_address(pointer)) {
        (Some((slot, start)), Some((other, offset))) if slot == other => offset.checked_sub(start)?,
        _ if pointer == base => 0,
        _ => return None,
    };
    distance.checked_add(func.offset(access).into())
}

/// Copies an argument that has arrived on the stack.
pub fn parameter(cx: &mut Context<'_>, to: Mem, from: Mem, length: u32) {
    let pieces = pieces(length, widest_piece_of_argument(cx));
    copy_pieces(&mut cx.code, to, from, &pieces);
}

pub fn overlapping(code: &mut Emitter, to: Mem, from: Mem, length: u32) {
    move_pieces(code, to, from, &pieces(length, XMM_BYTES));
}

fn copy_pieces(code: &mut Emitter, to: Mem, from: Mem, pieces: &[Piece]) {
    for piece in pieces {
        let reg = piece.load(code, from);
        piece.store(code, to, reg.into());
    }
}

/// Reads everything before it writes anything.
fn move_pieces(code: &mut Emitter, to: Mem, from: Mem, pieces: &[Piece]) {
    let loaded: SmallVec<[Reg; 8]> = pieces.iter().map(|piece| piece.load(code, from)).collect();
    for (piece, reg) in pieces.iter().zip(loaded) {
        piece.store(code, to, reg.into());
    }
}

fn fill(cx: &mut Context<'_>, to: Mem, byte: Value, length: u32) {
    let pattern = cx.func.as_bits(byte).map(|byte| byte * EACH_BYTE);
    let word = match pattern {
        Some(pattern) => cx.code.integer(pattern as i64),
        None => {
            let operands = [cx.zero_extended(byte).into(), cx.code.integer(EACH_BYTE as i64).into()];
            cx.code.compute(X::Imul, W64, &operands)
        }
    };

    let pieces = pieces(length, widest_piece(cx));
    let code = &mut cx.code;
    // The first piece is the widest, so its vector serves all.
    let mut vector = None;
    for piece in pieces {
        let number = pattern.map(|pattern| exact_width(piece.ty).sign_extend(pattern as i64));
        let source = if piece.ty.is_vector() {
            (*vector.get_or_insert_with(|| filled_vector(code, piece.ty, pattern, word))).into()
        } else if let Some(number) = number.filter(|&number| fits_immediate(number)) {
            Operand::Imm(number)
        } else {
            word.into()
        };
        piece.store(code, to, source);
    }
}

/// The pattern if it is known, and otherwise the word in each lane.
fn filled_vector(code: &mut Emitter, ty: Type, pattern: Option<u128>, word: Reg) -> Reg {
    if let Some(pattern) = pattern {
        return code.vector_constant(&[pattern as u8; YMM_BYTES as usize][..ty.bytes() as usize]);
    }
    let low = code.compute_as(vector_of(XMM_BYTES), X::MovToXmm, &[word.into()]);
    if ty.bytes() == XMM_BYTES {
        code.compute_as(ty, X::Punpckl, &[low.into(), low.into()])
    } else {
        code.compute_as(ty, sized(X::Vpbroadcast, ty.bytes()), &[low.into()])
    }
}
