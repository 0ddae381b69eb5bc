//! Floating-point arithmetic.
//!
//! Rounding is monotonic, so the bounds of a result are the rounded results of the bounds. The host's
//! IEEE arithmetic gives them exactly for `f32` and `f64`; for the wider types, and when the rounding
//! mode may change, they move outward by one step. A NaN that arithmetic makes may have either sign.

use crate::domain::{Floats, Nans};
use weft_ir::{Op, Type};

const INFINITY: f64 = f64::INFINITY;

type Bounds = (f64, f64);

fn nans_if(possible: bool) -> Nans {
    if possible { Nans::all() } else { Nans::empty() }
}

/// One step wider each way: it holds every real number that can round to a member.
pub fn loosened(a: &Floats) -> Floats {
    match a.bounds() {
        Some((low, high)) if a.ty == Type::F32 => {
            Floats::new(a.ty, (low as f32).next_down().into(), (high as f32).next_up().into(), a.nans)
        }
        Some((low, high)) => Floats::new(a.ty, low.next_down(), high.next_up(), a.nans),
        None => *a,
    }
}

pub fn loosened_keeping_signs(a: &Floats) -> Floats {
    loosened(a).intersection(&signs_of(a))
}

/// Everything with the sign of some member.
pub fn signs_of(a: &Floats) -> Floats {
    let present = [false, true].into_iter().filter(|&negative| !a.half(negative).is_empty());
    present.fold(Floats::only(a.ty, Nans::empty()), |all, negative| all.union(&Floats::signed(a.ty, negative)))
}

/// The set between two results computed as `f64`, for an operation whose rounding keeps the sign.
fn rounded(any_rounding: bool, ty: Type, low: f64, high: f64) -> Floats {
    let nearest = |number: f64| if ty == Type::F32 { f64::from(number as f32) } else { number };
    let result = Floats::new(ty, nearest(low), nearest(high), Nans::empty());
    if any_rounding || !result.is_exact() { loosened_keeping_signs(&result) } else { result }
}

fn or_else(number: f64, fallback: f64) -> f64 {
    if number.is_nan() { fallback } else { number }
}

pub fn sum(any_rounding: bool, a: &Floats, b: &Floats) -> Floats {
    let Some((x, y)) = a.bounds().zip(b.bounds()) else { return Floats::only(a.ty, Nans::all()) };
    let cancels = x.1 == INFINITY && y.0 == -INFINITY || x.0 == -INFINITY && y.1 == INFINITY;
    let (mut low, high) = (or_else(x.0 + y.0, -INFINITY), or_else(x.1 + y.1, INFINITY));
    // Rounding downward, opposite numbers add up to -0.
    if any_rounding && low == 0.0 && (x.0.is_sign_negative() || y.0.is_sign_negative()) {
        low = -0.0;
    }
    rounded(any_rounding, a.ty, low, high).with_nans(nans_if(cancels || a.may_be_nan() || b.may_be_nan()))
}

/// Applies an operation on magnitudes to each combination of signs.
fn by_signs(any_rounding: bool, a: &Floats, b: &Floats, apply: fn(Bounds, Bounds) -> Bounds) -> Floats {
    let mut result = Floats::only(a.ty, Nans::empty());
    for (left, right) in [(false, false), (false, true), (true, false), (true, true)] {
        if let Some((x, y)) = a.half(left).magnitudes().bounds().zip(b.half(right).magnitudes().bounds()) {
            let (low, high) = apply(x, y);
            let part = rounded(any_rounding, a.ty, or_else(low, 0.0), or_else(high, INFINITY));
            result = result.union(&if left == right { part } else { part.negated() });
        }
    }
    result
}

pub fn product(any_rounding: bool, a: &Floats, b: &Floats) -> Floats {
    let invalid = a.may_be_zero() && b.may_be_infinite() || a.may_be_infinite() && b.may_be_zero();
    by_signs(any_rounding, a, b, |x, y| (x.0 * y.0, x.1 * y.1))
        .with_nans(nans_if(invalid || a.may_be_nan() || b.may_be_nan()))
}

pub fn square(any_rounding: bool, a: &Floats) -> Floats {
    product(any_rounding, &a.magnitudes(), &a.magnitudes()).with_nans(nans_if(a.may_be_nan()))
}

pub fn quotient(any_rounding: bool, a: &Floats, b: &Floats) -> Floats {
    let invalid = a.may_be_zero() && b.may_be_zero() || a.may_be_infinite() && b.may_be_infinite();
    by_signs(any_rounding, a, b, |x, y| (x.0 / y.1, x.1 / y.0))
        .with_nans(nans_if(invalid || a.may_be_nan() || b.may_be_nan()))
}

pub fn root(any_rounding: bool, a: &Floats) -> Floats {
    let nans = nans_if(a.may_be_nan() || a.bounds().is_some_and(|(low, _)| low < 0.0));
    match a.intersection(&Floats::new(a.ty, -0.0, INFINITY, Nans::empty())).bounds() {
        Some((low, high)) => rounded(any_rounding, a.ty, low.sqrt(), high.sqrt()).with_nans(nans),
        None => Floats::only(a.ty, nans),
    }
}

pub fn copy_sign(a: &Floats, sign: &Floats) -> Floats {
    let with = |negative: bool, numbers: Floats| match sign.half(negative).is_empty() {
        true => Floats::only(a.ty, Nans::empty()),
        false => numbers,
    };
    with(false, a.magnitudes()).union(&with(true, a.magnitudes().negated()))
}

pub fn convert(any_rounding: bool, a: &Floats, to: Type) -> Floats {
    let nans = nans_if(a.may_be_nan());
    match a.bounds() {
        Some((low, high)) if to.bits() > a.ty.bits() => Floats::new(to, low, high, nans),
        Some((low, high)) => rounded(any_rounding, to, low, high).with_nans(nans),
        None => Floats::only(to, nans),
    }
}

/// The same numbers as a set of another type.
fn retyped(a: &Floats, ty: Type) -> Floats {
    let (low, high) = a.bounds().unwrap_or((INFINITY, -INFINITY));
    Floats::new(ty, low, high, nans_if(a.may_be_nan()))
}

pub fn conversion_operand(result: &Floats, ty: Type) -> Floats {
    let widened = result.ty.bits() > ty.bits();
    retyped(&if widened { *result } else { loosened_keeping_signs(result) }, ty)
}

/// Undoes an operation with its inverse on real numbers, for which the widest type stands.
pub fn arithmetic_operand(op: Op, first: bool, result: &Floats, other: &Floats) -> Floats {
    if result.may_be_nan() {
        return Floats::full(result.ty);
    }
    let (r, y) = (retyped(&loosened(result), Type::F128), retyped(&other.with_nans(Nans::empty()), Type::F128));
    let undone = match (op, first) {
        (Op::FAdd, _) => sum(false, &r, &y.negated()),
        (Op::FSub, true) => sum(false, &r, &y),
        (Op::FSub, false) => sum(false, &y, &r.negated()),
        (Op::FMul, _) => quotient(false, &r, &y),
        (_, true) => product(false, &r, &y),
        (_, false) => quotient(false, &y, &r),
    };
    if undone.may_be_nan() { Floats::numbers(result.ty) } else { retyped(&loosened(&undone), result.ty) }
}

pub fn root_operand(result: &Floats) -> Floats {
    if result.may_be_nan() {
        return Floats::full(result.ty);
    }
    let squares = square(false, &retyped(&loosened(result), Type::F128));
    retyped(&loosened(&squares), result.ty).intersection(&Floats::new(result.ty, -0.0, INFINITY, Nans::empty()))
}
