//! Logical operations and bit counts.
//!
//! Known bits go through them directly. Bounds are exact for each pair of intervals, by the method of Warren's
//! *Hacker's Delight*, "Propagating Bounds through Logical Operations": change the one highest bit that an operand can
//! afford to change.

use super::divide;
use crate::domain::{Collector, Ints, Known, Number, Side, Word};
use crate::limits;
use weft_ir::Promises;

/// The least and the greatest member, without sign.
type Span<W> = (W, W);

fn or_bounds<W: Word>((a_low, a_high): Span<W>, (b_low, b_high): Span<W>) -> Span<W> {
    // The bits below an interval's common prefix.
    let a_free = (a_low ^ a_high).smear();
    let b_free = (b_low ^ b_high).smear();

    // An operand may set a free bit that the other sets anyway, and then clear all its bits below that.
    let a_may_raise = !a_low & b_low & a_free;
    let b_may_raise = a_low & !b_low & b_free;
    let kept = !(a_may_raise | b_may_raise).smear();
    let least = if a_may_raise > b_may_raise { (a_low & kept) | b_low } else { a_low | (b_low & kept) };

    // An operand may clear a free bit that both set, and then set all its bits below that.
    let may_lower = a_high & b_high & (a_free | b_free);
    (least, a_high | b_high | may_lower.smear())
}

fn complement<W: Word>((low, high): Span<W>) -> Span<W> {
    (!high, !low)
}

fn and_bounds<W: Word>(a: Span<W>, b: Span<W>) -> Span<W> {
    complement(or_bounds(complement(a), complement(b)))
}

/// `a ^ b` is `(a & !b) | (!a & b)`.
fn xor_bounds<W: Word>(a: Span<W>, b: Span<W>) -> Span<W> {
    let (only_a_low, only_a_high) = and_bounds(a, complement(b));
    let (only_b_low, only_b_high) = and_bounds(complement(a), b);
    let (_, greatest) = or_bounds((W::ZERO, only_a_high), (W::ZERO, only_b_high));
    (only_a_low | only_b_low, greatest)
}

fn pairwise<W: Word>(a: &Ints<W>, b: &Ints<W>, known: Known<W>, bounds: fn(Span<W>, Span<W>) -> Span<W>) -> Ints<W> {
    let mut results = Collector::new(a.width());
    let rights = b.halves();
    for &left in &a.halves() {
        for &right in &rights {
            let (low, high) = bounds(left, right);
            results.push(low, high);
        }
    }
    results.finish(known)
}

/// The power of two that a mask of low bits reduces by.
fn modulus_of<W: Word>(mask: &Ints<W>) -> Option<Ints<W>> {
    let bits = mask.as_constant().filter(|&bits| bits == bits.smear() && bits != mask.mask())?;
    Some(Ints::constant(mask.width(), bits + W::ONE))
}

pub fn and<W: Word>(a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    let known = Known { zeros: a.known.zeros | b.known.zeros, ones: a.known.ones & b.known.ones };
    match modulus_of(b) {
        _ if a.is_full() && b.as_constant().is_some() => Ints::with_bits(a.width(), known),
        Some(modulus) => divide::remainder::<W>(a, &modulus),
        None => pairwise(a, b, known, and_bounds),
    }
}

pub fn or<W: Word>(a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    pairwise(a, b, Known { zeros: a.known.zeros & b.known.zeros, ones: a.known.ones | b.known.ones }, or_bounds)
}

pub fn xor<W: Word>(a: &Ints<W>, b: &Ints<W>) -> Ints<W> {
    let result = pairwise(a, b, a.known.xor(b.known), xor_bounds);
    if a.intersection(b).is_empty() { result.without(W::ZERO) } else { result }
}

fn not<W: Word>(a: &Ints<W>) -> Ints<W> {
    let mut results = Collector::new(a.width());
    for (first, length) in a.arcs() {
        results.push_arc(!first.wrapping_add(length), length);
    }
    results.finish(a.known.inverted())
}

/// The operand is the result, plus bits that the other operand may have cleared.
pub fn and_operand<W: Word>(result: &Ints<W>, own: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    let mut allowed = Collector::new(own.width());
    let hidden = own.mask() & !own.known.zeros & !other.known.ones;
    for &(low, high) in &result.halves() {
        let (_, greatest) = or_bounds((low, high), (hidden, hidden));
        allowed.push(low, greatest);
    }

    let allowed = allowed.finish(Known { zeros: result.known.zeros & other.known.ones, ones: result.known.ones });
    if let Some(mask) = other.as_constant()
        && has_few_preimages(result, own, mask)
    {
        return masked_into(result, &allowed.intersection(own), mask);
    }
    match modulus_of(other) {
        Some(modulus) if !own.is_full() => {
            allowed.intersection(&divide::remainder_operand::<W>(Side::Left, result, own, &modulus))
        }
        _ => allowed,
    }
}

/// Whether sub-ranges can say more of a mask's operand than known bits do. Each varying bit that the mask hides doubles
/// their number, unless it lies below the whole mask.
fn has_few_preimages<W: Word>(result: &Ints<W>, own: &Ints<W>, mask: W) -> bool {
    let below_mask = W::mask(mask.trailing_zeros().min(own.width()));
    let hidden = own.mask() & !own.known.fixed() & !mask & !below_mask;
    result.as_constant().is_none() && hidden.count_ones() <= limits::HIDDEN_BITS
}

/// The members of `own` that the mask takes into `result`. An interval is halved until all or none of it gets there.
fn masked_into<W: Word>(result: &Ints<W>, own: &Ints<W>, mask: W) -> Ints<W> {
    let targets = result.spans::<W>();
    let mut allowed = Collector::new(own.width());
    let mut pending = own.halves();
    let mut bisections_left = limits::BISECTIONS;
    while let Some((low, high)) = pending.pop() {
        let known = own.known.both(Known::prefix(low, high, own.width()));
        let least = known.ones & mask;
        let greatest = !known.zeros & mask;
        let Some(&(from, to)) = targets.iter().find(|&&(from, to)| from <= greatest && least <= to) else { continue };

        if (from <= least && greatest <= to) || low == high || bisections_left == 0 {
            allowed.push(low, high);
        } else {
            bisections_left -= 1;
            let middle = low | ((low ^ high).smear() >> 1);
            pending.push((low, middle));
            pending.push((middle + W::ONE, high));
        }
    }
    allowed.finish(own.known)
}

pub fn or_operand<W: Word>(result: &Ints<W>, own: &Ints<W>, other: &Ints<W>) -> Ints<W> {
    not(&and_operand(&not(result), &not(own), &not(other)))
}

/// For an operation that gives zero for zero.
pub fn non_zero_if<W: Word>(result: &Ints<W>, own: &Ints<W>) -> Ints<W> {
    if result.contains(W::ZERO) { *own } else { own.without(W::ZERO) }
}

/// The operands of a bit scan that keep its promise.
fn scanned<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    if promises.contains(Promises::IN_RANGE) { a.without(W::ZERO) } else { *a }
}

/// A count of bits for each interval.
fn count_each<W: Word>(a: &Ints<W>, count: impl Fn(W, W) -> (u32, u32)) -> Ints<W> {
    let mut results = Collector::new(a.width());
    for &(low, high) in &a.halves() {
        let (least, most) = count(low, high);
        results.push(W::of(least), W::of(most));
    }
    results.finish(Known::NOTHING)
}

pub fn leading_zeros<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    count_each(&scanned(promises, a), |low, high| (a.width() - high.length(), a.width() - low.length()))
}

pub fn trailing_zeros<W: Word>(promises: Promises, a: &Ints<W>) -> Ints<W> {
    count_each(&scanned(promises, a), |low, high| {
        let most = low.trailing_zeros().max((low ^ high).length().saturating_sub(1));
        (a.known.trailing_zeros(), most.min(a.known.ones.trailing_zeros()).min(a.width()))
    })
}

pub fn population<W: Word>(a: &Ints<W>) -> Ints<W> {
    count_each(a, |low, high| {
        let known = a.known.both(Known::prefix(low, high, a.width()));
        (known.ones.count_ones().max((low != W::ZERO).into()), a.width() - known.zeros.count_ones())
    })
}

/// The intervals of a count of bits, cut to the width.
fn counts<W: Word>(result: &Ints<W>) -> impl Iterator<Item = (u32, u32)> {
    let possible = result.within(W::ZERO, W::of(result.width()));
    possible.spans::<W>().into_iter().map(|(low, high)| (low.widen() as u32, high.widen() as u32))
}

pub fn leading_zeros_operand<W: Word>(promises: Promises, result: &Ints<W>) -> Ints<W> {
    let width = result.width();
    let mut allowed = Collector::new(result.width());
    for (least, most) in counts(result) {
        allowed.push(if most == width { W::ZERO } else { W::bit(width - 1 - most) }, W::mask(width - least));
    }
    scanned(promises, &allowed.finish(Known::NOTHING))
}

pub fn trailing_zeros_operand<W: Word>(promises: Promises, result: &Ints<W>) -> Ints<W> {
    let width = result.width();
    let mut allowed = Ints::empty(width);
    for (least, most) in counts(result) {
        let ones = if least == most && most < width { W::bit(most) } else { W::ZERO };
        let these = Ints::with_bits(width, Known { zeros: W::mask(least), ones });
        allowed = allowed.union(&if most < width { these.without(W::ZERO) } else { these });
    }
    scanned(promises, &allowed)
}

pub fn population_operand<W: Word>(result: &Ints<W>) -> Ints<W> {
    let width = result.width();
    let mut allowed = Collector::new(result.width());
    for (least, most) in counts(result) {
        allowed.push(W::mask(least), result.mask() ^ W::mask(width - most));
    }
    allowed.finish(Known::NOTHING)
}

/// Its own inverse.
pub fn swap_bytes<W: Word>(a: &Ints<W>) -> Ints<W> {
    let known = a.known.map(|bits| bits.swap_bytes() >> (<W as Number>::BITS - a.width()));
    non_zero_if(a, &Ints::with_bits(a.width(), known))
}
