//! Sets of integers: a few sub-ranges, and the bits that all members share.
//!
//! The two descriptions tighten each other, which makes this a reduced product of the two domains: a sub-range begins
//! and ends on members that the bits admit, and the bits include what the sub-ranges imply. When sub-ranges run out,
//! the narrowest gaps are closed.
//!
//! Sub-ranges are kept in signed order, because C's ranges mostly lie around zero. They are stored
//! with the sign bit flipped, so that comparing the stored words gives that order.

use super::known::Known;
use super::number::{Number, Word};
use smallvec::SmallVec;
use std::fmt;
use std::hash::{Hash, Hasher};

/// Inclusive intervals in rising order, each as its least and its greatest member.
pub type Spans<N> = SmallVec<[(N, N); 8]>;

#[derive(Clone, Copy)]
pub struct Ints<W: Word> {
    pieces: W::Pieces,
    pub known: Known<W>,
    count: u8,
    width: u8,
}

impl<W: Word> Ints<W> {
    #[inline]
    pub fn empty(width: u32) -> Self {
        let all = W::mask(width);
        Ints { pieces: W::Pieces::default(), known: Known { zeros: all, ones: all }, count: 0, width: width as u8 }
    }

    #[inline]
    fn one_piece(width: u32, low: W, high: W) -> Self {
        let mut pieces = W::Pieces::default();
        pieces.as_mut()[0] = (low, high);
        Ints { pieces, known: Known::prefix(low, high, width).flip(W::bit(width - 1)), count: 1, width: width as u8 }
    }

    #[inline]
    pub fn full(width: u32) -> Self {
        Ints::one_piece(width, W::ZERO, W::mask(width))
    }

    /// Of the low `width` bits.
    #[inline]
    pub fn constant(width: u32, bits: W) -> Self {
        let stored = (bits & W::mask(width)) ^ W::bit(width - 1);
        Ints::one_piece(width, stored, stored)
    }

    /// What the width can hold of the numbers from `low` to `high`.
    pub fn between<N: Number<Word = W>>(width: u32, low: N, high: N) -> Self {
        let mut all = Collector::new(width);
        all.push(low, high);
        all.finish(Known::NOTHING)
    }

    pub fn with_bits(width: u32, known: Known<W>) -> Self {
        Ints::full(width).knowing(known)
    }

    pub fn non_zero(width: u32) -> Self {
        Ints::between(width, W::ONE, W::mask(width))
    }

    #[inline]
    fn pieces(&self) -> &[(W, W)] {
        &self.pieces.as_ref()[..usize::from(self.count)]
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width.into()
    }

    #[inline]
    pub fn mask(&self) -> W {
        W::mask(self.width())
    }

    #[inline]
    pub fn sign(&self) -> W {
        W::bit(self.width() - 1)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.known == Known::NOTHING && self.pieces() == [(W::ZERO, self.mask())]
    }

    #[inline]
    pub fn as_constant(&self) -> Option<W> {
        let is_every_bit_known = self.known.zeros ^ self.known.ones == self.mask();
        if is_every_bit_known { Some(self.known.ones) } else { None }
    }

    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.known.zeros & self.sign() != W::ZERO
    }

    pub fn contains(&self, bits: W) -> bool {
        let stored = bits ^ self.sign();
        self.known.admits(bits) && self.pieces().iter().any(|&(low, high)| low <= stored && stored <= high)
    }

    /// The least and the greatest member, which an empty set lacks: it answers with zeros.
    #[inline]
    pub fn bounds<N: Number<Word = W>>(&self) -> (N, N) {
        let pieces = self.pieces();
        let sign = self.sign();
        let (Some(&(first, _)), Some(&(_, last))) = (pieces.first(), pieces.last()) else { return (N::ZERO, N::ZERO) };

        let has_both_signs = first < sign && last >= sign;
        let (low, high) = if !N::SIGNED && has_both_signs { self.around_zero() } else { (first, last) };
        (N::read(low ^ sign, self.width()), N::read(high ^ sign, self.width()))
    }

    /// The least member that is not negative and the greatest that is, as stored: the ends of the unsigned order.
    fn around_zero(&self) -> (W, W) {
        let pieces = self.pieces();
        let zero = self.sign();
        let minus_one = zero - W::ONE;
        let known = self.known.flip(self.sign());

        let (start, _) = pieces[pieces.partition_point(|&(_, high)| high < zero)];
        let (_, end) = pieces[pieces.partition_point(|&(low, _)| low < zero) - 1];
        let least = known.next(start.max(zero), self.width()).unwrap_or(zero);
        let greatest = known.previous(end.min(minus_one), self.width()).unwrap_or(minus_one);
        (least, greatest)
    }

    /// The sub-ranges in the order of one reading.
    #[inline]
    pub fn spans<N: Number<Word = W>>(&self) -> Spans<N> {
        let read = |bits| N::read(bits, self.width());
        let mut spans = Spans::new();
        if N::SIGNED {
            for &(low, high) in self.pieces() {
                spans.push((read(low ^ self.sign()), read(high ^ self.sign())));
            }
            return spans;
        }

        for &(low, high) in &self.halves() {
            match spans.last_mut() {
                Some((_, end)) if *end + N::ONE == read(low) => *end = read(high),
                _ => spans.push((read(low), read(high))),
            }
        }
        spans
    }

    /// The sub-ranges in unsigned order, cut where the sign changes, so that each rises in both readings.
    pub fn halves(&self) -> Spans<W> {
        let sign = self.sign();
        let mut halves = Spans::new();

        // First the members that are not negative, and then those that are.
        for &(low, high) in self.pieces().iter().filter(|&&(_, high)| high >= sign) {
            let start = if low >= sign { Some(low ^ sign) } else { self.known.next(W::ZERO, self.width()) };
            if let Some(start) = start {
                halves.push((start, high ^ sign));
            }
        }
        for &(low, high) in self.pieces().iter().take_while(|&&(low, _)| low < sign) {
            let end = if high < sign { Some(high ^ sign) } else { self.known.previous(self.mask(), self.width()) };
            if let Some(end) = end {
                halves.push((low ^ sign, end));
            }
        }
        halves
    }

    /// The sub-ranges as a first member and a distance to the last, counting upward with wrap-around.
    #[inline]
    pub fn arcs(&self) -> impl Iterator<Item = (W, W)> + '_ {
        self.pieces().iter().map(|&(low, high)| (low ^ self.sign(), high - low))
    }

    /// Every member, if there are at most `limit`.
    pub fn members(&self, limit: usize) -> Option<SmallVec<[W; 8]>> {
        if let Some(only) = self.as_constant() {
            return Some(SmallVec::from_slice(&[only]));
        }

        // Most sets are far too large, which is quick to see.
        let known = self.known.flip(self.sign());
        let step = self.known.fixed_low_bits().min(self.width() - 1);
        let few_free_bits = (self.width() - known.fixed().count_ones()) <= limit.ilog2();
        if !few_free_bits && self.pieces().iter().any(|&(low, high)| ((high - low) >> step).widen() >= limit as u128) {
            return None;
        }

        let mut members = SmallVec::new();
        for &(low, high) in self.pieces() {
            let mut next = Some(low);
            while let Some(member) = next {
                if members.len() == limit {
                    return None;
                }
                members.push(member ^ self.sign());
                next = if member < high { known.next(member + W::ONE, self.width()) } else { None };
            }
        }
        Some(members)
    }

    /// The members that also have these bits.
    pub fn knowing(&self, known: Known<W>) -> Self {
        let known = self.known.both(known);
        if known == self.known { *self } else { Ints::from_sorted(self.width(), &mut self.pieces().into(), known) }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut common = Pieces::new();
        let mut ours = self.pieces();
        let mut theirs = other.pieces();
        while let (Some(&(our_low, our_high)), Some(&(their_low, their_high))) = (ours.first(), theirs.first()) {
            let low = our_low.max(their_low);
            let high = our_high.min(their_high);
            if low <= high {
                common.push((low, high));
            }
            if our_high < their_high {
                ours = &ours[1..];
            } else {
                theirs = &theirs[1..];
            }
        }
        Ints::from_sorted(self.width(), &mut common, self.known.both(other.known))
    }

    /// The members from `low` to `high`.
    pub fn within<N: Number<Word = W>>(&self, low: N, high: N) -> Self {
        self.intersection(&Ints::between(self.width(), low, high))
    }

    pub fn without(&self, bits: W) -> Self {
        if !self.contains(bits) {
            return *self;
        }
        let mut others = Collector::new(self.width());
        others.push_arc(bits.wrapping_add(W::ONE), self.mask() - W::ONE);
        self.intersection(&others.finish(Known::NOTHING))
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut all = Collector::new(self.width());
        all.pieces.extend_from_slice(self.pieces());
        all.pieces.extend_from_slice(other.pieces());
        all.finish(self.known.either(other.known))
    }

    /// May say no for a set whose sub-ranges are looser than its bits.
    pub fn is_subset(&self, other: &Self) -> bool {
        let is_covered = |&(low, high): &(W, W)| other.pieces().iter().any(|&(from, to)| from <= low && high <= to);
        self.known.both(other.known) == self.known && self.pieces().iter().all(is_covered)
    }

    /// Makes a set of stored pieces that are sorted by their starts. This is where the two descriptions meet.
    fn from_sorted(width: u32, pieces: &mut Pieces<W>, known: Known<W>) -> Self {
        let sign = W::bit(width - 1);
        if known.zeros & known.ones != W::ZERO {
            return Ints::empty(width);
        }
        let stored_known = known.flip(sign);

        // Most sets have one piece.
        if let [piece] = pieces[..] {
            let Some((low, high)) = stored_known.shrink(piece, width) else { return Ints::empty(width) };
            let set = Ints::one_piece(width, low, high);
            return Ints { known: set.known.both(known), ..set };
        }

        // Shrink each piece to the bits, and merge those that touch.
        let mut set = Ints::empty(width);
        let mut shared = set.known;
        let mut count: usize = 0;
        for index in 0..pieces.len() {
            let Some((low, high)) = stored_known.shrink(pieces[index], width) else { continue };
            shared = shared.either(Known::prefix(low, high, width));
            match pieces[..count].last_mut() {
                Some((_, end)) if low <= *end || low - *end == W::ONE => *end = high.max(*end),
                _ => {
                    pieces[count] = (low, high);
                    count += 1;
                }
            }
        }
        if count == 0 {
            return set;
        }

        pieces.truncate(count);
        close_gaps(pieces, set.pieces.as_ref().len(), sign);
        set.pieces.as_mut()[..pieces.len()].copy_from_slice(pieces);
        set.count = pieces.len() as u8;
        set.known = stored_known.both(shared).flip(sign);
        set
    }
}

type Pieces<W> = SmallVec<[(W, W); 16]>;

/// The room between two pieces. Of two that are equally wide, the later counts as the wider.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Gap<W> {
    width: W,
    next_piece: usize,
}

/// Joins neighbours across the narrowest gaps until `room` pieces are left. A gap that holds zero, which is stored as
/// `sign`, stays open: division relies on that.
#[inline]
fn close_gaps<W: Word>(pieces: &mut Pieces<W>, room: usize, sign: W) {
    if pieces.len() <= room {
        return;
    }

    let mut gaps: SmallVec<[Gap<W>; 16]> = SmallVec::new();
    for next_piece in 1..pieces.len() {
        let (_, end) = pieces[next_piece - 1];
        let (start, _) = pieces[next_piece];
        let holds_zero = end < sign && sign < start;
        gaps.push(Gap { width: if holds_zero { !W::ZERO } else { start - end }, next_piece });
    }
    let (_, &mut narrowest_kept, _) = gaps.clone().select_nth_unstable(pieces.len() - room);

    let mut last = 0;
    for gap in gaps {
        let (low, high) = pieces[gap.next_piece];
        if gap >= narrowest_kept {
            last += 1;
            pieces[last] = (low, high);
        } else {
            let (_, end) = &mut pieces[last];
            *end = high;
        }
    }
    pieces.truncate(room);
}

/// Gathers intervals in any order into a set.
pub struct Collector<W: Word> {
    pieces: Pieces<W>,
    width: u32,
}

impl<W: Word> Collector<W> {
    #[inline]
    pub fn new(width: u32) -> Self {
        Collector { pieces: Pieces::new(), width }
    }

    /// Adds what the width can hold of the numbers from `low` to `high`.
    #[inline]
    pub fn push<N: Number<Word = W>>(&mut self, low: N, high: N) {
        let low = low.max(N::least(self.width));
        let high = high.min(N::greatest(self.width));
        if low <= high {
            self.push_wrapped(low, high);
        }
    }

    /// Adds the low bits of the numbers from `low` to `high`.
    #[inline]
    pub fn push_wrapped<N: Number<Word = W>>(&mut self, low: N, high: N) {
        self.push_arc(low.bits(), high.bits().wrapping_sub(low.bits()));
    }

    /// Adds the low bits of `first` and of the `distance` numbers after it.
    #[inline]
    pub fn push_arc(&mut self, first: W, distance: W) {
        let mask = W::mask(self.width);
        let low = (first & mask) ^ W::bit(self.width - 1);
        let high = low.wrapping_add(distance) & mask;
        if distance >= mask {
            self.pieces.push((W::ZERO, mask));
        } else if low <= high {
            self.pieces.push((low, high));
        } else {
            self.pieces.push((W::ZERO, high));
            self.pieces.push((low, mask));
        }
    }

    pub fn push_all(&mut self) {
        self.push_arc(W::ZERO, !W::ZERO);
    }

    /// The gathered numbers that have these bits.
    #[inline]
    pub fn finish(&mut self, known: Known<W>) -> Ints<W> {
        if self.pieces.len() > 1 {
            self.pieces.sort_unstable_by_key(|&(low, _)| low);
        }
        Ints::from_sorted(self.width, &mut self.pieces, known)
    }
}

impl<W: Word> PartialEq for Ints<W> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.known == other.known && self.width == other.width && self.pieces() == other.pieces()
    }
}

impl<W: Word> Eq for Ints<W> {}

impl<W: Word> Hash for Ints<W> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.known.hash(state);
        for piece in self.pieces() {
            piece.hash(state);
        }
    }
}

impl<W: Word> Ints<W> {
    /// Writes the sub-ranges in one reading, and the bits that they do not show.
    pub fn write<N: Number<Word = W>>(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = Ints::<W>::empty(self.width()).known;
        for (index, &(low, high)) in self.spans::<N>().iter().enumerate() {
            out.write_str(if index == 0 { "" } else { " or " })?;
            if low == high {
                write!(out, "{low}")?
            } else {
                write!(out, "[{low}, {high}]")?
            }
            shown = shown.either(Known::prefix(low.bits() & self.mask(), high.bits() & self.mask(), self.width()));
        }
        match self.known.fixed() & !shown.fixed() {
            _ if self.is_empty() => out.write_str("nothing"),
            mask if mask == W::ZERO => Ok(()),
            mask => write!(out, " with bits {:#x} under {mask:#x}", self.known.ones & mask),
        }
    }
}

impl<W: Word> fmt::Debug for Ints<W> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write::<W::Signed>(out)
    }
}
