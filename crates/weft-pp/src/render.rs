//! Diagnostics as text, laid out as GCC does so that editors and build tools can read them.
//!
//! Whatever comes from a source passes through [`printable`]. A long line is shown only around the caret.

use std::fmt::Write;
use std::io;

use unicode_width::UnicodeWidthChar;
use weft_base::Loc;

use crate::source_map::SourceMap;
use crate::unicode::reorders_text;

/// Bytes of a line shown on each side of the caret.
const CONTEXT_BYTES: usize = 160;

/// Macro calls shown at each end of a longer chain.
const CALLS_SHOWN: usize = 4;

const TAB_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Error,
    Fatal,
    Warning,
    Note,
}

impl Label {
    fn text_and_colour(self) -> (&'static str, &'static str) {
        match self {
            Label::Error => ("error", "1;31"),
            Label::Fatal => ("fatal error", "1;31"),
            Label::Warning => ("warning", "1;35"),
            Label::Note => ("note", "1;36"),
        }
    }
}

/// Text that is safe to show: control characters and bytes that are not UTF-8 become their numbers.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if (character.is_control() && character != '\t') || reorders_text(character) {
                _ = write!(text, "<U+{:04X}>", u32::from(character));
            } else {
                text.push(character);
            }
        }
        for byte in chunk.invalid() {
            _ = write!(text, "<{byte:02x}>");
        }
    }
    text
}

/// The system's own words for an error, without the number that Rust adds.
pub fn describe_io_error(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

/// Appends the bytes as they will look from this column on, and gives the column after them.
fn lay_out(bytes: &[u8], mut column: usize, out: &mut String) -> usize {
    for character in printable(bytes).chars() {
        if character == '\t' {
            let width = TAB_WIDTH - column % TAB_WIDTH;
            out.extend(std::iter::repeat_n(' ', width));
            column += width;
        } else {
            out.push(character);
            column += character.width().unwrap_or(1);
        }
    }
    column
}

/// The columns that the start of a line takes on a terminal.
pub fn display_width(bytes: &[u8]) -> usize {
    lay_out(bytes, 0, &mut String::new())
}

/// What is marked along with the caret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Underline {
    Word,
    /// The directive of a format that ends at the caret, if one does.
    Directive,
}

pub(crate) struct Renderer<'a> {
    sources: &'a SourceMap,
    colour: bool,
    out: String,
    /// The chain of includes is shown only when it changes.
    included_from: Loc,
}

impl<'a> Renderer<'a> {
    pub fn new(sources: &'a SourceMap, colour: bool) -> Self {
        Renderer { sources, colour, out: String::new(), included_from: Loc::NONE }
    }

    pub fn finish(self) -> String {
        self.out
    }

    /// The message at the place where the token is written, then the macro calls that brought it here.
    pub fn diagnostic(&mut self, label: Label, loc: Loc, underline: Underline, message: &str) {
        let sources = self.sources;
        let mut calls = Vec::new();
        let mut step = loc;
        while let Some(expansion) = sources.expansion(step) {
            calls.push(expansion);
            step = expansion.call;
        }
        // A system macro's insides are no help to its user.
        let hidden = calls.iter().take_while(|expansion| sources.is_system(expansion.definition)).count();
        let shown_at = calls[..hidden].last().map_or(loc, |expansion| expansion.call);
        self.message(label, sources.written_at(shown_at), underline, message);
        let calls = &calls[hidden..];
        for (index, expansion) in calls.iter().enumerate() {
            if index < CALLS_SHOWN || index + CALLS_SHOWN >= calls.len() {
                let note = format!("in expansion of macro '{}'", self.word_at(expansion.definition));
                self.message(Label::Note, sources.written_at(expansion.call), Underline::Word, &note);
            }
        }
    }

    fn word_at(&self, loc: Loc) -> String {
        let text = self.sources.locate(loc).map_or(&[][..], |(_, offset)| &self.sources.text[offset..]);
        printable(&text[..word_length(text)])
    }

    fn paint(&self, colour: &str, text: &str) -> String {
        if self.colour { format!("\x1b[{colour}m{text}\x1b[m") } else { text.to_owned() }
    }

    fn message(&mut self, label: Label, loc: Loc, underline: Underline, message: &str) {
        let (label, colour) = label.text_and_colour();
        let label = self.paint(colour, &format!("{label}:"));
        let message = printable(message.as_bytes());
        let sources = self.sources;
        let (Some((segment, offset)), Some(position)) = (sources.locate(loc), sources.position(loc)) else {
            _ = writeln!(self.out, "{} {label} {message}", self.paint("1", "weft:"));
            return;
        };
        self.includes(segment.included_from);
        let file = printable(sources.file_name(position.file));
        if segment.line_shift.is_none() {
            _ = writeln!(self.out, "{} {label} {message}", self.paint("1", &format!("{file}:")));
            return;
        }

        let line = sources.line_at(segment.buffer, offset).1;
        let start = line.start.max(offset.saturating_sub(CONTEXT_BYTES));
        let after = &sources.text[offset..line.end.min(offset + CONTEXT_BYTES)];
        let after = after.strip_suffix(b"\n").unwrap_or(after);
        let mut shown = String::new();
        let caret = lay_out(&sources.text[start..offset], 0, &mut shown);
        let (word, rest) = after.split_at(word_length(after));
        let word_end = lay_out(word, caret, &mut shown);
        lay_out(rest, word_end, &mut shown);

        let column = start - line.start + caret + 1;
        let place = self.paint("1", &format!("{file}:{}:{column}:", position.line));
        let (indent, marks) = match directive_length(&sources.text[start..offset]) {
            Some(length) if underline == Underline::Directive => (caret - length, format!("{}^", "~".repeat(length))),
            _ => (caret, format!("^{}", "~".repeat((word_end - caret).saturating_sub(1)))),
        };
        let marks = self.paint(colour, &marks);
        let number = format!("{:5}", position.line);
        let margin = number.len();
        _ = writeln!(self.out, "{place} {label} {message}\n{number} | {shown}\n{:margin$} | {:indent$}{marks}", "", "");
    }

    fn includes(&mut self, mut from: Loc) {
        if std::mem::replace(&mut self.included_from, from) == from {
            return;
        }
        let mut lead = "In file included from";
        while let (Some((segment, _)), Some(position)) = (self.sources.locate(from), self.sources.position(from)) {
            from = segment.included_from;
            let line = if position.line == 0 { String::new() } else { format!(":{}", position.line) };
            let end = if from == Loc::NONE { ':' } else { ',' };
            _ = writeln!(self.out, "{lead:>21} {}{line}{end}", printable(self.sources.file_name(position.file)));
            lead = "from";
        }
    }
}

/// Of the unfinished directive that a text ends with.
fn directive_length(text: &[u8]) -> Option<usize> {
    let inside = text.iter().rev().take_while(|byte| b"0123456789$-+ #'.*_^EOIhlLqjzZt".contains(byte)).count();
    if text[..text.len() - inside].ends_with(b"%") { Some(inside + 1) } else { None }
}

fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)).count()
}
