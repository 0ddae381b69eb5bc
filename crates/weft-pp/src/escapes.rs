//! The little that the preprocessor needs to know of escapes in literals.

/// A string literal for these bytes, in which no control character stands raw.
pub(crate) fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            ..b' ' | 0x7f => literal.extend(format!("\\{byte:03o}").bytes()),
            _ => literal.push(byte),
        }
    }
    literal.push(b'"');
    literal
}

/// The prefix of a character constant or a string literal, and the text between its quotes.
pub(crate) fn split_literal(literal: &[u8]) -> (&[u8], &[u8]) {
    let open = literal.iter().position(|byte| matches!(byte, b'"' | b'\'')).expect("a literal has quotes");
    (&literal[..open], &literal[open + 1..literal.len() - 1])
}

/// The bytes that a string literal stands for.
pub(crate) fn unquote(literal: &[u8]) -> Vec<u8> {
    code_units(split_literal(literal).1, false).into_iter().map(|unit| unit as u8).collect()
}

/// The values of the characters between a literal's quotes: code points if `wide`, and otherwise UTF-8.
pub(crate) fn code_units(mut text: &[u8], wide: bool) -> Vec<u32> {
    let mut units = Vec::new();
    while let [first, rest @ ..] = text {
        let (value, length) = match (first, rest) {
            (b'\\', [b'0'..=b'7', ..]) => number(text, 1, 8, 3),
            (b'\\', [b'x', ..]) => number(text, 2, 16, usize::MAX),
            (b'\\', [b'u', ..]) => number(text, 2, 16, 4),
            (b'\\', [b'U', ..]) => number(text, 2, 16, 8),
            (b'\\', &[letter, ..]) => {
                let known = memchr::memchr(letter, b"abeEfnrtv").map(|index| b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b"[index]);
                (known.unwrap_or(letter).into(), 2)
            }
            _ if wide && let Some(character) = crate::unicode::first_char(text) => {
                (character.into(), character.len_utf8())
            }
            _ => ((*first).into(), 1),
        };
        match char::from_u32(value) {
            Some(character) if !wide && matches!(text, [b'\\', b'u' | b'U', ..]) => {
                units.extend(character.to_string().bytes().map(u32::from));
            }
            _ => units.push(value),
        }
        text = &text[length..];
    }
    units
}

/// The value of up to `most` digits from `start` on, and where they end.
fn number(text: &[u8], start: usize, radix: u32, most: usize) -> (u32, usize) {
    let digits = text[start..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    digits.fold((0, start), |(value, end), digit| (value.wrapping_mul(radix).wrapping_add(digit), end + 1))
}
