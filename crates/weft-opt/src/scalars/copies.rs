//! Cutting copies and fills of slots into loads and stores, along the lines that the slots' own accesses draw.
//!
//! ```text
//! mem_copy $s, %p, 16               %x = load.f64 %p
//! %re = load.f64 $s           =>    %y = load.i64 %p+8
//!                                   store $s, %x
//!                                   store $s+8, %y
//!                                   %re = load.f64 $s
//! ```
//!
//! A slot that is only copied takes its lines from the slots that it is copied to or from, so that a
//! structure of doubles stays doubles on its way through temporaries.

use super::pieces::Pieces;
use super::survey::{Field, Survey, within_slot};
use crate::context::Context;
use crate::limits::scalar::{CUT_COPY_CHAIN, CUT_COPY_UNREAD_BYTES};
use crate::memory::End;
use cranelift_entity::EntityRef;
use std::cmp::Reverse;
use weft_ir::{Builder, Function, Op, Slot, Type, Value};

/// Some bytes of a block operation, counted from its start, that one load and one store move.
#[derive(Clone, Copy)]
struct Part {
    offset: u64,
    ty: Type,
}

struct Operation {
    value: Value,
    length: u64,
    /// By [`End`]: the slot and the offset, if it is one that can be taken apart.
    ends: [Option<(Slot, u64)>; 2],
}

impl Operation {
    fn new(func: &Function, survey: &Survey, value: Value) -> Operation {
        let length = func.as_bits(func.operand(value, 2)).expect("a constant length") as u64;
        let free_slot = |end: End| {
            within_slot(func, func.operand(value, end.operand()), 0, 0).filter(|&(slot, _)| !survey.is_pinned(slot))
        };
        Operation { value, length, ends: End::BOTH.map(free_slot) }
    }

    fn slots(&self) -> impl Iterator<Item = Slot> + '_ {
        self.ends.iter().flatten().map(|&(slot, _)| slot)
    }

    fn pin_slots(&self, survey: &mut Survey) {
        for slot in self.slots() {
            survey.pin(slot);
        }
    }

    /// The pieces that lie wholly within one end.
    fn pieces_at(&self, pieces: &Pieces, end: End) -> Vec<Part> {
        let mut parts = Vec::new();
        let Some((slot, start)) = self.ends[end.operand()] else { return parts };
        for piece in &pieces.all[pieces.after(slot, start)] {
            if piece.end > start + self.length {
                break;
            }
            if let (Some(offset), Some(ty)) = (piece.offset.checked_sub(start), piece.ty) {
                parts.push(Part { offset, ty });
            }
        }
        parts
    }

    fn pieces_at_either_end(&self, pieces: &Pieces) -> Vec<Part> {
        [self.pieces_at(pieces, End::Destination), self.pieces_at(pieces, End::Source)].concat()
    }

    /// Parts that cover the operation exactly: the pieces of either end, and plain words between them.
    fn parts(&self, pieces: &Pieces) -> Vec<Part> {
        let mut wanted = self.pieces_at_either_end(pieces);
        wanted.sort_unstable_by_key(|part| (part.offset, Reverse(part.ty.bytes())));

        let mut parts = Vec::new();
        let mut covered = 0;
        for part in wanted {
            if covered <= part.offset {
                add_words(&mut parts, covered, part.offset);
                parts.push(part);
                covered = part.offset + u64::from(part.ty.bytes());
            }
        }
        add_words(&mut parts, covered, self.length);
        parts
    }
}

/// Covers the bytes from `offset` to `end` with aligned integers of up to eight bytes.
fn add_words(parts: &mut Vec<Part>, mut offset: u64, end: u64) {
    while offset < end {
        let alignment = 1 << (offset | 8).trailing_zeros();
        let size: u32 = alignment.min(1 << (end - offset).ilog2());
        parts.push(Part { offset, ty: Type::int(size * 8) });
        offset += u64::from(size);
    }
}

/// Returns whether any was cut. A slot with a copy that was left whole is pinned.
pub fn cut_block_operations(func: &mut Function, cx: &mut Context<'_>, survey: &mut Survey) -> bool {
    let operations = find_candidates(func, survey);
    if operations.is_empty() {
        return false;
    }

    let pieces = share_pieces(func, survey, &operations);
    for operation in &operations {
        let parts = operation.pieces_at_either_end(&pieces);
        let accessed_bytes: u64 = parts.iter().map(|part| u64::from(part.ty.bytes())).sum();
        if func.op(operation.value) == Op::MemCopy && operation.length > accessed_bytes + CUT_COPY_UNREAD_BYTES {
            operation.pin_slots(survey);
        }
    }

    let mut has_cut = false;
    for operation in &operations {
        let is_wanted = operation.slots().any(|slot| !survey.is_pinned(slot));
        if is_wanted && cx.spend("copies cut into pieces") {
            cut(func, operation, &pieces);
            has_cut = true;
        } else {
            operation.pin_slots(survey);
        }
    }
    has_cut
}

/// The block operations with a slot that is not pinned. A fill with an unknown byte pins its own.
fn find_candidates(func: &Function, survey: &mut Survey) -> Vec<Operation> {
    let values = std::mem::take(&mut survey.block_operations);
    for &value in &values {
        if func.op(value) == Op::MemSet && func.as_bits(func.operand(value, 1)).is_none() {
            Operation::new(func, survey, value).pin_slots(survey);
        }
    }
    let operations = values.iter().map(|&value| Operation::new(func, survey, value));
    operations.filter(|operation| operation.slots().next().is_some()).collect()
}

/// The pieces of the copied slots, once each end has taken over those of the other where it had none.
fn share_pieces(func: &Function, survey: &Survey, operations: &[Operation]) -> Pieces {
    let mut is_copied = vec![false; func.slots.len()];
    for slot in operations.iter().flat_map(Operation::slots) {
        is_copied[slot.index()] = true;
    }
    let accessed = survey.accesses.iter().map(|access| access.field);
    let mut fields: Vec<Field> = accessed.filter(|field| is_copied[field.slot.index()]).collect();
    let mut pieces = Pieces::new(func.slots.len(), fields.iter().copied());

    for _ in 0..CUT_COPY_CHAIN {
        let known = fields.len();
        for operation in operations {
            for from in End::BOTH {
                pass_pieces_across(operation, from, &pieces, &mut fields);
            }
        }
        if fields.len() == known {
            break;
        }
        pieces = Pieces::new(func.slots.len(), fields.iter().copied());
    }
    pieces
}

fn pass_pieces_across(operation: &Operation, from: End, pieces: &Pieces, fields: &mut Vec<Field>) {
    let Some((slot, start)) = operation.ends[from.other().operand()] else { return };
    for Part { offset, ty } in operation.pieces_at(pieces, from) {
        let field = Field { slot, offset: start + offset, ty };
        let next_piece = pieces.all[pieces.after(slot, field.offset)].first();
        if next_piece.is_none_or(|piece| piece.offset >= field.end()) {
            fields.push(field);
        }
    }
}

fn cut(func: &mut Function, operation: &Operation, pieces: &Pieces) {
    let (destination, source) = func.operand_pair(operation.value);
    let access = func.access(operation.value);
    let fill = if func.op(operation.value) == Op::MemSet { func.as_bits(source) } else { None };
    let parts = operation.parts(pieces);
    let mut builder = Builder::before(func, operation.value);

    // All loads come first, so that each can be forwarded from a store before the copy.
    let mut values = Vec::with_capacity(parts.len());
    for part in &parts {
        values.push(match fill {
            Some(byte) => builder.filled_constant(part.ty, byte as u8),
            None => {
                let load = builder.load(part.ty, source, part.offset as i32, access);
                builder.mark_bytewise(load);
                load
            }
        });
    }
    for (part, value) in parts.iter().zip(values) {
        let store = builder.store(destination, part.offset as i32, value, access);
        builder.mark_bytewise(store);
    }
    func.remove(operation.value);
}
