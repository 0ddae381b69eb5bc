//! The range of a load from a constant table: the union of the entries that its index can reach.

use super::view::{Term, View};
use crate::domain::{Collector, Ints, Known, Range, RangeId};
use crate::limits;
use crate::transfer::Operation;
use smallvec::SmallVec;
use weft_ir::{Data, Op, Type};

pub fn loaded_from_table<'a>(view: &mut impl View<'a>, load: Term) -> RangeId {
    let (func, mut indices) = (view.func(), SmallVec::<[Term; limits::TABLE_DIMENSIONS]>::new());
    let (ty, mut pointer) = (func.ty(load.value), view.operand(load, 0));
    while func.op(pointer.value) == Op::PtrAdd && indices.len() < limits::TABLE_DIMENSIONS {
        indices.push(view.operand(pointer, 1));
        pointer = view.operand(pointer, 0);
    }
    let Some((table, start)) = func.as_address(pointer.value) else { return RangeId::FULL };
    let symbols = view.transfers().symbols;
    // Programs walk from one object of a section into the next.
    let stands_alone = symbols[table].section.is_none();
    let Some(data) = symbols.constant_data(table).filter(|_| stands_alone && !func.access(load.value).volatile) else {
        return RangeId::FULL;
    };
    let first = Range::constant(Type::I64, start.wrapping_add(func.offset(load.value).into()) as u128);
    let mut offsets = view.transfers().store.intern(&first);
    for index in indices {
        let index = view.range(index);
        offsets = view.transfers().forward(Operation::plain(Op::Add, Type::I64), Type::I64, [offsets, index]);
    }
    let transfers = view.transfers();
    let store = &mut transfers.store;
    *transfers.tables.entry((table, ty, offsets)).or_insert_with(|| {
        let entries = read_all(data, ty, store.get(offsets, Type::I64).ints());
        entries.map_or(RangeId::FULL, |entries| store.intern(&entries))
    })
}

/// Reading outside the table is undefined, so those offsets are left out.
fn read_all(data: &Data, ty: Type, offsets: &Ints<u64>) -> Option<Range> {
    if ty.is_vector() {
        return None;
    }
    let offsets = offsets.within(0, data.size.checked_sub(ty.bytes().into())?);
    let (spans, step) = (offsets.spans::<u64>(), offsets.known.fixed_low_bits().min(63));
    let count: u64 = spans.iter().map(|&(low, high)| ((high - low) >> step) + 1).sum();
    if count == 0 || count > limits::TABLE_ENTRIES as u64 {
        return None;
    }
    let places = spans.iter().flat_map(|&(low, high)| (low..=high).step_by(1 << step));
    let mut entries = places.filter(|&place| offsets.known.admits(place)).map(|place| data.read(place, ty.bytes()));
    if !ty.is_int_or_ptr() || ty == Type::I128 {
        return entries
            .try_fold(Range::empty(ty), |all, bits| Some(all.union(&Range::constant(ty, bits? & ty.mask()))));
    }
    let mut all = Collector::new(ty.bits());
    entries.try_for_each(|bits| bits.map(|bits| all.push_arc(bits as u64, 0)))?;
    Some(all.finish(Known::NOTHING).into())
}
