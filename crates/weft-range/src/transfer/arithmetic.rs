//! Sums, differences and products, with and without wrap-around, and whether they overflow.
//!
//! This is interval arithmetic on each pair of sub-ranges: `[1, 3] + [10, 20]` is `[11, 23]`.

use crate::domain::{Collector, Ints, Known, Number, Range, Spans, Word};
use std::cmp::Ordering;
use weft_ir::{Op, Promises};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

/// A mathematical result, which may lie beyond what the word can hold. These are ordered as the true results are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Saturated<N> {
    number: N,
    /// How the true result stands to `number`.
    excess: Ordering,
}

impl<N: Number> Saturated<N> {
    #[inline]
    fn is_exact(self) -> bool {
        self.excess == Ordering::Equal
    }
}

impl Arithmetic {
    pub fn tested_by(overflow_test: Op) -> Arithmetic {
        match overflow_test {
            Op::SAddOverflow | Op::UAddOverflow => Arithmetic::Add,
            Op::SSubOverflow | Op::USubOverflow => Arithmetic::Sub,
            _ => Arithmetic::Mul,
        }
    }

    #[inline]
    fn on<N: Number>(self, x: N, y: N) -> Saturated<N> {
        let (number, exact) = match self {
            Arithmetic::Add => (x.saturating_add(y), x.checked_add(y)),
            Arithmetic::Sub => (x.saturating_sub(y), x.checked_sub(y)),
            Arithmetic::Mul => (x.saturating_mul(y), x.checked_mul(y)),
        };
        let excess = match exact {
            Some(_) => Ordering::Equal,
            None if number > N::ZERO => Ordering::Greater,
            None => Ordering::Less,
        };
        Saturated { number, excess }
    }

    /// The least and the greatest result for two intervals.
    #[inline]
    fn extremes<N: Number>(self, (a_low, a_high): (N, N), (b_low, b_high): (N, N)) -> (Saturated<N>, Saturated<N>) {
        match self {
            Arithmetic::Add => (self.on(a_low, b_low), self.on(a_high, b_high)),
            Arithmetic::Sub => (self.on(a_low, b_high), self.on(a_high, b_low)),
            Arithmetic::Mul => {
                let [p, q, r, s] =
                    [self.on(a_low, b_low), self.on(a_low, b_high), self.on(a_high, b_low), self.on(a_high, b_high)];
                (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
            }
        }
    }

    fn known_bits<W: Word>(self, a: &Ints<W>, b: &Ints<W>) -> Known<W> {
        let width = a.width();
        match self {
            Arithmetic::Add => a.known.plus(b.known, width),
            Arithmetic::Sub => a.known.minus(b.known, width),
            Arithmetic::Mul => match b.as_constant() {
                Some(power) if power.count_ones() == 1 => a.known.shifted_left(power.trailing_zeros(), width),
                _ => a.known.times(b.known, width),
            },
        }
    }
}

/// Intervals on which the operation is monotonic. For a signed product they must not cross zero.
fn monotonic_spans<N: Number>(kind: Arithmetic, set: &Ints<N::Word>) -> Spans<N> {
    if kind != Arithmetic::Mul || !N::SIGNED {
        return set.spans();
    }
    set.halves().iter().map(|&(low, high)| (N::read(low, set.width()), N::read(high, set.width()))).collect()
}

pub fn apply<W: Word>(kind: Arithmetic, promises: Promises, a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    match (promises.contains(Promises::NSW), promises.contains(Promises::NUW)) {
        (true, true) => exact::<W::Signed>(kind, a, b).intersection(&exact::<W>(kind, a, b)),
        (true, false) => exact::<W::Signed>(kind, a, b),
        (false, true) => exact::<W>(kind, a, b),
        (false, false) if kind == Arithmetic::Mul => wrapping_product(a, b),
        (false, false) => wrapping_sum(kind, a, b),
    }
}

/// The results that do not overflow.
pub fn exact<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let mut results = Collector::new(a.width());
    let rights = monotonic_spans::<N>(kind, b);
    for &left in &monotonic_spans::<N>(kind, a) {
        for &right in &rights {
            let (low, high) = kind.extremes(left, right);
            let all_overflow = low == high && !low.is_exact();
            if !all_overflow {
                results.push(low.number, high.number);
            }
        }
    }
    results.finish(kind.known_bits(a, b))
}

/// For a sum or a difference. On the circle of bit patterns, two arcs add up to one that is as long as both.
fn wrapping_sum<W: Word>(kind: Arithmetic, a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    let mut results = Collector::new(a.width());
    for (left, left_length) in a.arcs() {
        for (right, right_length) in b.arcs() {
            let first = match kind {
                Arithmetic::Add => left.wrapping_add(right),
                _ => left.wrapping_sub(right).wrapping_sub(right_length),
            };
            results.push_arc(first, left_length.saturating_add(right_length));
        }
    }
    results.finish(kind.known_bits(a, b))
}

/// The low bits of a product are the same in both readings, and either may bound them better.
fn wrapping_product<W: Word>(a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    let unsigned = wrapped_products::<W>(a, b);
    if a.is_full() || (a.is_non_negative() && b.is_non_negative()) {
        return unsigned;
    }
    unsigned.intersection(&wrapped_products::<W::Signed>(a, b))
}

fn wrapped_products<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let mut results = Collector::new(a.width());
    let rights = monotonic_spans::<N>(Arithmetic::Mul, b);
    for &left in &monotonic_spans::<N>(Arithmetic::Mul, a) {
        for &right in &rights {
            let (low, high) = Arithmetic::Mul.extremes(left, right);
            if low.is_exact() && high.is_exact() {
                results.push_wrapped(low.number, high.number);
            } else {
                results.push_all();
            }
        }
    }
    results.finish(Arithmetic::Mul.known_bits(a, b))
}

/// Both factors have one sign, so each sign is taken alone.
pub fn square<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    let squares_within = |low: W, high: W| {
        let half = a.within(low, high);
        if half.is_empty() { half } else { apply(Arithmetic::Mul, promises, &half, &half) }
    };
    squares_within(W::ZERO, a.sign() - W::ONE).union(&squares_within(a.sign(), a.mask()))
}

/// The answers that an overflow test may give.
pub fn overflow<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> Range {
    Range::truths(!exact::<N>(kind, a, b).is_empty(), may_overflow::<N>(kind, a, b))
}

pub fn may_overflow<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> bool {
    let (low, high) = kind.extremes(a.bounds::<N>(), b.bounds::<N>());
    !low.is_exact() || !high.is_exact() || low.number < N::least(a.width()) || high.number > N::greatest(a.width())
}

/// The upper half of a product of twice the width.
pub fn high_product<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let width = a.width();
    let (low, high) = Arithmetic::Mul.extremes(a.bounds::<N>(), b.bounds::<N>());
    if low.is_exact() && high.is_exact() {
        // In two steps, since the width may be that of the word.
        let upper_half = |product: N| product >> (width - 1) >> 1;
        return Ints::between(width, upper_half(low.number), upper_half(high.number));
    }
    if N::SIGNED && !(a.is_non_negative() && b.is_non_negative()) {
        return Ints::full(width);
    }

    // A product is no longer than its factors together, and its upper half exceeds neither.
    let (_, left) = a.bounds::<N::Word>();
    let (_, right) = b.bounds::<N::Word>();
    let length = (left.length() + right.length()).saturating_sub(width);
    Ints::between(width, <N::Word>::ZERO, <N::Word>::mask(length).min(left).min(right))
}

/// Addresses are not followed, only whether they are null, unless the base is a known number.
pub fn offset_pointer<W: Word>(promises: Promises, base: &Ints<W>, offset: &Ints<W>) -> Ints<W> {
    let sum = match base.as_constant() {
        Some(_) => wrapping_sum(Arithmetic::Add, base, offset),
        None => Ints::full(base.width()),
    };
    let stays_in_object = promises.contains(Promises::IN_RANGE) && !base.contains(W::ZERO);
    if stays_in_object { sum.without(W::ZERO) } else { sum }
}

pub fn offset_operand<W: Word>(promises: Promises, result: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    match result.as_constant() {
        // Only null plus zero stays in range and is null.
        Some(bits) if bits == W::ZERO && promises.contains(Promises::IN_RANGE) => *result,
        Some(_) => wrapping_sum(Arithmetic::Sub, result, other),
        None if other.as_constant() == Some(W::ZERO) => *result,
        None => Ints::full(result.width()),
    }
}
