//! A file as people save it, made into what the lexer expects: translation phases one and two.
//!
//! The byte-order mark goes, every line ends in `\n`, trigraphs are replaced and continued lines are joined. Doing
//! this ahead, in place and at the speed of `memchr`, spares the lexer a test on every character.

use memchr::{memchr, memchr2, memchr3};

/// Cleans `text[start..]` and returns the offsets at which a line was joined to the one before. Those of the
/// replaced trigraphs are added to `replaced`.
pub(crate) fn clean(text: &mut Vec<u8>, start: usize, trigraphs: bool, replaced: &mut Vec<u32>) -> Vec<u32> {
    let mut splices = Vec::new();
    let mut write = start;
    let mut read = if text[start..].starts_with(b"\xef\xbb\xbf") { start + 3 } else { start };
    loop {
        let rest = &text[read..];
        let special = if trigraphs { memchr3(b'\\', b'\r', b'?', rest) } else { memchr2(b'\\', b'\r', rest) };
        let plain = special.unwrap_or(rest.len());
        if read != write {
            text.copy_within(read..read + plain, write);
        }
        read += plain;
        write += plain;
        let (byte, length) = match text[read..] {
            [] => break,
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\r', ..] => (b'\n', 1),
            [b'?', b'?', last, ..] => trigraph(last).map_or((b'?', 1), |byte| (byte, 3)),
            [byte, ..] => (byte, 1),
        };
        read += length;
        if byte == b'\\'
            && let Some(length) = blank_rest_of_line(&text[read..])
        {
            read += length;
            splices.push(write as u32);
        } else {
            if length == 3 {
                replaced.push(write as u32);
            }
            text[write] = byte;
            write += 1;
        }
    }
    text.truncate(write);
    splices
}

/// The length up to and including the line's end, if only blanks come before it.
fn blank_rest_of_line(text: &[u8]) -> Option<usize> {
    let blanks = text.iter().position(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c))?;
    match text[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 2),
        [b'\r' | b'\n', ..] => Some(blanks + 1),
        _ => None,
    }
}

pub(crate) fn trigraph(last: u8) -> Option<u8> {
    memchr(last, b"=(/)'<!>-").map(|index| b"#[\\]^{|}~"[index])
}

/// The name of the file's encoding, if it is one whose characters are wider than a byte.
pub(crate) fn wide_encoding(text: &[u8]) -> Option<&'static str> {
    match text {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
            Some("UTF-16")
        }
        _ => None,
    }
}
