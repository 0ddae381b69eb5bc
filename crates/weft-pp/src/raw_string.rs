//! GNU C's raw string literals, `R"delimiter(text)delimiter"`. They are handed on as ordinary literals.

use memchr::{memchr, memmem};

use crate::token::TokenKind;

const LONGEST_DELIMITER: usize = 16;

/// Whether a word before a `"` makes the literal raw.
pub(crate) fn is_prefix(word: &[u8]) -> bool {
    matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R")
}

/// The delimiter after the quote that begins `text`, if a parenthesis follows it.
fn delimiter(text: &[u8]) -> Option<&[u8]> {
    let ends = |byte: &u8| !byte.is_ascii_graphic() || b"()\\".contains(byte);
    let length = text[1..].iter().take(LONGEST_DELIMITER + 1).position(ends)?;
    (text[1 + length] == b'(').then(|| &text[1..=length])
}

/// The kind and the length of the raw literal whose quote begins `text`. Unterminated, it takes all the text.
pub(crate) fn measure(text: &[u8]) -> Option<(TokenKind, usize)> {
    let close = [b")", delimiter(text)?, b"\""].concat();
    let found = memmem::find(&text[close.len()..], &close);
    Some(found.map_or((TokenKind::Other, text.len()), |at| (TokenKind::String, at + 2 * close.len())))
}

/// The ordinary literal that means the same, if this one is raw. Lines were joined before the bytes that `is_spliced`.
pub(crate) fn cook(spelling: &[u8], is_spliced: impl Fn(usize) -> bool) -> Option<Vec<u8>> {
    let quote = memchr(b'"', spelling).filter(|&quote| is_prefix(&spelling[..quote]))?;
    let fence = delimiter(&spelling[quote..])?.len() + 2;
    let mut cooked = [&spelling[..quote - 1], b"\""].concat();
    let end = spelling.len() - fence;
    for (at, &byte) in (quote + fence..).zip(&spelling[quote + fence..=end]) {
        if is_spliced(at) {
            cooked.extend(br"\\\n");
        }
        match byte {
            _ if at == end => cooked.push(b'"'),
            b'\n' => cooked.extend(br"\n"),
            b'"' | b'\\' => cooked.extend([b'\\', byte]),
            _ => cooked.push(byte),
        }
    }
    Some(cooked)
}
