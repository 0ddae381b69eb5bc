//! Integer and floating constants.

use weft_target::Layout;

use crate::constant::float;
use crate::types::{FloatKind, IntKind, Integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Int(IntKind),
    BitInt(Integer),
    Float(FloatKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub bits: u128,
    pub ty: NumberType,
    pub imaginary: bool,
    pub warning: Option<&'static str>,
}

/// Reads a preprocessing number. In C89 a large decimal constant may be `unsigned long`.
pub fn read(text: &[u8], layout: &Layout, c89: bool) -> Result<Number, String> {
    let (radix, start) = match text {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let (mut value, mut too_large, mut largest_digit, mut end) = (0u128, false, 0, start);
    while let Some(&byte) = text.get(end) {
        let digit = match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'f' | b'A'..=b'F' if radix == 16 => (byte | 0x20) - b'a' + 10,
            b'\'' => return read(&text.iter().copied().filter(|&byte| byte != b'\'').collect::<Vec<_>>(), layout, c89),
            _ => break,
        };
        largest_digit = largest_digit.max(digit);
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
        (None, _) if value <= i32::MAX as u128 && !too_large => {
            Ok(Number { bits: value, ty: NumberType::Int(IntKind::Int), imaginary: false, warning: None })
        }
        _ => integer((!too_large).then_some(value), radix == 10, &text[end..], layout, c89),
    }
}

fn integer(value: Option<u128>, decimal: bool, suffix: &[u8], layout: &Layout, c89: bool) -> Result<Number, String> {
    let (mut unsigned, mut longs, mut imaginary, mut bit_precise) = (false, 0, false, false);
    let mut rest = suffix;
    while !rest.is_empty() {
        let sized = longs > 0 || bit_precise;
        rest = match rest {
            [b'u' | b'U', tail @ ..] if !std::mem::replace(&mut unsigned, true) => tail,
            [b'i' | b'I' | b'j' | b'J', tail @ ..] if !std::mem::replace(&mut imaginary, true) => tail,
            [b'l', b'l', tail @ ..] | [b'L', b'L', tail @ ..] if !sized => {
                longs = 2;
                tail
            }
            [b'l' | b'L', tail @ ..] if !sized => {
                longs = 1;
                tail
            }
            [b'w', b'b', tail @ ..] | [b'W', b'B', tail @ ..] if !sized => {
                bit_precise = true;
                tail
            }
            _ => return Err(format!("invalid suffix \"{}\" on integer constant", String::from_utf8_lossy(suffix))),
        };
    }
    if bit_precise {
        let bits = value.map_or(u32::MAX, |value| (128 - value.leading_zeros()).max(1) + u32::from(!unsigned));
        let Some(value) = value.filter(|_| bits <= 128) else {
            return Err("a '_BitInt' constant of more than 128 bits is not supported".into());
        };
        let ty = NumberType::BitInt(Integer { bits: bits as u8, signed: !unsigned });
        return Ok(Number { bits: value, ty, imaginary, warning: None });
    }
    let bits = u128::from(value.unwrap_or(u128::MAX) as u64);
    let mut warning = (value != Some(bits)).then_some("integer constant is too large for its type");
    let allowed = |kind: IntKind| if kind == kind.unsigned() { unsigned || !decimal || c89 } else { !unsigned };
    let holds = |kind: IntKind| bits <= Integer { bits: kind.bits(layout), signed: kind != kind.unsigned() }.max();
    let candidates = &IntKind::ALL[IntKind::Int as usize + 2 * longs..];
    let skipped = |kind: IntKind| kind == IntKind::UInt && decimal && !unsigned;
    let kind = candidates.iter().copied().find(|&kind| allowed(kind) && holds(kind) && !skipped(kind));
    let kind = kind.expect("a 128-bit type holds any 64-bit value");
    if kind == IntKind::Int128 {
        warning = warning.or(Some("integer constant is so large that it is unsigned"));
    }
    Ok(Number { bits, ty: NumberType::Int(kind), imaginary, warning })
}

fn floating(text: &[u8], layout: &Layout, hex: bool, mut end: usize) -> Result<Number, String> {
    let skip = |from: usize, digit: fn(&u8) -> bool| from + text[from..].iter().take_while(|byte| digit(byte)).count();
    if text.contains(&b'\'') {
        return read(&text.iter().copied().filter(|&byte| byte != b'\'').collect::<Vec<_>>(), layout, false);
    }
    if text[end] == b'.' {
        end = skip(end + 1, if hex { u8::is_ascii_hexdigit } else { u8::is_ascii_digit });
    }
    if text.get(end) == Some(&b'.') {
        return Err("too many decimal points in number".into());
    }
    if text.get(end).is_some_and(|byte| byte | 0x20 == if hex { b'p' } else { b'e' }) {
        let digits = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
        end = skip(digits, u8::is_ascii_digit);
        if end == digits {
            return Err("exponent has no digits".into());
        }
    } else if hex {
        return Err("hexadecimal floating constants require an exponent".into());
    }
    let (suffix, imaginary) = match &text[end..] {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => (rest, true),
        suffix => (suffix, false),
    };
    let kind = match suffix {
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
        [b'f' | b'F', b'1', b'6'] => return Err("'_Float16' is not supported".into()),
        b"df" | b"dd" | b"dl" | b"DF" | b"DD" | b"DL" => return Err("decimal floating point is not supported".into()),
        _ => return Err(format!("invalid suffix \"{}\" on floating constant", String::from_utf8_lossy(&text[end..]))),
    };
    let digits = str::from_utf8(&text[..end]).expect("digits are ASCII");
    let bits = float::parse(kind.format(layout), digits).ok_or("no digits in floating constant")?;
    let warning =
        (bits == float::infinity(kind.format(layout))).then_some("floating constant exceeds the range of its type");
    Ok(Number { bits, ty: NumberType::Float(kind), imaginary, warning })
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
