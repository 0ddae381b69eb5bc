//! How many bytes a printed integer takes.

use weft_ir::demand::{Length, Notation};
use weft_range::Range;

/// A bound beyond this comes from the type, or from a test of the sign, and says nothing of the values that occur.
const TELLING_BOUND: i128 = 1 << 24;

fn printed(number: i128, notation: Notation) -> u64 {
    let digits = number.unsigned_abs().checked_ilog(notation.radix.into()).map_or(0, |log| u64::from(log) + 1);
    let sign = u64::from(number < 0 || notation.has_plus);
    match notation.radix {
        8 if notation.has_prefix => (digits + 1).max(notation.least_digits),
        2 | 16 if notation.has_prefix && number != 0 => 2 + digits.max(notation.least_digits),
        _ => sign + digits.max(notation.least_digits),
    }
}

fn between(low: i128, high: i128, notation: Notation) -> Length {
    let nearest_zero = 0.clamp(low, high);
    Length::between(printed(nearest_zero, notation), printed(low, notation).max(printed(high, notation)))
}

/// If the range is not telling, the number is taken to be a small one.
pub fn integer_length(range: &Range, notation: Notation) -> Length {
    let bits = u32::from(notation.bits);
    let (type_low, type_high): (i128, i128) =
        if notation.signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };

    let spans = range.spans(notation.signed).unwrap_or_default();
    if let (Some(&(low, _)), Some(&(_, high))) = (spans.first(), spans.last())
        && type_low <= low
        && high <= type_high
    {
        let length = between(low, high, notation);
        let is_telling = low.abs().max(high.abs()) < TELLING_BOUND && (low, high) != (type_low, type_high);
        return if is_telling { length } else { Length { likely: length.least, ..length } };
    }

    let length = between(type_low, type_high, notation);
    Length { likely: length.least, ..length }
}
