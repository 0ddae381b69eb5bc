//! Setting up, and all that is read before the main file's first line.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use weft_base::Loc;

use crate::diagnostics::Diagnostics;
use crate::lexer::{Lexer, Rules};
use crate::macros::{BUILTINS, Macro, Macros, Shape};
use crate::names::Interner;
use crate::options::{Host, Input, Options};
use crate::predefined;
use crate::preprocessor::{Calls, KnownNames, OpenFile, Prelude, Preprocessor};
use crate::search::Search;
use crate::source_map::{Reason, Segment, SourceMap};
use crate::token::{TokenKind, flag};
use crate::warnings::Warning;

/// Room for ordinary headers, so that reading them does not move the text.
const HEADER_ROOM: usize = 1 << 20;

fn warn_of_missing_folders(options: &Options, diagnostics: &mut Diagnostics) {
    let lists = [&options.quote_folders, &options.user_folders, &options.system_folders, &options.last_folders];
    // A folder that begins with `=` or `$SYSROOT` lies elsewhere.
    let is_literal = |path: &Path| !matches!(path.as_os_str().as_bytes(), [b'=' | b'$', ..]);
    for folder in lists.into_iter().flatten().filter(|folder| is_literal(folder) && !folder.exists()) {
        let message = format!("{}: No such file or directory", folder.display());
        diagnostics.warn(Warning::MissingIncludeDirs, Loc::NONE, message);
    }
}

impl Preprocessor {
    /// Starts on `text`, the contents of the file at `path`.
    pub fn new(options: &Options, host: Host, path: &Path, text: Vec<u8>) -> Self {
        let mut names = Interner::default();
        for keyword in host.keywords {
            names.intern(keyword);
        }
        let known = KnownNames {
            defined: names.intern("defined"),
            va_args: names.intern("__VA_ARGS__"),
            va_opt: names.intern("__VA_OPT__"),
        };
        let mut sources = SourceMap::default();
        sources.text = text;
        sources.text.reserve(HEADER_ROOM);
        let mut diagnostics = Diagnostics::new(options.warnings.clone());
        if diagnostics.enabled(Warning::MissingIncludeDirs) {
            warn_of_missing_folders(options, &mut diagnostics);
        }
        let mut search = Search::new(options, host.header);
        let (found, readable) = search.adopt_main(path, &mut sources);
        if let Err(error) = readable {
            diagnostics.fatal(Loc::NONE, format!("{}: {error}", path.display()));
        }
        let rules = Rules::new(options);
        let mut preprocessor = Preprocessor {
            names,
            sources,
            diagnostics,
            dialect: options.dialect,
            labels: Vec::new(),
            ignored_attributes: Vec::new(),
            options: options.clone(),
            host,
            rules,
            known,
            macros: Macros::default(),
            search,
            lexer: Lexer::new(0..0, rules),
            file: OpenFile { found, first_token: usize::MAX, outer_conditionals: 0 },
            includers: Vec::new(),
            prelude: vec![Prelude::Main],
            conditionals: Vec::new(),
            checked_until: Loc::NONE,
            pending: Vec::new(),
            calls: Calls::default(),
            embedded: Default::default(),
            pragmas: Vec::new(),
            pushed_macros: Default::default(),
            feature_choice: options.feature_choice,
            pushed_feature_choices: Vec::new(),
            counter: 0,
            scratch: Vec::new(),
            printing: None,
            listing: Vec::new(),
        };
        if options.input != Input::Preprocessed {
            preprocessor.plan_prelude();
        }
        preprocessor.continue_prelude();
        preprocessor
    }

    fn plan_prelude(&mut self) {
        for &(name, builtin) in BUILTINS {
            let id = self.macros.add(Macro::new(Shape::Builtin(builtin), Loc::NONE));
            self.macros.bind(self.names.intern(name), Some(id));
        }
        let options = &self.options;
        self.prelude.extend(options.forced_includes.iter().rev().cloned().map(Prelude::Include));
        if !options.freestanding && !options.no_standard_folders {
            self.prelude.push(Prelude::LibraryMacros);
        }
        self.prelude.extend(options.macro_files.iter().rev().cloned().map(Prelude::Macros));
        let mut add_text = |name, write: fn(&Options, &mut Vec<u8>)| {
            let start = self.sources.text.len();
            write(options, &mut self.sources.text);
            self.prelude.push(Prelude::Text(name, self.sources.close_buffer(start, Vec::new())));
        };
        add_text("<command-line>", predefined::write_command_line);
        add_text("<built-in>", predefined::write_builtin);
    }

    /// Moves on to the next part of the prelude, or to the main file. False if that has been read already.
    pub(crate) fn continue_prelude(&mut self) -> bool {
        let Some(part) = self.prelude.pop() else { return false };
        let here = self.lexer.loc(self.lexer.end);
        let open = |buffer, file, line_shift, system| {
            let included_from = Loc::NONE;
            let reason = Reason::Rename;
            let segment = Segment { start: here, offset: 0, buffer, file, line_shift, included_from, system, reason };
            (Lexer::new(self.sources.range(buffer), self.rules), segment)
        };
        match part {
            Prelude::Main => {
                self.search.takes_precompiled = self.options.forced_includes.is_empty();
                let found = self.file.found;
                let (lexer, segment) = open(self.search.sources[found.source].buffer, found.name, Some(0), false);
                self.switch_to(lexer, segment);
            }
            Prelude::Text(name, buffer) => {
                let (lexer, mut segment) = open(buffer, self.file.found.name, None, name == "<built-in>");
                segment.file = self.sources.file_id(name.as_bytes());
                self.switch_to(lexer, segment);
            }
            Prelude::LibraryMacros => {
                let start = self.search.angled_start;
                if let Ok(Some(found)) = self.search.find_from(start, b"stdc-predef.h", &mut self.sources) {
                    self.enter_file(found, here);
                }
            }
            Prelude::Include(path) => self.enter_forced(&path, here),
            Prelude::Macros(path) => {
                self.enter_forced(&path, here);
                self.read_only_directives();
            }
        }
        true
    }

    /// The search starts in the working folder, not beside the main file.
    fn enter_forced(&mut self, path: &Path, here: Loc) {
        let name = path.as_os_str().as_bytes();
        self.search.takes_precompiled = true;
        let found = match self.search.find_in(b"", name, &mut self.sources) {
            Ok(None) => self.search.find_from(0, name, &mut self.sources),
            found => found,
        };
        self.search.takes_precompiled = false;
        if let Some(found) = self.require_file(found, name, Loc::NONE) {
            self.enter_file(found, here);
        }
    }

    fn read_only_directives(&mut self) {
        while !self.includers.is_empty() && !self.diagnostics.stopped() {
            let token = self.lex();
            match token.kind {
                TokenKind::Hash if token.has(flag::LINE_START) => self.directive(token),
                TokenKind::Eof => _ = self.leave_file(),
                _ => {}
            }
            self.pending.clear();
        }
    }
}
