//! Real numbers of any precision, with operators.
//!
//! A result has the larger precision of its operands, and remembers whether anything on the way to it was rounded. An
//! operation without a finite result gives an undefined number, which spreads as a NaN does.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_float::round::mode::{HalfEven, Zero};
use dashu_float::{FBig, FpResult, Repr};
use dashu_int::{IBig, Sign};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use crate::{Accuracy, Format};

type Big = FBig<HalfEven, 2>;
type Context = dashu_float::Context<HalfEven>;

/// From 2 to this power on, the exponential overflows every format.
const HUGE_EXPONENT: isize = 15;

#[derive(Clone)]
pub struct Real {
    digits: Option<Repr<2>>,
    precision: usize,
    is_exact: bool,
}

/// Defines the functions that the library has, with its cache of constants unused.
macro_rules! functions {
    ($($name:ident)*) => {
        $(pub fn $name(&self) -> Real {
            self.apply(self, |context, x, _| context.$name(x, None))
        })*
    };
}

/// The same for functions that grow exponentially, which are not tried on huge numbers.
macro_rules! exponentials {
    ($($name:ident)*) => {
        $(pub fn $name(&self) -> Real {
            if self.is_huge() { self.undefined() } else { self.apply(self, |context, x, _| context.$name(x, None)) }
        })*
    };
}

impl Real {
    pub fn new(number: Quad, precision: usize) -> Real {
        let sign = if number.is_negative() { Sign::Negative } else { Sign::Positive };
        let digits = if number.is_finite_non_zero() {
            let exponent = number.ilogb() - (Quad::PRECISION as i32 - 1);
            let significand = number.scalbn(-exponent).to_i128(128).value;
            Some(Repr::new(significand.into(), exponent as isize))
        } else {
            number.is_zero().then(|| Repr::zero_with_sign(sign))
        };
        Real { digits, precision, is_exact: true }
    }

    /// `significand` times 2 to the `exponent`, with this number's precision.
    pub fn constant(&self, significand: i64, exponent: isize) -> Real {
        Real { digits: Some(Repr::new(IBig::from(significand), exponent)), precision: self.precision, is_exact: true }
    }

    pub fn whole(&self, number: i64) -> Real {
        self.constant(number, 0)
    }

    pub fn pi(&self) -> Real {
        self.whole(-1).acos()
    }

    pub fn undefined(&self) -> Real {
        Real { digits: None, ..*self }
    }

    /// The same number, known to stand for one that is not quite equal to it.
    pub fn approximate(self) -> Real {
        Real { is_exact: false, ..self }
    }

    pub fn precision(&self) -> usize {
        self.precision
    }

    pub fn with_more_bits(&self, bits: usize) -> Real {
        Real { precision: self.precision + bits, ..self.clone() }
    }

    pub fn is_negative(&self) -> bool {
        self.digits.as_ref().is_some_and(|digits| digits.sign() == Sign::Negative || digits.is_neg_zero())
    }

    pub fn is_zero(&self) -> bool {
        self.digits.as_ref().is_some_and(|digits| digits.significand().is_zero())
    }

    pub fn is_whole(&self) -> bool {
        self.is_zero() || self.digits.as_ref().is_some_and(Repr::is_int)
    }

    /// The least `n` for which the number's size is below 2 to the `n`. None for zero and an undefined number.
    pub fn magnitude(&self) -> Option<isize> {
        let digits = self.digits.as_ref().filter(|_| !self.is_zero())?;
        Some(digits.exponent() + digits.digits() as isize)
    }

    pub fn is_huge(&self) -> bool {
        self.magnitude() > Some(HUGE_EXPONENT)
    }

    /// Whether adding it to `sum` changes none of the sum's bits.
    pub fn is_negligible_in(&self, sum: &Real) -> bool {
        self.magnitude().is_none_or(|own| Some(own + sum.precision as isize) < sum.magnitude())
    }

    /// The whole part, of a number that is not huge.
    pub fn truncated(&self) -> Option<i64> {
        let digits = self.digits.clone().filter(|_| !self.is_huge())?;
        FBig::<Zero, 2>::from_repr_const(digits).to_int().value().try_into().ok()
    }

    pub fn abs(&self) -> Real {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn with_sign_of(&self, other: &Real) -> Real {
        if self.is_negative() == other.is_negative() { self.clone() } else { -self }
    }

    pub fn rounded(&self, format: Format) -> Option<(u128, Accuracy)> {
        let size = self.abs().digits?;
        let sign = if self.is_negative() { "-" } else { "" };
        let exponent = if self.is_zero() { 0 } else { size.exponent() };
        let (bits, accuracy) = format.nearest(&format!("{sign}{:#x}p{exponent}", size.significand()));
        Some((bits, if self.is_exact { accuracy } else { accuracy.max(Accuracy::Rounded) }))
    }

    fn apply(&self, other: &Real, operation: impl FnOnce(Context, &Repr<2>, &Repr<2>) -> FpResult<Big>) -> Real {
        let precision = self.precision.max(other.precision);
        let operands = self.digits.as_ref().zip(other.digits.as_ref());
        let Some(Ok(result)) = operands.map(|(x, y)| operation(Context::new(precision), x, y)) else {
            return self.undefined();
        };
        let is_exact = self.is_exact && other.is_exact && result.error_ref().is_none();
        let digits = Some(result.value().into_repr()).filter(Repr::is_finite);
        Real { digits, precision, is_exact }
    }

    functions!(sin cos tan asin acos atan asinh acosh atanh ln ln_1p log2 log10);
    exponentials!(exp exp_m1 sinh cosh tanh);

    pub fn sqrt(&self) -> Real {
        self.apply(self, |context, x, _| context.sqrt(x))
    }

    pub fn cbrt(&self) -> Real {
        self.apply(self, |context, x, _| context.cbrt(x))
    }

    pub fn atan2(&self, x: &Real) -> Real {
        if self.is_zero() && x.digits.is_some() {
            return if x.is_negative() { self.pi().with_sign_of(self) } else { self.clone() };
        }
        self.apply(x, |context, y, x| context.atan2(y, x, None))
    }

    pub fn pow(&self, exponent: &Real) -> Real {
        if self.is_zero() && !exponent.is_zero() {
            let is_odd = exponent.is_whole() && !(exponent / 2).is_whole();
            return match exponent.is_negative() {
                true => self.undefined(),
                false if is_odd => self.clone(),
                false => self.abs(),
            };
        }
        if (exponent * self.abs().ln()).is_huge() {
            return self.undefined();
        }
        self.apply(exponent, |context, base, exponent| context.powf(base, exponent, None))
    }
}

impl Neg for &Real {
    type Output = Real;

    fn neg(self) -> Real {
        let zero = Repr::zero_with_sign(if self.is_negative() { Sign::Positive } else { Sign::Negative });
        let digits = if self.is_zero() { Some(zero) } else { self.digits.clone().map(Neg::neg) };
        Real { digits, ..*self }
    }
}

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        -&self
    }
}

/// What may stand to the right of an operator.
pub trait Operand {
    fn beside(self, left: &Real) -> Real;
}

impl Operand for Real {
    fn beside(self, _: &Real) -> Real {
        self
    }
}

impl Operand for &Real {
    fn beside(self, _: &Real) -> Real {
        self.clone()
    }
}

impl Operand for i64 {
    fn beside(self, left: &Real) -> Real {
        left.whole(self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident)*) => {$(
        impl<T: Operand> $trait<T> for &Real {
            type Output = Real;

            fn $method(self, right: T) -> Real {
                self.apply(&right.beside(self), |context, x, y| context.$method(x, y))
            }
        }

        impl<T: Operand> $trait<T> for Real {
            type Output = Real;

            fn $method(self, right: T) -> Real {
                (&self).$method(right)
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div);

impl PartialEq for Real {
    fn eq(&self, other: &Real) -> bool {
        (self - other).is_zero()
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Real) -> Option<Ordering> {
        let difference = self - other;
        difference.digits.as_ref()?;
        Some(match difference.is_negative() {
            _ if difference.is_zero() => Ordering::Equal,
            true => Ordering::Less,
            false => Ordering::Greater,
        })
    }
}

/// The numbers, with so many bits that sums of their products are exact.
pub fn with_ample_precision<const N: usize>(numbers: [Quad; N], format: Format) -> [Real; N] {
    let exponents = numbers.iter().filter(|number| number.is_finite_non_zero()).map(|number| number.ilogb());
    let farthest = exponents.map(i32::unsigned_abs).max().unwrap_or(0) as usize;
    numbers.map(|number| Real::new(number, 2 * format.working_precision() + 8 * farthest))
}
