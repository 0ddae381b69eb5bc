//! Sets of integers: a few sub-ranges, and the bits that all members share.
//!
//! Each half tightens the other: a sub-range begins and ends on members that the bits admit, and the
//! bits include what the sub-ranges imply. When sub-ranges run out, the narrowest gaps are closed.
//!
//! Sub-ranges are kept in signed order, because C's ranges mostly lie around zero. They are stored
//! with the sign bit flipped, so that comparing the stored words gives that order.

use super::known::Known;
use super::number::{Number, Word};
use smallvec::SmallVec;
use std::fmt;
use std::hash::{Hash, Hasher};

/// Inclusive intervals in rising order.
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
        (self.known.zeros ^ self.known.ones == self.mask()).then_some(self.known.ones)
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
        let (pieces, sign) = (self.pieces(), self.sign());
        let (Some(&(first, _)), Some(&(_, last))) = (pieces.first(), pieces.last()) else { return (N::ZERO, N::ZERO) };
        let (mut low, mut high) = (first, last);
        if !N::SIGNED && first < sign && last >= sign {
            // The piece in which the sign changes, or the two between which it does.
            let (known, width) = (self.known.flip(sign), self.width());
            let (above, below) =
                (pieces.partition_point(|it| it.1 < sign), pieces.partition_point(|it| it.0 < sign) - 1);
            low = known.next(pieces[above].0.max(sign), width).unwrap_or(sign);
            high = known.previous(pieces[below].1.min(sign - W::ONE), width).unwrap_or(sign - W::ONE);
        }
        (N::read(low ^ sign, self.width()), N::read(high ^ sign, self.width()))
    }

    /// The sub-ranges in the order of one reading.
    #[inline]
    pub fn spans<N: Number<Word = W>>(&self) -> Spans<N> {
        let read = |bits| N::read(bits, self.width());
        let mut spans = Spans::new();
        if N::SIGNED {
            self.pieces()
                .iter()
                .for_each(|&(low, high)| spans.push((read(low ^ self.sign()), read(high ^ self.sign()))));
        } else {
            for &(low, high) in &self.halves() {
                match spans.last_mut() {
                    Some((_, end)) if *end + N::ONE == read(low) => *end = read(high),
                    _ => spans.push((read(low), read(high))),
                }
            }
        }
        spans
    }

    /// The sub-ranges in unsigned order, cut where the sign changes, so that each rises in both readings.
    pub fn halves(&self) -> Spans<W> {
        let (sign, width) = (self.sign(), self.width());
        let mut halves = Spans::new();
        for &(low, high) in self.pieces().iter().filter(|piece| piece.1 >= sign) {
            let start = if low >= sign { Some(low ^ sign) } else { self.known.next(W::ZERO, width) };
            halves.extend(start.map(|start| (start, high ^ sign)));
        }
        for &(low, high) in self.pieces().iter().take_while(|piece| piece.0 < sign) {
            let end = if high < sign { Some(high ^ sign) } else { self.known.previous(self.mask(), width) };
            halves.extend(end.map(|end| (low ^ sign, end)));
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
        let (mut ours, mut theirs) = (self.pieces(), other.pieces());
        while let (Some(a), Some(b)) = (ours.first(), theirs.first()) {
            let (low, high) = (a.0.max(b.0), a.1.min(b.1));
            if low <= high {
                common.push((low, high));
            }
            if a.1 < b.1 { ours = &ours[1..] } else { theirs = &theirs[1..] }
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
        let covered = |&(low, high): &(W, W)| other.pieces().iter().any(|piece| piece.0 <= low && high <= piece.1);
        self.known.both(other.known) == self.known && self.pieces().iter().all(covered)
    }

    /// Takes stored pieces that are sorted by their starts.
    fn from_sorted(width: u32, pieces: &mut Pieces<W>, known: Known<W>) -> Self {
        let (sign, mut set) = (W::bit(width - 1), Ints::empty(width));
        if known.zeros & known.ones != W::ZERO {
            return set;
        }
        let (known, mut shared) = (known.flip(sign), set.known);
        let mut count: usize = 0;
        for index in 0..pieces.len() {
            let (low, high) = pieces[index];
            let Some(low) = known.next(low, width).filter(|&low| low <= high) else { continue };
            let high = known.previous(high, width).unwrap_or(low);
            shared = shared.either(Known::prefix(low, high, width));
            match pieces[..count].last_mut() {
                Some((_, end)) if low <= *end || low - *end == W::ONE => *end = high.max(*end),
                _ => {
                    pieces[count] = (low, high);
                    count += 1;
                }
            }
        }
        if count != 0 {
            pieces.truncate(count);
            close_gaps(pieces, set.pieces.as_ref().len(), sign);
            set.pieces.as_mut()[..pieces.len()].copy_from_slice(pieces);
            (set.count, set.known) = (pieces.len() as u8, known.both(shared).flip(sign));
        }
        set
    }
}

type Pieces<W> = SmallVec<[(W, W); 16]>;

/// Joins neighbours across the narrowest gaps until `room` pieces are left. A gap that holds zero, which
/// is stored as `sign`, stays open: division relies on that.
#[inline]
fn close_gaps<W: Word>(pieces: &mut Pieces<W>, room: usize, sign: W) {
    if pieces.len() <= room {
        return;
    }
    let gap = |end: W, start: W| if end < sign && sign < start { !W::ZERO } else { start - end };
    let mut gaps: SmallVec<[(W, usize); 16]> =
        (1..pieces.len()).map(|at| (gap(pieces[at - 1].1, pieces[at].0), at)).collect();
    let narrowest_kept = *gaps.select_nth_unstable(pieces.len() - room).1;
    let (mut last, mut end) = (0, pieces[0].1);
    for at in 1..pieces.len() {
        let (low, high) = pieces[at];
        if (gap(end, low), at) >= narrowest_kept {
            last += 1;
            pieces[last].0 = low;
        }
        (pieces[last].1, end) = (high, high);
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
        let (low, high) = (low.max(N::least(self.width)), high.min(N::greatest(self.width)));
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
            self.pieces.sort_unstable_by_key(|piece| piece.0);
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
        self.pieces().iter().for_each(|piece| piece.hash(state));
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
