//! Functions of finite complex numbers, from those of real ones.
//!
//! The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions": nothing cancels, and the sign of
//! a zero chooses the side of a cut.

use crate::real::Real;
use crate::{Answer, Format, Number};

/// Up to this whole exponent, a power is found by multiplying, so that a part that is zero comes out so.
const LARGEST_MULTIPLIED_POWER: u64 = 256;

#[derive(Clone)]
pub struct Complex {
    pub re: Real,
    pub im: Real,
}

impl Complex {
    pub fn rounded(&self, format: Format) -> Option<Answer> {
        let (re, re_accuracy) = self.re.rounded(format)?;
        let (im, im_accuracy) = self.im.rounded(format)?;
        Some(Answer { number: Number::Complex(format, [re, im]), accuracy: re_accuracy.max(im_accuracy) })
    }

    pub fn times(&self, other: &Complex) -> Complex {
        Complex { re: &self.re * &other.re - &self.im * &other.im, im: &self.re * &other.im + &self.im * &other.re }
    }

    pub fn over(&self, other: &Complex) -> Complex {
        let product = self.times(&other.conjugate());
        let norm = other.norm();
        Complex { re: product.re / &norm, im: product.im / &norm }
    }

    pub fn argument(&self) -> Real {
        self.im.atan2(&self.re)
    }

    fn norm(&self) -> Real {
        &self.re * &self.re + &self.im * &self.im
    }

    fn conjugate(&self) -> Complex {
        Complex { re: self.re.clone(), im: -&self.im }
    }

    fn negated(&self) -> Complex {
        Complex { re: -&self.re, im: -&self.im }
    }

    fn plus(&self, number: i64) -> Complex {
        Complex { re: &self.re + number, im: self.im.clone() }
    }

    fn times_i(&self) -> Complex {
        Complex { re: -&self.im, im: self.re.clone() }
    }

    fn over_i(&self) -> Complex {
        self.times_i().negated()
    }

    pub fn function(&self, name: &str) -> Option<Complex> {
        Some(match name {
            "cproj" => self.clone(),
            "csqrt" => self.sqrt(),
            "cexp" => self.exp(),
            "clog" => self.ln(),
            "csinh" => self.sinh(),
            "ccosh" => self.cosh(),
            "ctanh" => self.tanh(),
            "csin" => self.times_i().sinh().over_i(),
            "ccos" => self.times_i().cosh(),
            "ctan" => self.times_i().tanh().over_i(),
            "casin" => self.asin(),
            "cacos" => self.acos(),
            "catan" => self.times_i().atanh().over_i(),
            "casinh" => self.times_i().asin().over_i(),
            "cacosh" => self.acosh(),
            "catanh" => self.atanh(),
            _ => return None,
        })
    }

    fn sqrt(&self) -> Complex {
        let larger = ((self.norm().sqrt() + self.re.abs()) / 2).sqrt();
        if larger.is_zero() {
            return Complex { re: larger, im: self.im.clone() };
        }
        let smaller = self.im.abs() / (&larger * 2);
        let (re, im) = if self.re.is_negative() { (smaller, larger) } else { (larger, smaller) };
        Complex { re, im: im.with_sign_of(&self.im) }
    }

    fn exp(&self) -> Complex {
        let size = self.re.exp();
        Complex { re: &size * self.im.cos(), im: size * self.im.sin() }
    }

    fn ln(&self) -> Complex {
        let (large, small) = if self.re.abs() < self.im.abs() { (&self.im, &self.re) } else { (&self.re, &self.im) };
        let is_near_one = matches!(large.magnitude(), Some(0 | 1));
        let of_norm = if is_near_one { ((large - 1) * (large + 1) + small * small).ln_1p() } else { self.norm().ln() };
        Complex { re: of_norm / 2, im: self.argument() }
    }

    fn sinh(&self) -> Complex {
        Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() }
    }

    fn cosh(&self) -> Complex {
        Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() }
    }

    fn tanh(&self) -> Complex {
        let sinh = self.re.sinh();
        let cos = self.im.cos();
        let divisor = &sinh * &sinh + &cos * &cos;
        Complex { re: sinh * self.re.cosh() / &divisor, im: (&self.im * 2).sin() / (divisor * 2) }
    }

    fn asin(&self) -> Complex {
        let below = self.negated().plus(1).sqrt();
        let above = self.plus(1).sqrt();
        let im = below.conjugate().times(&above).im.asinh();
        Complex { re: self.re.atan2(&below.times(&above).re.abs()), im: im.with_sign_of(&self.im) }
    }

    fn acos(&self) -> Complex {
        let below = self.negated().plus(1).sqrt();
        let above = self.plus(1).sqrt();
        Complex { re: below.re.atan2(&above.re) * 2, im: -self.asin().im }
    }

    fn acosh(&self) -> Complex {
        let angle = self.acos();
        Complex { re: angle.im.abs(), im: angle.re.with_sign_of(&self.im) }
    }

    fn atanh(&self) -> Complex {
        let x = self.re.abs();
        let y = &self.im;
        let gap = -&x + 1;
        let re = (&x * 4 / (&gap * &gap + y * y)).ln_1p() / 4;
        let im = (y * 2).atan2(&(gap * (x + 1) - y * y)) / 2;
        Complex { re: re.with_sign_of(&self.re), im }
    }

    /// None where a part is too small beside the other to be told from zero.
    pub fn pow(&self, exponent: &Complex) -> Option<Complex> {
        let count = exponent.re.truncated().filter(|_| exponent.re.is_whole() && exponent.im.is_zero());
        if let Some(count) = count.filter(|count| (1..=LARGEST_MULTIPLIED_POWER).contains(&count.unsigned_abs())) {
            let power = (1..count.abs()).fold(self.clone(), |power, _| power.times(self));
            let one = Complex { re: self.re.whole(1), im: self.re.whole(0) };
            return Some(if count < 0 { one.over(&power) } else { power });
        }
        if exponent.im.is_zero() && exponent.re == exponent.re.constant(1, -1) {
            return Some(self.sqrt());
        }
        let power = self.ln().times(exponent).exp();
        let gap = power.re.magnitude().zip(power.im.magnitude()).map_or(0, |(re, im)| re.abs_diff(im));
        (gap < self.re.precision() / 2).then_some(power)
    }
}
