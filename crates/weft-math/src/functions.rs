//! Finds the function that a name and its arguments stand for.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use crate::complex::Complex;
use crate::real::{Real, with_ample_precision};
use crate::{Accuracy, Answer, Format, Number, exact, special};

/// A scale beyond this leaves the range of every format.
const LARGEST_SCALE: i64 = 1 << 16;

/// The value of a call, unless the function is unknown, or has a pole or no value there.
pub fn call(name: &str, arguments: &[Number]) -> Option<Answer> {
    let format = arguments.iter().find_map(|&argument| match argument {
        Number::Real(format, _) | Number::Complex(format, _) => Some(format),
        Number::Integer(_) => None,
    })?;
    let name = name.strip_suffix(format.suffix())?;
    let real = |bits| Real::new(format.widen(bits), format.working_precision());
    let complex = |[re, im]: [u128; 2]| Complex { re: real(re), im: real(im) };
    match (name, arguments) {
        ("ldexp" | "scalbn" | "scalbln", &[Number::Real(_, x), Number::Integer(scale)]) => {
            let x = real(x);
            rounded(&(&x * x.constant(1, scale.clamp(-LARGEST_SCALE, LARGEST_SCALE) as isize)), format)
        }
        ("powi", &[Number::Real(_, x), Number::Integer(power)]) => {
            let x = real(x);
            rounded(&x.pow(&x.whole(power)), format)
        }
        ("jn", &[Number::Integer(order), Number::Real(_, x)]) => rounded(&special::bessel_j(order, &real(x))?, format),
        ("yn", &[Number::Integer(order), Number::Real(_, x)]) => rounded(&special::bessel_y(order, &real(x))?, format),
        ("cabs", &[Number::Complex(_, parts)]) => of_reals("hypot", format, &parts.map(|part| format.widen(part))),
        ("carg", &[Number::Complex(_, z)]) => rounded(&complex(z).argument(), format),
        (_, &[Number::Complex(_, z)]) => complex(z).function(name)?.rounded(format),
        ("cpow", &[Number::Complex(_, z), Number::Complex(other, w)]) if other == format => {
            complex(z).pow(&complex(w))?.rounded(format)
        }
        _ => {
            let widen = |&argument: &Number| match argument {
                Number::Real(own, bits) if own == format || name == "nexttoward" => Some(own.widen(bits)),
                _ => None,
            };
            of_reals(name, format, &arguments.iter().map(widen).collect::<Option<Vec<_>>>()?)
        }
    }
}

fn rounded(result: &Real, format: Format) -> Option<Answer> {
    let (bits, accuracy) = result.rounded(format)?;
    Some(Answer { number: Number::Real(format, bits), accuracy })
}

fn of_reals(name: &str, format: Format, arguments: &[Quad]) -> Option<Answer> {
    if let Some(number) = exact::call(name, format, arguments) {
        return Some(Answer { number, accuracy: Accuracy::Exact });
    }
    let real = |number| Real::new(number, format.working_precision());
    let result = match (name, arguments) {
        (_, &[x]) => of_one_real(name, &real(x))?,
        ("nextafter" | "nexttoward", &[x, y]) if !x.is_nan() && !y.is_nan() => {
            let (bits, accuracy) = format.neighbour(format.narrow(x), x < y);
            return Some(Answer { number: Number::Real(format, bits), accuracy });
        }
        ("pow", &[x, y]) => real(x).pow(&real(y)),
        ("atan2", &[y, x]) => real(y).atan2(&real(x)),
        ("hypot", &[x, y]) => {
            let [x, y] = with_ample_precision([x, y], format);
            (&x * &x + &y * &y).sqrt()
        }
        ("fdim", &[x, y]) if x <= y => real(x).whole(0),
        ("fdim", &[x, y]) => {
            let [x, y] = with_ample_precision([x, y], format);
            x - y
        }
        ("fma", &[x, y, z]) => {
            let [x, y, z] = with_ample_precision([x, y, z], format);
            let sum = x * y + z;
            // The sign of a zero depends on the rounding mode.
            if sum.is_zero() { sum.approximate() } else { sum }
        }
        _ => return None,
    };
    rounded(&result, format)
}

fn of_one_real(name: &str, x: &Real) -> Option<Real> {
    Some(match name {
        "sqrt" => x.sqrt(),
        "cbrt" => x.cbrt(),
        "exp" => x.exp(),
        "exp2" => x.whole(2).pow(x),
        "exp10" => x.whole(10).pow(x),
        "expm1" if x.is_huge() && x.is_negative() => x.whole(-1).approximate(),
        "expm1" => x.exp_m1(),
        "log" => x.ln(),
        "log2" => x.log2(),
        "log10" => x.log10(),
        "log1p" => x.ln_1p(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "tanh" if x.is_huge() => x.whole(1).with_sign_of(x).approximate(),
        "tanh" => x.tanh(),
        "asinh" => x.asinh(),
        "acosh" => x.acosh(),
        "atanh" => x.atanh(),
        "erf" => special::erf(x),
        "erfc" => special::erfc(x),
        "tgamma" => special::gamma(x)?,
        "j0" => special::bessel_j(0, x)?,
        "j1" => special::bessel_j(1, x)?,
        "y0" => special::bessel_y(0, x)?,
        "y1" => special::bessel_y(1, x)?,
        _ => return None,
    })
}
