//! Operations that are simplest on signs and magnitudes: division, absolute value, undoing a product.

use super::arithmetic::{self, Arithmetic};
use crate::domain::{Collector, Ints, Known, Number, Range, Word};
use smallvec::SmallVec;
use weft_ir::Promises;

/// An interval of one sign, by its magnitudes.
#[derive(Clone, Copy)]
struct Part<W> {
    negative: bool,
    low: W,
    high: W,
}

fn parts<N: Number>(set: &Ints<N::Word>) -> SmallVec<[Part<N::Word>; 8]> {
    let negate = |bits: N::Word| <N::Word>::ZERO.wrapping_sub(bits) & set.mask();
    let part = |&(low, high): &(N::Word, N::Word)| match N::SIGNED && low >= set.sign() {
        true => Part { negative: true, low: negate(high), high: negate(low) },
        false => Part { negative: false, low, high },
    };
    set.halves().iter().map(part).collect()
}

/// Gathers signs and magnitudes, dropping what the reading `N` cannot hold.
struct Parts<N: Number> {
    all: Collector<N::Word>,
    width: u32,
}

impl<W: Word, N: Number<Word = W>> Parts<N> {
    fn new(width: u32) -> Self {
        Parts { all: Collector::new(width), width }
    }

    fn push(&mut self, negative: bool, low: W, high: W) {
        let most =
            if negative { W::ZERO.wrapping_sub(N::least(self.width).bits()) } else { N::greatest(self.width).bits() };
        let high = high.min(most);
        if low <= high {
            self.all.push_arc(if negative { W::ZERO.wrapping_sub(high) } else { low }, high - low);
        }
    }

    fn push_both_signs(&mut self, low: W, high: W) {
        self.push(false, low, high);
        self.push(true, low, high);
    }

    /// Visits each part of `a` with each part of `b`.
    fn of_pairs(a: &Ints<W>, b: &Ints<W>, mut visit: impl FnMut(&mut Self, Part<W>, Part<W>)) -> Collector<W> {
        let (mut results, rights) = (Parts::new(a.width()), parts::<N>(b));
        for left in parts::<N>(a) {
            rights.iter().for_each(|&right| visit(&mut results, left, right));
        }
        results.all
    }
}

pub fn quotient<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let divide = |results: &mut Parts<N>, x: Part<N::Word>, y: Part<N::Word>| {
        results.push(x.negative != y.negative, x.low / y.high, x.high / y.low);
    };
    Parts::of_pairs(a, &b.without(Number::ZERO), divide).finish(Known::NOTHING)
}

/// A remainder keeps the dividend's bits below the divisor's lowest one.
fn shared_low_bits<W: Word>(set: &Ints<W>, divisor: &Ints<W>) -> Known<W> {
    set.known.keep(W::mask(divisor.known.trailing_zeros()))
}

pub fn remainder<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let (zero, one) = (<N::Word>::ZERO, <N::Word>::ONE);
    let reduce = |results: &mut Parts<N>, x: Part<N::Word>, y: Part<N::Word>| {
        let (fewest, most) = (x.low / y.high, x.high / y.low);
        if fewest == most {
            results.push(x.negative, x.low - most * y.high, x.high - most * y.low);
        } else if y.low == y.high && most - fewest == one {
            results.push(x.negative, x.low % y.low, y.low - one);
            results.push(x.negative, zero, x.high % y.low);
        } else {
            results.push(x.negative, zero, x.high.min(y.high - one));
        }
    };
    Parts::of_pairs(a, &b.without(zero), reduce).finish(shared_low_bits(a, b))
}

/// The dividend if `first`, else the divisor.
pub fn quotient_operand<N: Number>(first: bool, result: &Ints<N::Word>, other: &Ints<N::Word>) -> Ints<N::Word> {
    let (zero, one) = (<N::Word>::ZERO, <N::Word>::ONE);
    let undo = |allowed: &mut Parts<N>, q: Part<N::Word>, y: Part<N::Word>| {
        if q.low == zero {
            let (low, high) = if first { (zero, y.high - one) } else { (y.low.saturating_add(one), !zero) };
            allowed.push_both_signs(low, high);
        }
        let (least, negative) = (q.low.max(one), q.negative != y.negative);
        if least <= q.high && first {
            allowed.push(
                negative,
                least.saturating_mul(y.low),
                q.high.saturating_mul(y.high).saturating_add(y.high - one),
            );
        } else if least <= q.high {
            allowed.push(negative, q.high.checked_add(one).map_or(one, |next| y.low / next + one), y.high / least);
        }
    };
    Parts::of_pairs(result, &if first { other.without(zero) } else { *other }, undo).finish(Known::NOTHING)
}

/// The dividend if `first`, else the divisor.
pub fn remainder_operand<N: Number>(
    first: bool,
    result: &Ints<N::Word>,
    own: &Ints<N::Word>,
    other: &Ints<N::Word>,
) -> Ints<N::Word> {
    let (zero, one) = (<N::Word>::ZERO, <N::Word>::ONE);
    if !first {
        let mut allowed = Parts::<N>::new(own.width());
        parts::<N>(result).iter().for_each(|rest| allowed.push_both_signs(rest.low.saturating_add(one), !zero));
        return allowed.all.finish(Known::NOTHING);
    }
    let modulus = other.as_constant().and(parts::<N>(other).first().map(|part| part.low)).filter(|&by| by != zero);
    let undo = |allowed: &mut Parts<N>, x: Part<N::Word>, mut rest: Part<N::Word>| {
        if x.negative != rest.negative {
            if rest.low != zero {
                return;
            }
            rest.high = zero;
        }
        let Some(modulus) = modulus else { return allowed.push(x.negative, rest.low, !zero) };
        // The first and the last period are cut to the remainders; those between stay whole.
        let (start, end) = (x.low - x.low % modulus, x.high - x.high % modulus);
        for period in [start, end] {
            allowed.push(x.negative, period.saturating_add(rest.low), period.saturating_add(rest.high));
        }
        if end - start > modulus {
            allowed.push(
                x.negative,
                (start + modulus).saturating_add(rest.low),
                (end - modulus).saturating_add(rest.high),
            );
        }
    };
    Parts::of_pairs(own, result, undo).finish(shared_low_bits(result, other))
}

pub fn absolute<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    let most = if promises.contains(Promises::NSW) { a.sign() - W::ONE } else { a.sign() };
    let mut results = Collector::new(a.width());
    parts::<W::Signed>(a).iter().for_each(|part| results.push(part.low, part.high.min(most)));
    results.finish(if a.is_non_negative() { a.known } else { Known::low_zeros(a.known.trailing_zeros()) })
}

pub fn absolute_operand<W: Word>(result: &Ints<W>) -> Ints<W> {
    let mut allowed = Parts::<W::Signed>::new(result.width());
    result.halves().iter().for_each(|&(low, high)| allowed.push_both_signs(low, high));
    allowed.all.finish(Known::low_zeros(result.known.trailing_zeros()))
}

/// What times a member of `other` gives a member of `result` without overflow.
fn exact_factor<N: Number>(result: &Ints<N::Word>, other: &Ints<N::Word>) -> Ints<N::Word> {
    let (zero, one) = (<N::Word>::ZERO, <N::Word>::ONE);
    if result.contains(zero) && other.contains(zero) {
        return Ints::full(result.width());
    }
    let undo = |allowed: &mut Parts<N>, product: Part<N::Word>, y: Part<N::Word>| {
        let low = if product.low == zero { zero } else { (product.low - one) / y.high + one };
        allowed.push(product.negative != y.negative, low, product.high / y.low);
    };
    Parts::of_pairs(result, &other.without(zero), undo).finish(Known::NOTHING)
}

/// The low bits of a factor, from those of the product, if the other factor is a constant.
fn factor_bits<W: Word>(result: &Ints<W>, other: &Ints<W>) -> Known<W> {
    let Some(factor) = other.as_constant().filter(|&bits| bits != W::ZERO) else { return Known::NOTHING };
    let (twos, width) = (factor.trailing_zeros(), result.width());
    let (odd, shifted) = (factor >> twos, result.known.map(|bits| bits >> twos));
    if odd == W::ONE {
        return shifted;
    }
    // Newton's iteration doubles the number of correct bits of the inverse each time.
    let inverse = (0..6).fold(odd, |guess, _| guess.wrapping_mul(W::of(2).wrapping_sub(odd.wrapping_mul(guess))));
    Known::exactly(shifted.ones.wrapping_mul(inverse), width).keep(W::mask(shifted.fixed_low_bits()))
}

pub fn factor<W: Word>(promises: Promises, result: &Ints<W>, own: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    let mut allowed = if result.contains(W::ZERO) { *own } else { own.without(W::ZERO) };
    if promises.contains(Promises::NSW) || !arithmetic::may_overflow::<W::Signed>(Arithmetic::Mul, own, other) {
        allowed = allowed.intersection(&exact_factor::<W::Signed>(result, other));
    } else if promises.contains(Promises::NUW) || !arithmetic::may_overflow::<W>(Arithmetic::Mul, own, other) {
        allowed = allowed.intersection(&exact_factor::<W>(result, other));
    }
    allowed.knowing(factor_bits(result, other))
}

/// An operand of an overflow test that gave `result`.
pub fn overflow_operand<N: Number>(
    kind: Arithmetic,
    result: &Range,
    first: bool,
    own: &Ints<N::Word>,
    other: &Ints<N::Word>,
) -> Ints<N::Word> {
    let (width, any) = (own.width(), Ints::full(own.width()));
    let fitting = |other: &Ints<N::Word>| match kind {
        Arithmetic::Add => arithmetic::exact::<N>(Arithmetic::Sub, &any, other),
        Arithmetic::Sub if first => arithmetic::exact::<N>(Arithmetic::Add, &any, other),
        Arithmetic::Sub => arithmetic::exact::<N>(Arithmetic::Sub, other, &any),
        Arithmetic::Mul => exact_factor::<N>(&any, other),
    };
    match result.as_bool() {
        None => any,
        Some(false) => fitting(other),
        // What fits with both extremes of the other operand fits with all of it.
        Some(true) => {
            let (low, high) = other.bounds::<N>();
            let with = |bound: N| fitting(&Ints::constant(width, bound.bits()));
            let safe = with(low).intersection(&with(high));
            if safe.is_empty() {
                return any;
            }
            let (mut allowed, (from, to)) = (Collector::new(width), safe.bounds::<N>());
            if from != N::least(width) {
                allowed.push(N::least(width), from - N::ONE);
            }
            if to != N::greatest(width) {
                allowed.push(to + N::ONE, N::greatest(width));
            }
            allowed.finish(Known::NOTHING)
        }
    }
}
