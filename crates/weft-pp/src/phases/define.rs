//! `#define` and `#undef`: from a line of text to parameters and a body.

use std::ops::Range;

use rustc_hash::FxHashMap;
use weft_base::Loc;

use crate::lexer::Lexer;
use crate::macros::{Macro, MacroId, Shape, Work};
use crate::names::Name;
use crate::options::Input;
use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind, flag};
use crate::warnings::Warning;

/// More parameters than this are looked up by hash.
const FEW_PARAMETERS: usize = 16;

type Problem = (Loc, String);

/// The parameters of the macro being read.
struct Parameters {
    range: Range<usize>,
    positions: FxHashMap<Name, usize>,
    shape: Shape,
}

impl Parameters {
    #[inline]
    fn position(&self, tokens: &[Token], name: Name) -> Option<usize> {
        let few = &tokens[self.range.start..][..self.range.len().min(FEW_PARAMETERS)];
        let early = few.iter().position(|parameter| parameter.data == name.0);
        if self.positions.is_empty() { early } else { early.or_else(|| self.positions.get(&name).copied()) }
    }
}

impl Preprocessor {
    pub(crate) fn define(&mut self) {
        let Some((name, loc)) = self.changeable_name("define") else { return };
        let name_end = self.lexer.at as u32;
        let name_start = loc.0.wrapping_sub(self.lexer.loc_shift);
        let unread = Macro { name_start, name_end, line_end: self.lexer.end as u32, ..Macro::new(Shape::Unread, loc) };
        let id = self.macros.add(unread);
        if self.segment().system {
            self.lexer.skip_line(&self.sources.text);
        } else if !self.skip_safe_definition() {
            let mut lexer = self.lexer;
            let valid = self.read_macro_with(id, &mut lexer);
            lexer.skip_line(&self.sources.text);
            self.lexer = lexer;
            if !valid {
                return;
            }
        }
        self.macros[id].line_end = self.lexer.at as u32;
        if let Some(old) = self.macros.lookup(name) {
            self.warn_if_unused(name, old);
            self.check_redefinition(name, old, id);
        }
        self.macros[id].awaits_use = self.includers.is_empty() && self.prelude.is_empty();
        self.macros.bind(name, Some(id));
        if self.lists_definitions() {
            let text = if self.printing.is_some_and(|style| style.only_macro_names) {
                format!("#define {}", self.names.get(name)).into_bytes()
            } else {
                self.definition_text(name, id)
            };
            self.listing.push((loc, text));
        }
    }

    /// Passes a definition that cannot give a diagnostic, so that it may stay as text. Most are such: in a body, only
    /// `#`, `##` and `__VA_OPT__` can be wrong, and only literals and Unicode can be suspect.
    fn skip_safe_definition(&mut self) -> bool {
        let mut lexer = self.lexer;
        let start = self.macros.tokens.len();
        let parameters = self.read_parameters(&mut lexer);
        self.macros.tokens.truncate(start);

        let is_fixed = parameters.is_ok_and(|parameters| parameters.shape != Shape::Function { variadic: true });
        let is_safe = is_fixed && lexer.skip_plain_line(&self.sources.text);
        if is_safe {
            self.lexer = lexer;
        }
        is_safe
    }

    /// Defines as 1, or undefines, a macro that tells of a flag which the pragma at `loc` has changed.
    pub fn set_flag_macro(&mut self, name: &str, is_defined: bool, loc: Loc) {
        if self.options.input == Input::Preprocessed || self.options.no_predefined {
            return;
        }
        // This one is 0 where the others are undefined.
        let id = (is_defined || name == "__FINITE_MATH_ONLY__").then(|| {
            let start = self.sources.text.len() as u32;
            self.sources.text.extend_from_slice(if is_defined { b" 1\n\0" } else { b" 0\n\0" });
            let unread = Macro::new(Shape::Unread, self.sources.root(loc));
            self.macros.add(Macro { name_start: start, name_end: start, line_end: start + 2, ..unread })
        });
        self.macros.bind(self.names.intern(name), id);
    }

    pub(crate) fn undefine(&mut self) {
        let Some((name, loc)) = self.changeable_name("undef") else { return };
        self.expect_end("undef", Warning::Required);
        if let Some(old) = self.macros.lookup(name) {
            if matches!(self.macros[old].shape, Shape::Builtin(_)) {
                self.diagnostics.warn(
                    Warning::BuiltinMacroRedefined,
                    loc,
                    format!("undefining \"{}\"", self.names.get(name)),
                );
            }
            self.warn_if_unused(name, old);
            self.macros.bind(name, None);
        }
        if self.lists_definitions() {
            self.listing.push((loc, format!("#undef {}", self.names.get(name)).into_bytes()));
        }
    }

    fn warn_if_unused(&mut self, name: Name, id: MacroId) {
        if std::mem::take(&mut self.macros[id].awaits_use) {
            let message = format!("macro \"{}\" is not used", self.names.get(name));
            self.diagnostics.warn(Warning::UnusedMacros, self.macros[id].loc, message);
        }
    }

    /// At the end of the main file.
    pub(crate) fn warn_of_unused_macros(&mut self) {
        if self.diagnostics.enabled(Warning::UnusedMacros) {
            for (name, id) in self.macros.defined() {
                self.warn_if_unused(name, id);
            }
        }
    }

    fn lists_definitions(&self) -> bool {
        self.printing.map_or(self.options.keep_definitions, |style| style.keep_definitions)
    }

    #[inline(always)]
    fn changeable_name(&mut self, directive: &str) -> Option<(Name, Loc)> {
        let (name, loc) = self.macro_name(directive)?;
        if name == self.known.defined {
            self.diagnostics.error(loc, "\"defined\" cannot be used as a macro name");
            return None;
        }
        if self.macros.lookup(name).is_some_and(|id| self.macros[id].shape == Shape::Poisoned) {
            self.report_poisoned(name, loc);
            return None;
        }
        Some((name, loc))
    }

    fn check_redefinition(&mut self, name: Name, old: MacroId, new: MacroId) {
        let before = self.macros[old];
        let after = self.macros[new];
        let warning = match before.shape {
            Shape::Builtin(_) => Warning::BuiltinMacroRedefined,
            _ if self.sources.text[before.text()] == self.sources.text[after.text()] => return,
            _ if self.definition_text(name, old) == self.definition_text(name, new) => return,
            _ => Warning::Required,
        };
        self.diagnostics.warn(warning, after.loc, format!("\"{}\" redefined", self.names.get(name)));
        if before.loc != Loc::NONE {
            self.diagnostics.note(before.loc, "this is the location of the previous definition");
        }
    }

    /// The `#define` line in a standard form: two definitions are the same if these are.
    pub(crate) fn definition_text(&mut self, name: Name, id: MacroId) -> Vec<u8> {
        let definition = self.macros[id];
        let mut lexer = Lexer::for_line(definition.text(), definition.loc, self.rules);
        let tokens = std::iter::repeat_with(|| lexer.next(&self.sources.text, &mut self.names));
        let tokens: Vec<Token> = tokens.take_while(|token| !token.is_end()).collect();
        let mut text = format!("#define {}", self.names.get(name)).into_bytes();
        let mut body = &tokens[..];
        if self.sources.text[definition.name_end as usize] == b'(' {
            let close = tokens.iter().position(|token| token.kind == TokenKind::RParen);
            let parameters;
            (parameters, body) = tokens.split_at(close.map_or(tokens.len(), |close| close + 1));
            text.extend(parameters.iter().flat_map(|&token| self.spelling(token)));
        }
        text.push(b' ');
        self.spell_out(body, &mut text);
        text
    }

    /// Makes tokens of a definition that was left as text.
    #[inline(never)]
    pub(crate) fn read_macro(&mut self, id: MacroId) {
        let definition = self.macros[id];
        let after_name = Loc(definition.loc.0 + (definition.name_end - definition.name_start));
        self.read_macro_with(id, &mut Lexer::for_line(definition.text(), after_name, self.rules));
    }

    /// An invalid definition is reported, and left as an empty one.
    fn read_macro_with(&mut self, id: MacroId, lexer: &mut Lexer) -> bool {
        let start = self.macros.tokens.len();
        let read = self.read_parameters(lexer).and_then(|parameters| {
            let work = self.read_body(lexer, &parameters, self.macros[id].loc)?;
            Ok((parameters, work))
        });
        let body_end = self.macros.tokens.len() as u32;
        let definition = &mut self.macros[id];
        match read {
            Ok((Parameters { range, shape, .. }, work)) => {
                let parameters_start = range.start as u32;
                let body_start = range.end as u32;
                *definition = Macro { shape, work, parameters_start, body_start, body_end, ..*definition };
                true
            }
            Err((loc, message)) => {
                definition.shape = Shape::Object;
                self.macros.tokens.truncate(start);
                self.diagnostics.error(loc, message);
                false
            }
        }
    }

    fn read_parameters(&mut self, lexer: &mut Lexer) -> Result<Parameters, Problem> {
        let start = self.macros.tokens.len();
        let mut parameters = Parameters { range: start..start, positions: FxHashMap::default(), shape: Shape::Object };
        if self.sources.text[lexer.at] != b'(' {
            return Ok(parameters);
        }
        lexer.at += 1;
        let mut variadic = false;
        let mut token = lexer.next(&self.sources.text, &mut self.names);
        while token.kind != TokenKind::RParen || !parameters.range.is_empty() {
            variadic = token.kind == TokenKind::Ellipsis;
            let Some(name) = token.ident().or(variadic.then_some(self.known.va_args)) else {
                return Err(self.unexpected("a parameter name", token));
            };
            if parameters.position(&self.macros.tokens, name).is_some() {
                return Err((token.loc, format!("duplicate macro parameter \"{}\"", self.names.get(name))));
            }
            if parameters.range.len() >= FEW_PARAMETERS {
                parameters.positions.insert(name, parameters.range.len());
            }
            self.macros.tokens.push(Token { kind: TokenKind::Ident, data: name.0, ..token });
            parameters.range.end += 1;
            token = lexer.next(&self.sources.text, &mut self.names);
            if token.kind == TokenKind::Ellipsis && !variadic {
                variadic = true;
                token = lexer.next(&self.sources.text, &mut self.names);
            }
            match token.kind {
                TokenKind::RParen => break,
                TokenKind::Comma if !variadic => token = lexer.next(&self.sources.text, &mut self.names),
                _ => return Err(self.unexpected(if variadic { "')' after \"...\"" } else { "',' or ')'" }, token)),
            }
        }
        Ok(Parameters { shape: Shape::Function { variadic }, ..parameters })
    }

    pub(crate) fn unexpected(&self, wanted: &str, found: Token) -> Problem {
        let message = match found.kind {
            TokenKind::End | TokenKind::Eof => format!("expected {wanted} before end of line"),
            _ => format!("expected {wanted}, found \"{}\"", self.show(found)),
        };
        (found.loc, message)
    }

    /// Appends the body, with `#`, `##` and the parentheses of `__VA_OPT__` turned into flags.
    fn read_body(&mut self, lexer: &mut Lexer, parameters: &Parameters, origin: Loc) -> Result<Work, Problem> {
        let mut body = Body { group_start: parameters.range.end, ..Body::default() };
        let lenient = self.options.input == Input::Assembly;
        loop {
            let mut token = lexer.next(&self.sources.text, &mut self.names);
            let loc = token.loc;
            token.loc = Loc(loc.0 - origin.0);
            if let Some(name) = token.ident() {
                if let Some(position) = parameters.position(&self.macros.tokens, name) {
                    token.flags |= flag::PARAMETER;
                    token.len = position as u32;
                } else if name == self.known.va_opt && parameters.shape == (Shape::Function { variadic: true }) {
                    if body.option.is_some() {
                        return Err((loc, "__VA_OPT__ may not appear in a __VA_OPT__".into()));
                    } else if lexer.next(&self.sources.text, &mut self.names).kind != TokenKind::LParen {
                        return Err((loc, "__VA_OPT__ must be followed by an open parenthesis".into()));
                    }
                    token.flags |= flag::VA_OPT;
                }
            }
            if body.after_hash && !token.has(flag::PARAMETER | flag::VA_OPT) && !lenient {
                return Err((loc, "'#' is not followed by a macro parameter".into()));
            }
            if !body.add(&mut self.macros.tokens, token).map_err(|message| (loc, message.to_owned()))? {
                return Ok(body.work);
            }
            body.after_hash = token.kind == TokenKind::Hash && parameters.shape != Shape::Object;
        }
    }
}

/// A body while it is being read.
#[derive(Default)]
struct Body {
    /// Where the body, or the `__VA_OPT__` that is open, starts among the macro tokens.
    group_start: usize,
    /// The last parameter, token or whole `__VA_OPT__`.
    last_item: Option<usize>,
    /// The open `__VA_OPT__`, and the parentheses open inside it.
    option: Option<(usize, usize)>,
    after_hash: bool,
    after_paste: bool,
    work: Work,
}

impl Body {
    /// False at the end of the line.
    #[inline(always)]
    fn add(&mut self, tokens: &mut Vec<Token>, mut token: Token) -> Result<bool, &'static str> {
        const PASTE_AT_EDGE: &str = "'##' cannot appear at either end of a macro expansion";
        match (token.kind, &mut self.option) {
            (TokenKind::End | TokenKind::Eof, None) | (TokenKind::RParen, Some((_, 0))) if self.after_paste => {
                return Err(PASTE_AT_EDGE);
            }
            (TokenKind::End | TokenKind::Eof, None) => return Ok(false),
            (TokenKind::End | TokenKind::Eof, Some(_)) => return Err("unterminated __VA_OPT__"),
            (TokenKind::HashHash, _) => {
                tokens[self.last_item.ok_or(PASTE_AT_EDGE)?].flags |= flag::PASTE | flag::UNEXPANDED;
                self.after_paste = true;
                self.work = Work::Operators;
                return Ok(true);
            }
            (TokenKind::RParen, &mut Some((option, 0))) => {
                tokens[option].len = (tokens.len() - option - 1) as u32;
                self.option = None;
                self.last_item = Some(option);
                return Ok(true);
            }
            (TokenKind::RParen, Some((_, depth))) => *depth -= 1,
            (TokenKind::LParen, Some((_, depth))) => *depth += 1,
            _ => {}
        }
        if self.after_hash && token.has(flag::PARAMETER | flag::VA_OPT) {
            let hash = tokens.pop().expect("the `#` was added");
            token.flags = token.flags & !flag::SPACE | hash.flags & flag::SPACE | flag::STRINGIFY | flag::UNEXPANDED;
        }
        if std::mem::take(&mut self.after_paste) {
            token.flags |= flag::UNEXPANDED;
        }
        if tokens.len() == self.group_start {
            token.flags &= !flag::SPACE;
        }
        if token.has(flag::STRINGIFY | flag::VA_OPT) {
            self.work = Work::Operators;
        } else if token.has(flag::PARAMETER) {
            self.work = self.work.max(Work::Parameters);
        }
        self.last_item = Some(tokens.len());
        if token.has(flag::VA_OPT) {
            self.option = Some((tokens.len(), 0));
            self.last_item = None;
            self.group_start = tokens.len() + 1;
        }
        tokens.push(token);
        Ok(true)
    }
}
