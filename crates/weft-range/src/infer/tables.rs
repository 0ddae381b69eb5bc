//! The range of a load from a constant table: the union of the entries that its index can reach.

use super::view::{Term, View};
use crate::domain::{Collector, Ints, Known, Range, RangeId};
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use std::ops::RangeInclusive;
use weft_ir::{Data, Op, Type};

pub fn loaded_from_table<'a>(view: &mut impl View<'a>, load: Term) -> RangeId {
    let func = view.func();
    let mut pointer = view.operand(load, 0);
    let mut indices = SmallVec::<[Term; limits::TABLE_DIMENSIONS]>::new();
    while func.op(pointer.value) == Op::PtrAdd && indices.len() < limits::TABLE_DIMENSIONS {
        indices.push(view.operand(pointer, 1));
        pointer = view.operand(pointer, 0);
    }

    let symbols = view.transfers().symbols;
    let Some((table, start)) = func.as_address(pointer.value) else { return RangeId::FULL };
    let Some(data) = symbols.constant_data(table) else { return RangeId::FULL };
    let ty = func.ty(load.value);
    // Programs walk from one object of a section into the next.
    if symbols[table].section.is_some() || func.access(load.value).volatile || ty.is_vector() {
        return RangeId::FULL;
    }

    let first = Range::constant(Type::I64, start.wrapping_add(func.offset(load.value).into()) as u128);
    let mut offsets = view.transfers().store.intern(&first);
    for index in indices {
        let index = view.range(index);
        offsets = view.transfers().forward(Operation::plain(Op::Add, Type::I64), Type::I64, [offsets, index]);
    }

    let transfers = view.transfers();
    let store = &mut transfers.store;
    // A load that became a constant would take AddressSanitizer's report with it.
    if func.checks_addresses() && may_leave(data, ty, &store.get(offsets, Type::I64)) {
        return RangeId::FULL;
    }
    *transfers.tables.entry((table, ty, offsets)).or_insert_with(|| {
        let entries = read_entries(data, ty, store.get(offsets, Type::I64).ints());
        entries.map_or(RangeId::FULL, |entries| store.intern(&entries))
    })
}

fn may_leave(table: &Data, ty: Type, offsets: &Range) -> bool {
    offsets.unsigned_bounds().is_none_or(|(_, last)| last.saturating_add(ty.bytes().into()) > table.size)
}

/// None if there are too many, or one is no plain number. Reading outside the table is undefined, so those offsets are
/// left out.
fn read_entries(data: &Data, ty: Type, offsets: &Ints<u64>) -> Option<Range> {
    let offsets = offsets.within(0, data.size.checked_sub(ty.bytes().into())?);
    let spans = offsets.spans::<u64>();
    let stride_bits = offsets.known.fixed_low_bits().min(u64::BITS - 1);
    let count: u64 = spans.iter().map(|&(low, high)| ((high - low) >> stride_bits) + 1).sum();
    if count == 0 || count > limits::TABLE_ENTRIES as u64 {
        return None;
    }

    let mut entries = Vec::with_capacity(count as usize);
    for &(first, last) in &spans {
        read_span(data, ty, first..=last, 1 << stride_bits, |offset, bits| {
            if offsets.known.admits(offset) && entries.last() != Some(&bits) {
                entries.push(bits);
            }
        })?;
    }

    if !ty.is_int_or_ptr() || ty == Type::I128 {
        return Some(entries.iter().fold(Range::empty(ty), |all, &bits| all.union(&Range::constant(ty, bits))));
    }
    let mut all = Collector::new(ty.bits());
    for run in entries.chunk_by(|&one, &next| one + 1 == next) {
        all.push_arc(run[0] as u64, run.len() as u64 - 1);
    }
    Some(all.finish(Known::NOTHING).into())
}

/// Visits the entries at these offsets, `stride` bytes apart.
fn read_span(
    data: &Data,
    ty: Type,
    offsets: RangeInclusive<u64>,
    stride: usize,
    mut visit: impl FnMut(u64, u128),
) -> Option<()> {
    // Tables of characters are the commonest by far, and much quicker to read whole.
    if ty.bytes() == 1 && stride == 1 {
        let mut bytes = vec![0; (offsets.end() - offsets.start()) as usize + 1];
        data.read_into(*offsets.start(), &mut bytes)?;
        for (offset, byte) in offsets.zip(bytes) {
            visit(offset, u128::from(byte) & ty.mask());
        }
    } else {
        for offset in offsets.step_by(stride) {
            visit(offset, data.read(offset, ty.bytes())? & ty.mask());
        }
    }
    Some(())
}
