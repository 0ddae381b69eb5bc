//! Complex products and quotients: each part correctly rounded, and infinities as Annex G of the C standard has them.
//!
//! A number with an infinite part counts as infinite even if its other part is a NaN.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use crate::complex::Complex;
use crate::real::with_ample_precision;
use crate::{Accuracy, Answer, Format, Number};

type Parts = [Quad; 2];

pub fn complex_product(format: Format, left: [u128; 2], right: [u128; 2]) -> Answer {
    let [z, w] = [left, right].map(|parts| parts.map(|part| format.widen(part)));
    of_finite(format, z, w, Complex::times).unwrap_or_else(|| {
        let plain = times(z, w);
        let is_lost = plain.iter().all(|part| part.is_nan()) && (is_infinite(z) || is_infinite(w));
        exceptional(format, if is_lost { scaled(times(direction(z), direction(w)), Quad::INFINITY) } else { plain })
    })
}

pub fn complex_quotient(format: Format, left: [u128; 2], right: [u128; 2]) -> Answer {
    let [z, w] = [left, right].map(|parts| parts.map(|part| format.widen(part)));
    of_finite(format, z, w, Complex::over).unwrap_or_else(|| {
        let toward = times(direction(z), direction([w[0], -w[1]]));
        let quotient = if w.iter().all(|part| part.is_zero()) {
            scaled(z, Quad::INFINITY.copy_sign(w[0]))
        } else if is_infinite(z) && is_finite(w) {
            scaled(toward, Quad::INFINITY)
        } else if is_finite(z) && is_infinite(w) {
            toward.map(|part| Quad::ZERO.copy_sign(part))
        } else {
            [Quad::NAN; 2]
        };
        exceptional(format, quotient)
    })
}

/// None unless the operands and the true result are finite.
fn of_finite(format: Format, z: Parts, w: Parts, operation: fn(&Complex, &Complex) -> Complex) -> Option<Answer> {
    let [a, b, c, d] = with_ample_precision([z[0], z[1], w[0], w[1]], format);
    operation(&Complex { re: a, im: b }, &Complex { re: c, im: d }).rounded(format)
}

fn exceptional(format: Format, parts: Parts) -> Answer {
    Answer { number: Number::Complex(format, parts.map(|part| format.narrow(part))), accuracy: Accuracy::Exceptional }
}

fn is_infinite(z: Parts) -> bool {
    z.iter().any(|part| part.is_infinite())
}

fn is_finite(z: Parts) -> bool {
    z.iter().all(|part| part.is_finite())
}

fn times([a, b]: Parts, [c, d]: Parts) -> Parts {
    [((a * c).value - (b * d).value).value, ((a * d).value + (b * c).value).value]
}

fn scaled(z: Parts, factor: Quad) -> Parts {
    z.map(|part| (part * factor).value)
}

/// A finite number that points the same way.
fn direction(z: Parts) -> Parts {
    z.map(|part| match part {
        _ if part.is_infinite() => Quad::from_u128(1).value.copy_sign(part),
        _ if part.is_nan() || is_infinite(z) => Quad::ZERO.copy_sign(part),
        _ => part,
    })
}
