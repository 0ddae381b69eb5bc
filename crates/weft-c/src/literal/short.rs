//! Quick readings of the numbers that programs are full of: those whose digits fit in a machine word.
//!
//! Each function gives None for whatever it is not sure of, valid or not. [`super::number`] then reads that in full.

/// The value of a decimal or hexadecimal integer, and the letters after its digits.
#[inline]
pub fn integer(text: &[u8]) -> Option<(u64, &[u8])> {
    match text {
        [b'0', b'x' | b'X', rest @ ..] => leading_digits(rest, 16, 16),
        [b'0', b'0'..=b'9', ..] => None,
        _ => leading_digits(text, 10, 19),
    }
}

/// Reads at least one digit, and no more than `most`.
#[inline(always)]
fn leading_digits(text: &[u8], radix: u32, most: usize) -> Option<(u64, &[u8])> {
    let mut value = 0u64;
    let mut rest = text;
    while let [byte, tail @ ..] = rest
        && let Some(digit) = char::from(*byte).to_digit(radix)
    {
        value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
        rest = tail;
    }
    if (1..=most).contains(&(text.len() - rest.len())) { Some((value, rest)) } else { None }
}

/// The powers of ten that a `double` holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// A `double` holds every integer of this many digits.
const EXACT_DIGITS: usize = 15;

/// The `double` nearest to a decimal number with a point, and the letters after it.
///
/// The digits and the power of ten are both exact, so one multiplication or division rounds correctly. This is known as
/// Clinger's fast path.
pub fn decimal_fraction(text: &[u8]) -> Option<(f64, &[u8])> {
    let (whole, after_whole) = leading_digits(text, 10, EXACT_DIGITS).unwrap_or((0, text));
    let after_point = after_whole.strip_prefix(b".")?;
    let (fraction, mut rest) = leading_digits(after_point, 10, EXACT_DIGITS).unwrap_or((0, after_point));
    let places = after_point.len() - rest.len();
    let digit_count = text.len() - rest.len() - 1;
    if !(1..=EXACT_DIGITS).contains(&digit_count) || rest.first().is_some_and(u8::is_ascii_digit) {
        return None;
    }
    let digits = whole as f64 * POWERS_OF_TEN[places] + fraction as f64;

    let mut exponent = -(places as i32);
    if let [b'e' | b'E', after_letter @ ..] = rest {
        let (sign, after_sign) = match after_letter {
            [b'-', tail @ ..] => (-1, tail),
            [b'+', tail @ ..] => (1, tail),
            _ => (1, after_letter),
        };
        let (written, suffix) = leading_digits(after_sign, 10, 3)?;
        exponent += sign * written as i32;
        rest = suffix;
    }

    let scale = POWERS_OF_TEN.get(exponent.unsigned_abs() as usize)?;
    Some((if exponent < 0 { digits / scale } else { digits * scale }, rest))
}

/// The `float` nearest to the number that [`decimal_fraction`] has rounded to `value`.
///
/// Rounding twice goes wrong only if the first result lies halfway between two floats.
pub fn as_float(value: f64) -> Option<f32> {
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    let is_halfway = value.to_bits().trailing_zeros() == DROPPED_BITS - 1;
    if is_halfway { None } else { Some(value as f32) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for _ in 0..50_000 {
            let mut digits = || (0..random.usize(..18)).map(|_| random.digit(10)).collect::<String>();
            let mut text = format!("{}.{}", digits(), digits());
            if random.bool() {
                text += &format!("e{}", random.i32(-30..30));
            }
            let Some((value, [])) = decimal_fraction(text.as_bytes()) else { continue };
            assert_eq!(Ok(value), text.parse(), "{text}");
            assert!(as_float(value).is_none_or(|value| Ok(value) == text.parse()), "{text}");
            read += 1;
        }
        assert!(read > 10_000);
    }

    #[test]
    fn a_double_halfway_between_two_floats_is_not_rounded_again() {
        assert_eq!(as_float(16_777_217.0), None);
        assert_eq!(as_float(16_777_218.0), Some(16_777_218.0));
    }
}
