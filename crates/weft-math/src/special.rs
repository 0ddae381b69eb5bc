//! The error, gamma and Bessel functions, by their series. Where terms cancel, more bits make up for it.

use crate::real::Real;

/// Beyond these the power series takes too long.
const LARGEST_BESSEL_ARGUMENT: i64 = 2000;
const LARGEST_BESSEL_ORDER: i64 = 1000;
/// Beyond this the gamma function leaves the range of every format.
const LARGEST_GAMMA_ARGUMENT: i64 = 1800;

/// Sums terms until they are too small to matter. `ratio(k)` is term `k` over the one before it.
fn series(first: Real, ratio: impl Fn(i64) -> Real) -> Real {
    let mut sum = first.clone();
    let mut term = first;
    let mut index = 0;
    while !term.is_negligible_in(&sum) {
        index += 1;
        term = term * ratio(index);
        sum = sum + &term;
    }
    if sum.is_zero() { sum } else { sum.approximate() }
}

/// Whether `exp(-x²)` is below the last bit of 1.
fn is_far_out(x: &Real) -> bool {
    x * x > x.whole(x.precision() as i64)
}

/// `erf x = 2/√π · exp(-x²) · Σ 2ᵏ x²ᵏ⁺¹ / (1·3···(2k+1))`
pub fn erf(x: &Real) -> Real {
    if is_far_out(x) {
        return x.whole(1).with_sign_of(x).approximate();
    }
    let square = x * x;
    series(x.clone(), |k| &square * 2 / (2 * k + 1)) * 2 * (-&square).exp() / x.pi().sqrt()
}

/// Far out, `erfc x ≈ exp(-x²) / (x√π) · Σ (-1)ᵏ 1·3···(2k-1) / (2x²)ᵏ`, whose terms become negligible before they grow.
pub fn erfc(x: &Real) -> Real {
    if x.is_negative() || !is_far_out(x) {
        return -erf(&x.with_more_bits(2 * x.precision())) + 1;
    }
    let square = x * x;
    series(x.whole(1), |k| x.whole(1 - 2 * k) / (&square * 2)) * (-&square).exp() / (x * x.pi().sqrt())
}

pub fn gamma(x: &Real) -> Option<Real> {
    let whole_part = x.truncated().filter(|it| it.abs() <= LARGEST_GAMMA_ARGUMENT)?;
    if x.is_whole() {
        return (whole_part > 0).then(|| (1..whole_part).fold(x.whole(1), |product, factor| product * factor));
    }
    // Euler's integral, cut off at a large `n`, is `nᶠ exp(-n) · Σ nᵏ / (f(f+1)···(f+k))`.
    let fraction = x - whole_part;
    let limit = x.whole(x.precision() as i64);
    let sum = series(x.whole(1) / &fraction, |k| &limit / (&fraction + k));
    let of_fraction = sum * (&fraction * limit.ln() - &limit).exp();
    // Γ(x + 1) = x Γ(x) leads from there to `x`, upward or downward.
    let raised = (0..whole_part).fold(of_fraction, |product, k| product * (&fraction + k));
    Some((whole_part..0).fold(raised, |quotient, k| quotient / (&fraction + k)))
}

/// `x`, with the bits that the Bessel series loses.
fn for_bessel(order: i64, x: &Real) -> Option<Real> {
    let size = x.truncated()?.abs();
    (size <= LARGEST_BESSEL_ARGUMENT && order.unsigned_abs() <= LARGEST_BESSEL_ORDER as u64)
        .then(|| x.with_more_bits(2 * size as usize))
}

/// `J(ν, x) = Σ (-1)ᵏ (x/2)²ᵏ⁺ᵛ / (k! Γ(ν+k+1))`
fn bessel_series(order: &Real, x: &Real) -> Option<Real> {
    let half = x / 2;
    let step = -(&half * &half);
    let mut term = half.pow(order) / gamma(&(order + 1))?;
    // For a negative order the terms may grow again, up to the one whose divisor is nearest to zero.
    let turning_point = (-order.truncated()?).max(0) + 1;
    let mut head = x.whole(0);
    for k in 1..=turning_point {
        head = head + &term;
        term = term * &step / ((order + k) * k);
    }
    Some(head + series(term, |k| &step / ((order + (turning_point + k)) * (turning_point + k))))
}

/// `J` and `Y` by Hankel's expansion, if `x` is so large that its terms only shrink until they are negligible.
fn bessel_far_out(order: i64, x: &Real) -> Option<[Real; 2]> {
    let order_squared = order.checked_mul(order).filter(|&it| it <= LARGEST_BESSEL_ORDER.pow(2))?;
    (*x > x.whole(order_squared + x.precision() as i64)).then(|| {
        let factor = |k: i64| x.whole(4 * order_squared - (2 * k - 1).pow(2)) / (x * (8 * k));
        let even_terms = series(x.whole(1), |k| -factor(2 * k - 1) * factor(2 * k));
        let odd_terms = series(factor(1), |k| -factor(2 * k) * factor(2 * k + 1));
        // Subtracting the phase from a huge `x` would lose it.
        let phase = x.pi() * (2 * order + 1) / 4;
        let cos = x.cos() * phase.cos() + x.sin() * phase.sin();
        let sin = x.sin() * phase.cos() - x.cos() * phase.sin();
        let scale = (x.whole(2) / (x.pi() * x)).sqrt();
        [&scale * (&even_terms * &cos - &odd_terms * &sin), scale * (even_terms * sin + odd_terms * cos)]
    })
}

/// Negating an odd order negates either Bessel function.
fn for_order(order: i64, of_positive_order: Real) -> Real {
    if order < 0 && order % 2 != 0 { -of_positive_order } else { of_positive_order }
}

pub fn bessel_j(order: i64, x: &Real) -> Option<Real> {
    if let Some([value, _]) = bessel_far_out(order, &x.abs()) {
        return Some(if x.is_negative() && order % 2 != 0 { -value } else { value });
    }
    let x = for_bessel(order, x)?;
    let size = x.whole(order.abs());
    let value = if x.is_zero() { x.pow(&size) } else { bessel_series(&size, &x)? };
    Some(for_order(order, value))
}

/// `Y(n, x)` is the limit of `(J(ν, x) cos νπ - J(-ν, x)) / sin νπ` as `ν` goes to `n`.
pub fn bessel_y(order: i64, x: &Real) -> Option<Real> {
    if x.is_zero() || x.is_negative() {
        return None;
    }
    if let Some([_, value]) = bessel_far_out(order, x) {
        return Some(value);
    }
    let nearness = x.precision() / 2;
    let x = for_bessel(order, x)?.with_more_bits(nearness);
    let near_order = x.constant(1, -(nearness as isize)) + order.abs();
    let angle = &near_order * x.pi();
    let value = (bessel_series(&near_order, &x)? * angle.cos() - bessel_series(&-&near_order, &x)?) / angle.sin();
    Some(for_order(order, value))
}
