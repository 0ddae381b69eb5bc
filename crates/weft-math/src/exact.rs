//! The functions whose results need no rounding. They also take infinities.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status};

use crate::{Format, Number};

/// Arguments are widened from `format`.
pub fn call(name: &str, format: Format, arguments: &[Quad]) -> Option<Number> {
    if arguments.iter().any(|argument| argument.is_signaling()) {
        return None;
    }
    let real = |number: Quad| Some(Number::Real(format, format.narrow(number)));
    match (name, arguments) {
        ("fabs", [x]) => real(x.abs()),
        ("copysign", &[x, y]) => real(x.copy_sign(y)),
        ("floor", [x]) => real(x.round_to_integral(Round::TowardNegative).value),
        ("ceil", [x]) => real(x.round_to_integral(Round::TowardPositive).value),
        ("trunc", [x]) => real(x.round_to_integral(Round::TowardZero).value),
        ("round", [x]) => real(x.round_to_integral(Round::NearestTiesToAway).value),
        ("roundeven", [x]) => real(x.round_to_integral(Round::NearestTiesToEven).value),
        // Programs change the rounding mode for these two without saying so.
        ("rint" | "nearbyint", &[x]) if x.is_integer() => real(x),
        ("lround" | "llround", [x]) => {
            let whole = x.to_i128_r(64, Round::NearestTiesToAway, &mut false);
            (!whole.status.contains(Status::INVALID_OP)).then_some(Number::Integer(whole.value as i64))
        }
        ("ilogb", [x]) if x.is_finite_non_zero() => Some(Number::Integer(x.ilogb().into())),
        ("logb", [x]) if x.is_finite_non_zero() => real(Quad::from_i128(x.ilogb().into()).value),
        ("fmin" | "fmax", &[x, y]) if x.is_nan() || y.is_nan() => real(if x.is_nan() { y } else { x }),
        ("fmin", &[x, y]) => real(x.minimum(y)),
        ("fmax", &[x, y]) => real(x.maximum(y)),
        ("fmod", &[x, y]) if x.is_finite() && y.is_finite_non_zero() => real(x.c_fmod(y).value),
        ("remainder", &[x, y]) if x.is_finite() && y.is_finite_non_zero() => real(x.ieee_rem(y).value),
        ("nextafter" | "nexttoward", &[x, y]) if x == y => real(y),
        _ => None,
    }
}
