//! What has been stored in an object so far, and how a later initializer overrides an earlier one.
//!
//! A range designator, as in `[0 ... 999] = x`, makes *copies* of each store. In an automatic object, many copies
//! become one store in a loop. Overridden stores are dropped from its list, until one of them is a loop: from then on
//! a part that is initialized afresh is filled with zeros first.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_base::Loc;

use super::bytes::{NotConstant, write_constant};
use super::data::DataBuilder;
use crate::constant::evaluate::Constants;
use crate::tree::{Body, ExprFlags, InitItem, Repeat};
use crate::types::{RecordId, Type, Types};

/// A range of up to this many elements gets a store for each, which may become part of a constant image.
const MOST_SEPARATE_STORES: u64 = 256;

pub type Items = SmallVec<[InitItem; 4]>;

/// A range designator in force. The cursor stands at its last element.
#[derive(Clone, Copy)]
struct Range {
    stride: u64,
    count: u64,
}

/// Bytes of an automatic object whose first `stores_before` stores do not count.
struct Cleared {
    stores_before: usize,
    start: u64,
    end: u64,
}

#[derive(Default)]
struct Automatic {
    items: Items,
    cleared: Vec<Cleared>,
    /// Nothing has been stored at or past this offset.
    end: u64,
    has_loops: bool,
}

enum Contents {
    Static(DataBuilder),
    Automatic(Automatic),
}

pub struct Stores {
    contents: Contents,
    ranges: Vec<Range>,
    /// By their offsets, the unions whose member in use is an aggregate, with that member's number.
    unions: FxHashMap<(u64, RecordId), u64>,
}

impl Stores {
    pub fn new(is_static: bool) -> Stores {
        let contents = if is_static {
            Contents::Static(DataBuilder::default())
        } else {
            Contents::Automatic(Automatic::default())
        };
        Stores { contents, ranges: Vec::new(), unions: FxHashMap::default() }
    }

    pub fn is_static(&self) -> bool {
        matches!(self.contents, Contents::Static(_))
    }

    pub fn range_count(&self) -> usize {
        self.ranges.len()
    }

    pub fn add_range(&mut self, stride: u64, count: u64) {
        self.ranges.push(Range { stride, count });
    }

    /// Ends the range designators after the first `count`.
    pub fn keep_ranges(&mut self, count: usize) {
        self.ranges.truncate(count);
    }

    /// How many places the range designators in force stand for.
    pub fn copies(&self) -> u64 {
        self.ranges.iter().map(|range| range.count).product()
    }

    /// The bytes of a static object, where no range designator is in force.
    #[inline]
    pub fn plain_bytes(&mut self) -> Option<&mut DataBuilder> {
        match &mut self.contents {
            Contents::Static(data) if self.ranges.is_empty() => Some(data),
            _ => None,
        }
    }

    /// Whether the store only puts zeros in a range of elements that nothing has reached, and so can be left out.
    pub fn is_needless(&self, body: &Body, item: InitItem) -> bool {
        !self.ranges.is_empty() && body.bits_of(item.value) == Some(0) && !self.has_reached(item.offset)
    }

    /// For a static object.
    pub fn add_constant(&mut self, constants: &Constants<'_>, item: InitItem) -> Result<(), NotConstant> {
        let Contents::Static(data) = &mut self.contents else { panic!("only a static object is made of bytes") };
        for offset in copies_of(&self.ranges, item.offset) {
            write_constant(constants, data, InitItem { offset, ..item })?;
        }
        Ok(())
    }

    /// For an automatic object.
    pub fn add_store(&mut self, body: &mut Body, types: &Types, item: InitItem) {
        let size = types.size(body.type_of(item.value)).unwrap_or(0);
        // A loop evaluates its value once, whichever elements are overridden later.
        let must_be_shared = !self.ranges.is_empty() && body.flagged(item.value, ExprFlags::EFFECTS);
        if must_be_shared || self.copies() > MOST_SEPARATE_STORES {
            return self.add_loop(body, item, size, None);
        }

        let Contents::Automatic(automatic) = &mut self.contents else { panic!("a static object has no stores") };
        automatic.items.extend(copies_of(&self.ranges, item.offset).map(|offset| InitItem { offset, ..item }));
        automatic.end = automatic.end.max(item.offset + size);
    }

    /// Adds one store for all the places that the range designators, and then `innermost`, make of the item's.
    fn add_loop(&mut self, body: &mut Body, item: InitItem, size: u64, innermost: Option<Repeat>) {
        let ranges = self.ranges.iter().map(|&Range { stride, count }| Repeat { stride, count });
        let repeats = body.repeats.add(ranges.chain(innermost));
        let offset = self.first_copy(item.offset);

        let Contents::Automatic(automatic) = &mut self.contents else { panic!("a static object has no loops") };
        automatic.items.push(InitItem { offset, repeats, ..item });
        automatic.end = automatic.end.max(item.offset + size);
        automatic.has_loops = true;
    }

    /// Forgets what earlier initializers stored in a part that is being initialized afresh.
    pub fn clear_part(&mut self, body: &mut Body, offset: u64, size: u64, loc: Loc) {
        if size == 0 || !self.has_reached(offset) {
            return;
        }
        let needs_loop = self.copies() > MOST_SEPARATE_STORES;
        match &mut self.contents {
            Contents::Static(data) => {
                for start in copies_of(&self.ranges, offset) {
                    data.clear(start, size);
                }
            }
            Contents::Automatic(automatic) if automatic.has_loops || needs_loop => {
                let zero = body.constant(0, Type::CHAR, loc);
                let each_byte = Repeat { stride: 1, count: size };
                self.add_loop(body, InitItem { offset, ..InitItem::whole(zero) }, 1, Some(each_byte));
            }
            Contents::Automatic(automatic) => {
                for start in copies_of(&self.ranges, offset) {
                    automatic.cleared.push(Cleared { stores_before: automatic.items.len(), start, end: start + size });
                }
            }
        }
    }

    /// Starts on a member of the union at `offset`, and of each copy that range designators make of it.
    ///
    /// A member that is an `aggregate` is given by its number. It keeps its parts in the copies that already hold it.
    /// All other copies begin afresh.
    pub fn choose_member(
        &mut self,
        body: &mut Body,
        types: &Types,
        union: RecordId,
        offset: u64,
        aggregate: Option<u64>,
        loc: Loc,
    ) {
        let size = types.records[union].size;
        let Some(member) = aggregate else {
            if !self.unions.is_empty() {
                for copy in copies_of(&self.ranges, offset) {
                    self.unions.remove(&(copy, union));
                }
            }
            return self.clear_part(body, offset, size, loc);
        };

        let mut afresh = SmallVec::<[u64; 1]>::new();
        for copy in copies_of(&self.ranges, offset) {
            if self.unions.insert((copy, union), member) != Some(member) {
                afresh.push(copy);
            }
        }
        if afresh.len() as u64 == self.copies() {
            return self.clear_part(body, offset, size, loc);
        }

        let ranges = std::mem::take(&mut self.ranges);
        for copy in afresh.into_iter().rev() {
            self.clear_part(body, copy, size, loc);
        }
        self.ranges = ranges;
    }

    pub fn into_bytes(self) -> DataBuilder {
        let Contents::Static(data) = self.contents else { panic!("a static object is initialized with bytes") };
        data
    }

    /// Whether a part of an automatic object has been initialized afresh, which may leave bytes without a store.
    pub fn has_overrides(&self) -> bool {
        matches!(&self.contents, Contents::Automatic(automatic) if !automatic.cleared.is_empty())
    }

    /// The stores that nothing has overridden.
    pub fn into_items(self, body: &Body, types: &Types) -> Items {
        let Contents::Automatic(Automatic { items, cleared, .. }) = self.contents else {
            panic!("an automatic object is initialized with stores")
        };
        if cleared.is_empty() { items } else { without_overridden(items, cleared, body, types) }
    }

    /// The lowest of the copies of `offset`.
    fn first_copy(&self, offset: u64) -> u64 {
        offset.saturating_sub(self.ranges.iter().map(|range| range.stride * (range.count - 1)).sum())
    }

    /// Whether anything has been stored at or after the first copy of `offset`.
    fn has_reached(&self, offset: u64) -> bool {
        let end = match &self.contents {
            Contents::Static(data) => data.end(),
            Contents::Automatic(automatic) => automatic.end,
        };
        self.first_copy(offset) < end
    }
}

/// The offsets of all the copies, from the lowest up to `last`.
fn copies_of(ranges: &[Range], last: u64) -> impl Iterator<Item = u64> {
    let count: u64 = ranges.iter().map(|range| range.count).product();
    (0..count).rev().map(move |mut distance| {
        let mut offset = last;
        for range in ranges.iter().rev() {
            offset -= distance % range.count * range.stride;
            distance /= range.count;
        }
        offset
    })
}

/// Drops the stores into bytes that were cleared later, in one walk backward.
fn without_overridden(mut items: Items, mut cleared: Vec<Cleared>, body: &Body, types: &Types) -> Items {
    // Disjoint runs of bytes, from each start to its end.
    let mut overridden: BTreeMap<u64, u64> = BTreeMap::new();
    let mut kept = Items::new();
    while let Some(item) = items.pop() {
        while let Some(Cleared { mut start, mut end, .. }) = cleared.pop_if(|it| it.stores_before > items.len()) {
            while let Some((&from, &to)) = overridden.range(..end).next_back().filter(|(_, to)| **to > start) {
                overridden.remove(&from);
                start = start.min(from);
                end = end.max(to);
            }
            overridden.insert(start, end);
        }

        let size = if item.bit_field.is_some() { 1 } else { types.size(body.type_of(item.value)).unwrap_or(0) };
        if overridden.range(..item.offset + size).next_back().is_none_or(|(_, &to)| to <= item.offset) {
            kept.push(item);
        }
    }
    kept.reverse();
    kept
}
