//! Cutting copies and fills of slots into loads and stores, along the lines that the slots' own accesses draw.
//!
//! A slot that is only copied takes its lines from the slots that it is copied to or from, so that a
//! structure of doubles stays doubles on its way through temporaries.

use super::pieces::Pieces;
use super::survey::{Field, Survey, within_slot};
use crate::context::Context;
use cranelift_entity::EntityRef;
use weft_ir::{Builder, Function, Op, Slot, Type, Value};

/// Through how many copies in a row the lines are passed on.
const ROUNDS: usize = 4;
/// A copy with more bytes than this that nothing looks at is better left in memory than held in registers.
const MOST_PLAIN_BYTES: u64 = 64;

struct Operation {
    value: Value,
    length: u64,
    /// The destination and the source, where they are slots that can be taken apart.
    ends: [Option<(Slot, u64)>; 2],
}

impl Operation {
    /// The offsets and types of the pieces that lie wholly within one end, counted from the operation's start.
    fn lines<'a>(&self, pieces: &'a Pieces, end: usize) -> impl Iterator<Item = (u64, Type)> + 'a {
        let length = self.length;
        self.ends[end].into_iter().flat_map(move |(slot, start)| {
            let inside =
                pieces.all[pieces.from(slot, start)].iter().take_while(move |piece| piece.end <= start + length);
            inside.filter_map(move |piece| Some((piece.offset.checked_sub(start)?, piece.ty?)))
        })
    }

    /// Parts that cover the operation exactly: the pieces of either end, and plain words between them.
    fn parts(&self, pieces: &Pieces) -> Vec<(u64, Type)> {
        let mut lines: Vec<(u64, Type)> = self.lines(pieces, 0).chain(self.lines(pieces, 1)).collect();
        lines.sort_unstable_by_key(|&(offset, ty)| (offset, std::cmp::Reverse(ty.bytes())));
        let (mut parts, mut done) = (Vec::new(), 0);
        for (offset, ty) in lines.into_iter().chain([(self.length, Type::VOID)]) {
            while done < offset {
                let size = 1 << (done | 8).trailing_zeros().min((offset - done).ilog2());
                parts.push((done, Type::int(size as u32 * 8)));
                done += size;
            }
            if done == offset && ty != Type::VOID {
                parts.push((offset, ty));
                done += u64::from(ty.bytes());
            }
        }
        parts
    }
}

/// Returns whether any was cut. A slot with a copy that was left whole is pinned.
pub fn cut_block_operations(func: &mut Function, cx: &mut Context<'_>, survey: &mut Survey) -> bool {
    let end_of = |pinned: &[bool], value, end| {
        within_slot(func, func.operand(value, end), 0, 0).filter(|(slot, _)| !pinned[slot.index()])
    };
    for &value in &survey.block_operations {
        if func.op(value) == Op::MemSet && func.as_bits(func.operand(value, 1)).is_none() {
            end_of(&survey.pinned, value, 0).into_iter().for_each(|(slot, _)| survey.pinned[slot.index()] = true);
        }
    }
    let describe = |&value: &Value| Operation {
        value,
        length: func.as_bits(func.operand(value, 2)).unwrap_or(0) as u64,
        ends: [0, 1].map(|end| end_of(&survey.pinned, value, end)),
    };
    let operations: Vec<Operation> =
        survey.block_operations.iter().map(describe).filter(|it| it.ends != [None; 2]).collect();
    if operations.is_empty() {
        return false;
    }
    let pieces = share_lines(func, survey, &operations);
    for operation in operations.iter().filter(|it| func.op(it.value) == Op::MemCopy) {
        let lined: u64 =
            operation.lines(&pieces, 0).chain(operation.lines(&pieces, 1)).map(|it| u64::from(it.1.bytes())).sum();
        if operation.length > lined + MOST_PLAIN_BYTES {
            operation.ends.iter().flatten().for_each(|(slot, _)| survey.pinned[slot.index()] = true);
        }
    }
    let mut changed = false;
    for operation in &operations {
        let is_wanted = operation.ends.iter().flatten().any(|(slot, _)| !survey.pinned[slot.index()]);
        if is_wanted && cx.spend("copies cut into pieces") {
            cut(func, operation, &pieces);
            changed = true;
        } else {
            operation.ends.iter().flatten().for_each(|(slot, _)| survey.pinned[slot.index()] = true);
        }
    }
    changed
}

fn share_lines(func: &Function, survey: &Survey, operations: &[Operation]) -> Pieces {
    let mut is_copied = vec![false; func.slots.len()];
    operations.iter().flat_map(|it| it.ends).flatten().for_each(|(slot, _)| is_copied[slot.index()] = true);
    let mut fields: Vec<Field> =
        survey.accesses.iter().map(|it| it.1).filter(|it| is_copied[it.slot.index()]).collect();
    let mut pieces = Pieces::new(func.slots.len(), fields.iter().copied());
    for _ in 0..ROUNDS {
        let known = fields.len();
        for (operation, (from, to)) in operations.iter().flat_map(|it| [(it, (0, 1)), (it, (1, 0))]) {
            let Some((slot, start)) = operation.ends[to] else { continue };
            let shared = operation.lines(&pieces, from).map(|(offset, ty)| Field { slot, offset: start + offset, ty });
            let is_unclaimed = |field: &Field| {
                pieces.all[pieces.from(slot, field.offset)].first().is_none_or(|it| it.offset >= field.end())
            };
            fields.extend(shared.filter(is_unclaimed));
        }
        if fields.len() == known {
            break;
        }
        pieces = Pieces::new(func.slots.len(), fields.iter().copied());
    }
    pieces
}

fn cut(func: &mut Function, operation: &Operation, pieces: &Pieces) {
    let value = operation.value;
    let ((destination, source), access) = (func.operand_pair(value), func.access(value));
    let fill = func.as_bits(source).filter(|_| func.op(value) == Op::MemSet);
    let mut builder = Builder::before(func, value);
    // All loads come first, so that each can be forwarded from a store before the copy.
    let parts: Vec<(u64, Value)> = (operation.parts(pieces).into_iter())
        .map(|(offset, ty)| match fill {
            Some(byte) => (offset, builder.filled_constant(ty, byte as u8)),
            None => (offset, builder.load(ty, source, offset as i32, access)),
        })
        .collect();
    for (offset, part) in parts {
        builder.store(destination, offset as i32, part, access);
    }
    func.remove(value);
}
