//! Where in the source one byte of a string literal is written.

use weft_base::Loc;

use crate::source_map::SourceMap;

/// The characters in the source, and the bytes that they stand for.
struct Unit {
    written: usize,
    bytes: usize,
}

impl SourceMap {
    /// The place of the byte at `offset` in the narrow literal at `token`. For a literal that no file spells out, such
    /// as one that `#` made, it is the token's own.
    pub fn inside_literal(&self, token: Loc, offset: usize) -> Loc {
        let Some((_, start)) = self.locate(self.written_at(token)) else { return token };
        let text = &self.text[start..];
        let mut written = match text {
            [b'"', ..] => 1,
            [b'u', b'8', b'"', ..] => 3,
            _ => return token,
        };

        let mut bytes = 0;
        while let Some(unit) = first_unit(&text[written..]) {
            bytes += unit.bytes;
            if bytes > offset {
                return Loc(token.0 + written as u32);
            }
            written += unit.written;
        }
        token
    }
}

/// None at the end of the literal.
fn first_unit(text: &[u8]) -> Option<Unit> {
    let digits = |from: usize, radix: u32, most: usize| {
        text[from..].iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count()
    };
    let written = match text {
        [] | [b'"' | b'\n', ..] => return None,
        [b'\\', b'0'..=b'7', ..] => 1 + digits(1, 8, 3),
        [b'\\', b'x', ..] => 2 + digits(2, 16, usize::MAX),
        [b'\\', letter @ (b'u' | b'U'), ..] => {
            let written = 2 + digits(2, 16, if *letter == b'u' { 4 } else { 8 });
            let code = u32::from_str_radix(str::from_utf8(&text[2..written]).ok()?, 16).ok()?;
            return Some(Unit { written, bytes: char::from_u32(code)?.len_utf8() });
        }
        [b'\\', _, ..] => 2,
        _ => 1,
    };
    Some(Unit { written, bytes: 1 })
}
