//! The preprocessor's state, and the small questions that every phase asks of it.

use std::borrow::Cow;

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use weft_base::Loc;
use weft_target::FeatureChoice;

use crate::diagnostics::Diagnostics;
use crate::lexer::{Lexer, Rules};
use crate::macros::{MacroId, Macros};
use crate::names::{Interner, Name};
use crate::options::{Dialect, Host, OpenMp, Options, PrintStyle};
use crate::raw_string;
use crate::search::{Dependency, Found, Search};
use crate::source_map::{BufferId, Segment, SourceMap};
use crate::token::{Token, TokenKind, flag};

/// Turns one translation unit into tokens.
pub struct Preprocessor {
    pub names: Interner,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    pub dialect: Dialect,
    /// The strings of `#ident`, which label the object file.
    pub labels: Vec<Vec<u8>>,
    /// What `#pragma GCC diagnostic ignored_attributes` names: `vendor::name`, or `vendor::` for all of a vendor's.
    pub ignored_attributes: Vec<String>,
    pub(crate) options: Options,
    pub(crate) host: Host,
    pub(crate) rules: Rules,
    pub(crate) known: KnownNames,
    pub(crate) macros: Macros,
    pub(crate) search: Search,

    pub(crate) lexer: Lexer,
    pub(crate) file: OpenFile,
    pub(crate) includers: Vec<Includer>,
    /// What is still to be read before the main file's first line, last first.
    pub(crate) prelude: Vec<Prelude>,
    pub(crate) conditionals: Vec<Conditional>,
    /// The text before this place has had its warnings.
    pub(crate) checked_until: Loc,

    /// Tokens to be read before the lexer's, last first.
    pub(crate) pending: Vec<Token>,
    pub(crate) calls: Calls,
    pub(crate) embedded: std::vec::IntoIter<u8>,
    pub(crate) pragmas: Vec<Box<[Token]>>,
    pub(crate) pushed_macros: FxHashMap<Name, Vec<Option<MacroId>>>,
    /// The features that the macros tell of, and those that `#pragma GCC push_options` has saved.
    pub(crate) feature_choice: FeatureChoice,
    pub(crate) pushed_feature_choices: Vec<FeatureChoice>,
    pub(crate) counter: u32,
    pub(crate) scratch: Vec<u8>,

    /// Set when the tokens go to text and not to the parser.
    pub(crate) printing: Option<PrintStyle>,
    /// Directives that the text is to repeat, in order.
    pub(crate) listing: Vec<(Loc, Vec<u8>)>,
}

/// What outlives the preprocessor.
pub struct Output {
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    /// Every file that was read but the main one, in order.
    pub dependencies: Vec<Dependency>,
}

pub(crate) struct KnownNames {
    pub defined: Name,
    pub va_args: Name,
    pub va_opt: Name,
}

#[derive(Clone, Copy)]
pub(crate) struct OpenFile {
    pub found: Found,
    /// The offset of the first token, which is where an include guard starts.
    pub first_token: usize,
    /// How many conditionals were open when the file was entered.
    pub outer_conditionals: usize,
}

/// A file that waits at an `#include`.
pub(crate) struct Includer {
    pub file: OpenFile,
    pub lexer: Lexer,
    pub segment: Segment,
}

pub(crate) enum Prelude {
    /// Directives that no file holds, under this name.
    Text(&'static str, BufferId),
    /// `-imacros`
    Macros(PathBuf),
    /// The C library's own predefined macros.
    LibraryMacros,
    /// `-include`
    Include(PathBuf),
    Main,
}

/// An `#if` whose `#endif` has not come.
pub(crate) struct Conditional {
    pub loc: Loc,
    pub taken: bool,
    pub has_else: bool,
    /// The macro it tests, as long as it could be an include guard.
    pub guard: Option<Name>,
}

/// One argument of a macro call, as ranges of [`Calls::tokens`].
#[derive(Clone)]
pub(crate) struct Argument {
    pub written: Range<usize>,
    /// Known from the start if the argument names no macro.
    pub expanded: Option<Range<usize>>,
    /// The flag for white space, if the expansion ends with some: a macro that gave nothing came last.
    pub space_after: u16,
}

impl Argument {
    #[inline(always)]
    pub fn new(written: Range<usize>, names_a_macro: bool) -> Argument {
        let expanded = if names_a_macro { None } else { Some(written.clone()) };
        Argument { written, expanded, space_after: 0 }
    }
}

/// The macro calls that are under way. Both vectors are stacks, with the innermost call's share on top.
#[derive(Default)]
pub(crate) struct Calls {
    pub arguments: Vec<Argument>,
    pub tokens: Vec<Token>,
    /// How many arguments are being expanded, one inside another.
    pub depth: usize,
    /// Arguments are being read, so the file must not end.
    pub collecting: bool,
    /// The name of the outermost call; the counts below start there.
    pub outermost: Loc,
    pub steps: usize,
    pub tokens_given: usize,
}

impl Preprocessor {
    /// How a token is written, without line splices.
    #[inline]
    pub fn spelling(&self, token: Token) -> &[u8] {
        match token.kind {
            TokenKind::Ident => self.names.get(token.name()).as_bytes(),
            TokenKind::Pragma => b"#pragma",
            TokenKind::End | TokenKind::Eof => b"",
            _ => &self.sources.text[token.data as usize..][..token.len as usize],
        }
    }

    /// The same, except that a raw string is given as the ordinary literal that means the same.
    #[inline]
    pub fn plain_spelling(&self, token: Token) -> Cow<'_, [u8]> {
        let spelling = self.spelling(token);
        let is_spliced = |at| self.sources.is_spliced(token.data as usize + at);
        let has_prefix = token.kind == TokenKind::String && spelling[0] != b'"';
        has_prefix.then(|| raw_string::cook(spelling, is_spliced)).flatten().map_or(spelling.into(), Cow::Owned)
    }

    /// The tokens after the word `pragma`. The preprocessor keeps `once`, `message`, `push_macro`, `pop_macro` and
    /// `GCC diagnostic`, `system_header`, `poison`, `warning`, `error` and `dependency` to itself.
    pub fn pragma(&self, token: Token) -> &[Token] {
        &self.pragmas[token.data as usize]
    }

    pub fn openmp(&self) -> OpenMp {
        if self.options.openmp {
            OpenMp::All
        } else if self.options.openmp_simd {
            OpenMp::SimdOnly
        } else {
            OpenMp::Off
        }
    }

    pub fn is_freestanding(&self) -> bool {
        self.options.freestanding
    }

    pub fn reads_system_header(&self) -> bool {
        self.segment().system
    }

    pub fn finish(mut self) -> Output {
        self.sources.definitions = self.listing;
        Output { sources: self.sources, diagnostics: self.diagnostics, dependencies: self.search.dependencies }
    }

    /// The next token of the file itself.
    #[inline]
    pub(crate) fn lex(&mut self) -> Token {
        self.lexer.next(&self.sources.text, &mut self.names)
    }

    pub(crate) fn segment(&self) -> Segment {
        *self.sources.segments.last().expect("a file is open")
    }

    /// A token's spelling, for a message.
    pub(crate) fn show(&self, token: Token) -> String {
        String::from_utf8_lossy(self.spelling(token)).into_owned()
    }

    /// The token's text if it is an identifier, and otherwise nothing.
    pub(crate) fn word(&self, token: Token) -> &str {
        token.ident().map_or("", |name| self.names.get(name))
    }

    /// A token that no file spells.
    pub(crate) fn make_token(&mut self, kind: TokenKind, spelling: &[u8], loc: Loc) -> Token {
        let data = self.sources.text.len() as u32;
        self.sources.text.extend_from_slice(spelling);
        Token { kind, flags: 0, loc, data, len: spelling.len() as u32 }
    }

    /// The tokens of a line that no file holds, all at `loc`.
    pub(crate) fn lex_line(&mut self, line: &[u8], loc: Loc) -> Vec<Token> {
        let start = self.sources.text.len();
        self.sources.text.extend_from_slice(line);
        let mut lexer = Lexer::for_line(start..self.sources.text.len(), loc, self.rules);
        self.sources.text.extend_from_slice(b"\n\0");
        let tokens = std::iter::repeat_with(|| lexer.next(&self.sources.text, &mut self.names));
        tokens.take_while(|token| !token.is_end()).map(|token| Token { loc, ..token }).collect()
    }

    /// The tokens' spellings, with a space wherever the source had any.
    pub(crate) fn spell_out(&self, tokens: &[Token], out: &mut Vec<u8>) {
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.has(flag::SPACE) {
                out.push(b' ');
            }
            out.extend_from_slice(self.spelling(token));
        }
    }
}
