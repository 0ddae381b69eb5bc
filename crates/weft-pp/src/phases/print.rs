//! The text that `-E` writes: compiling it gives what compiling the source gives.
//!
//! A token stays on its line, and a macro's whole expansion goes on the line of the call. Line markers follow the
//! source map's segments. Two tokens that would read as one are kept apart by a space.

use weft_base::Loc;

use crate::escapes::quote;
use crate::macros::Shape;
use crate::options::{Input, PrintStyle};
use crate::preprocessor::Preprocessor;
use crate::raw_string;
use crate::search::SHIPPED_FOLDER;
use crate::source_map::{FileId, Reason, Segment, SourceMap};
use crate::token::{Token, TokenKind, flag};

/// A longer gap between lines is bridged by a marker.
const MOST_BLANK_LINES: u32 = 8;

/// Indentation is kept up to this column, so that text after a long macro call does not cost its length again.
const MOST_INDENT: usize = 120;

struct Printer {
    out: Vec<u8>,
    markers: bool,
    file: FileId,
    system: bool,
    /// The number of the line being written, and whether anything is on it.
    line: u32,
    line_used: bool,
    segments_done: usize,
}

impl Printer {
    fn end_line(&mut self) {
        if std::mem::take(&mut self.line_used) {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self, sources: &SourceMap, line: u32, reason: Reason) {
        self.end_line();
        self.line = line;
        if self.markers {
            self.out.extend(format!("# {line} ").bytes());
            // Scripts take the names in markers for dependencies, and know to pass over this one.
            let name = sources.file_name(self.file);
            let is_shipped = name.strip_prefix(SHIPPED_FOLDER.as_bytes()).is_some_and(|rest| rest.starts_with(b"/"));
            self.out.extend(quote(if is_shipped { b"<built-in>" } else { name }));
            self.out.extend_from_slice(match reason {
                Reason::Enter => b" 1",
                Reason::Return => b" 2",
                Reason::Rename => b"",
            });
            self.out.extend_from_slice(if self.system && line != 0 { b" 3 4\n" } else { b"\n" });
        }
    }

    /// Starts a new line with this number.
    fn start_line(&mut self, sources: &SourceMap, line: u32) {
        self.end_line();
        match line.checked_sub(self.line) {
            Some(gap @ ..MOST_BLANK_LINES) if self.markers => self.out.extend((0..gap).map(|_| b'\n')),
            _ => self.marker(sources, line, Reason::Rename),
        }
        self.line = line;
    }

    /// Writes the markers of the segments that start at or before `loc`.
    fn enter_segments(&mut self, sources: &SourceMap, loc: Loc) {
        let line_of = |loc| sources.position(loc).map_or(0, |position| position.line);
        while let Some(&segment) = sources.segments.get(self.segments_done).filter(|segment| segment.start <= loc) {
            let Segment { start, file, system, reason, included_from, .. } = segment;
            if reason == Reason::Enter && line_of(included_from) != 0 {
                self.start_line(sources, line_of(included_from));
            }
            self.file = file;
            self.system = system;
            self.marker(sources, line_of(start), reason);
            self.segments_done += 1;
        }
    }

    /// Writes a directive on a line of its own.
    fn directive(&mut self, sources: &SourceMap, loc: Loc, text: &[u8]) {
        self.enter_segments(sources, loc);
        self.start_line(sources, sources.position(loc).map_or(0, |position| position.line));
        self.out.extend_from_slice(text);
        self.line_used = true;
        self.end_line();
    }
}

impl Preprocessor {
    /// Preprocesses the whole unit to text, in place of handing out tokens.
    pub fn print(&mut self, style: PrintStyle) -> Vec<u8> {
        self.printing = Some(style);
        if style.only_definitions {
            self.skip_all();
            return self.all_definitions();
        }
        let mut printer = Printer {
            out: Vec::new(),
            markers: !style.no_line_markers,
            file: FileId(0),
            system: false,
            line: 0,
            line_used: false,
            segments_done: 0,
        };
        printer.marker(&self.sources, 0, Reason::Rename);
        let mut previous = Token::EOF;
        // The place that the last token was written for, and where the source's line ends there.
        let mut anchor = Loc::NONE;
        let mut line_end = Loc::NONE;
        loop {
            let token = self.next_for_text();
            for (loc, text) in self.listing.drain(..) {
                printer.directive(&self.sources, loc, &text);
            }
            if token.kind == TokenKind::Eof {
                break;
            }
            let in_call = !self.pending.is_empty() || self.sources.is_from_macro(token.loc);
            anchor = anchor.max(self.sources.root(if in_call { self.calls.outermost } else { token.loc }));
            if token.kind == TokenKind::Pragma {
                let mut text = b"#pragma ".to_vec();
                self.spell_pragma(self.pragma(token), &mut text);
                printer.directive(&self.sources, anchor, &text);
                continue;
            }
            if anchor >= line_end || !printer.line_used {
                line_end = self.move_to_line(&mut printer, anchor, token);
            }
            if printer.line_used && (token.has(flag::SPACE) || self.would_join(previous, token)) {
                printer.out.push(b' ');
            }
            let spelling = &*self.plain_spelling(token);
            printer.out.extend_from_slice(spelling);
            printer.line_used = true;
            if token.kind == TokenKind::Other {
                printer.line += memchr::memchr_iter(b'\n', spelling).count() as u32;
            }
            previous = token;
        }
        printer.enter_segments(&self.sources, Loc(u32::MAX));
        printer.end_line();
        printer.out
    }

    /// Preprocesses the whole unit for its errors and dependencies alone.
    pub fn skip_all(&mut self) {
        self.printing.get_or_insert_default();
        while self.next_for_text().kind != TokenKind::Eof {}
    }

    fn next_for_text(&mut self) -> Token {
        let token = self.next_expanded();
        self.calls.tokens_given += 1;
        if self.diagnostics.stopped() { Token::EOF } else { token }
    }

    /// Goes to the line of `anchor`, and gives the location at which that line ends.
    fn move_to_line(&self, printer: &mut Printer, anchor: Loc, token: Token) -> Loc {
        let sources = &self.sources;
        printer.enter_segments(sources, anchor);
        let (Some((segment, offset)), Some(position)) = (sources.locate(anchor), sources.position(anchor)) else {
            return anchor;
        };
        let line = sources.line_at(segment.buffer, offset).1;
        // An assembler's statement ends with its line, so continued lines must stay joined.
        let continues = self.options.input == Input::Assembly && sources.text[..line.start].last() != Some(&b'\n');
        if !printer.line_used || (position.line != printer.line && !continues) {
            printer.start_line(sources, position.line);
            // In the first column, a `#` would start a directive.
            let indent = (position.column as usize - 1).max(usize::from(token.kind == TokenKind::Hash));
            printer.out.extend(std::iter::repeat_n(b' ', indent.min(MOST_INDENT)));
        }
        Loc(anchor.0 + (line.end - offset) as u32)
    }

    /// Macros may have put tokens side by side that must stay apart.
    fn spell_pragma(&self, tokens: &[Token], out: &mut Vec<u8>) {
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && (token.has(flag::SPACE) || self.would_join(tokens[index - 1], token)) {
                out.push(b' ');
            }
            out.extend_from_slice(self.spelling(token));
        }
    }

    fn would_join(&self, left: Token, right: Token) -> bool {
        use TokenKind::*;
        let before = self.spelling(left);
        let after = self.spelling(right);
        let (Some(&last), Some(&first)) = (before.last(), after.first()) else { return false };
        // Tokens that touched in the source did not join there.
        let touched = right.loc.0 == left.loc.0 + left.len && right.data == left.data + left.len;
        if touched && left.kind != Ident && right.kind != Ident {
            return false;
        }
        match (left.kind, right.kind) {
            (Ident, String) if raw_string::is_prefix(before) => true,
            (Ident, String | Char) => matches!(before, b"L" | b"u" | b"U" | b"u8") || !matches!(first, b'"' | b'\''),
            (Ident, Number) => first != b'.',
            (Other, Ident) => last == b'\\' && self.options.input != Input::Assembly,
            _ => may_join(left.kind, right.kind, last, first),
        }
    }

    fn all_definitions(&mut self) -> Vec<u8> {
        let mut out = Vec::new();
        for (name, id) in self.macros.defined() {
            if !matches!(self.macros[id].shape, Shape::Builtin(_) | Shape::Poisoned) {
                out.extend(self.definition_text(name, id));
                out.push(b'\n');
            }
        }
        out
    }
}

/// Whether two tokens, one ending in `last` and one starting with `first`, could read differently if they touched.
fn may_join(left: TokenKind, right: TokenKind, last: u8, first: u8) -> bool {
    use TokenKind::*;
    match (left, right) {
        (Ident | Number, Ident | Number) | (Number, Char) | (Dot, Number) => true,
        (Number, String) => first != b'"',
        (Number, _) => first == b'.' || (matches!(first, b'+' | b'-') && b"eEpP".contains(&last)),
        (Ident | String | Char, _) => false,
        _ => matches!(
            (last, first),
            (b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!', b'=')
                | (b'+', b'+')
                | (b'-', b'-' | b'>')
                | (b'&', b'&')
                | (b'|', b'|')
                | (b'<', b'<' | b':' | b'%')
                | (b'>', b'>')
                | (b'/', b'/' | b'*')
                | (b'%', b':' | b'>')
                | (b':', b':' | b'>' | b'%')
                | (b'.', b'.')
                | (b'#', b'#')
        ),
    }
}
