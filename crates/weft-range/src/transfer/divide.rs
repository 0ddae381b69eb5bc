//! Operations that are simplest on signs and magnitudes: division, absolute value, and undoing a product.

use super::arithmetic::{self, Arithmetic};
use crate::domain::{Collector, Ints, Known, Number, Range, Side, Sign, Word};
use smallvec::SmallVec;
use weft_ir::Promises;

/// An interval of one sign, by its least and its greatest magnitude.
#[derive(Clone, Copy)]
struct Part<W> {
    sign: Sign,
    low: W,
    high: W,
}

fn parts<W: Word, N: Number<Word = W>>(set: &Ints<W>) -> SmallVec<[Part<W>; 8]> {
    let negated = |bits: W| W::ZERO.wrapping_sub(bits) & set.mask();
    let mut parts = SmallVec::new();
    for &(low, high) in &set.halves() {
        if N::SIGNED && low >= set.sign() {
            parts.push(Part { sign: Sign::Negative, low: negated(high), high: negated(low) });
        } else {
            parts.push(Part { sign: Sign::Positive, low, high });
        }
    }
    parts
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

    fn push(&mut self, sign: Sign, low: W, high: W) {
        let most = match sign {
            Sign::Positive => N::greatest(self.width).bits(),
            Sign::Negative => W::ZERO.wrapping_sub(N::least(self.width).bits()),
        };
        let high = high.min(most);
        if low <= high {
            let first = if sign == Sign::Negative { W::ZERO.wrapping_sub(high) } else { low };
            self.all.push_arc(first, high - low);
        }
    }

    fn push_both_signs(&mut self, low: W, high: W) {
        self.push(Sign::Positive, low, high);
        self.push(Sign::Negative, low, high);
    }

    /// Gathers what `visit` makes of each part of `a` with each part of `b`.
    fn of_pairs(a: &Ints<W>, b: &Ints<W>, mut visit: impl FnMut(&mut Self, Part<W>, Part<W>)) -> Collector<W> {
        let mut results = Parts::new(a.width());
        let rights = parts::<W, N>(b);
        for left in parts::<W, N>(a) {
            for &right in &rights {
                visit(&mut results, left, right);
            }
        }
        results.all
    }

    fn quotient(dividends: &Ints<W>, divisors: &Ints<W>) -> Ints<W> {
        let divide = |results: &mut Self, dividend: Part<W>, divisor: Part<W>| {
            results.push(dividend.sign.times(divisor.sign), dividend.low / divisor.high, dividend.high / divisor.low);
        };
        Self::of_pairs(dividends, &divisors.without(W::ZERO), divide).finish(Known::NOTHING)
    }

    /// A remainder has the sign of its dividend.
    fn push_remainders(&mut self, dividend: Part<W>, divisor: Part<W>) {
        let sign = dividend.sign;
        let least_quotient = dividend.low / divisor.high;
        let quotient = dividend.high / divisor.low;
        if least_quotient == quotient {
            self.push(sign, dividend.low - quotient * divisor.high, dividend.high - quotient * divisor.low);
        } else if divisor.low == divisor.high && quotient - least_quotient == W::ONE {
            // The dividends cross just one multiple of the divisor.
            self.push(sign, dividend.low % divisor.low, divisor.low - W::ONE);
            self.push(sign, W::ZERO, dividend.high % divisor.low);
        } else {
            self.push(sign, W::ZERO, dividend.high.min(divisor.high - W::ONE));
        }
    }

    /// The dividends that can give these quotients.
    fn push_dividends(&mut self, quotient: Part<W>, divisor: Part<W>) {
        let greatest_remainder = divisor.high - W::ONE;
        if quotient.low == W::ZERO {
            self.push_both_signs(W::ZERO, greatest_remainder);
        }
        if quotient.high != W::ZERO {
            let low = quotient.low.max(W::ONE).saturating_mul(divisor.low);
            let high = quotient.high.saturating_mul(divisor.high).saturating_add(greatest_remainder);
            self.push(quotient.sign.times(divisor.sign), low, high);
        }
    }

    /// The divisors that can give these quotients.
    fn push_divisors(&mut self, quotient: Part<W>, dividend: Part<W>) {
        if quotient.low == W::ZERO {
            self.push_both_signs(dividend.low.saturating_add(W::ONE), !W::ZERO);
        }
        if quotient.high != W::ZERO {
            let low = quotient.high.checked_add(W::ONE).map_or(W::ONE, |beyond| dividend.low / beyond + W::ONE);
            let high = dividend.high / quotient.low.max(W::ONE);
            self.push(quotient.sign.times(dividend.sign), low, high);
        }
    }

    /// Those of the dividends that can leave these remainders. `modulus` is the divisor's magnitude, if that is known.
    fn push_dividends_leaving(&mut self, dividend: Part<W>, mut remainder: Part<W>, modulus: Option<W>) {
        // Only a remainder of zero can come from a dividend of the other sign.
        let sign = dividend.sign;
        if remainder.sign != sign {
            if remainder.low != W::ZERO {
                return;
            }
            remainder.high = W::ZERO;
        }
        let Some(modulus) = modulus else { return self.push(sign, remainder.low, !W::ZERO) };

        // The first and the last period are cut to the remainders; those between stay whole.
        let first = dividend.low - dividend.low % modulus;
        let last = dividend.high - dividend.high % modulus;
        let mut push_periods =
            |from: W, to: W| self.push(sign, from.saturating_add(remainder.low), to.saturating_add(remainder.high));
        push_periods(first, first);
        push_periods(last, last);
        if last - first > modulus {
            push_periods(first + modulus, last - modulus);
        }
    }

    /// The numbers that give these products with the other factor, which is not zero.
    fn push_factors(&mut self, product: Part<W>, other: Part<W>) {
        let low = if product.low == W::ZERO { W::ZERO } else { (product.low - W::ONE) / other.high + W::ONE };
        self.push(product.sign.times(other.sign), low, product.high / other.low);
    }
}

pub fn quotient<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    Parts::<N>::quotient(a, b)
}

pub fn remainder<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    Parts::<N>::of_pairs(a, &b.without(Number::ZERO), Parts::push_remainders).finish(shared_low_bits(a, b))
}

/// A remainder and its dividend agree in the bits below the divisor's lowest one.
fn shared_low_bits<W: Word>(set: &Ints<W>, divisor: &Ints<W>) -> Known<W> {
    set.known.keep(W::mask(divisor.known.trailing_zeros()))
}

pub fn quotient_operand<N: Number>(side: Side, result: &Ints<N::Word>, other: &Ints<N::Word>) -> Ints<N::Word> {
    let mut allowed = match side {
        Side::Left => Parts::<N>::of_pairs(result, &other.without(Number::ZERO), Parts::push_dividends),
        Side::Right => Parts::<N>::of_pairs(result, other, Parts::push_divisors),
    };
    allowed.finish(Known::NOTHING)
}

pub fn remainder_operand<N: Number>(
    side: Side,
    result: &Ints<N::Word>,
    own: &Ints<N::Word>,
    other: &Ints<N::Word>,
) -> Ints<N::Word> {
    // A divisor exceeds its remainder.
    if side == Side::Right {
        let mut allowed = Parts::<N>::new(own.width());
        for remainder in parts::<_, N>(result) {
            allowed.push_both_signs(remainder.low.saturating_add(Number::ONE), !<N::Word>::ZERO);
        }
        return allowed.all.finish(Known::NOTHING);
    }

    let modulus = match parts::<_, N>(other)[..] {
        [only] if only.low == only.high && only.low != Number::ZERO => Some(only.low),
        _ => None,
    };
    let mut allowed = Parts::<N>::of_pairs(own, result, |allowed, dividend, remainder| {
        allowed.push_dividends_leaving(dividend, remainder, modulus)
    });
    allowed.finish(shared_low_bits(result, other))
}

pub fn absolute<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    // The least number is its own negation, unless that is promised not to happen.
    let most = if promises.contains(Promises::NSW) { a.sign() - W::ONE } else { a.sign() };
    let mut results = Collector::new(a.width());
    for part in parts::<W, W::Signed>(a) {
        results.push(part.low, part.high.min(most));
    }
    results.finish(if a.is_non_negative() { a.known } else { Known::low_zeros(a.known.trailing_zeros()) })
}

pub fn absolute_operand<W: Word>(result: &Ints<W>) -> Ints<W> {
    let mut allowed = Parts::<W::Signed>::new(result.width());
    for &(low, high) in &result.halves() {
        allowed.push_both_signs(low, high);
    }
    allowed.all.finish(Known::low_zeros(result.known.trailing_zeros()))
}

/// The members of `own` that can give a member of `result` when multiplied by one of `other`.
pub fn factor<W: Word>(promises: Promises, result: &Ints<W>, own: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    let mut allowed = if result.contains(W::ZERO) { *own } else { own.without(W::ZERO) };
    if promises.contains(Promises::NSW) || !arithmetic::may_overflow::<W::Signed>(Arithmetic::Mul, own, other) {
        allowed = allowed.intersection(&exact_factor::<W::Signed>(result, other));
    } else if promises.contains(Promises::NUW) || !arithmetic::may_overflow::<W>(Arithmetic::Mul, own, other) {
        allowed = allowed.intersection(&exact_factor::<W>(result, other));
    }
    allowed.knowing(factor_bits(result, other))
}

/// What times a member of `other` gives a member of `result` without overflow.
fn exact_factor<N: Number>(result: &Ints<N::Word>, other: &Ints<N::Word>) -> Ints<N::Word> {
    if result.contains(Number::ZERO) && other.contains(Number::ZERO) {
        return Ints::full(result.width());
    }
    Parts::<N>::of_pairs(result, &other.without(Number::ZERO), Parts::push_factors).finish(Known::NOTHING)
}

/// The low bits of a factor, from those of the product, if the other factor is a constant.
fn factor_bits<W: Word>(result: &Ints<W>, other: &Ints<W>) -> Known<W> {
    let Some(constant) = other.as_constant().filter(|&bits| bits != W::ZERO) else { return Known::NOTHING };
    let twos = constant.trailing_zeros();
    let odd = constant >> twos;
    let shifted = result.known.map(|bits| bits >> twos);
    if odd == W::ONE {
        return shifted;
    }

    // An odd number is its own inverse in the lowest three bits, and each step of Newton's iteration doubles that.
    let mut inverse = odd;
    for _ in 0..6 {
        inverse = inverse.wrapping_mul(W::of(2).wrapping_sub(odd.wrapping_mul(inverse)));
    }
    Known::exactly(shifted.ones.wrapping_mul(inverse), result.width()).keep(W::mask(shifted.fixed_low_bits()))
}

/// An operand of an overflow test that gave `result`.
pub fn overflow_operand<N: Number>(
    kind: Arithmetic,
    side: Side,
    result: &Range,
    other: &Ints<N::Word>,
) -> Ints<N::Word> {
    let width = other.width();
    let anything = Ints::full(width);
    let fitting_with = |other: &Ints<N::Word>| match (kind, side) {
        (Arithmetic::Add, _) => arithmetic::exact::<N>(Arithmetic::Sub, &anything, other),
        (Arithmetic::Sub, Side::Left) => arithmetic::exact::<N>(Arithmetic::Add, &anything, other),
        (Arithmetic::Sub, Side::Right) => arithmetic::exact::<N>(Arithmetic::Sub, other, &anything),
        (Arithmetic::Mul, _) => exact_factor::<N>(&anything, other),
    };
    let Some(overflows) = result.as_bool() else { return anything };
    if !overflows {
        return fitting_with(other);
    }

    // What fits with both extremes of the other operand fits with all of it, and so is ruled out.
    let (least, greatest) = other.bounds::<N>();
    let fitting_with_bound = |bound: N| fitting_with(&Ints::constant(width, bound.bits()));
    let safe = fitting_with_bound(least).intersection(&fitting_with_bound(greatest));
    if safe.is_empty() {
        return anything;
    }

    let (first_safe, last_safe) = safe.bounds::<N>();
    let mut allowed = Collector::new(width);
    if first_safe != N::least(width) {
        allowed.push(N::least(width), first_safe - N::ONE);
    }
    if last_safe != N::greatest(width) {
        allowed.push(last_safe + N::ONE, N::greatest(width));
    }
    allowed.finish(Known::NOTHING)
}
