//! The words, numbers and strings of `.wir` text. A line is a statement; `;` starts a comment.

use super::spelling::is_name_byte;
use std::fmt;

/// Why a text is not IR, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// Counted from 1, as is the column.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}: error: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ReadError {}

pub(super) type Read<T> = Result<T, ReadError>;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    /// Always at a token, a line's end or the text's end.
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut scanner = Scanner { text: text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text), at: 0 };
        scanner.advance(0);
        scanner.skip_blank_lines();
        scanner
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Read<T> {
        let before = &self.text[..self.at];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Err(ReadError { line, column, message: message.into() })
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn advance(&mut self, count: usize) {
        self.at += count;
        self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        if self.peek() == Some(b';') {
            self.at += self.rest().iter().take_while(|&&byte| byte != b'\n').count();
        }
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n'))
    }

    fn skip_blank_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub fn end_line(&mut self) -> Read<()> {
        if !self.at_line_end() {
            return self.fail("expected the end of the line");
        }
        self.skip_blank_lines();
        Ok(())
    }

    pub fn skip_line(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| byte != b'\n').count();
        self.skip_blank_lines();
    }

    /// Takes this punctuation if it is next.
    pub fn eat(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark.as_bytes());
        if found {
            self.advance(mark.len());
        }
        found
    }

    pub fn expect(&mut self, mark: &str) -> Read<()> {
        if self.eat(mark) { Ok(()) } else { self.fail(format!("expected `{mark}`")) }
    }

    fn ascii(&self, length: usize) -> &'a str {
        std::str::from_utf8(&self.rest()[..length]).expect("names and numbers are ASCII")
    }

    /// Empty if no word is next.
    pub fn peek_word(&self) -> &'a str {
        self.ascii(self.rest().iter().take_while(|&&byte| is_name_byte(byte)).count())
    }

    /// Takes the next word if it means something to `meaning`.
    pub fn word_as<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        meaning(word).inspect(|_| self.advance(word.len()))
    }

    pub fn expect_word<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Read<T> {
        self.word_as(meaning).map_or_else(|| self.fail(format!("expected {what}")), Ok)
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.word_as(|word| if word == keyword { Some(()) } else { None }).is_some()
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Read<()> {
        if self.keyword(keyword) { Ok(()) } else { self.fail(format!("expected `{keyword}`")) }
    }

    pub fn name(&mut self) -> Read<&'a str> {
        self.expect_word("a name", |word| Some(word).filter(|word| !word.is_empty()))
    }

    /// Takes as many of these flags as follow, spelt in lower case.
    pub fn flags<F: bitflags::Flags>(&mut self) -> F {
        let named = |word: &str| F::FLAGS.iter().find(|flag| flag.name().eq_ignore_ascii_case(word));
        let mut flags = F::empty();
        while let Some(flag) = self.word_as(named) {
            flags.insert(F::from_bits_retain(flag.value().bits()));
        }
        flags
    }

    /// Takes what looks like a number, with its sign and exponent, if it means something to `meaning`.
    pub fn numeral<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Read<T> {
        let rest = self.rest();
        let signs = |at: usize| matches!(rest[at], b'+' | b'-') && (at == 0 || rest[at - 1] == b'e');
        let length = (0..rest.len()).take_while(|&at| is_name_byte(rest[at]) || signs(at)).count();
        let Some(number) = meaning(self.ascii(length)) else { return self.fail("expected a number that fits here") };
        self.advance(length);
        Ok(number)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Read<T> {
        self.numeral(|text| text.parse().ok())
    }

    pub fn alignment(&mut self) -> Read<u32> {
        self.numeral(|text| text.parse().ok().filter(|align: &u32| align.is_power_of_two()))
    }

    /// A signed number that may follow an address.
    pub fn displacement(&mut self) -> Read<i64> {
        if matches!(self.peek(), Some(b'+' | b'-')) { self.number() } else { Ok(0) }
    }

    pub fn string(&mut self) -> Read<Vec<u8>> {
        let Some(mut rest) = self.rest().strip_prefix(b"\"") else { return self.fail("expected a string") };
        let mut bytes = Vec::new();
        let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
        loop {
            rest = match rest {
                [b'"', after @ ..] => {
                    self.advance(self.rest().len() - after.len());
                    return Ok(bytes);
                }
                [b'\\', high, low, after @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    bytes.push(digit(high) << 4 | digit(low));
                    after
                }
                [b'\\', ..] => return self.fail("a backslash in a string takes two hexadecimal digits"),
                [] | [b'\n', ..] => return self.fail("the string is not closed"),
                [byte, after @ ..] => {
                    bytes.push(*byte);
                    after
                }
            };
        }
    }

    /// A string that names something.
    pub fn text(&mut self) -> Read<String> {
        let start = *self;
        let text = String::from_utf8(self.string()?).ok().filter(|text| !text.contains('\0'));
        text.map_or_else(|| start.fail("a name must be UTF-8 with no zero byte"), Ok)
    }

    /// Reads items up to `close`, with commas between them.
    pub fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
    }
}
