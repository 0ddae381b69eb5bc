//! Past text that needs no tokens: the rest of a line, a macro's body, or a false group.
//!
//! Only comments and literals can hide a newline or a `#`, so the scans go a chunk at a time to the next byte that may
//! open one.

use crate::chunk::{self, Chunk, Matches};
use crate::lexer::{Lexer, quoted};
use crate::token::TokenKind;

/// The bytes that may open a comment or a literal.
#[inline(always)]
fn openers(chunk: Chunk) -> Matches {
    chunk.equal_to(b'/') | chunk.equal_to(b'"') | chunk.equal_to(b'\'')
}

/// The first bytes of `#` and of its digraph `%:`.
#[inline(always)]
fn hashes(chunk: Chunk) -> Matches {
    chunk.equal_to(b'#') | chunk.equal_to(b'%')
}

impl Lexer {
    /// Moves to the newline that ends this directive.
    #[inline(always)]
    pub fn skip_line(&mut self, text: &[u8]) {
        if text[self.at] != b'\n' {
            self.skip_to_newline(text);
        }
    }

    #[inline(never)]
    fn skip_to_newline(&mut self, text: &[u8]) {
        let mut at = self.at;
        loop {
            at = chunk::find(text, at, |chunk| chunk.equal_to(b'\n') | openers(chunk));
            at = match text[at] {
                b'\n' => break,
                b'/' => self.comment_end(text, at).unwrap_or(at + 1),
                _ => self.literal_end(text, at, true),
            };
        }
        self.at = at;
    }

    /// As [`Self::skip_line`], but gives up at a `#`, at a literal, and at whatever may be Unicode in a name.
    pub fn skip_plain_line(&mut self, text: &[u8]) -> bool {
        let stops = |chunk: Chunk| {
            chunk.equal_to(b'\n') | openers(chunk) | hashes(chunk) | chunk.equal_to(b'\\') | chunk.non_ascii()
        };
        loop {
            self.at = chunk::find(text, self.at, stops);
            match text[self.at] {
                b'\n' => return true,
                b'/' => self.at = self.comment_end(text, self.at).unwrap_or(self.at + 1),
                _ => return false,
            }
        }
    }

    /// From within a directive, moves past the `#` of the next one, or else to the end of the buffer.
    pub fn skip_to_directive(&mut self, text: &[u8]) -> bool {
        let mut at = self.at;
        // The end of the latest comment before which its line holds no token.
        let mut leading_comment_end = None;
        loop {
            at = chunk::find(text, at, |chunk| hashes(chunk) | openers(chunk) | chunk.equal_to(0));
            match text[at] {
                b'#' | b'%' => {
                    if starts_line(&text[..at], leading_comment_end)
                        && let (TokenKind::Hash, length) = self.punctuator(&text[at..])
                    {
                        self.at = at + length;
                        return true;
                    }
                    at += 1;
                }
                b'/' => {
                    let comment_end = self.comment_end(text, at);
                    if comment_end.is_some() && starts_line(&text[..at], leading_comment_end) {
                        leading_comment_end = comment_end;
                    }
                    at = comment_end.unwrap_or(at + 1);
                }
                0 if at < self.end => at += 1,
                0 => {
                    self.at = self.end;
                    return false;
                }
                _ => at = self.literal_end(text, at, false),
            }
        }
    }

    /// Where to go on after the quote at `open`. Outside directives, a raw string may hold newlines.
    fn literal_end(&self, text: &[u8], open: usize, is_directive: bool) -> usize {
        match text[open] {
            b'\'' if self.rules.c23 && ends_in_number(&text[..open]) => open + 1,
            b'"' if text[..open].ends_with(b"R")
                && let Some((_, end)) = self.raw_literal(text, open, is_directive) =>
            {
                end
            }
            _ => quoted(text, open).1,
        }
    }
}

/// Whether a token after this text is the first of its line.
#[inline(always)]
fn starts_line(text: &[u8], leading_comment_end: Option<usize>) -> bool {
    let last = text.iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c | 0));
    last.is_some_and(|last| text[last] == b'\n' || Some(last + 1) == leading_comment_end)
}

/// Whether a `'` after this text is a digit separator.
fn ends_in_number(text: &[u8]) -> bool {
    // `u8` is the only prefix of a character constant that ends in a digit.
    text.last().is_some_and(u8::is_ascii_hexdigit) && !text.ends_with(b"u8")
}
