//! The bits that all members of a set share, and how arithmetic moves them: "known bits" in LLVM, and "tristate
//! numbers" in Linux's BPF verifier.
//!
//! For 4 and 6 in four bits, the pattern is `01?0`: `zeros` is `1001` and `ones` is `0100`.

use super::number::Word;

/// Neither mask has a bit above the width. A bit in both means that the set is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Known<W> {
    pub zeros: W,
    pub ones: W,
}

impl<W: Word> Known<W> {
    pub const NOTHING: Self = Known { zeros: W::ZERO, ones: W::ZERO };

    #[inline]
    pub fn exactly(bits: W, width: u32) -> Self {
        Known { zeros: !bits & W::mask(width), ones: bits }
    }

    /// What everything from `low` to `high` starts with.
    #[inline]
    pub fn prefix(low: W, high: W, width: u32) -> Self {
        Known::exactly(low, width).keep(!(low ^ high).smear())
    }

    pub fn low_zeros(count: u32) -> Self {
        Known { zeros: W::mask(count), ones: W::ZERO }
    }

    #[inline]
    pub fn fixed(self) -> W {
        self.zeros | self.ones
    }

    /// How many of the lowest bits are all known.
    #[inline]
    pub fn fixed_low_bits(self) -> u32 {
        (!self.fixed()).trailing_zeros()
    }

    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        (!self.zeros).trailing_zeros()
    }

    #[inline]
    pub fn admits(self, bits: W) -> bool {
        (bits & self.zeros) | (!bits & self.ones) == W::ZERO
    }

    #[inline]
    pub fn map<V>(self, change: impl Fn(W) -> V) -> Known<V> {
        Known { zeros: change(self.zeros), ones: change(self.ones) }
    }

    /// Forgets the bits outside `mask`.
    #[inline]
    pub fn keep(self, mask: W) -> Self {
        self.map(|bits| bits & mask)
    }

    /// What is known if both hold.
    #[inline]
    pub fn both(self, other: Self) -> Self {
        Known { zeros: self.zeros | other.zeros, ones: self.ones | other.ones }
    }

    /// What is known if at least one holds.
    #[inline]
    pub fn either(self, other: Self) -> Self {
        Known { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    #[inline]
    pub fn inverted(self) -> Self {
        Known { zeros: self.ones, ones: self.zeros }
    }

    /// Inverts the bits in `mask`.
    #[inline]
    pub fn flip(self, mask: W) -> Self {
        self.keep(!mask).both(self.inverted().keep(mask))
    }

    pub fn xor(self, other: Self) -> Self {
        self.flip(other.ones).keep(other.fixed())
    }

    /// A carry is known where the least and the greatest sum agree on it.
    fn add_with_carry(self, other: Self, carry: W, width: u32) -> Self {
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries = !(greatest ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        Known { zeros: !least, ones: least }.keep(self.fixed() & other.fixed() & carries & W::mask(width))
    }

    pub fn plus(self, other: Self, width: u32) -> Self {
        self.add_with_carry(other, W::ZERO, width)
    }

    pub fn minus(self, other: Self, width: u32) -> Self {
        self.add_with_carry(other.inverted(), W::ONE, width)
    }

    /// The low bits of a product depend only on the low bits of its factors.
    pub fn times(self, other: Self, width: u32) -> Self {
        let reach =
            (self.fixed_low_bits() + other.trailing_zeros()).min(other.fixed_low_bits() + self.trailing_zeros());
        Known::exactly(self.ones.wrapping_mul(other.ones), width).keep(W::mask(reach.min(width)))
    }

    pub fn shifted_left(self, count: u32, width: u32) -> Self {
        self.map(|bits| bits << count).both(Known::low_zeros(count)).keep(W::mask(width))
    }

    /// The least admitted pattern that is not below `from`.
    #[inline]
    pub fn next(self, from: W, width: u32) -> Option<W> {
        let wrong = (from & self.zeros) | (!from & self.ones);
        if wrong == W::ZERO {
            return Some(from);
        }
        // Raise the lowest bit that may go from 0 to 1 and has nothing wrong above it.
        let raisable = !from & !self.zeros & W::mask(width) & !(wrong.smear() >> 1);
        if raisable == W::ZERO {
            return None;
        }
        let place = raisable.trailing_zeros();
        Some((from & !W::mask(place)) | W::bit(place) | (self.ones & W::mask(place)))
    }

    /// The greatest admitted pattern that is not above `from`.
    #[inline]
    pub fn previous(self, from: W, width: u32) -> Option<W> {
        let mask = W::mask(width);
        self.inverted().next(from ^ mask, width).map(|bits| bits ^ mask)
    }

    /// The first and the last admitted pattern of an interval, if it has any.
    #[inline]
    pub fn shrink(self, (low, high): (W, W), width: u32) -> Option<(W, W)> {
        let first = self.next(low, width).filter(|&first| first <= high)?;
        Some((first, self.previous(high, width).unwrap_or(first)))
    }
}
