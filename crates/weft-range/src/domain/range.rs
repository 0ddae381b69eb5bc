//! The set of values that something of any type may have.

use super::floats::{Floats, Nans};
use super::ints::Ints;
use super::number::{Sign, Word};
use std::fmt;
use weft_ir::Type;

/// A pointer's range is that of its address, which mostly says only whether it may be null.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Range(pub(crate) Set);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Set {
    Narrow(Ints<u64>),
    /// Of an `i128`.
    Wide(Ints<u128>),
    Float(Floats),
}

/// A word whose sets a [`Range`] can hold.
pub(crate) trait Stored: Word {
    fn wrap(ints: Ints<Self>) -> Range;
    /// Panics on a range of another kind.
    fn unwrap(range: &Range) -> &Ints<Self>;
}

macro_rules! stored {
    ($word:ident in $variant:ident) => {
        impl Stored for $word {
            #[inline]
            fn wrap(ints: Ints<$word>) -> Range {
                Range(Set::$variant(ints))
            }

            #[inline]
            fn unwrap(range: &Range) -> &Ints<$word> {
                let Set::$variant(ints) = &range.0 else { panic!("the range {range} is of another type") };
                ints
            }
        }
    };
}

stored!(u64 in Narrow);
stored!(u128 in Wide);

impl<W: Stored> From<Ints<W>> for Range {
    #[inline]
    fn from(ints: Ints<W>) -> Range {
        W::wrap(ints)
    }
}

impl From<Floats> for Range {
    fn from(floats: Floats) -> Range {
        Range(Set::Float(floats))
    }
}

/// Runs the same expression on whichever kind of set the ranges hold.
macro_rules! each_kind {
    ($range:expr, |$set:ident| $body:expr) => {
        match &$range.0 {
            Set::Narrow($set) => $body,
            Set::Wide($set) => $body,
            Set::Float($set) => $body,
        }
    };
    ($left:expr, $right:expr, |$a:ident, $b:ident| $body:expr) => {
        match (&$left.0, &$right.0) {
            (Set::Narrow($a), Set::Narrow($b)) => $body,
            (Set::Wide($a), Set::Wide($b)) => $body,
            (Set::Float($a), Set::Float($b)) => $body,
            _ => panic!("the ranges {} and {} are of different types", $left, $right),
        }
    };
}

impl Range {
    #[inline]
    pub fn full(ty: Type) -> Range {
        match ty.bits() {
            _ if ty.is_float() => Floats::full(ty).into(),
            128 => Ints::<u128>::full(128).into(),
            width @ 1..=64 => Ints::<u64>::full(width).into(),
            // Nothing is ever learned of a tuple or a vector, so any width will do.
            _ => Ints::<u64>::full(1).into(),
        }
    }

    pub fn empty(ty: Type) -> Range {
        match ty.bits() {
            _ if ty.is_float() => Floats::only(ty, Nans::empty()).into(),
            128 => Ints::<u128>::empty(128).into(),
            width @ 1..=64 => Ints::<u64>::empty(width).into(),
            _ => Ints::<u64>::empty(1).into(),
        }
    }

    #[inline]
    pub fn constant(ty: Type, bits: u128) -> Range {
        match ty.bits() {
            _ if ty.is_float() => Floats::constant(ty, bits).into(),
            128 => Ints::constant(128, bits).into(),
            width => Ints::constant(width, bits as u64).into(),
        }
    }

    /// The integers of a type from `low` to `high`, read as unsigned.
    pub fn unsigned(ty: Type, low: u128, high: u128) -> Range {
        match ty.bits() {
            128 => Ints::between(128, low, high).into(),
            width => Ints::between(width, low as u64, high as u64).into(),
        }
    }

    pub fn non_zero(ty: Type) -> Range {
        Range::unsigned(ty, 1, ty.mask())
    }

    #[inline]
    pub(crate) fn truths(may_be_false: bool, may_be_true: bool) -> Range {
        match (may_be_false, may_be_true) {
            (true, true) => Ints::<u64>::full(1).into(),
            (false, false) => Ints::<u64>::empty(1).into(),
            (_, truth) => Ints::constant(1, u64::from(truth)).into(),
        }
    }

    /// Whether it can be the range of a value of this type.
    pub fn suits(&self, ty: Type) -> bool {
        match &self.0 {
            Set::Narrow(ints) => !ty.is_float() && ints.width() == ty.bits(),
            Set::Wide(_) => !ty.is_float() && ty.bits() == 128,
            Set::Float(floats) => floats.ty == ty,
        }
    }

    /// Whether the two can be ranges of one value.
    pub fn is_like(&self, other: &Range) -> bool {
        match &other.0 {
            Set::Narrow(ints) => self.suits(Type::int(ints.width())),
            Set::Wide(_) => self.suits(Type::I128),
            Set::Float(floats) => self.suits(floats.ty),
        }
    }

    /// No execution gives it a value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        each_kind!(self, |set| set.is_empty())
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        each_kind!(self, |set| set.is_full())
    }

    /// The bits of the only member.
    #[inline]
    pub fn as_constant(&self) -> Option<u128> {
        match &self.0 {
            Set::Narrow(ints) => ints.as_constant().map(u128::from),
            Set::Wide(ints) => ints.as_constant(),
            Set::Float(floats) => floats.as_constant(),
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_constant().map(|bits| bits != 0)
    }

    pub fn contains(&self, bits: u128) -> bool {
        match &self.0 {
            Set::Narrow(ints) => ints.contains(bits as u64),
            Set::Wide(ints) => ints.contains(bits),
            Set::Float(floats) => !floats.intersection(&Floats::constant(floats.ty, bits)).is_empty(),
        }
    }

    /// Of an integer or a pointer.
    pub fn is_non_zero(&self) -> bool {
        !self.contains(0)
    }

    /// Whether the sign bit is clear in every member.
    pub fn is_non_negative(&self) -> bool {
        match &self.0 {
            Set::Narrow(ints) => ints.is_non_negative(),
            Set::Wide(ints) => ints.is_non_negative(),
            Set::Float(floats) => floats.half(Sign::Negative).is_empty(),
        }
    }

    /// The least and the greatest member of a set of integers, if it has any and they fit.
    pub fn unsigned_bounds(&self) -> Option<(u64, u64)> {
        match &self.0 {
            _ if self.is_empty() => None,
            Set::Narrow(ints) => Some(ints.bounds()),
            Set::Wide(ints) => {
                let (low, high) = ints.bounds::<u128>();
                Some((low.try_into().ok()?, high.try_into().ok()?))
            }
            Set::Float(_) => None,
        }
    }

    /// As [`Self::unsigned_bounds`], in the signed reading.
    pub fn signed_bounds(&self) -> Option<(i64, i64)> {
        match &self.0 {
            _ if self.is_empty() => None,
            Set::Narrow(ints) => Some(ints.bounds()),
            Set::Wide(ints) => {
                let (low, high) = ints.bounds::<i128>();
                Some((low.try_into().ok()?, high.try_into().ok()?))
            }
            Set::Float(_) => None,
        }
    }

    /// The sub-ranges of an integer of at most 64 bits or a pointer, in the order of one reading.
    pub fn spans(&self, signed: bool) -> Option<Vec<(i128, i128)>> {
        let Set::Narrow(ints) = &self.0 else { return None };
        if signed {
            Some(ints.spans::<i64>().iter().map(|&(low, high)| (low.into(), high.into())).collect())
        } else {
            Some(ints.spans::<u64>().iter().map(|&(low, high)| (low.into(), high.into())).collect())
        }
    }

    /// The bits that are clear in every member, and those that are set in every member.
    pub fn known_bits(&self) -> (u128, u128) {
        match &self.0 {
            Set::Narrow(ints) => (ints.known.zeros.into(), ints.known.ones.into()),
            Set::Wide(ints) => (ints.known.zeros, ints.known.ones),
            Set::Float(_) => (0, 0),
        }
    }

    /// Whether some integer from `low` to `high`, read as unsigned, is a member. Not for `i128`.
    pub fn meets(&self, low: u64, high: u64) -> bool {
        let ints = self.ints();
        if low == high { ints.contains(low) } else { !ints.within(low, high).is_empty() }
    }

    pub fn intersection(&self, other: &Range) -> Range {
        each_kind!(self, other, |a, b| a.intersection(b).into())
    }

    pub fn union(&self, other: &Range) -> Range {
        each_kind!(self, other, |a, b| a.union(b).into())
    }

    /// May say no when the answer is yes.
    pub fn is_subset(&self, other: &Range) -> bool {
        match (&self.0, &other.0) {
            (Set::Narrow(a), Set::Narrow(b)) => a.is_subset(b),
            (Set::Wide(a), Set::Wide(b)) => a.is_subset(b),
            _ => self.union(other) == *other,
        }
    }

    /// Of an integer of at most 64 bits or a pointer.
    #[inline]
    pub(crate) fn ints(&self) -> &Ints<u64> {
        u64::unwrap(self)
    }

    pub(crate) fn floats(&self) -> &Floats {
        let Set::Float(floats) = &self.0 else { panic!("the range {self} is not a float's") };
        floats
    }
}

/// Integers are shown as signed, or as unsigned in the alternate form.
impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Set::Narrow(ints) if out.alternate() || ints.width() == 1 => ints.write::<u64>(out),
            Set::Wide(ints) if out.alternate() => ints.write::<u128>(out),
            _ => each_kind!(self, |set| write!(out, "{set:?}")),
        }
    }
}

impl fmt::Debug for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_range_takes_128_bytes() {
        assert_eq!(size_of::<super::Range>(), 128);
    }
}
