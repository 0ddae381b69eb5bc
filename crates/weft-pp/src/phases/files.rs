//! Entering and leaving files: `#include`, `#line` and line markers.

use std::io;

use weft_base::{Loc, limits};

use crate::escapes::unquote;
use crate::lexer::Lexer;
use crate::options::Input;
use crate::preprocessor::{Includer, OpenFile, Preprocessor};
use crate::render::describe_io_error;
use crate::search::{Entered, Found, too_much_source};
use crate::source_map::{Reason, Segment};
use crate::token::{Token, TokenKind, flag};
use crate::warnings::Warning;

impl Preprocessor {
    /// Goes on with this lexer, in a new segment that is like `segment` in all but its place.
    pub(crate) fn switch_to(&mut self, mut lexer: Lexer, segment: Segment) {
        self.check_text();
        let start = Loc(self.lexer.loc(self.lexer.at).0 + 1);
        if start.0 as usize + lexer.end + 2 - lexer.at >= limits::SOURCE_BYTES {
            self.diagnostics.fatal(segment.included_from, too_much_source());
        }
        lexer.loc_shift = start.0.wrapping_sub(lexer.at as u32);
        lexer.keep_comments = self.printing.is_some_and(|style| style.keep_comments) && segment.line_shift.is_some();
        self.sources.segments.push(Segment { start, offset: lexer.at as u32, ..segment });
        self.lexer = lexer;
    }

    /// The current lexer, moved from the end of a directive to the start of the next line.
    pub(crate) fn lexer_on_next_line(&self) -> Lexer {
        let mut lexer = self.lexer;
        lexer.at = (lexer.at + 1).min(lexer.end + 1);
        lexer.in_directive = false;
        lexer.flags = flag::LINE_START;
        lexer
    }

    pub(crate) fn include(&mut self, directive: &str, loc: Loc) {
        let Some((name, angled, name_loc)) = self.header_name() else {
            return self.diagnostics.error(loc, format!("#{directive} expects \"FILENAME\" or <FILENAME>"));
        };
        self.expect_end(directive, Warning::Required);
        if name.is_empty() {
            return self.diagnostics.error(name_loc, format!("empty filename in #{directive}"));
        }
        if self.calls.collecting {
            return self.diagnostics.error(loc, format!("#{directive} is not allowed within a macro's arguments"));
        }
        if self.printing.is_some_and(|style| style.keep_includes) {
            let [open, close] = if angled { *b"<>" } else { *b"\"\"" };
            self.listing.push((loc, [b"#", directive.as_bytes(), &[b' ', open], &name, &[close]].concat()));
        }
        let found = self.find_header(&name, angled, directive == "include_next");
        self.search.takes_precompiled = false;
        let is_system = angled || self.segment().system;
        if is_system && self.options.system_headers_may_be_missing && matches!(found, Ok(None)) {
            return;
        }
        let Some(found) = self.require_file(found, &name, name_loc) else { return };
        let is_import = directive == "import";
        let source = &mut self.search.sources[found.source];
        source.once |= is_import && source.was_entered;
        self.enter_file(found, name_loc);
        self.search.sources[found.source].once |= is_import;
    }

    /// Reads `"name"`, `<name>` or macros that give one; says whether it was in angle brackets, and where.
    pub(crate) fn header_name(&mut self) -> Option<(Vec<u8>, bool, Loc)> {
        self.leave_finished_macros();
        if self.pending.is_empty()
            && let Some((range, angled)) = self.lexer.header_name(&self.sources.text)
        {
            return Some((self.sources.text[range.clone()].to_vec(), angled, self.lexer.loc(range.start - 1)));
        }
        let first = self.next_expanded();
        if first.kind == TokenKind::String {
            let name = self.spelling(first).strip_prefix(b"\"")?.strip_suffix(b"\"")?;
            return Some((name.to_vec(), false, first.loc));
        }
        let mut tokens = Vec::new();
        let mut token = first;
        while first.kind == TokenKind::Lt && !token.is_end() {
            token = self.next_expanded();
            if token.kind == TokenKind::Gt {
                let mut name = Vec::new();
                self.spell_out(&tokens, &mut name);
                return Some((name, true, first.loc));
            }
            tokens.push(token);
        }
        self.put_back_end(token);
        None
    }

    pub(crate) fn find_header(&mut self, name: &[u8], angled: bool, next: bool) -> io::Result<Option<Found>> {
        let current = self.file.found;
        if name.starts_with(b"/") {
            let found = self.search.find_in(b"", name, &mut self.sources)?;
            return Ok(found.map(|found| Found { next_folder: None, ..found }));
        }
        let start = match current.next_folder {
            Some(folder) if next => folder,
            _ if angled || current.shipped => self.search.angled_start,
            _ => {
                let folder = self.current_folder();
                if let Some(found) = self.search.find_in(&folder, name, &mut self.sources)? {
                    return Ok(Some(found));
                }
                0
            }
        };
        self.search.find_from(start, name, &mut self.sources)
    }

    /// The folder of the file being read, with its slash; empty for the working folder.
    pub(crate) fn current_folder(&self) -> Vec<u8> {
        let path = self.sources.file_name(self.file.found.name);
        path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)].to_vec()
    }

    /// Reports a search that failed.
    pub(crate) fn require_file<T>(&mut self, found: io::Result<Option<T>>, name: &[u8], loc: Loc) -> Option<T> {
        let reason = match found {
            Ok(Some(found)) => return Some(found),
            Ok(None) if self.options.missing_headers_are_generated => {
                let name = self.sources.file_id(name);
                self.search.depend_on(name, false, &self.sources);
                return None;
            }
            Ok(None) => "No such file or directory".to_owned(),
            Err(error) => describe_io_error(&error),
        };
        self.diagnostics.fatal(loc, format!("{}: {reason}", String::from_utf8_lossy(name)));
        None
    }

    /// Starts on a file, unless its guard or `#pragma once` shows that it would add nothing.
    pub(crate) fn enter_file(&mut self, found: Found, from: Loc) {
        let outer = self.segment();
        let system = found.system || outer.system;
        if !found.shipped {
            self.search.depend_on(found.name, system, &self.sources);
        }
        let source = &self.search.sources[found.source];
        if source.once || source.guard.is_some_and(|guard| self.macros.is_defined(guard)) {
            return;
        }
        if self.includers.len() + 1 >= limits::INCLUDE_DEPTH {
            let limit = limits::INCLUDE_DEPTH;
            return self.diagnostics.fatal(from, format!("#include is nested too deeply (the limit is {limit})"));
        }
        let buffer = source.buffer;
        self.search.sources[found.source].was_entered = true;
        self.includers.push(Includer { file: self.file, lexer: self.lexer_on_next_line(), segment: outer });
        if self.options.lists_headers {
            let is_in_prelude = !self.prelude.is_empty();
            self.search.entered.push(Entered { found, depth: self.includers.len(), is_in_prelude });
        }
        let file = found.name;
        let included_from = self.sources.root(from);
        let segment =
            Segment { buffer, file, line_shift: Some(0), included_from, system, reason: Reason::Enter, ..outer };
        self.switch_to(Lexer::new(self.sources.range(buffer), self.rules), segment);
        let first_token = self.lexer.skip_space(&self.sources.text);
        self.file = OpenFile { found, first_token, outer_conditionals: self.conditionals.len() };
    }

    /// At the end of a file, goes on with whatever comes next. False if nothing does.
    pub(crate) fn leave_file(&mut self) -> bool {
        self.check_text();
        if let Some(loc) = self.lexer.open_comment.take() {
            self.diagnostics.error(loc, "unterminated comment");
        }
        if let Some(loc) = self.lexer.forbidden_comment.take().filter(|&loc| !self.sources.is_system(loc)) {
            self.diagnostics.error(loc, "C++ style comments are not allowed in ISO C90");
        }
        for conditional in self.conditionals.drain(self.file.outer_conditionals..) {
            self.diagnostics.error(conditional.loc, "unterminated #if");
        }
        if self.includers.is_empty() && self.prelude.is_empty() {
            self.warn_of_unused_macros();
        }
        let Some(Includer { file, lexer, segment }) = self.includers.pop() else { return self.continue_prelude() };
        self.file = file;
        self.switch_to(lexer, Segment { reason: Reason::Return, ..segment });
        true
    }

    /// `#line 12 "name"`, or the marker `# 12 "name" 1 3` that `-E` writes.
    pub(crate) fn line_directive(&mut self, is_marker: bool) {
        let number = self.next_expanded();
        let digits = self.show(number).replace('\'', "");
        if number.kind != TokenKind::Number || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return self.diagnostics.error(number.loc, format!("\"{digits}\" after #line is not a positive integer"));
        }
        let line = digits.parse().unwrap_or_else(|_| {
            self.diagnostics.warn(Warning::Required, number.loc, "line number out of range");
            0
        });
        self.sources.has_line_directives = true;
        let mut segment = Segment { reason: Reason::Rename, ..self.segment() };
        let name = self.next_expanded();
        if self.spelling(name).starts_with(b"\"") && name.kind == TokenKind::String {
            let name = unquote(self.spelling(name));
            if self.options.input == Input::Preprocessed && self.sources.segments.len() == 1 {
                self.sources.rename_main_file(&name);
            }
            segment.file = self.sources.file_id(&name);
            if is_marker {
                self.marker_flags(&mut segment, number);
            }
            self.expect_end("line", Warning::Required);
        } else if !name.is_end() {
            return self.diagnostics.error(name.loc, format!("\"{}\" is not a valid filename", self.show(name)));
        }
        let this_line = self.sources.line_at(segment.buffer, self.lexer.at).0 + 1;
        segment.line_shift = Some(u32::wrapping_sub(line, this_line + 1));
        self.switch_to(self.lexer_on_next_line(), segment);
    }

    fn marker_flags(&mut self, segment: &mut Segment, marker: Token) {
        segment.system = false;
        loop {
            let flag = self.next_unexpanded();
            match self.spelling(flag) {
                b"" => return,
                b"1" => (segment.reason, segment.included_from) = (Reason::Enter, self.sources.root(marker.loc)),
                b"2" => {
                    let includer = self.sources.locate(segment.included_from);
                    segment.included_from = includer.map_or(Loc::NONE, |(includer, _)| includer.included_from);
                    segment.reason = Reason::Return;
                }
                b"3" => segment.system = true,
                b"4" => {}
                _ => {
                    self.diagnostics.error(flag.loc, format!("invalid flag \"{}\" in line directive", self.show(flag)))
                }
            }
        }
    }
}
