//! Initializers that cover many elements, as in `[0 ... 999] = x`, and those that override earlier ones.
//!
//! An automatic object is a list of stores. Overridden stores are dropped from it, until one of them is a loop: from
//! then on a part that is initialized afresh is filled with zeros first.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use weft_base::Loc;

use super::cursor::{Initialization, Sink};
use super::state::Checker;
use crate::tree::{InitItem, Repeat};
use crate::types::{RecordId, Type};

/// A range of up to this many elements gets a store for each, which may become part of a constant image.
const MOST_SEPARATE_STORES: u64 = 256;

impl Initialization {
    pub(super) fn needs_loop(&self) -> bool {
        !self.is_static() && self.copies() > MOST_SEPARATE_STORES
    }
}

impl Checker<'_> {
    /// Adds one store for all the places that the range designators, and then `innermost`, make of the item's.
    pub(super) fn store_in_loop(&mut self, init: &mut Initialization, item: InitItem, innermost: Option<Repeat>) {
        let ranges = init.ranges.iter().map(|&(stride, extra)| Repeat { stride, count: extra + 1 });
        let repeats = self.body.repeats.add(ranges.chain(innermost));
        let offset = init.first_copy(item.offset);
        let size = self.unit.types.size(self.type_of(item.value)).unwrap_or(0);
        let Sink::Automatic { items, end, .. } = &mut init.sink else { panic!("a static object has no loops") };
        items.push(InitItem { offset, repeats, ..item });
        *end = (*end).max(item.offset + size);
        init.has_loops = true;
    }

    /// Forgets what earlier initializers stored in a part that is being initialized afresh.
    pub(super) fn clear_part(&mut self, init: &mut Initialization, offset: u64, size: u64, loc: Loc) {
        if size == 0 || !init.has_reached(offset) {
            return;
        }
        if init.has_loops || init.needs_loop() {
            let zero = self.constant(0, Type::CHAR, loc);
            let bytes = Repeat { stride: 1, count: size };
            return self.store_in_loop(init, InitItem { offset, ..InitItem::whole(zero) }, Some(bytes));
        }
        init.replicate(offset, |sink, at| match sink {
            Sink::Static(data) => data.clear(at, size),
            Sink::Automatic { items, cleared, .. } => cleared.push((items.len(), at, at + size)),
        });
    }

    /// Starts on a member of the union at `offset`, and of each copy that range designators make of it.
    ///
    /// A member that is an `aggregate` is given by its number. It keeps its parts in the copies that already hold it.
    /// All other copies begin afresh.
    pub(super) fn choose_member(
        &mut self,
        init: &mut Initialization,
        offset: u64,
        union: RecordId,
        aggregate: Option<u64>,
        loc: Loc,
    ) {
        let size = self.unit.types.records[union].size;
        let mut afresh = SmallVec::<[u64; 1]>::new();
        if aggregate.is_some() || !init.unions.is_empty() {
            for number in 0..init.copies() {
                let at = init.copy_of(offset, number);
                match aggregate {
                    Some(member) if init.unions.insert((at, union), member) == Some(member) => {}
                    Some(_) => afresh.push(at),
                    None => _ = init.unions.remove(&(at, union)),
                }
            }
        }
        if aggregate.is_none() || afresh.len() as u64 == init.copies() {
            return self.clear_part(init, offset, size, loc);
        }
        let ranges = std::mem::take(&mut init.ranges);
        for at in afresh {
            self.clear_part(init, at, size, loc);
        }
        init.ranges = ranges;
    }

    /// Drops the stores into ranges that were cleared later, in one walk backwards.
    pub(super) fn drop_overridden(&self, items: &mut SmallVec<[InitItem; 4]>, mut cleared: Vec<(usize, u64, u64)>) {
        let mut gone: BTreeMap<u64, u64> = BTreeMap::new();
        let mut kept = SmallVec::new();
        while let Some(item) = items.pop() {
            while let Some((_, mut start, mut end)) = cleared.pop_if(|range| range.0 > items.len()) {
                while let Some((&from, &to)) = gone.range(..end).next_back().filter(|(_, to)| **to > start) {
                    gone.remove(&from);
                    (start, end) = (start.min(from), end.max(to));
                }
                gone.insert(start, end);
            }
            let size =
                if item.bit_field.is_some() { 1 } else { self.unit.types.size(self.type_of(item.value)).unwrap_or(0) };
            if gone.range(..item.offset + size).next_back().is_none_or(|(_, &to)| to <= item.offset) {
                kept.push(item);
            }
        }
        kept.reverse();
        *items = kept;
    }
}
