//! Shifts and rotations. A few possible counts are followed one by one, and many by their bounds.

use super::arithmetic::{self, Arithmetic};
use super::{bitwise, divide};
use crate::domain::{Collector, Ints, Known, Number, Side, Word};
use crate::limits;
use weft_ir::Promises;

/// The members of a count that keep the promise.
pub fn count_operand<W: Word>(promises: Promises, count: &Ints<W>) -> Ints<W> {
    if promises.contains(Promises::IN_RANGE) { count.within(W::ZERO, W::of(count.width() - 1)) } else { *count }
}

/// The counts by which a shift to the right, without sign, can take a member of `a` into `result`. Each step shortens a
/// number by one bit, so a result that is not zero bounds them.
pub fn right_count<W: Word>(promises: Promises, result: &Ints<W>, a: &Ints<W>, count: &Ints<W>) -> Ints<W> {
    let counts = count_operand(promises, count);
    let (_, greatest_count) = counts.bounds::<W>();
    let (least_result, _) = result.bounds::<W>();
    if least_result == W::ZERO || greatest_count >= W::of(count.width()) {
        return counts;
    }

    let (_, greatest) = a.bounds::<W>();
    counts.within(W::ZERO, W::of(greatest.length().saturating_sub(least_result.length())))
}

/// The union of `each` over the counts, or `many` of their bounds.
fn over_counts<W: Word>(
    promises: Promises,
    count: &Ints<W>,
    each: impl Fn(u32) -> Ints<W>,
    many: impl FnOnce(u32, u32) -> Ints<W>,
) -> Ints<W> {
    let width = count.width();
    let small = |bits: W| bits.widen() as u32;
    if let Some(bits) = count.as_constant().filter(|&bits| bits < W::of(width)) {
        return each(small(bits));
    }

    // A count that is too large, and not promised otherwise, is taken modulo the width.
    let counts = divide::remainder::<W>(&count_operand(promises, count), &Ints::constant(width, W::of(width)));
    match counts.members(limits::HANDFUL) {
        Some(counts) => counts.iter().fold(Ints::empty(width), |all, &count| all.union(&each(small(count)))),
        None => {
            let (least, most) = counts.bounds::<W>();
            many(small(least), small(most))
        }
    }
}

fn power<W: Word>(width: u32, count: u32) -> Ints<W> {
    Ints::constant(width, W::bit(count))
}

/// A multiplication by powers of two.
pub fn left<W: Word>(promises: Promises, a: &Ints<W>, count: &Ints<W>) -> Ints<W> {
    let width = a.width();
    let times = |factor: &Ints<W>| arithmetic::apply(Arithmetic::Mul, Promises::empty(), a, factor);
    let many = |least, most| times(&Ints::between(width, W::bit(least), W::bit(most)).knowing(Known::low_zeros(least)));
    over_counts(promises, count, |count| times(&power(width, count)), many)
}

pub fn left_operand<W: Word>(promises: Promises, result: &Ints<W>, own: &Ints<W>, count: &Ints<W>) -> Ints<W> {
    let each = |count| divide::factor(Promises::empty(), result, own, &power(own.width(), count));
    over_counts(promises, count, each, |_, _| bitwise::non_zero_if(result, own))
}

pub fn right<N: Number>(promises: Promises, a: &Ints<N::Word>, count: &Ints<N::Word>) -> Ints<N::Word> {
    let by = |least: u32, most: u32| {
        let mut results = Collector::new(a.width());
        for &(low, high) in &a.spans::<N>() {
            results.push((low >> least).min(low >> most), (high >> least).max(high >> most));
        }
        let moved = a.known.map(|bits| (N::read(bits, a.width()) >> least).bits() & a.mask());
        results.finish(if least == most { moved } else { Known::NOTHING })
    };
    over_counts(promises, count, |count| by(count, count), by)
}

pub fn right_operand<N: Number>(promises: Promises, result: &Ints<N::Word>, count: &Ints<N::Word>) -> Ints<N::Word> {
    let width = result.width();
    let each = |count: u32| {
        let mut allowed = Collector::new(width);
        let raise = |number: N, lost| N::read((number.bits() << count) | lost, width);
        for &(low, high) in &result.within(N::least(width) >> count, N::greatest(width) >> count).spans::<N>() {
            allowed.push(raise(low, Number::ZERO), raise(high, Word::mask(count)));
        }
        let known = result.known.shifted_left(count, width);
        allowed.finish(if promises.contains(Promises::EXACT) { known } else { known.keep(!<N::Word>::mask(count)) })
    };

    // The operand is at least as far from zero as the result, on the same side.
    let many = |_, _| {
        let mut allowed = Collector::new(width);
        for &(low, high) in &result.halves() {
            let low = N::read(low, width);
            let high = N::read(high, width);
            if high < N::ZERO {
                allowed.push(N::least(width), high);
            } else {
                allowed.push(low, N::greatest(width));
            }
        }
        allowed.finish(Known::NOTHING)
    };
    over_counts(promises, count, each, many)
}

pub fn rotate<W: Word>(toward: Side, a: &Ints<W>, count: &Ints<W>) -> Ints<W> {
    let width = a.width();
    let each = |count: u32| {
        let count = if toward == Side::Left { count } else { (width - count) % width };
        if count == 0 {
            return *a;
        }
        let mut results = Collector::new(width);
        let kept = width - count;
        let join = |top: W, rest: W| ((rest & W::mask(kept)) << count) | (top >> kept);
        for &(low, high) in &a.halves() {
            // The rotation keeps the order of numbers that agree in the bits that go around.
            match (high >> kept) - (low >> kept) {
                distance if distance == W::ZERO => results.push(join(low, low), join(high, high)),
                distance if distance == W::ONE => {
                    results.push(join(low, low), join(low, !W::ZERO));
                    results.push(join(high, W::ZERO), join(high, high));
                }
                _ => results.push(join(low, W::ZERO), join(high, !W::ZERO)),
            }
        }
        results.finish(a.known.map(|bits| join(bits, bits)))
    };
    let many = |_, _| if a.as_constant() == Some(W::ZERO) { *a } else { Ints::full(width) };
    bitwise::non_zero_if(a, &over_counts(Promises::empty(), count, each, many))
}
