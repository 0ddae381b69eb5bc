//! Which directive a line holds, and the directives that take only a few lines.

use weft_base::Loc;

use crate::escapes::unquote;
use crate::names::Name;
use crate::options::Input;
use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind};
use crate::warnings::Warning;

impl Preprocessor {
    /// Carries out the directive that `hash` starts. Any tokens it gives are left pending.
    #[inline(never)]
    pub(crate) fn directive(&mut self, hash: Token) {
        let after_hash = self.lexer;
        self.lexer.in_directive = true;
        let word = self.lexer.word(&self.sources.text);
        let loc = self.lexer.loc(word.start);
        let next = self.sources.text[word.start];
        let input = self.options.input;
        match &self.sources.text[word.clone()] {
            b"define" | b"undef" if input == Input::Preprocessed => {}
            b"define" => self.define(),
            b"undef" => self.undefine(),
            b"if" | b"ifdef" | b"ifndef" | b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => {
                self.conditional_directive(hash, word);
            }
            b"include" => self.include("include", loc),
            b"include_next" => self.include("include_next", loc),
            b"import" => self.include("import", loc),
            b"embed" => return self.embed(loc),
            b"pragma" => return self.pragma_directive(loc),
            b"line" => self.line_directive(false),
            b"error" => {
                let message = self.message_line("#error");
                self.diagnostics.error(loc, message);
            }
            b"warning" => {
                let message = self.message_line("#warning");
                self.diagnostics.warn(Warning::Cpp, loc, message);
            }
            b"ident" | b"sccs" => self.ident(loc),
            b"" if next == b'\n' => {}
            _ if input == Input::Assembly => {
                self.lexer = after_hash;
                return self.pending.push(hash);
            }
            b"" if next.is_ascii_digit() => self.line_directive(true),
            word @ (b"assert" | b"unassert") => {
                self.diagnostics.error(loc, format!("#{} is not supported", String::from_utf8_lossy(word)));
            }
            word => {
                let shown = String::from_utf8_lossy(if word.is_empty() { std::slice::from_ref(&next) } else { word });
                self.diagnostics.error(loc, format!("invalid preprocessing directive #{shown}"));
            }
        }
        self.end_directive();
    }

    /// Drops what is left of the directive, unless it has moved to another line already.
    #[inline]
    pub(crate) fn end_directive(&mut self) {
        if self.lexer.in_directive {
            self.skip_rest_of_line();
            self.lexer.in_directive = false;
        }
    }

    #[inline]
    pub(crate) fn skip_rest_of_line(&mut self) {
        while !self.pending.is_empty() {
            self.next_unexpanded();
        }
        self.lexer.skip_line(&self.sources.text);
    }

    #[inline]
    pub(crate) fn expect_end(&mut self, directive: &str, warning: Warning) {
        if self.pending.is_empty() && self.sources.text[self.lexer.at] == b'\n' {
            return;
        }
        let token = self.next_unexpanded();
        if !token.is_end() {
            self.diagnostics.warn(warning, token.loc, format!("extra tokens at end of #{directive} directive"));
            self.skip_rest_of_line();
        }
    }

    /// The rest of the directive, unexpanded.
    pub(crate) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.next_unexpanded()).take_while(|token| !token.is_end()).collect()
    }

    /// The name that `#define`, `#undef` or `#ifdef` is about.
    #[inline]
    pub(crate) fn macro_name(&mut self, directive: &str) -> Option<(Name, Loc)> {
        // The name is often new or long, and then the short way is of no use.
        let token = self.lexer.next_any(&self.sources.text, &mut self.names);
        match token.kind {
            TokenKind::Ident => return Some((token.name(), token.loc)),
            TokenKind::End => {
                self.diagnostics.error(token.loc, format!("no macro name given in #{directive} directive"))
            }
            _ => self.diagnostics.error(token.loc, "macro names must be identifiers"),
        }
        None
    }

    fn message_line(&mut self, directive: &str) -> String {
        let tokens = self.rest_of_line();
        let mut text = Vec::new();
        self.spell_out(&tokens, &mut text);
        format!("{directive} {}", String::from_utf8_lossy(&text))
    }

    fn ident(&mut self, loc: Loc) {
        let string = self.next_expanded();
        if string.kind != TokenKind::String {
            self.diagnostics.error(loc, "invalid #ident directive");
        } else if self.printing.is_some() {
            self.listing.push((loc, [b"#ident ", self.spelling(string)].concat()));
        } else {
            self.labels.push(unquote(self.spelling(string)));
        }
    }
}
