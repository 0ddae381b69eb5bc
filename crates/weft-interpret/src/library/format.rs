//! The formats of `printf`.

use weft_ir::{Type, float_from_f64, float_to_f64};
use weft_target::Convention;

use crate::argument::Argument;
use crate::bits::Bits;
use crate::memory::Memory;
use crate::memory::Pointer;
use crate::stop::Reason;
use crate::variadic::next_argument;

/// A width or a precision beyond this is refused.
const LONGEST_FIELD: usize = 4096;

pub enum Source<'a> {
    Arguments(std::slice::Iter<'a, Argument>),
    /// A `va_list` of this convention.
    List(Pointer, &'static Convention),
}

impl Source<'_> {
    fn next(&mut self, ty: Type, memory: &mut Memory) -> Result<Bits, Reason> {
        match self {
            Source::List(list, convention) => next_argument(convention, ty, *list, memory),
            Source::Arguments(rest) => {
                let suits = |given: Type| given == ty || given.is_int_or_ptr() && ty.is_int_or_ptr();
                let Argument { ty: given, bits, .. } =
                    *rest.next().filter(|it| suits(it.ty)).ok_or("the arguments do not match the format")?;
                Ok(Bits { value: bits.value & ty.mask(), open: (bits.open | !given.mask()) & ty.mask(), ..bits })
            }
        }
    }
}

/// All that stands between a `%` and its letter.
#[derive(Default)]
struct Field {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    length: Vec<u8>,
}

/// A converted value, before it is padded.
struct Converted {
    /// The sign or the `0x`, which zeros come after.
    prefix: &'static str,
    body: Vec<u8>,
    takes_zeros: bool,
}

pub fn format(mut pattern: &[u8], mut source: Source<'_>, memory: &mut Memory) -> Result<Vec<u8>, Reason> {
    let mut text = Vec::new();
    loop {
        text.extend(take_while(&mut pattern, |byte| byte != b'%'));
        if pattern.split_off_first().is_none() {
            return Ok(text);
        }
        let field = Field::read(&mut pattern, &mut source, memory)?;
        let letter = *pattern.split_off_first().ok_or("a format ends within a conversion")?;
        let Converted { prefix, body, takes_zeros } = field.convert(letter, &mut source, memory)?;
        let padding = field.width.saturating_sub(prefix.len() + body.len());
        let prefix = prefix.as_bytes().to_vec();
        let parts = if field.has(b'-') {
            [prefix, body, vec![b' '; padding]]
        } else if field.has(b'0') && takes_zeros {
            [prefix, vec![b'0'; padding], body]
        } else {
            [vec![b' '; padding], prefix, body]
        };
        text.extend(parts.concat());
    }
}

fn take_while<'a>(pattern: &mut &'a [u8], suits: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, rest) = pattern.split_at(pattern.iter().take_while(|&&byte| suits(byte)).count());
    *pattern = rest;
    taken
}

/// Digits, or a star and an argument.
fn read_count(pattern: &mut &[u8], source: &mut Source<'_>, memory: &mut Memory) -> Result<i32, Reason> {
    let count = if take_while(pattern, |byte| byte == b'*').is_empty() {
        let digits = take_while(pattern, |byte| byte.is_ascii_digit());
        digits.iter().fold(0_i32, |count, digit| count.saturating_mul(10).saturating_add((digit - b'0').into()))
    } else {
        source.next(Type::I32, memory)?.number()? as i32
    };
    if count.unsigned_abs() as usize > LONGEST_FIELD { Err(Reason::unsupported("so long a field")) } else { Ok(count) }
}

impl Field {
    fn read(pattern: &mut &[u8], source: &mut Source<'_>, memory: &mut Memory) -> Result<Field, Reason> {
        let mut field =
            Field { flags: take_while(pattern, |byte| b"-+ #0".contains(&byte)).to_vec(), ..Field::default() };
        let width = read_count(pattern, source, memory)?;
        field.width = width.unsigned_abs() as usize;
        if width < 0 {
            field.flags.push(b'-');
        }
        if !take_while(pattern, |byte| byte == b'.').is_empty() {
            field.precision = read_count(pattern, source, memory)?.try_into().ok();
        }
        field.length = take_while(pattern, |byte| b"hlLjzt".contains(&byte)).to_vec();
        Ok(field)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn convert(&self, letter: u8, source: &mut Source<'_>, memory: &mut Memory) -> Result<Converted, Reason> {
        let body = match letter {
            b'%' => vec![b'%'],
            b'c' if self.length.is_empty() => vec![source.next(Type::I32, memory)?.number()? as u8],
            b's' if self.length.is_empty() => {
                let start = source.next(Type::PTR, memory)?.pointer()?;
                memory.read_string(start, self.precision.map_or(u64::MAX, |limit| limit as u64))?
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                let (passed, ty) = match &self.length[..] {
                    b"" => (Type::I32, Type::I32),
                    b"h" => (Type::I32, Type::I16),
                    b"hh" => (Type::I32, Type::I8),
                    _ => (Type::I64, Type::I64),
                };
                return Ok(self.integer(letter, ty, u128::from(source.next(passed, memory)?.number()?) & ty.mask()));
            }
            b'e' | b'f' | b'g' if !self.has(b'#') => {
                let ty = if self.length == b"L" { Type::F80 } else { Type::F64 };
                let bits = source.next(ty, memory)?.known().ok_or(Reason::Unspecified)?;
                let number = float_to_f64(ty, bits);
                if !number.is_nan() && float_from_f64(ty, number) != bits {
                    return Err(Reason::unsupported("printing more digits than a 'double' has"));
                }
                let body = decimal(letter, number.abs(), self.precision.unwrap_or(6)).into_bytes();
                return Ok(Converted {
                    prefix: self.sign(number.is_sign_negative()),
                    body,
                    takes_zeros: number.is_finite(),
                });
            }
            _ => return Err(Reason::unsupported(format!("the format '%{}'", letter.escape_ascii()))),
        };
        Ok(Converted { prefix: "", body, takes_zeros: false })
    }

    fn integer(&self, letter: u8, ty: Type, bits: u128) -> Converted {
        let is_marked = self.has(b'#') && bits != 0;
        let (prefix, digits) = match letter {
            b'd' | b'i' => (self.sign(ty.signed(bits) < 0), ty.signed(bits).unsigned_abs().to_string()),
            b'o' => ("", format!("{}{bits:o}", if is_marked { "0" } else { "" })),
            b'x' => (if is_marked { "0x" } else { "" }, format!("{bits:x}")),
            b'X' => (if is_marked { "0X" } else { "" }, format!("{bits:X}")),
            _ => ("", bits.to_string()),
        };
        let digits = if bits == 0 { "" } else { &digits };
        let least = self.precision.unwrap_or(1);
        Converted { prefix, body: format!("{digits:0>least$}").into_bytes(), takes_zeros: self.precision.is_none() }
    }
}

/// A number without its sign, as `%e`, `%f` or `%g` has it.
fn decimal(letter: u8, number: f64, precision: usize) -> String {
    if !number.is_finite() {
        return if number.is_nan() { "nan" } else { "inf" }.into();
    }
    let scientific = |decimals: usize| {
        let text = format!("{number:.decimals$e}");
        let (digits, exponent) = text.split_once('e').expect("there is an exponent");
        (digits.to_owned(), exponent.parse::<i32>().expect("the exponent is a number"))
    };
    let trimmed = |digits: String| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits,
    };
    match letter {
        b'f' => format!("{number:.precision$}"),
        b'e' => {
            let (digits, exponent) = scientific(precision);
            format!("{digits}e{exponent:+03}")
        }
        _ => {
            let significant = precision.max(1) as i32;
            let (digits, exponent) = scientific(significant as usize - 1);
            if (-4..significant).contains(&exponent) {
                trimmed(format!("{number:.*}", (significant - 1 - exponent) as usize))
            } else {
                format!("{}e{exponent:+03}", trimmed(digits))
            }
        }
    }
}
