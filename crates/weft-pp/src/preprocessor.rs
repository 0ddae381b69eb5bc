//! The token stream that the parser pulls from.

use std::path::Path;

use crate::diagnostics::Diagnostics;
use crate::names::Interner;
use crate::options::{Dialect, Host, Options};
use crate::source_map::SourceMap;
use crate::token::{Token, TokenKind};

/// Turns one translation unit into tokens.
pub struct Preprocessor {
    pub names: Interner,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    pub dialect: Dialect,
}

/// What outlives the preprocessor.
pub struct Output {
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
}

impl Preprocessor {
    /// Starts on `text`, the contents of the file at `path`.
    pub fn new(options: &Options, host: Host, _path: &Path, text: Vec<u8>) -> Self {
        let mut names = Interner::default();
        for keyword in host.keywords {
            names.intern(keyword);
        }
        let mut sources = SourceMap::default();
        sources.text = text;
        Preprocessor {
            names,
            sources,
            diagnostics: Diagnostics::new(options.warnings.clone()),
            dialect: options.dialect,
        }
    }

    /// The next token, after directives and macros. Stray characters are reported and dropped.
    pub fn next_token(&mut self) -> Token {
        Token::EOF
    }

    /// How a token is written, without line splices.
    pub fn spelling(&self, token: Token) -> &[u8] {
        match token.kind {
            TokenKind::Ident => self.names.get(token.name()).as_bytes(),
            _ => &self.sources.text[token.data as usize..][..token.len as usize],
        }
    }

    /// The tokens after the word `pragma`. The preprocessor keeps `once`, `message`, `push_macro`, `pop_macro` and
    /// `GCC diagnostic`, `system_header`, `poison`, `warning`, `error` and `dependency` to itself.
    pub fn pragma(&self, _token: Token) -> &[Token] {
        &[]
    }

    pub fn finish(self) -> Output {
        Output { sources: self.sources, diagnostics: self.diagnostics }
    }
}
