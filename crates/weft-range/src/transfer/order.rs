//! Comparisons, minima and maxima.

use crate::domain::{Collector, Floats, Ints, Known, Nans, Number, Range, Word};
use bitflags::bitflags;
use weft_ir::Op;

bitflags! {
    /// The ways that one value may stand to another.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Orders: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

impl Orders {
    pub const OF_ITSELF: Orders = Orders::EQUAL.union(Orders::UNORDERED);

    /// When a comparison gives this answer.
    #[inline]
    pub fn when(comparison: Op, truth: bool) -> Orders {
        let accepted = match comparison {
            Op::Eq | Op::FEq => Orders::EQUAL,
            Op::Ne | Op::FNe => !Orders::EQUAL,
            Op::SLt | Op::ULt | Op::FLt => Orders::LESS,
            Op::SLe | Op::ULe | Op::FLe => Orders::LESS | Orders::EQUAL,
            Op::FUnordered => Orders::UNORDERED,
            _ => panic!("{} is no comparison", comparison.name()),
        };
        let orders = if truth { accepted } else { !accepted };
        if comparison.is_int_comparison() { orders - Orders::UNORDERED } else { orders }
    }

    pub(super) fn giving(comparison: Op, result: &Range) -> Orders {
        result.as_bool().map_or(Orders::all(), |truth| Orders::when(comparison, truth))
    }

    /// How the operand that a minimum or a maximum picks may stand to the other.
    pub(super) fn of_winner(extreme: Op) -> Orders {
        Orders::EQUAL | if matches!(extreme, Op::SMin | Op::UMin) { Orders::LESS } else { Orders::GREATER }
    }

    /// As seen from the other value.
    pub fn swapped(self) -> Orders {
        let strict = self & (Orders::LESS | Orders::GREATER);
        if strict.bits().count_ones() == 1 { self ^ (Orders::LESS | Orders::GREATER) } else { self }
    }

    /// The answers that a comparison of values which stand so may give.
    #[inline]
    pub fn test(self, comparison: Op) -> Range {
        Range::truths(self.intersects(Orders::when(comparison, false)), self.intersects(Orders::when(comparison, true)))
    }

    fn of_bounds<N: PartialOrd>((a_low, a_high): (N, N), (b_low, b_high): (N, N)) -> Orders {
        let mut orders = Orders::empty();
        orders.set(Orders::LESS, a_low < b_high);
        orders.set(Orders::EQUAL, a_low <= b_high && b_low <= a_high);
        orders.set(Orders::GREATER, a_high > b_low);
        orders
    }
}

pub fn of_ints<N: Number>(a: &Ints<N::Word>, b: &Ints<N::Word>) -> Orders {
    Orders::of_bounds(a.bounds::<N>(), b.bounds::<N>())
}

pub fn equality<W: Word>(a: &Ints<W>, b: &Ints<W>) -> Orders {
    let meet = b.as_constant().map_or_else(|| !a.intersection(b).is_empty(), |bits| a.contains(bits));
    let orders = of_ints::<W::Signed>(a, b);
    if meet { orders } else { orders - Orders::EQUAL }
}

pub fn of_floats(a: &Floats, b: &Floats) -> Orders {
    let ordered = a.bounds().zip(b.bounds()).map_or(Orders::empty(), |(a, b)| Orders::of_bounds(a, b));
    if a.may_be_nan() || b.may_be_nan() { ordered | Orders::UNORDERED } else { ordered }
}

/// The integers that stand to some member of `other` in one of these ways.
pub fn int_operand<N: Number>(orders: Orders, other: &Ints<N::Word>) -> Ints<N::Word> {
    if orders == Orders::EQUAL {
        return *other;
    }

    let width = other.width();
    let (low, high) = other.bounds::<N>();
    let mut allowed = Collector::new(width);
    if orders.contains(Orders::LESS) && high != N::least(width) {
        allowed.push(N::least(width), high - N::ONE);
    }
    if orders.contains(Orders::EQUAL) {
        allowed.push(low, high);
    }
    if orders.contains(Orders::GREATER) && low != N::greatest(width) {
        allowed.push(low + N::ONE, N::greatest(width));
    }
    allowed.finish(Known::NOTHING)
}

/// The floats that stand to some member of `other`, or to themselves, in one of these ways.
pub fn float_operand(orders: Orders, same_operands: bool, other: &Floats) -> Floats {
    let ty = other.ty;
    let unordered = orders.contains(Orders::UNORDERED);
    if unordered && other.may_be_nan() && !same_operands {
        return Floats::full(ty);
    }
    let mut allowed = Floats::only(ty, if unordered { Nans::all() } else { Nans::empty() });
    let Some((low, high)) = other.bounds() else { return allowed };
    // The two zeros are equal, so a bound at either admits both.
    let low = if low == 0.0 { -0.0 } else { low };
    let high = if high == 0.0 { 0.0 } else { high };

    // The bound for "strictly less". A wider type has numbers between two doubles, so there it stays.
    let under = |bound: f64| match bound {
        _ if other.is_exact() => bound.next_down(),
        0.0 => -0.0,
        _ => bound,
    };
    for (order, from, to) in [
        (Orders::LESS, f64::NEG_INFINITY, under(high)),
        (Orders::EQUAL, low, high),
        (Orders::GREATER, -under(-low), f64::INFINITY),
    ] {
        if orders.contains(order) {
            allowed = allowed.union(&Floats::new(ty, from, to, Nans::empty()));
        }
    }
    allowed
}

/// The members of each operand that can win against the other.
pub fn extreme<N: Number>(winning: Orders, a: &Ints<N::Word>, b: &Ints<N::Word>) -> Ints<N::Word> {
    a.intersection(&int_operand::<N>(winning, b)).union(&b.intersection(&int_operand::<N>(winning, a)))
}

/// The operand is the result, or lost to a member of `other` that is.
pub fn extreme_operand<N: Number>(winning: Orders, result: &Ints<N::Word>, other: &Ints<N::Word>) -> Ints<N::Word> {
    let winners = result.intersection(other);
    let losing = winning.swapped() - Orders::EQUAL;
    if winners.is_empty() { *result } else { result.union(&int_operand::<N>(losing, &winners)) }
}
