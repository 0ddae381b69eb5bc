//! Changes of width, and conversions between integers and floats.

use super::float;
use super::operation::{Operation, Rounding};
use crate::domain::{Collector, Floats, Ints, Nans, Number, Range, Set, Sign, Stored, Word};
use crate::limits;
use weft_ir::{Op, Type};

fn resize_to<N: Number, V: Word>(a: &Ints<N::Word>, width: u32) -> Ints<V> {
    let mut results = Collector::<V>::new(width);
    let high_half = !<N::Word>::mask(<N::Word>::BITS).widen();
    let carry_over = |number: N| V::narrow(number.bits().widen() | if number < N::ZERO { high_half } else { 0 });
    for &(low, high) in &a.spans::<N>() {
        let reach = high.bits().wrapping_sub(low.bits()).widen();
        results.push_arc(carry_over(low), V::narrow(reach.min(V::mask(width).widen())));
    }
    results.finish(a.known.map(|bits| carry_over(N::read(bits, a.width())) & V::mask(width)))
}

/// Extends in the reading `N`, or truncates.
pub fn resize<N: Number>(a: &Ints<N::Word>, to: Type) -> Range {
    match to.bits() {
        128 => resize_to::<N, u128>(a, 128).into(),
        width => resize_to::<N, u64>(a, width).into(),
    }
}

/// The results that an extension can reach, truncated again.
pub fn extension_operand<N: Number>(result: &Range, own: &Ints<N::Word>, wide: Type, narrow: Type) -> Range {
    match &resize::<N>(own, wide).intersection(result).0 {
        Set::Wide(reached) => resize::<i128>(reached, narrow),
        reached => resize::<i64>(Range(*reached).ints(), narrow),
    }
}

/// Each interval's first and last period are cut to the result; so are those between, if they are few.
pub fn truncation_operand<W: Stored>(result: &Ints<u64>, own: &Ints<W>) -> Ints<W> {
    let low_bits = W::mask(result.width());
    let widen = |bits: u64| W::narrow(bits.into());
    let rests = result.spans::<u64>();
    let (least, most) = result.bounds();

    let mut allowed = Collector::new(own.width());
    for &(low, high) in &own.halves() {
        let start = low & !low_bits;
        let end = high & !low_bits;
        for &(from, to) in &rests {
            allowed.push((start | widen(from)).max(low), start | widen(to));
            allowed.push(end | widen(from), (end | widen(to)).min(high));
        }

        let period = low_bits + W::ONE;
        if (end - start) >> result.width() > W::of(limits::TRUNCATED_PERIODS) {
            allowed.push((start + period) | widen(least), (end - period) | widen(most));
            continue;
        }
        let mut middle = start;
        while end - middle > period {
            middle = middle + period;
            for &(from, to) in &rests {
                allowed.push(middle | widen(from), middle | widen(to));
            }
        }
    }
    allowed.finish(result.known.map(widen))
}

pub fn to_float<N: Number>(rounding: Rounding, a: &Ints<N::Word>, ty: Type) -> Floats {
    let (low, high) = a.bounds::<N>();
    let nearest = |number: N| if ty == Type::F32 { number.to_f32().into() } else { number.to_f64() };
    let result = Floats::new(ty, nearest(low), nearest(high), Nans::empty());

    let needs_no_rounding = nearest(low).abs().max(nearest(high).abs()) < f64::from(1 << f32::MANTISSA_DIGITS);
    let rounds_as_host = rounding == Rounding::Nearest && result.is_exact();
    if needs_no_rounding || rounds_as_host { result } else { float::loosened_keeping_signs(&result) }
}

pub fn to_float_operand<N: Number>(result: &Floats, ty: Type) -> Ints<N::Word> {
    let Some((low, high)) = float::loosened(result).bounds() else { return Ints::empty(ty.bits()) };
    Ints::between(ty.bits(), N::from_f64(low.ceil()), N::from_f64(high.floor()))
}

/// The whole parts of the bounds, if every member's fits the type.
fn whole_bounds(a: &Floats, signed: bool, ty: Type) -> Option<(f64, f64)> {
    let (low, high) = a.bounds().filter(|_| !a.may_be_nan())?;
    let limit = 2f64.powi((ty.bits() - u32::from(signed)) as i32);
    let least = if signed { -limit } else { 0.0 };
    if low.trunc() >= least && high < limit { Some((low.trunc(), high.trunc())) } else { None }
}

pub fn to_int<N: Number>(a: &Floats, ty: Type) -> Ints<N::Word> {
    match whole_bounds(a, N::SIGNED, ty) {
        Some((low, high)) => Ints::between(ty.bits(), N::from_f64(low), N::from_f64(high)),
        None => Ints::full(ty.bits()),
    }
}

/// A float that does not fit may give anything, so only one that is known to fit is narrowed.
pub fn to_int_operand(operation: Operation, result: &Range, own: &Floats) -> Floats {
    let signed = operation.instruction.op == Op::FloatToSInt;
    if whole_bounds(own, signed, operation.instruction.ty).is_none() {
        return *own;
    }
    let bounds = if signed {
        result.signed_bounds().map(|(low, high)| (low as f64, high as f64))
    } else {
        result.unsigned_bounds().map(|(low, high)| (low as f64, high as f64))
    };
    let Some((low, high)) = bounds else { return *own };

    // The conversion cuts toward zero. The bounds have been rounded up to twice since, so each moves out two steps.
    let low = if low > 0.0 { low } else { low - 1.0 };
    let high = if high < 0.0 { high } else { high + 1.0 };
    Floats::new(own.ty, low.next_down().next_down(), high.next_up().next_up(), Nans::empty())
}

/// Between floats and integers, a constant and the sign carry over. Its own inverse.
pub fn reinterpret(a: &Range, to: Type) -> Range {
    match (&a.0, to.is_float(), a.as_constant()) {
        (_, _, Some(bits)) => Range::constant(to, bits),
        (Set::Float(_), false, _) if a.is_non_negative() => Range::unsigned(to, 0, to.sign_bit() - 1),
        (Set::Float(floats), false, _) if floats.half(Sign::Positive).is_empty() => {
            Range::unsigned(to, to.sign_bit(), to.mask())
        }
        (Set::Float(_), false, _) => Range::full(to),
        (Set::Narrow(_) | Set::Wide(_), true, _) => match a.known_bits() {
            (zeros, ones) if (zeros | ones) & to.sign_bit() != 0 => {
                Floats::signed(to, Sign::of_bit(ones & to.sign_bit() != 0)).into()
            }
            _ => Range::full(to),
        },
        _ => *a,
    }
}
