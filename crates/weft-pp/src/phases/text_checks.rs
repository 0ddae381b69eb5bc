//! Warnings about the text as written: comments, trigraphs, and Unicode that shows as something else.
//!
//! The lexer pays nothing for them. When a segment of a user's file has been read, a few fast searches look for
//! anything suspect in it, and only then is it lexed again, with its comments.

use std::ops::Range;

use memchr::memmem;
use unicode_normalization::{is_nfc, is_nfkc};
use weft_base::Loc;

use crate::clean::trigraph;
use crate::lexer::Lexer;
use crate::names::Interner;
use crate::options::Input;
use crate::preprocessor::Preprocessor;
use crate::token::TokenKind;
use crate::unicode::{escaped_char, first_char, reorders_text};
use crate::warnings::Warning;

/// The levels of `-Wbidi-chars=` and `-Wnormalized=` that report more than the default does.
const ANY_BIDI: u8 = 2;
const BIDI_IN_ESCAPES: u8 = 3;
const ANY_BIDI_IN_ESCAPES: u8 = 4;
const NFKC: u8 = 3;

/// In UTF-8, every control character for the direction of text starts with this byte.
const DIRECTION_LEAD: u8 = 0xe2;

struct Finding {
    warning: Warning,
    offset: usize,
    message: String,
}

/// The findings in one segment.
struct Inspection<'a> {
    preprocessor: &'a Preprocessor,
    text: &'a [u8],
    /// The comments and the raw strings, in which trigraphs mean nothing.
    verbatim: Vec<Range<usize>>,
    findings: Vec<Finding>,
}

impl Preprocessor {
    /// Checks what has been read of the current segment since the last call.
    pub(crate) fn check_text(&mut self) {
        let Some(&segment) = self.sources.segments.last() else { return };
        if segment.system || segment.line_shift.is_none() || self.options.input != Input::C {
            return;
        }
        let done = self.checked_until.0.saturating_sub(segment.start.0);
        let range = (segment.offset + done) as usize..self.lexer.at.min(self.lexer.end);
        self.checked_until = self.lexer.loc(self.lexer.at);
        if range.is_empty() || !self.wants_text_checks() || !self.is_suspect(range.clone()) {
            return;
        }

        let mut inspection =
            Inspection { preprocessor: self, text: &self.sources.text, verbatim: Vec::new(), findings: Vec::new() };
        inspection.check_tokens(range.clone());
        inspection.check_trigraphs(range);
        for Finding { warning, offset, message } in inspection.findings {
            self.diagnostics.warn(warning, self.lexer.loc(offset), message);
        }
    }

    fn wants_text_checks(&self) -> bool {
        let warnings = [Warning::Comment, Warning::Trigraphs, Warning::BidiChars, Warning::Normalized];
        warnings.into_iter().any(|warning| self.diagnostics.enabled(warning))
    }

    fn is_suspect(&self, range: Range<usize>) -> bool {
        let text = &self.sources.text[range.clone()];
        let has_trigraph = || {
            memchr::memchr_iter(b'?', text)
                .any(|at| matches!(text[at..], [_, b'?', last, ..] if trigraph(last).is_some()))
        };
        let reads_escapes = self.diagnostics.strictness(Warning::BidiChars) >= BIDI_IN_ESCAPES;
        let has_direction = || {
            memchr::memchr2_iter(DIRECTION_LEAD, b'\\', text)
                .any(|at| direction_at(&text[at..], reads_escapes).is_some())
        };
        !self.names.is_ascii()
            || has_direction()
            || has_trigraph()
            || !self.sources.trigraphs_in(range.clone()).is_empty()
            || self.diagnostics.enabled(Warning::Comment) && self.has_suspect_comment(range)
    }

    /// It takes whatever looks like a comment for one, even in a string.
    fn has_suspect_comment(&self, range: Range<usize>) -> bool {
        let text = &self.sources.text[..range.end];
        let mut is_open = false;
        let mut line_end = 0;
        for at in memchr::memchr_iter(b'/', &text[range.clone()]).map(|at| range.start + at) {
            is_open &= !text[..at].ends_with(b"*");
            match text.get(at + 1) {
                Some(b'*') if is_open => return true,
                Some(b'*') => is_open = true,
                Some(b'/') if at >= line_end => {
                    line_end = memchr::memchr(b'\n', &text[at..]).map_or(range.end, |length| at + length);
                    if self.sources.has_splice(at..line_end) {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }
}

impl Inspection<'_> {
    fn report(&mut self, warning: Warning, offset: usize, message: impl Into<String>) {
        self.findings.push(Finding { warning, offset, message: message.into() });
    }

    fn check_tokens(&mut self, range: Range<usize>) {
        let mut names = Interner::default();
        let mut lexer = Lexer::new(range.start..self.preprocessor.lexer.end, self.preprocessor.rules);
        lexer.keep_comments = true;
        loop {
            let token = lexer.next(self.text, &mut names);
            let Loc(start) = token.loc;
            let extent = start as usize..lexer.at;
            if token.kind == TokenKind::Eof || extent.start >= range.end {
                return;
            }

            let spelling = &self.text[extent.clone()];
            match token.kind {
                TokenKind::Ident => self.check_identifier(names.get(token.name()), extent.start),
                TokenKind::String | TokenKind::Char => {
                    if spelling.split(|&byte| byte == b'"').next().is_some_and(|prefix| prefix.ends_with(b"R")) {
                        self.verbatim.push(extent.clone());
                    }
                    self.check_directions(extent, true);
                }
                TokenKind::Other if spelling.starts_with(b"/") => {
                    self.check_comment(extent.clone());
                    self.check_directions(extent.clone(), false);
                    self.verbatim.push(extent);
                }
                _ => {}
            }
        }
    }

    fn check_comment(&mut self, extent: Range<usize>) {
        let text = self.text;
        match &text[extent.clone()] {
            [b'/', b'*', inside @ .., b'*', b'/'] => {
                for at in memmem::find_iter(inside, b"/*") {
                    self.report(Warning::Comment, extent.start + 2 + at, "\"/*\" within comment");
                }
            }
            [b'/', b'/', ..] if self.preprocessor.sources.has_splice(extent.clone()) => {
                self.report(Warning::Comment, extent.start, "multi-line comment");
            }
            _ => {}
        }
    }

    fn check_identifier(&mut self, name: &str, offset: usize) {
        // A name that the preprocessor has not met lies in a false group.
        if name.is_ascii() || self.preprocessor.names.find(name).is_none() {
            return;
        }
        if !is_nfc(name) {
            self.report(Warning::Normalized, offset, format!("'{name}' is not in NFC"));
        } else if self.preprocessor.diagnostics.strictness(Warning::Normalized) == NFKC && !is_nfkc(name) {
            self.report(Warning::Normalized, offset, format!("'{name}' is not in NFKC"));
        }
    }

    /// Control characters that reorder text must be closed on their line, within their comment or literal.
    fn check_directions(&mut self, extent: Range<usize>, is_literal: bool) {
        let level = self.preprocessor.diagnostics.strictness(Warning::BidiChars);
        let reports_any = matches!(level, ANY_BIDI | ANY_BIDI_IN_ESCAPES);
        let mut open = Directions::default();
        for offset in memchr::memchr3_iter(DIRECTION_LEAD, b'\\', b'\n', &self.text[extent.clone()]) {
            let at = extent.start + offset;
            if self.text[at] == b'\n' && std::mem::take(&mut open).is_open() && !reports_any {
                self.report(Warning::BidiChars, at, "unpaired bidirectional control character detected");
            }
            let reads_escapes = is_literal && level >= BIDI_IN_ESCAPES;
            let Some(character) = direction_at(&self.text[at..], reads_escapes) else { continue };
            let closes = open.follow(character);
            if reports_any && !closes {
                let message = format!("found problematic Unicode character U+{:04X}", u32::from(character));
                self.report(Warning::BidiChars, at, message);
            }
        }
        if open.is_open() && !reports_any {
            self.report(Warning::BidiChars, extent.end - 1, "unpaired bidirectional control character detected");
        }
    }

    fn check_trigraphs(&mut self, range: Range<usize>) {
        let preprocessor = self.preprocessor;
        if preprocessor.diagnostics.requested(Warning::Trigraphs) {
            for &offset in preprocessor.sources.trigraphs_in(range.clone()) {
                if !self.is_verbatim(offset as usize) {
                    let message = format!("trigraph converted to {}", char::from(self.text[offset as usize]));
                    self.report(Warning::Trigraphs, offset as usize, message);
                }
            }
        }

        let text = self.text;
        for at in memchr::memchr_iter(b'?', &text[range.clone()]).map(|at| range.start + at) {
            let [_, b'?', last, next, ..] = text[at..] else { continue };
            let joins_lines = last == b'/' && next == b'\n';
            let is_spliced = preprocessor.sources.has_splice(at..at + 2);
            if trigraph(last).is_some() && !is_spliced && (joins_lines || !self.is_verbatim(at)) {
                let message = format!("trigraph ??{} ignored, use -trigraphs to enable", char::from(last));
                self.report(Warning::Trigraphs, at, message);
            }
        }
    }

    fn is_verbatim(&self, offset: usize) -> bool {
        let before = &self.verbatim[..self.verbatim.partition_point(|range| range.start <= offset)];
        before.last().is_some_and(|range| range.contains(&offset))
    }
}

/// The control character for the direction of text that `text` starts with.
fn direction_at(text: &[u8], reads_escapes: bool) -> Option<char> {
    let character = match text[0] {
        DIRECTION_LEAD => first_char(text)?,
        b'\\' if reads_escapes => escaped_char(text)?.0,
        _ => return None,
    };
    Some(character).filter(|&character| reorders_text(character))
}

/// The open embeddings, in the terms of Unicode's bidirectional algorithm: how many there are in each open isolate.
#[derive(Default)]
struct Directions {
    embeddings: usize,
    outside_isolates: Vec<usize>,
}

impl Directions {
    fn is_open(&self) -> bool {
        self.embeddings > 0 || !self.outside_isolates.is_empty()
    }

    /// Tells whether the character closes something.
    fn follow(&mut self, character: char) -> bool {
        match character {
            '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' => self.embeddings += 1,
            '\u{2066}'..='\u{2068}' => self.outside_isolates.push(std::mem::take(&mut self.embeddings)),
            '\u{202c}' if self.embeddings > 0 => {
                self.embeddings -= 1;
                return true;
            }
            '\u{2069}' if let Some(outside) = self.outside_isolates.pop() => {
                self.embeddings = outside;
                return true;
            }
            _ => {}
        }
        false
    }
}
