//! Sums, differences and products, with and without wrap-around, and whether they overflow.

use crate::domain::{Collector, Ints, Known, Number, Range, Spans, Word};
use weft_ir::{Op, Promises};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

impl Arithmetic {
    pub fn tested_by(overflow_test: Op) -> Arithmetic {
        match overflow_test {
            Op::SAddOverflow | Op::UAddOverflow => Arithmetic::Add,
            Op::SSubOverflow | Op::USubOverflow => Arithmetic::Sub,
            _ => Arithmetic::Mul,
        }
    }

    /// The result, saturated to the word, and whether it is exact.
    #[inline]
    fn on<N: Number>(self, x: N, y: N) -> (N, bool) {
        match self {
            Arithmetic::Add => (x.saturating_add(y), x.checked_add(y).is_some()),
            Arithmetic::Sub => (x.saturating_sub(y), x.checked_sub(y).is_some()),
            Arithmetic::Mul => (x.saturating_mul(y), x.checked_mul(y).is_some()),
        }
    }

    /// The extremes over two intervals, as [`Self::on`] gives them.
    #[inline]
    fn extremes<N: Number>(self, a: (N, N), b: (N, N)) -> ((N, bool), (N, bool)) {
        match self {
            Arithmetic::Add => (self.on(a.0, b.0), self.on(a.1, b.1)),
            Arithmetic::Sub => (self.on(a.0, b.1), self.on(a.1, b.0)),
            Arithmetic::Mul => {
                let corners = [self.on(a.0, b.0), self.on(a.0, b.1), self.on(a.1, b.0), self.on(a.1, b.1)];
                // Of two corners that saturate alike, the inexact one lies further out.
                let outward =
                    |&(number, exact): &(N, bool)| (number, if exact { 0 } else { number.cmp(&N::ZERO) as i8 });
                let pick = |better: fn(bool) -> bool| {
                    corners.into_iter().fold(corners[0], |x, y| if better(outward(&y) < outward(&x)) { y } else { x })
                };
                (pick(|less| less), pick(|less| !less))
            }
        }
    }

    fn known<W: Word>(self, a: &Ints<W>, b: &Ints<W>) -> Known<W> {
        let (width, power) = (a.width(), b.as_constant().filter(|bits| bits.count_ones() == 1));
        match (self, power) {
            (Arithmetic::Add, _) => a.known.plus(b.known, width),
            (Arithmetic::Sub, _) => a.known.minus(b.known, width),
            (Arithmetic::Mul, Some(power)) => a.known.shifted_left(power.trailing_zeros(), width),
            (Arithmetic::Mul, None) => a.known.times(b.known, width),
        }
    }
}

/// Intervals on which a product is monotonic.
fn pieces<N: Number>(kind: Arithmetic, set: &Ints<N::Word>) -> Spans<N> {
    if kind != Arithmetic::Mul || !N::SIGNED {
        return set.spans();
    }
    set.halves().iter().map(|&(low, high)| (N::read(low, set.width()), N::read(high, set.width()))).collect()
}

/// The results that do not overflow.
pub fn exact<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let (mut results, rights) = (Collector::new(a.width()), pieces::<N>(kind, b));
    for &left in &pieces::<N>(kind, a) {
        for &right in &rights {
            let (low, high) = kind.extremes(left, right);
            if low.1 || high.1 || low.0 != high.0 {
                results.push(low.0, high.0);
            }
        }
    }
    results.finish(kind.known(a, b))
}

fn wrapping_product<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let (mut results, rights) = (Collector::new(a.width()), pieces::<N>(Arithmetic::Mul, b));
    for &left in &pieces::<N>(Arithmetic::Mul, a) {
        for &right in &rights {
            match Arithmetic::Mul.extremes(left, right) {
                ((low, true), (high, true)) => results.push_wrapped(low, high),
                _ => results.push_all(),
            }
        }
    }
    results.finish(Arithmetic::Mul.known(a, b))
}

fn wrapping<W: Word>(kind: Arithmetic, a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    if kind == Arithmetic::Mul {
        let unsigned = wrapping_product::<W>(a, b);
        let same_either_way = a.is_non_negative() && b.is_non_negative() || a.is_full();
        return if same_either_way { unsigned } else { unsigned.intersection(&wrapping_product::<W::Signed>(a, b)) };
    }
    let mut results = Collector::new(a.width());
    for (left, left_reach) in a.arcs() {
        for (right, right_reach) in b.arcs() {
            let step =
                if kind == Arithmetic::Add { right } else { W::ZERO.wrapping_sub(right).wrapping_sub(right_reach) };
            results.push_arc(left.wrapping_add(step), left_reach.saturating_add(right_reach));
        }
    }
    results.finish(kind.known(a, b))
}

pub fn apply<W: Word>(kind: Arithmetic, promises: Promises, a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    match (promises.contains(Promises::NSW), promises.contains(Promises::NUW)) {
        (true, true) => exact::<W::Signed>(kind, a, b).intersection(&exact::<W>(kind, a, b)),
        (true, false) => exact::<W::Signed>(kind, a, b),
        (false, true) => exact::<W>(kind, a, b),
        (false, false) => wrapping(kind, a, b),
    }
}

pub fn square<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    let square_from = |low: W, high: W| {
        let half = a.within(low, high);
        if half.is_empty() { half } else { apply(Arithmetic::Mul, promises, &half, &half) }
    };
    square_from(W::ZERO, a.sign() - W::ONE).union(&square_from(a.sign(), a.mask()))
}

/// The answers that an overflow test may give.
pub fn overflow<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> Range {
    Range::truths(!exact::<N>(kind, a, b).is_empty(), may_overflow::<N>(kind, a, b))
}

pub fn may_overflow<N: Number>(kind: Arithmetic, a: &Ints<N::Word>, b: &Ints<N::Word>) -> bool {
    let (low, high) = kind.extremes(a.bounds::<N>(), b.bounds::<N>());
    !low.1 || !high.1 || low.0 < N::least(a.width()) || high.0 > N::greatest(a.width())
}

pub fn high_product<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    let width = a.width();
    if let ((low, true), (high, true)) = Arithmetic::Mul.extremes(a.bounds::<N>(), b.bounds::<N>()) {
        let upper = |product: N| product >> (width - 1) >> 1;
        Ints::between(width, upper(low), upper(high))
    } else if !N::SIGNED || a.is_non_negative() && b.is_non_negative() {
        let ((_, left), (_, right)) = (a.bounds::<N::Word>(), b.bounds::<N::Word>());
        let length = (left.length() + right.length()).saturating_sub(width);
        Ints::between(width, <N::Word>::ZERO, <N::Word>::mask(length).min(left).min(right))
    } else {
        Ints::full(width)
    }
}

/// Addresses are not followed, only whether they are null, unless the base is a known number.
pub fn offset_pointer<W: Word>(in_range: bool, base: &Ints<W>, offset: &Ints<W>) -> Ints<W> {
    let sum =
        if base.as_constant().is_some() { wrapping(Arithmetic::Add, base, offset) } else { Ints::full(base.width()) };
    if in_range && !base.contains(W::ZERO) { sum.without(W::ZERO) } else { sum }
}

pub fn offset_operand<W: Word>(in_range: bool, result: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    match result.as_constant() {
        Some(bits) if in_range && bits == W::ZERO => *result,
        Some(_) => wrapping(Arithmetic::Sub, result, other),
        None if other.as_constant() == Some(W::ZERO) => *result,
        None => Ints::full(result.width()),
    }
}
