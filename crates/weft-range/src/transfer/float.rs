//! Floating-point arithmetic.
//!
//! Rounding is monotonic, so the bounds of a result are the rounded results of the bounds. The host's
//! IEEE arithmetic gives them exactly for `f32` and `f64`; for the wider types, and when the rounding
//! mode may change, they move outward by one step. A NaN that arithmetic makes may have either sign.

use super::operation::Rounding;
use crate::domain::{Floats, Nans, Side, Sign};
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

/// What a sum may see of an operand with this range.
pub fn as_term(a: &Floats, may_contract: bool) -> Floats {
    if may_contract { loosened_keeping_signs(a) } else { *a }
}

/// Everything with the sign of some member.
pub fn signs_of(a: &Floats) -> Floats {
    let mut all = Floats::only(a.ty, Nans::empty());
    for sign in Sign::BOTH {
        if !a.half(sign).is_empty() {
            all = all.union(&Floats::signed(a.ty, sign));
        }
    }
    all
}

/// The set between two results computed as `f64`, for an operation whose rounding keeps the sign.
fn rounded(rounding: Rounding, ty: Type, low: f64, high: f64) -> Floats {
    let nearest = |number: f64| if ty == Type::F32 { f64::from(number as f32) } else { number };
    let result = Floats::new(ty, nearest(low), nearest(high), Nans::empty());
    if rounding == Rounding::Any || !result.is_exact() { loosened_keeping_signs(&result) } else { result }
}

fn unless_nan(number: f64, fallback: f64) -> f64 {
    if number.is_nan() { fallback } else { number }
}

pub fn sum(rounding: Rounding, a: &Floats, b: &Floats) -> Floats {
    let Some((a_low, a_high)) = a.bounds() else { return Floats::only(a.ty, Nans::all()) };
    let Some((b_low, b_high)) = b.bounds() else { return Floats::only(a.ty, Nans::all()) };
    let mut low = unless_nan(a_low + b_low, -INFINITY);
    let high = unless_nan(a_high + b_high, INFINITY);

    // Rounding downward, opposite numbers add up to -0.
    if rounding == Rounding::Any && low == 0.0 && (a_low.is_sign_negative() || b_low.is_sign_negative()) {
        low = -0.0;
    }
    let infinities_cancel = (a_high == INFINITY && b_low == -INFINITY) || (a_low == -INFINITY && b_high == INFINITY);
    rounded(rounding, a.ty, low, high).with_nans(nans_if(infinities_cancel || a.may_be_nan() || b.may_be_nan()))
}

/// Applies a product or a quotient of magnitudes to each combination of signs.
fn by_signs(rounding: Rounding, a: &Floats, b: &Floats, apply: fn(Bounds, Bounds) -> Bounds) -> Floats {
    let mut result = Floats::only(a.ty, Nans::empty());
    for a_sign in Sign::BOTH {
        for b_sign in Sign::BOTH {
            let Some(left) = a.half(a_sign).magnitudes().bounds() else { continue };
            let Some(right) = b.half(b_sign).magnitudes().bounds() else { continue };
            let (low, high) = apply(left, right);
            let magnitudes = rounded(rounding, a.ty, unless_nan(low, 0.0), unless_nan(high, INFINITY));
            result = result.union(&if a_sign == b_sign { magnitudes } else { magnitudes.negated() });
        }
    }
    result
}

pub fn product(rounding: Rounding, a: &Floats, b: &Floats) -> Floats {
    let is_invalid = (a.may_be_zero() && b.may_be_infinite()) || (a.may_be_infinite() && b.may_be_zero());
    let numbers = by_signs(rounding, a, b, |(a_low, a_high), (b_low, b_high)| (a_low * b_low, a_high * b_high));
    numbers.with_nans(nans_if(is_invalid || a.may_be_nan() || b.may_be_nan()))
}

pub fn square(rounding: Rounding, a: &Floats) -> Floats {
    product(rounding, &a.magnitudes(), &a.magnitudes()).with_nans(nans_if(a.may_be_nan()))
}

pub fn quotient(rounding: Rounding, a: &Floats, b: &Floats) -> Floats {
    let is_invalid = (a.may_be_zero() && b.may_be_zero()) || (a.may_be_infinite() && b.may_be_infinite());
    let numbers = by_signs(rounding, a, b, |(a_low, a_high), (b_low, b_high)| (a_low / b_high, a_high / b_low));
    numbers.with_nans(nans_if(is_invalid || a.may_be_nan() || b.may_be_nan()))
}

pub fn root(rounding: Rounding, a: &Floats) -> Floats {
    let nans = nans_if(a.may_be_nan() || a.bounds().is_some_and(|(low, _)| low < 0.0));
    match a.intersection(&Floats::new(a.ty, -0.0, INFINITY, Nans::empty())).bounds() {
        Some((low, high)) => rounded(rounding, a.ty, low.sqrt(), high.sqrt()).with_nans(nans),
        None => Floats::only(a.ty, nans),
    }
}

pub fn copy_sign(a: &Floats, sign: &Floats) -> Floats {
    let magnitudes = a.magnitudes();
    magnitudes.intersection(&signs_of(sign)).union(&magnitudes.negated().intersection(&signs_of(sign)))
}

pub fn convert(rounding: Rounding, a: &Floats, to: Type) -> Floats {
    let nans = nans_if(a.may_be_nan());
    match a.bounds() {
        Some((low, high)) if to.bits() > a.ty.bits() => Floats::new(to, low, high, nans),
        Some((low, high)) => rounded(rounding, to, low, high).with_nans(nans),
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
pub fn arithmetic_operand(op: Op, side: Side, result: &Floats, other: &Floats) -> Floats {
    if result.may_be_nan() {
        return Floats::full(result.ty);
    }
    let r = retyped(&loosened(result), Type::F128);
    let y = retyped(&other.with_nans(Nans::empty()), Type::F128);
    let undone = match (op, side) {
        (Op::FAdd, _) => sum(Rounding::Nearest, &r, &y.negated()),
        (Op::FSub, Side::Left) => sum(Rounding::Nearest, &r, &y),
        (Op::FSub, Side::Right) => sum(Rounding::Nearest, &y, &r.negated()),
        (Op::FMul, _) => quotient(Rounding::Nearest, &r, &y),
        (_, Side::Left) => product(Rounding::Nearest, &r, &y),
        (_, Side::Right) => quotient(Rounding::Nearest, &y, &r),
    };
    if undone.may_be_nan() { Floats::numbers(result.ty) } else { retyped(&loosened(&undone), result.ty) }
}

pub fn root_operand(result: &Floats) -> Floats {
    if result.may_be_nan() {
        return Floats::full(result.ty);
    }
    let squares = square(Rounding::Nearest, &retyped(&loosened(result), Type::F128));
    retyped(&loosened(&squares), result.ty).intersection(&Floats::new(result.ty, -0.0, INFINITY, Nans::empty()))
}
