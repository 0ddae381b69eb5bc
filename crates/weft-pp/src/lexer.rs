//! From cleaned text to preprocessing tokens, and past text that needs none.
//!
//! Every buffer ends in a newline and a NUL, so the loops here test for the end only when they meet a NUL.

use std::ops::Range;

use memchr::memchr;
use weft_base::Loc;

use crate::names::Interner;
use crate::options::{Input, Options, Standard};
use crate::raw_string;
use crate::token::{Token, TokenKind, flag};
use crate::unicode::{first_char, identifier_char};

/// Letters, digits and `_`.
const WORD: u8 = 1;
/// White space within a line.
const BLANK: u8 = 2;
/// Where a scan for the end of the line must stop and look.
const NOTABLE: u8 = 4;
/// May continue an identifier, on the slow path.
const RARE_WORD: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b' ' | b'\t' | 0x0b | 0x0c => BLANK,
            b'\n' | b'/' | b'"' | b'\'' => NOTABLE,
            b'$' | b'\\' | 0x80.. => RARE_WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

#[inline(always)]
fn skip_class(text: &[u8], mut at: usize, class: u8) -> usize {
    while is(text[at], class) {
        at += 1;
    }
    at
}

/// As [`skip_class`], or without `member` past all that is not in the class. It pays for runs of more than a few bytes,
/// since the bounds are checked once for each stretch.
#[inline(always)]
fn skip_run(text: &[u8], mut at: usize, class: u8, member: bool) -> usize {
    while let Some(stretch) = text[at..].first_chunk::<16>() {
        match stretch.iter().position(|&byte| is(byte, class) != member) {
            Some(length) => return at + length,
            None => at += stretch.len(),
        }
    }
    while is(text[at], class) == member {
        at += 1;
    }
    at
}

fn line_end(text: &[u8], at: usize) -> usize {
    at + memchr(b'\n', &text[at..]).expect("every buffer ends in a newline")
}

/// How the dialect bears on tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    strict_c89: bool,
    unicode_prefixes: bool,
    raw_strings: bool,
    c23: bool,
    dollars: bool,
}

impl Rules {
    pub fn new(options: &Options) -> Rules {
        let standard = options.dialect.standard;
        let assembly = options.input == Input::Assembly;
        Rules {
            strict_c89: standard < Standard::C99 && !options.dialect.gnu && !assembly,
            unicode_prefixes: standard >= Standard::C11 || (standard == Standard::C99 && options.dialect.gnu),
            raw_strings: standard >= Standard::C99 && options.dialect.gnu && !assembly,
            c23: standard >= Standard::C23 && !assembly,
            dollars: !assembly,
        }
    }
}

/// A place in a buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexer {
    pub at: usize,
    /// The offset of the buffer's closing newline.
    pub end: usize,
    /// Added to an offset, gives its location.
    pub loc_shift: u32,
    /// A newline gives an `End` token, and is not passed.
    pub in_directive: bool,
    /// Each comment outside directives is given as an `Other` token.
    pub keep_comments: bool,
    /// For the next token.
    pub flags: u16,
    /// Where a comment starts that never ends.
    pub open_comment: Option<Loc>,
    /// The first `//` comment, in a dialect that has none.
    pub forbidden_comment: Option<Loc>,
    rules: Rules,
}

impl Lexer {
    pub fn new(range: Range<usize>, rules: Rules) -> Lexer {
        Lexer {
            at: range.start,
            end: range.end,
            loc_shift: 0,
            in_directive: false,
            keep_comments: false,
            flags: flag::LINE_START,
            open_comment: None,
            forbidden_comment: None,
            rules,
        }
    }

    /// A lexer for the rest of one line, whose offset `at` has the location `loc`.
    pub fn for_line(range: Range<usize>, loc: Loc, rules: Rules) -> Lexer {
        let loc_shift = loc.0.wrapping_sub(range.start as u32);
        Lexer { loc_shift, in_directive: true, flags: 0, ..Lexer::new(range, rules) }
    }

    #[inline(always)]
    pub fn loc(&self, offset: usize) -> Loc {
        Loc((offset as u32).wrapping_add(self.loc_shift))
    }

    #[inline(never)]
    pub fn next(&mut self, text: &[u8], names: &mut Interner) -> Token {
        let start = self.skip_space(text);
        let flags = std::mem::take(&mut self.flags);
        let loc = self.loc(start);
        let (kind, end) = match text[start] {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let end = skip_run(text, start + 1, WORD, true);
                if is(text[end], RARE_WORD) || matches!(text[end], b'"' | b'\'') {
                    return self.rare_word(text, names, start, flags);
                }
                self.at = end;
                return Token {
                    kind: TokenKind::Ident,
                    flags,
                    loc,
                    data: names.intern_utf8(&text[start..end]).0,
                    len: 0,
                };
            }
            b'0'..=b'9' => (TokenKind::Number, self.number_end(text, start)),
            b'.' if text[start + 1].is_ascii_digit() => (TokenKind::Number, self.number_end(text, start)),
            b'"' | b'\'' => quoted(text, start),
            b'\n' => (TokenKind::End, start),
            0 => return Token { loc: self.loc(self.end), ..Token::EOF },
            b'$' | b'\\' | 0x80.. => return self.rare_word(text, names, start, flags),
            b'/' if self.keep_comments && matches!(text[start + 1], b'*' | b'/') => {
                self.flags = flags & flag::LINE_START;
                (TokenKind::Other, self.comment_end(text, start).unwrap_or(start + 1))
            }
            _ => {
                let (kind, length) = self.punctuator(&text[start..]);
                (kind, start + length)
            }
        };
        self.at = end;
        Token { kind, flags, loc, data: start as u32, len: (end - start) as u32 }
    }

    /// Moves to the next token, the end of a directive or the end of the buffer, and gives its offset.
    #[inline(always)]
    pub fn skip_space(&mut self, text: &[u8]) -> usize {
        let mut at = self.at;
        loop {
            match text[at] {
                b' ' | b'\t' | 0x0b | 0x0c => {
                    at = skip_class(text, at + 1, BLANK);
                    self.flags |= flag::SPACE;
                }
                b'\n' if !self.in_directive => {
                    at = skip_class(text, at + 1, BLANK);
                    self.flags = flag::LINE_START | flag::SPACE;
                }
                b'/' if (!self.keep_comments || self.in_directive)
                    && let Some(end) = self.comment_end(text, at) =>
                {
                    at = end;
                    self.flags |= flag::SPACE;
                }
                0 if at < self.end => {
                    at += 1;
                    self.flags |= flag::SPACE;
                }
                _ => break,
            }
        }
        self.at = at;
        at
    }

    /// Where the comment ends, if the `/` at `start` opens one.
    #[inline]
    fn comment_end(&mut self, text: &[u8], start: usize) -> Option<usize> {
        match text[start + 1] {
            b'*' => Some(self.block_comment_end(text, start)),
            b'/' if !self.rules.strict_c89 => Some(line_end(text, start)),
            b'/' if text[start + 2] != b'*' => {
                if !self.in_directive && self.forbidden_comment.is_none() {
                    self.forbidden_comment = Some(self.loc(start));
                }
                Some(line_end(text, start))
            }
            _ => None,
        }
    }

    fn block_comment_end(&mut self, text: &[u8], start: usize) -> usize {
        let mut at = start + 3;
        while let Some(slash) = text.get(at..self.end).and_then(|rest| memchr(b'/', rest)) {
            at += slash + 1;
            if text[at - 2] == b'*' {
                return at;
            }
        }
        self.open_comment = Some(self.loc(start));
        self.end
    }

    #[inline]
    fn number_end(&self, text: &[u8], start: usize) -> usize {
        let mut at = start + 1;
        loop {
            at = skip_class(text, at, WORD);
            at += match text[at] {
                b'.' => 1,
                b'+' | b'-' if matches!(text[at - 1], b'e' | b'E') => 1,
                b'+' | b'-' if matches!(text[at - 1], b'p' | b'P') && !self.rules.strict_c89 => 1,
                b'\'' if self.rules.c23 && is(text[at + 1], WORD) => 2,
                byte if is(byte, RARE_WORD)
                    && let Some((_, length)) = self.rare_word_char(&text[at..]) =>
                {
                    length
                }
                _ => return at,
            };
        }
    }

    fn rare_word_char(&self, text: &[u8]) -> Option<(char, usize)> {
        if text[0] == b'$' { self.rules.dollars.then_some(('$', 1)) } else { identifier_char(text) }
    }

    /// A literal with a prefix, an identifier with more than letters and digits, or a stray character.
    #[inline(never)]
    fn rare_word(&mut self, text: &[u8], names: &mut Interner, start: usize, flags: u16) -> Token {
        let mut word = String::new();
        let mut at = start;
        loop {
            let plain = is(text[at], WORD).then(|| (char::from(text[at]), 1));
            let Some((character, length)) = plain.or_else(|| self.rare_word_char(&text[at..])) else { break };
            word.push(character);
            at += length;
        }
        let is_prefix = match (word.as_str(), text[at]) {
            ("L", b'"' | b'\'') => true,
            ("u" | "U", b'"' | b'\'') | ("u8", b'"') => self.rules.unicode_prefixes,
            ("u8", b'\'') => self.rules.c23,
            _ => false,
        };
        let loc = self.loc(start);
        let (kind, end) = if is_prefix {
            quoted(text, at)
        } else if let Some(literal) = self.raw_literal(text, at, self.in_directive) {
            literal
        } else if word.is_empty() {
            (TokenKind::Other, start + first_char(&text[start..]).map_or(1, char::len_utf8))
        } else {
            self.at = at;
            return Token { kind: TokenKind::Ident, flags, loc, data: names.intern(&word).0, len: 0 };
        };
        self.at = end;
        Token { kind, flags, loc, data: start as u32, len: (end - start) as u32 }
    }

    /// The kind and the end of the raw string whose opening quote is at `open`, if there is one.
    #[cold]
    fn raw_literal(&self, text: &[u8], open: usize, within_line: bool) -> Option<(TokenKind, usize)> {
        let word = text[..open].iter().rev().take(4).take_while(|&&byte| is(byte, WORD | RARE_WORD)).count();
        if !self.rules.raw_strings || text[open] != b'"' || !raw_string::is_prefix(&text[open - word..open]) {
            return None;
        }
        let limit = if within_line { line_end(text, open) } else { self.end };
        raw_string::measure(&text[open..limit]).map(|(kind, length)| (kind, open + length))
    }

    #[inline(always)]
    fn punctuator(&self, text: &[u8]) -> (TokenKind, usize) {
        use TokenKind::*;
        let digraphs = !self.rules.strict_c89;
        match (text[0], text[1]) {
            (b'(', _) => (LParen, 1),
            (b')', _) => (RParen, 1),
            (b',', _) => (Comma, 1),
            (b';', _) => (Semi, 1),
            (b'[', _) => (LBracket, 1),
            (b']', _) => (RBracket, 1),
            (b'{', _) => (LBrace, 1),
            (b'}', _) => (RBrace, 1),
            (b'?', _) => (Question, 1),
            (b'~', _) => (Tilde, 1),
            (b'.', b'.') if text[2] == b'.' => (Ellipsis, 3),
            (b'.', _) => (Dot, 1),
            (b'-', b'>') => (Arrow, 2),
            (b'-', b'-') => (MinusMinus, 2),
            (b'-', b'=') => (MinusEq, 2),
            (b'-', _) => (Minus, 1),
            (b'+', b'+') => (PlusPlus, 2),
            (b'+', b'=') => (PlusEq, 2),
            (b'+', _) => (Plus, 1),
            (b'*', b'=') => (StarEq, 2),
            (b'*', _) => (Star, 1),
            (b'/', b'=') => (SlashEq, 2),
            (b'/', _) => (Slash, 1),
            (b'&', b'&') => (AmpAmp, 2),
            (b'&', b'=') => (AmpEq, 2),
            (b'&', _) => (Amp, 1),
            (b'|', b'|') => (PipePipe, 2),
            (b'|', b'=') => (PipeEq, 2),
            (b'|', _) => (Pipe, 1),
            (b'^', b'=') => (CaretEq, 2),
            (b'^', _) => (Caret, 1),
            (b'=', b'=') => (EqEq, 2),
            (b'=', _) => (Eq, 1),
            (b'!', b'=') => (Ne, 2),
            (b'!', _) => (Bang, 1),
            (b'<', b'<') if text[2] == b'=' => (ShlEq, 3),
            (b'<', b'<') => (Shl, 2),
            (b'<', b'=') => (Le, 2),
            (b'<', b':') if digraphs => (LBracket, 2),
            (b'<', b'%') if digraphs => (LBrace, 2),
            (b'<', _) => (Lt, 1),
            (b'>', b'>') if text[2] == b'=' => (ShrEq, 3),
            (b'>', b'>') => (Shr, 2),
            (b'>', b'=') => (Ge, 2),
            (b'>', _) => (Gt, 1),
            (b':', b'>') if digraphs => (RBracket, 2),
            (b':', b':') if self.rules.c23 => (ColonColon, 2),
            (b':', _) => (Colon, 1),
            (b'%', b'=') => (PercentEq, 2),
            (b'%', b'>') if digraphs => (RBrace, 2),
            (b'%', b':') if digraphs && text[2..].starts_with(b"%:") => (HashHash, 4),
            (b'%', b':') if digraphs => (Hash, 2),
            (b'%', _) => (Percent, 1),
            (b'#', b'#') => (HashHash, 2),
            (b'#', _) => (Hash, 1),
            _ => (Other, 1),
        }
    }

    /// The ASCII word that comes next in a directive, without interning it; empty if something else does.
    #[inline]
    pub fn word(&mut self, text: &[u8]) -> Range<usize> {
        let start = self.skip_space(text);
        if !text[start].is_ascii_digit() {
            self.at = skip_run(text, start, WORD, true);
        }
        start..self.at
    }

    /// The text between `<` and `>` or between quotes, where neither escapes nor comments exist, and whether it was
    /// the former.
    pub fn header_name(&mut self, text: &[u8]) -> Option<(Range<usize>, bool)> {
        let open = self.skip_space(text);
        let close = match text[open] {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let end = open + 1 + memchr::memchr2(close, b'\n', &text[open + 1..])?;
        (text[end] == close).then(|| {
            self.at = end + 1;
            (open + 1..end, close == b'>')
        })
    }

    /// Moves to the newline that ends this line, making no tokens.
    #[inline]
    pub fn skip_line(&mut self, text: &[u8]) {
        self.skip_to_newline(text, true);
    }

    /// Outside directives, the newlines in a raw string do not count.
    #[inline]
    fn skip_to_newline(&mut self, text: &[u8], is_directive: bool) {
        let mut at = self.at;
        loop {
            at = skip_run(text, at, NOTABLE, false);
            at = match text[at] {
                b'\n' => break,
                b'/' => self.comment_end(text, at).unwrap_or(at + 1),
                b'\'' if self.rules.c23 && ends_in_number(&text[..at]) => at + 1,
                b'"' if text[..at].ends_with(b"R")
                    && let Some((_, end)) = self.raw_literal(text, at, is_directive) =>
                {
                    end
                }
                _ => quoted(text, at).1,
            };
        }
        self.at = at;
    }

    /// From within a directive, moves past the `#` of the next one, or else to the end of the buffer.
    pub fn skip_to_directive(&mut self, text: &[u8]) -> bool {
        loop {
            self.skip_to_newline(text, false);
            if self.at >= self.end {
                return false;
            }
            self.at += 1;
            let first = self.skip_space(text);
            if matches!(text[first], b'#' | b'%')
                && let (TokenKind::Hash, length) = self.punctuator(&text[first..])
            {
                self.at = first + length;
                return true;
            }
        }
    }
}

/// Whether a `'` after this text is a digit separator.
fn ends_in_number(text: &[u8]) -> bool {
    // `u8` is the only prefix of a character constant that ends in a digit.
    text.last().is_some_and(u8::is_ascii_hexdigit) && !text.ends_with(b"u8")
}

/// The kind and the end of the literal whose opening quote is at `open`. Unterminated, it takes the whole line.
#[inline]
fn quoted(text: &[u8], open: usize) -> (TokenKind, usize) {
    let quote = text[open];
    let mut at = open + 1;
    loop {
        match text[at] {
            b'\n' => return (TokenKind::Other, at),
            b'\\' if text[at + 1] != b'\n' => at += 2,
            byte if byte == quote => return (if quote == b'"' { TokenKind::String } else { TokenKind::Char }, at + 1),
            _ => at += 1,
        }
    }
}
