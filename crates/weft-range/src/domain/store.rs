//! Interned ranges. The engine passes and remembers their numbers, so "anything" costs nothing.

use super::range::{Range, Set};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use weft_ir::Type;

/// Equal ranges have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RangeId(pub u32);

impl RangeId {
    /// Of any type, as is `EMPTY`.
    pub const FULL: RangeId = RangeId(0);
    pub const EMPTY: RangeId = RangeId(1);
    pub const FALSE: RangeId = RangeId(2);
    pub const TRUE: RangeId = RangeId(3);
    const RESERVED: u32 = 4;

    #[inline]
    fn is_stored(self) -> bool {
        self.0 >= RangeId::RESERVED
    }

    #[inline]
    pub fn truth(truth: bool) -> RangeId {
        if truth { RangeId::TRUE } else { RangeId::FALSE }
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        match self {
            RangeId::FALSE => Some(false),
            RangeId::TRUE => Some(true),
            _ => None,
        }
    }
}

pub struct Store {
    ranges: Vec<Range>,
    numbers: HashTable<u32>,
}

impl Store {
    pub fn with_capacity(capacity: usize) -> Store {
        Store { ranges: Vec::with_capacity(capacity), numbers: HashTable::with_capacity(capacity) }
    }

    pub fn intern(&mut self, range: &Range) -> RangeId {
        match &range.0 {
            _ if range.is_full() => return RangeId::FULL,
            _ if range.is_empty() => return RangeId::EMPTY,
            Set::Narrow(ints) if ints.width() == 1 => return RangeId::truth(ints.contains(1)),
            _ => {}
        }

        let Store { ranges, numbers } = self;
        let is_equal = |&number: &u32| ranges[number as usize] == *range;
        let rehash = |&number: &u32| FxBuildHasher.hash_one(ranges[number as usize]);
        let next_number = ranges.len() as u32;
        let number = *numbers.entry(FxBuildHasher.hash_one(range), is_equal, rehash).or_insert(next_number).get();
        if number == next_number {
            ranges.push(*range);
        }
        RangeId(number + RangeId::RESERVED)
    }

    #[inline]
    pub fn get(&self, id: RangeId, ty: Type) -> Range {
        match id {
            RangeId::FULL => Range::full(ty),
            RangeId::EMPTY => Range::empty(ty),
            RangeId::FALSE | RangeId::TRUE => Range::constant(Type::I1, (id == RangeId::TRUE).into()),
            _ => *self.stored(id),
        }
    }

    #[inline]
    fn stored(&self, id: RangeId) -> &Range {
        &self.ranges[(id.0 - RangeId::RESERVED) as usize]
    }

    #[inline]
    pub fn as_constant(&self, id: RangeId) -> Option<u128> {
        if id.is_stored() { self.stored(id).as_constant() } else { id.as_bool().map(u128::from) }
    }

    /// The least and the greatest member in one reading, of an integer of at most 64 bits. Zeros if there is none.
    #[inline]
    pub fn bounds(&self, id: RangeId, ty: Type, signed: bool) -> (i128, i128) {
        let read = |range: &Range| {
            if signed {
                let (low, high) = range.ints().bounds::<i64>();
                (low.into(), high.into())
            } else {
                let (low, high) = range.ints().bounds::<u64>();
                (low.into(), high.into())
            }
        };
        match id {
            RangeId::FULL if signed => (-(ty.sign_bit() as i128), ty.sign_bit() as i128 - 1),
            RangeId::FULL => (0, ty.mask() as i128),
            _ if !id.is_stored() => read(&self.get(id, ty)),
            _ => read(self.stored(id)),
        }
    }

    /// May say no when the answer is yes.
    pub fn is_subset(&self, a: RangeId, b: RangeId) -> bool {
        let both_stored = a.is_stored() && b.is_stored();
        a == b || a == RangeId::EMPTY || b == RangeId::FULL || (both_stored && self.stored(a).is_subset(self.stored(b)))
    }

    #[inline]
    pub fn intersection(&mut self, a: RangeId, b: RangeId) -> RangeId {
        match (a, b) {
            _ if a == b => a,
            (RangeId::FULL, other) | (other, RangeId::FULL) => other,
            // One is true and the other false.
            _ if !a.is_stored() || !b.is_stored() => RangeId::EMPTY,
            _ if self.stored(a).is_subset(self.stored(b)) => a,
            _ if self.stored(b).is_subset(self.stored(a)) => b,
            _ => self.intern(&self.stored(a).intersection(self.stored(b))),
        }
    }

    #[inline]
    pub fn union(&mut self, a: RangeId, b: RangeId) -> RangeId {
        match (a, b) {
            _ if a == b => a,
            (RangeId::EMPTY, other) | (other, RangeId::EMPTY) => other,
            // One is true and the other false.
            _ if !a.is_stored() || !b.is_stored() => RangeId::FULL,
            _ if self.stored(b).is_subset(self.stored(a)) => a,
            _ => self.intern(&self.stored(a).union(self.stored(b))),
        }
    }
}
