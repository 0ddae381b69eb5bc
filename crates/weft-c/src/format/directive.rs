//! Takes a format apart into its directives, without judging them.

use super::style::FormatStyle;

/// A width or a precision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amount {
    Absent,
    Fixed(u64),
    /// A star, with its offset in the format and the number before its `$`.
    Argument {
        offset: usize,
        number: Option<u64>,
    },
}

/// The parts of a directive such as `%2$-*1$lx`. Offsets count from the start of the format.
pub struct Directive<'t> {
    pub start: usize,
    /// The offset of the conversion's letter.
    pub letter: usize,
    /// After the letter, or after the set that a `[` opens.
    pub end: usize,
    /// The number before `$`.
    pub number: Option<u64>,
    pub flags: &'t [u8],
    pub width: Amount,
    pub precision: Amount,
    /// The `m` of `scanf`, or the `E` and `O` of `strftime`.
    pub modifiers: &'t [u8],
    pub length: &'t str,
    /// None if the format ends first.
    pub conversion: Option<u8>,
    /// It opens a set that no `]` closes.
    pub is_unclosed: bool,
}

/// The longer ones first, since the first that fits is taken.
const LENGTHS: [&str; 13] = ["hh", "ll", "DD", "h", "l", "L", "q", "j", "z", "Z", "t", "H", "D"];

/// Yields the directives of a format. Each `%%` is one of them.
pub struct Directives<'t> {
    text: &'t [u8],
    style: FormatStyle,
    next: usize,
}

impl<'t> Directives<'t> {
    pub fn new(text: &'t [u8], style: FormatStyle) -> Self {
        Directives { text, style, next: 0 }
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.next).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.next += usize::from(is_there);
        is_there
    }

    fn run_of(&mut self, set: &[u8]) -> &'t [u8] {
        let start = self.next;
        while self.peek().is_some_and(|byte| set.contains(&byte)) {
            self.next += 1;
        }
        &self.text[start..self.next]
    }

    fn digits(&mut self) -> Option<u64> {
        let digits = self.run_of(b"0123456789");
        let append = |number: u64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
        if digits.is_empty() { None } else { Some(digits.iter().fold(0, append)) }
    }

    /// The `2$` that chooses an argument.
    fn argument_number(&mut self) -> Option<u64> {
        let start = self.next;
        let number = self.digits();
        if number.is_some() && self.eat(b'$') {
            return number;
        }
        self.next = start;
        None
    }

    fn flags(&mut self) -> &'t [u8] {
        match self.style {
            FormatStyle::Printf => self.run_of(b"-+ #0'I"),
            FormatStyle::Scanf => self.run_of(b"*'I"),
            FormatStyle::Strftime => self.run_of(b"_-0^#"),
            FormatStyle::Strfmon => {
                // `=` is followed by the character to fill with. Any flag suits both conversions, so none is kept.
                while !self.run_of(b"^+(!-").is_empty() || self.peek() == Some(b'=') {
                    if self.eat(b'=') && self.peek().is_some() {
                        self.next += 1;
                    }
                }
                &[]
            }
        }
    }

    fn amount(&mut self) -> Amount {
        let offset = self.next;
        if self.style == FormatStyle::Printf && self.eat(b'*') {
            return Amount::Argument { offset, number: self.argument_number() };
        }
        self.digits().map_or(Amount::Absent, Amount::Fixed)
    }

    fn precision(&mut self) -> Amount {
        if self.style == FormatStyle::Strfmon && self.eat(b'#') {
            self.digits();
        }
        if !matches!(self.style, FormatStyle::Printf | FormatStyle::Strfmon) || !self.eat(b'.') {
            return Amount::Absent;
        }
        match self.amount() {
            Amount::Absent => Amount::Fixed(0),
            amount => amount,
        }
    }

    fn length(&mut self) -> &'static str {
        let known: &[&str] = match self.style {
            FormatStyle::Printf | FormatStyle::Scanf => &LENGTHS,
            FormatStyle::Strfmon => &["L"],
            FormatStyle::Strftime => &[],
        };
        let length = known.iter().find(|it| self.text[self.next..].starts_with(it.as_bytes())).unwrap_or(&"");
        self.next += length.len();
        length
    }

    /// After a `[`. Tells whether the set has an end.
    fn skip_set(&mut self) -> bool {
        self.eat(b'^');
        // The first member may be `]`.
        self.eat(b']');
        while self.peek().is_some_and(|byte| byte != b']') {
            self.next += 1;
        }
        self.eat(b']')
    }
}

impl<'t> Iterator for Directives<'t> {
    type Item = Directive<'t>;

    fn next(&mut self) -> Option<Directive<'t>> {
        let start = self.next + self.text[self.next..].iter().position(|&byte| byte == b'%')?;
        self.next = start + 1;

        let has_numbers = matches!(self.style, FormatStyle::Printf | FormatStyle::Scanf);
        let number = if has_numbers { self.argument_number() } else { None };
        let flags = self.flags();
        let width = self.amount();
        let precision = self.precision();
        let modifiers = match self.style {
            FormatStyle::Scanf => self.run_of(b"m"),
            FormatStyle::Strftime => self.run_of(b"EO"),
            _ => &[],
        };
        let length = self.length();

        let letter = self.next;
        // After anything but the first, a `%` begins the next directive.
        let conversion = self.peek().filter(|&byte| byte != b'%' || letter == start + 1);
        self.next += usize::from(conversion.is_some());
        let is_unclosed = self.style == FormatStyle::Scanf && conversion == Some(b'[') && !self.skip_set();

        let end = self.next;
        Some(Directive {
            start,
            letter,
            end,
            number,
            flags,
            width,
            precision,
            modifiers,
            length,
            conversion,
            is_unclosed,
        })
    }
}
