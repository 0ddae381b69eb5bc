//! Integer and floating constants.

use dashu_int::UBig;
use weft_target::Layout;

use super::short;
use crate::constant::float;
use crate::types::{FloatKind, IntKind, Integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Int(IntKind),
    BitInt(Integer),
    /// A `_BitInt` of more than 128 bits, whose value [`wide_value`] reads.
    Wide {
        signed: bool,
    },
    Float(FloatKind),
    /// `_Float16`, with the bits of the nearest `float` for excess precision.
    Half {
        as_float: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub bits: u128,
    pub ty: NumberType,
    pub imaginary: bool,
    pub warning: Option<&'static str>,
}

impl Number {
    #[inline]
    fn plain(bits: u128, ty: NumberType) -> Number {
        Number { bits, ty, imaginary: false, warning: None }
    }
}

/// What the letters after an integer say.
#[derive(Default)]
struct IntegerSuffix {
    is_unsigned: bool,
    longs: usize,
    is_bit_precise: bool,
    is_imaginary: bool,
}

/// Reads a preprocessing number. In C89 a large decimal constant may be `unsigned long`.
#[inline]
pub fn read(text: &[u8], layout: &Layout, c89: bool) -> Result<Number, String> {
    match short::integer(text) {
        Some((value, [])) if value <= i32::MAX as u64 => Ok(Number::plain(value.into(), NumberType::Int(IntKind::Int))),
        digits => read_uncommon(text, digits, layout, c89),
    }
}

/// For all but an `int` without a suffix. `digits` is what [`short::integer`] has made of it.
#[inline(never)]
fn read_uncommon(text: &[u8], digits: Option<(u64, &[u8])>, layout: &Layout, c89: bool) -> Result<Number, String> {
    if let Some((value, letters @ ([] | [b'u' | b'U' | b'l' | b'L', ..]))) = digits
        && let Ok(suffix) = integer_suffix(letters)
        && !suffix.is_bit_precise
    {
        let (radix, _) = radix_of(text);
        return Ok(integer(Some(value.into()), radix == 10, &suffix, layout, c89));
    }

    match short::decimal_fraction(text) {
        Some((value, [])) => Ok(Number::plain(value.to_bits().into(), NumberType::Float(FloatKind::Double))),
        Some((value, [b'f' | b'F'])) if let Some(value) = short::as_float(value) => {
            Ok(Number::plain(value.to_bits().into(), NumberType::Float(FloatKind::Float)))
        }
        _ => read_any(text, layout, c89),
    }
}

/// The radix, and where the digits start.
fn radix_of(text: &[u8]) -> (u8, usize) {
    match text {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    }
}

/// The value of an integer constant that [`read`] has accepted.
pub fn wide_value(text: &[u8]) -> UBig {
    let text = without_separators(text);
    let (radix, start) = radix_of(&text);
    let digits: String =
        text[start..].iter().map(|&byte| char::from(byte)).take_while(|digit| digit.is_digit(radix.into())).collect();
    UBig::from_str_radix(&digits, radix.into()).expect("these are digits")
}

fn read_any(text: &[u8], layout: &Layout, c89: bool) -> Result<Number, String> {
    let (radix, start) = radix_of(text);
    let mut value = 0u128;
    let mut too_large = false;
    let mut largest_digit = 0;
    let mut end = start;
    while let Some(&byte) = text.get(end) {
        let digit = match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'f' | b'A'..=b'F' if radix == 16 => byte.to_ascii_lowercase() - b'a' + 10,
            b'\'' => return read(&without_separators(text), layout, c89),
            _ => break,
        };
        largest_digit = largest_digit.max(digit);
        // The first test spares nearly all numbers the division.
        too_large |= value >> 123 != 0 && value > (u128::MAX - u128::from(digit)) / u128::from(radix);
        value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
        end += 1;
    }

    match (text.get(end), radix) {
        (Some(b'.'), 2) => Err("invalid prefix \"0b\" for floating constant".into()),
        (Some(b'.'), _) | (Some(b'p' | b'P'), 16) | (Some(b'e' | b'E'), 8 | 10) => {
            floating(text, layout, radix == 16, end)
        }
        _ if largest_digit >= radix => {
            let base = if radix == 8 { "octal" } else { "binary" };
            Err(format!("invalid digit \"{largest_digit}\" in {base} constant"))
        }
        _ => {
            let suffix = integer_suffix(&text[end..])?;
            let value = if too_large { None } else { Some(value) };
            if suffix.is_bit_precise {
                Ok(bit_precise(value, &suffix))
            } else {
                Ok(integer(value, radix == 10, &suffix, layout, c89))
            }
        }
    }
}

fn without_separators(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| byte != b'\'').collect()
}

fn integer_suffix(text: &[u8]) -> Result<IntegerSuffix, String> {
    let mut suffix = IntegerSuffix::default();
    let mut rest = text;
    while !rest.is_empty() {
        let has_size = suffix.longs > 0 || suffix.is_bit_precise;
        rest = match rest {
            [b'u' | b'U', tail @ ..] if !suffix.is_unsigned => {
                suffix.is_unsigned = true;
                tail
            }
            [b'i' | b'I' | b'j' | b'J', tail @ ..] if !suffix.is_imaginary => {
                suffix.is_imaginary = true;
                tail
            }
            [b'l', b'l', tail @ ..] | [b'L', b'L', tail @ ..] if !has_size => {
                suffix.longs = 2;
                tail
            }
            [b'l' | b'L', tail @ ..] if !has_size => {
                suffix.longs = 1;
                tail
            }
            [b'w', b'b', tail @ ..] | [b'W', b'B', tail @ ..] if !has_size => {
                suffix.is_bit_precise = true;
                tail
            }
            _ => return Err(format!("invalid suffix \"{}\" on integer constant", String::from_utf8_lossy(text))),
        };
    }
    Ok(suffix)
}

/// `value` is None if it needs more than 128 bits.
fn bit_precise(value: Option<u128>, suffix: &IntegerSuffix) -> Number {
    let signed = !suffix.is_unsigned;
    let width = value.map(|value| (128 - value.leading_zeros()).max(1) + u32::from(signed));
    let ty = match width {
        Some(bits @ ..=128) => NumberType::BitInt(Integer { bits: bits as u16, signed }),
        _ => NumberType::Wide { signed },
    };
    Number { bits: value.unwrap_or(0), ty, imaginary: suffix.is_imaginary, warning: None }
}

/// The constant has the first type, in order of rank, that the suffix allows and that holds its low 64 bits.
fn integer(value: Option<u128>, is_decimal: bool, suffix: &IntegerSuffix, layout: &Layout, c89: bool) -> Number {
    let bits = u128::from(value.unwrap_or(u128::MAX) as u64);
    let suits = |&kind: &IntKind| {
        let signed = kind != kind.unsigned();
        let is_allowed = if signed {
            !suffix.is_unsigned
        } else {
            suffix.is_unsigned || !is_decimal || c89 && kind != IntKind::UInt
        };
        is_allowed && bits <= Integer { bits: kind.bits(layout), signed }.max()
    };
    let candidates = &IntKind::ALL[IntKind::Int as usize + 2 * suffix.longs..];
    let kind = candidates.iter().copied().find(suits).expect("a 128-bit type holds any 64-bit value");

    let warning = if value != Some(bits) {
        Some("integer constant is too large for its type")
    } else if kind == IntKind::Int128 {
        Some("integer constant is so large that it is unsigned")
    } else {
        None
    };
    Number { bits, ty: NumberType::Int(kind), imaginary: suffix.is_imaginary, warning }
}

/// The digits before the point or the exponent end at `whole_end`.
fn floating(text: &[u8], layout: &Layout, is_hex: bool, whole_end: usize) -> Result<Number, String> {
    if text.contains(&b'\'') {
        return read(&without_separators(text), layout, false);
    }
    let (digits, suffix) = text.split_at(end_of_exponent(text, is_hex, whole_end)?);
    let (kind, imaginary) = floating_suffix(suffix, layout)?;

    let format = kind.format(layout);
    let digits = str::from_utf8(digits).expect("digits are ASCII");
    let bits = float::parse(format, digits).ok_or("no digits in floating constant")?;
    let is_infinite = bits == float::infinity(format);
    let warning = if is_infinite { Some("floating constant exceeds the range of its type") } else { None };

    let ty = if kind == FloatKind::Float16 {
        let as_float = float::parse(weft_ir::Type::F32, digits).expect("the digits have been read once");
        NumberType::Half { as_float: as_float as u32 }
    } else {
        NumberType::Float(kind)
    };
    Ok(Number { bits, ty, imaginary, warning })
}

/// Skips the fraction and the exponent, which begin at `end`.
fn end_of_exponent(text: &[u8], is_hex: bool, mut end: usize) -> Result<usize, &'static str> {
    let skip = |from: usize, digit: fn(&u8) -> bool| from + text[from..].iter().take_while(|byte| digit(byte)).count();
    if text[end] == b'.' {
        end = skip(end + 1, if is_hex { u8::is_ascii_hexdigit } else { u8::is_ascii_digit });
    }

    let exponent_letter = if is_hex { b'p' } else { b'e' };
    match text.get(end) {
        Some(b'.') => Err("too many decimal points in number"),
        Some(letter) if letter.to_ascii_lowercase() == exponent_letter => {
            let has_sign = matches!(text.get(end + 1), Some(b'+' | b'-'));
            let first_digit = if has_sign { end + 2 } else { end + 1 };
            let end = skip(first_digit, u8::is_ascii_digit);
            if end == first_digit { Err("exponent has no digits") } else { Ok(end) }
        }
        _ if is_hex => Err("hexadecimal floating constants require an exponent"),
        _ => Ok(end),
    }
}

/// The type, and whether the constant is imaginary.
fn floating_suffix(text: &[u8], layout: &Layout) -> Result<(FloatKind, bool), String> {
    let (size, imaginary) = match text {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => (rest, true),
        _ => (text, false),
    };
    let kind = match size {
        [] | [b'd' | b'D'] => FloatKind::Double,
        [b'l' | b'L'] => FloatKind::LongDouble,
        [b'w' | b'W'] if layout.long_double == weft_ir::Type::F80 => FloatKind::LongDouble,
        [b'q' | b'Q'] => FloatKind::Float128,
        [b'f' | b'F'] => FloatKind::Float,
        [b'f' | b'F', b'3', b'2'] => FloatKind::Float32,
        [b'f' | b'F', b'3', b'2', b'x'] => FloatKind::Float32x,
        [b'f' | b'F', b'6', b'4'] => FloatKind::Float64,
        [b'f' | b'F', b'6', b'4', b'x'] => FloatKind::Float64x,
        [b'f' | b'F', b'1', b'2', b'8'] => FloatKind::Float128,
        [b'f' | b'F', b'1', b'6'] => FloatKind::Float16,
        b"df" | b"dd" | b"dl" | b"DF" | b"DD" | b"DL" => return Err("decimal floating point is not supported".into()),
        _ => return Err(format!("invalid suffix \"{}\" on floating constant", String::from_utf8_lossy(text))),
    };
    Ok((kind, imaginary))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_gets_the_first_type_that_holds_it() {
        for (text, value, kind) in [
            ("2147483647", 0x7fff_ffff, IntKind::Int),
            ("2147483648", 0x8000_0000, IntKind::Long),
            ("0x80000000", 0x8000_0000, IntKind::UInt),
            ("017u", 15, IntKind::UInt),
            ("0b1'01LLU", 5, IntKind::ULongLong),
            ("0xffffffffffffffffL", u64::MAX.into(), IntKind::ULong),
        ] {
            let number = read(text.as_bytes(), weft_target::DEFAULT.layout, false).unwrap();
            assert_eq!((number.bits, number.ty), (value, NumberType::Int(kind)), "{text}");
        }
    }

    #[test]
    fn floating_constants_are_read_in_their_own_format() {
        let bits = |text: &str| read(text.as_bytes(), weft_target::DEFAULT.layout, false).unwrap().bits;
        assert_eq!(bits("0.1f"), 0.1f32.to_bits().into());
        assert_eq!(bits("09.5"), 9.5f64.to_bits().into());
        assert_eq!(bits("0x1.8p1"), 3f64.to_bits().into());
        assert_eq!(bits("1.L"), 0x3fff_8000_0000_0000_0000);
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["08", "1e", "1e+", "0x", "0x1.8", "1.2.3", "1lul", "1lL", "1.0ff", "0b2", "0x.p1"] {
            assert!(read(text.as_bytes(), weft_target::DEFAULT.layout, false).is_err(), "{text}");
        }
    }
}
