//! Character constants and string literals: prefixes, escapes and encodings.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

pub enum Problem {
    Error(String),
    Warning(String),
}

/// The encoding that a literal's prefix names, and the text between its quotes.
pub fn split(spelling: &[u8]) -> (Encoding, &[u8]) {
    let (encoding, prefix) = match spelling {
        [b'u', b'8', ..] => (Encoding::Utf8, 2),
        [b'u', ..] => (Encoding::Utf16, 1),
        [b'U', ..] => (Encoding::Utf32, 1),
        [b'L', ..] => (Encoding::Wide, 1),
        _ => (Encoding::Plain, 0),
    };
    (encoding, &spelling[prefix + 1..spelling.len() - 1])
}

/// Appends what `text` means to `out`, as little-endian characters of `unit` bytes.
pub fn decode(mut text: &[u8], unit: usize, out: &mut Vec<u8>, problems: &mut Vec<Problem>) {
    while !text.is_empty() {
        let (plain, rest) = text.split_at(text.iter().position(|&byte| byte == b'\\').unwrap_or(text.len()));
        if unit == 1 {
            out.extend_from_slice(plain);
        } else if let Ok(plain) = str::from_utf8(plain) {
            for character in plain.chars() {
                encode(character, unit, out);
            }
        } else {
            problems.push(Problem::Error("a wide literal holds bytes that are not UTF-8".into()));
        }
        text = match rest {
            [_, escaped @ ..] if !escaped.is_empty() => escape(escaped, unit, out, problems),
            _ => &[],
        };
    }
}

fn encode(character: char, unit: usize, out: &mut Vec<u8>) {
    match unit {
        1 => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        2 => out.extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|half| half.to_le_bytes())),
        _ => out.extend(u32::from(character).to_le_bytes()),
    }
}

struct Digits {
    value: u32,
    has_lost_bits: bool,
    count: usize,
}

/// Reads up to `most` digits.
fn digits(text: &[u8], radix: u32, most: usize) -> Digits {
    let mut read = Digits { value: 0, has_lost_bits: false, count: 0 };
    for digit in text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix)) {
        let (shifted, overflowed) = read.value.overflowing_mul(radix);
        read.value = shifted | digit;
        read.has_lost_bits |= overflowed;
        read.count += 1;
    }
    read
}

/// Decodes the escape whose backslash came just before `text`, and returns what follows it.
fn escape<'a>(text: &'a [u8], unit: usize, out: &mut Vec<u8>, problems: &mut Vec<Problem>) -> &'a [u8] {
    let (value, length) = match text[0] {
        b'0'..=b'7' => {
            let read = digits(text, 8, 3);
            check_range(&read, "octal", unit, problems);
            (read.value, read.count)
        }
        b'x' => {
            let read = digits(&text[1..], 16, usize::MAX);
            if read.count == 0 {
                problems.push(Problem::Error("\\x used with no following hex digits".into()));
            }
            check_range(&read, "hex", unit, problems);
            (read.value, 1 + read.count)
        }
        b'u' | b'U' => return universal_character(text, unit, out, problems),
        b'a' => (7, 1),
        b'b' => (8, 1),
        b't' => (9, 1),
        b'n' => (10, 1),
        b'v' => (11, 1),
        b'f' => (12, 1),
        b'r' => (13, 1),
        b'e' | b'E' => (27, 1),
        same @ (b'\\' | b'\'' | b'"' | b'?' | b'(' | b'{' | b'[' | b'%') => (same.into(), 1),
        other => {
            problems.push(Problem::Warning(format!("unknown escape sequence: '\\{}'", other.escape_ascii())));
            return text;
        }
    };
    out.extend_from_slice(&value.to_le_bytes()[..unit]);
    &text[length..]
}

fn check_range(read: &Digits, base: &str, unit: usize, problems: &mut Vec<Problem>) {
    if read.has_lost_bits || u64::from(read.value) >> (8 * unit) != 0 {
        problems.push(Problem::Warning(format!("{base} escape sequence out of range")));
    }
}

/// Like [`escape`], for `\u` and `\U`.
fn universal_character<'a>(text: &'a [u8], unit: usize, out: &mut Vec<u8>, problems: &mut Vec<Problem>) -> &'a [u8] {
    let wanted = if text[0] == b'u' { 4 } else { 8 };
    let read = digits(&text[1..], 16, wanted);
    let (written, rest) = text.split_at(1 + read.count);
    let written = String::from_utf8_lossy(written);

    let is_allowed = |&character: &char| character >= '\u{a0}' || "$@`".contains(character);
    if read.count < wanted {
        problems.push(Problem::Error(format!("incomplete universal character name \\{written}")));
    } else if let Some(character) = char::from_u32(read.value).filter(is_allowed) {
        encode(character, unit, out);
    } else {
        problems.push(Problem::Error(format!("\\{written} is not a valid universal character")));
    }
    rest
}
