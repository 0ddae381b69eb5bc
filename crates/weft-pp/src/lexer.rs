//! From cleaned text to preprocessing tokens.
//!
//! Every buffer ends in a newline and a NUL, so the loops here test for the end only when they meet a NUL.
//! [`Lexer::next_any`] defines the tokens. [`Lexer::next_common`] is a short way to the same result for most of them.

use std::ops::Range;

use memchr::memchr;
use weft_base::Loc;

use crate::chunk::{self, Chunk};
use crate::names::Interner;
use crate::options::{Input, Options, Standard};
use crate::raw_string;
use crate::token::{Token, TokenKind, flag};
use crate::unicode::{first_char, identifier_char};

/// Letters, digits and `_`.
const WORD: u8 = 1;
/// White space within a line.
const BLANK: u8 = 2;
/// May continue a number, or make a word the prefix of a literal.
const QUOTE: u8 = 4;
/// May continue an identifier, on the slow path.
const RARE_WORD: u8 = 8;
/// Continues a number after the letter of an exponent.
const SIGN: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b' ' | b'\t' | 0x0b | 0x0c => BLANK,
            b'"' | b'\'' => QUOTE,
            b'+' | b'-' => SIGN,
            b'$' | b'\\' | 0x80.. => RARE_WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// What a byte between tokens starts.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Start {
    /// A punctuator that is whole, whatever follows.
    Separator(TokenKind),
    Word,
    Number,
    Operator,
    Blanks,
    Newline,
    /// A comment, a literal or something rare.
    Uncommon,
}

static STARTS: [Start; 256] = {
    let mut starts = [Start::Uncommon; 256];
    let mut byte = 0;
    while byte < 256 {
        starts[byte] = match byte as u8 {
            b'(' => Start::Separator(TokenKind::LParen),
            b')' => Start::Separator(TokenKind::RParen),
            b'[' => Start::Separator(TokenKind::LBracket),
            b']' => Start::Separator(TokenKind::RBracket),
            b'{' => Start::Separator(TokenKind::LBrace),
            b'}' => Start::Separator(TokenKind::RBrace),
            b',' => Start::Separator(TokenKind::Comma),
            b';' => Start::Separator(TokenKind::Semi),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Start::Word,
            b'0'..=b'9' => Start::Number,
            b'*' | b'+' | b'-' | b'&' | b'|' | b'^' | b'~' | b'!' => Start::Operator,
            b'=' | b'<' | b'>' | b'?' | b':' | b'.' | b'#' => Start::Operator,
            b' ' | b'\t' => Start::Blanks,
            b'\n' => Start::Newline,
            _ => Start::Uncommon,
        };
        byte += 1;
    }
    starts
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

fn line_end(text: &[u8], at: usize) -> usize {
    at + memchr(b'\n', &text[at..]).expect("every buffer ends in a newline")
}

/// How the dialect bears on tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    strict_c89: bool,
    unicode_prefixes: bool,
    raw_strings: bool,
    pub c23: bool,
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
    pub rules: Rules,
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
        match self.next_common(text, names) {
            Some(token) => token,
            None => self.next_any(text, names),
        }
    }

    /// The next token, if it is a short name that has been met before, a short number, an ordinary punctuator or the
    /// end of a directive. Otherwise nothing is read. It calls no function, so its caller saves few registers.
    #[inline(always)]
    pub fn next_common(&mut self, text: &[u8], names: &Interner) -> Option<Token> {
        let mut start = self.at;
        let mut flags = self.flags;
        if *text.get(start)? == b' ' {
            start += 1;
            flags |= flag::SPACE;
        }

        let (kind, length) = loop {
            let ahead = chunk::window(text, start)?;
            match STARTS[ahead[0] as usize] {
                Start::Separator(kind) => break (kind, 1),
                Start::Word => {
                    let chunk = Chunk::new(ahead);
                    let length = chunk.word_bytes().leading();
                    if is(*ahead.get(length)?, RARE_WORD | QUOTE) {
                        return None;
                    }
                    let name = names.find_short(chunk, length)?;
                    self.at = start + length;
                    self.flags = 0;
                    return Some(Token { kind: TokenKind::Ident, flags, loc: self.loc(start), data: name.0, len: 0 });
                }
                Start::Number => {
                    let chunk = Chunk::new(ahead);
                    let length = (chunk.word_bytes() | chunk.equal_to(b'.')).leading();
                    if is(*ahead.get(length)?, RARE_WORD | QUOTE | SIGN) {
                        return None;
                    }
                    break (TokenKind::Number, length);
                }
                Start::Operator if ahead[0] == b'.' && ahead[1].is_ascii_digit() => return None,
                Start::Operator => break self.punctuator(ahead),
                Start::Blanks => {
                    start += Chunk::new(ahead).blanks().leading();
                    flags |= flag::SPACE;
                }
                Start::Newline if self.in_directive => break (TokenKind::End, 0),
                Start::Newline => {
                    start += 1;
                    flags = flag::LINE_START | flag::SPACE;
                }
                Start::Uncommon => return None,
            }
        };
        self.at = start + length;
        self.flags = 0;
        Some(Token { kind, flags, loc: self.loc(start), data: start as u32, len: length as u32 })
    }

    /// The next token, whatever it is.
    #[inline(never)]
    pub fn next_any(&mut self, text: &[u8], names: &mut Interner) -> Token {
        let start = self.skip_space(text);
        let flags = std::mem::take(&mut self.flags);
        let loc = self.loc(start);
        let (kind, end) = match text[start] {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let end = chunk::skip(text, start, Chunk::word_bytes);
                if is(text[end], RARE_WORD | QUOTE) {
                    return self.rare_word(text, names, start, flags);
                }
                self.at = end;
                return Token {
                    kind: TokenKind::Ident,
                    flags,
                    loc,
                    data: names.intern_part(text, start..end).0,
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
    pub fn comment_end(&mut self, text: &[u8], start: usize) -> Option<usize> {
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
    pub fn raw_literal(&self, text: &[u8], open: usize, within_line: bool) -> Option<(TokenKind, usize)> {
        let word = text[..open].iter().rev().take(4).take_while(|&&byte| is(byte, WORD | RARE_WORD)).count();
        if !self.rules.raw_strings || text[open] != b'"' || !raw_string::is_prefix(&text[open - word..open]) {
            return None;
        }
        let limit = if within_line { line_end(text, open) } else { self.end };
        raw_string::measure(&text[open..limit]).map(|(kind, length)| (kind, open + length))
    }

    #[inline(always)]
    pub fn punctuator(&self, text: &[u8]) -> (TokenKind, usize) {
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
    #[inline(always)]
    pub fn word(&mut self, text: &[u8]) -> Range<usize> {
        let start = self.skip_space(text);
        if !text[start].is_ascii_digit() {
            self.at = chunk::skip(text, start, Chunk::word_bytes);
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
}

/// The kind and the end of the literal whose opening quote is at `open`. Unterminated, it takes the whole line.
#[inline]
pub(crate) fn quoted(text: &[u8], open: usize) -> (TokenKind, usize) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Dialect;

    #[test]
    fn the_short_way_gives_the_same_tokens() {
        let pieces = "a L u8 R e p _ abcdefghijklmn 1 0x 1234567890123 . + - * / % & | ^ ~ ! = < > ? : # ( ) [ ] { } , ; \
            ' \" $ \\ é";
        let mut pieces: Vec<&str> = pieces.split(' ').collect();
        pieces.extend([" ", " ", "\t", "\n", "\x0c", "\0", "                 "]);

        let mut random = fastrand::Rng::with_seed(1);
        let mut names = Interner::default();
        for _ in 0..2000 {
            let source: String = (0..60).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = [source.as_bytes(), b"\n\0"].concat();
            let standard = [Standard::C89, Standard::C17, Standard::C23][random.usize(..3)];
            let rules =
                Rules::new(&Options { dialect: Dialect { standard, gnu: random.bool() }, ..Options::default() });

            let mut short = Lexer { in_directive: random.bool(), ..Lexer::new(0..source.len(), rules) };
            let mut long = short;
            loop {
                let token = long.next_any(&text, &mut names);
                assert_eq!(short.next(&text, &mut names), token, "{source:?}");
                if token.is_end() {
                    break;
                }
            }
        }
    }
}
