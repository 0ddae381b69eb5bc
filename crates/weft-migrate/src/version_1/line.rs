//! A line of text as tokens, each of which can be respelled while all else stays as it was.

use std::ops::Range;

use weft_ir::ReadError;

pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// A name keeps its `%`, `$` or `@`. What a string holds never matters here, so each reads as `"`.
    pub tokens: Vec<&'a str>,
    text: &'a [u8],
    spans: Vec<Range<usize>>,
    replacements: Vec<Option<String>>,
}

pub fn split(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.split_inclusive(|&byte| byte == b'\n').zip(1..).map(|(text, number)| Line::new(text, number))
}

pub fn join(lines: &[Line<'_>]) -> Vec<u8> {
    let mut out = Vec::new();
    for line in lines {
        let mut written = 0;
        for (span, replacement) in line.spans.iter().zip(&line.replacements) {
            if let Some(replacement) = replacement {
                out.extend(&line.text[written..span.start]);
                out.extend(replacement.as_bytes());
                written = span.end;
            }
        }
        out.extend(&line.text[written..]);
    }
    out
}

fn token_length(rest: &[u8]) -> usize {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    match rest {
        [b'"', inside @ ..] => inside.iter().position(|&byte| byte == b'"').map_or(rest.len(), |length| length + 2),
        [b'-', b'>', ..] => 2,
        [first, name @ ..] if is_in_name(first) || b"%$@-".contains(first) => {
            1 + name.iter().take_while(|byte| is_in_name(byte)).count()
        }
        _ => 1,
    }
}

impl<'a> Line<'a> {
    fn new(text: &'a [u8], number: usize) -> Line<'a> {
        let mut tokens = Vec::new();
        let mut spans = Vec::new();
        let mut rest = text.trim_ascii_start();
        while rest.first().is_some_and(|&byte| byte != b';') {
            let start = text.len() - rest.len();
            let (token, after) = rest.split_at(token_length(rest));
            // A stray byte is left for the reader to refuse.
            tokens.push(if token[0] == b'"' { "\"" } else { str::from_utf8(token).unwrap_or("?") });
            spans.push(start..start + token.len());
            rest = after.trim_ascii_start();
        }
        Line { number, text, replacements: vec![None; tokens.len()], tokens, spans }
    }

    /// Empty past the last.
    pub fn token(&self, index: usize) -> &'a str {
        self.tokens.get(index).copied().unwrap_or("")
    }

    pub fn replace(&mut self, index: usize, with: impl Into<String>) {
        self.replacements[index] = Some(with.into());
    }

    /// Adds to the token, or to what has replaced it.
    pub fn append(&mut self, index: usize, more: &str) {
        let original = String::from_utf8_lossy(&self.text[self.spans[index].clone()]);
        self.replacements[index].get_or_insert_with(|| original.into()).push_str(more);
    }

    pub fn fault(&self, index: usize, message: &str) -> ReadError {
        let offset = self.spans.get(index).map_or(self.text.trim_ascii_end().len(), |span| span.start);
        ReadError { line: self.number, column: offset + 1, message: message.into() }
    }
}
