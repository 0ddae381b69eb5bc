//! The token stream: which names are macro calls.
//!
//! An expansion is pushed, reversed, on one stack of pending tokens, above a marker that lets the macro be called
//! again. A name that is read while its macro is active is painted, and never expands. A list of tokens, such as an
//! argument, is expanded by pushing it above an `End` token and reading up to that.
//!
//! Cost: each token is copied a few times for each call that it passes through; nothing is allocated per call.

use weft_base::{Loc, limits};

use crate::macros::{MacroId, Shape};
use crate::names::Name;
use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind, flag};
use crate::unicode::describe_stray;

impl Preprocessor {
    /// The next token, after directives and macros. Stray characters are reported and dropped.
    #[inline(never)]
    pub fn next_token(&mut self) -> Token {
        // Most tokens mean nothing to the preprocessor, and take a short way.
        if self.diagnostics.stopped() {
            return Token::EOF;
        }
        if let Some(&token) = self.pending.last() {
            if !self.is_inert(token) {
                return self.next_token_in_full();
            }
            self.pending.pop();
            self.calls.tokens_given += 1;
            return token;
        }

        let Some(token) = self.lexer.next_common(&self.sources.text, &self.names) else {
            return self.next_token_in_full();
        };
        if !self.is_inert(token) {
            return self.next_token_from(token.kind, token.flags, token.loc, token.data);
        }
        self.calls.tokens_given += 1;
        token
    }

    /// Whether the token is neither a macro's name, nor a marker, nor a stray.
    #[inline(always)]
    fn is_inert(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Ident => self.macros.lookup(token.name()).is_none(),
            TokenKind::End | TokenKind::Eof | TokenKind::Other | TokenKind::Hash | TokenKind::HashHash => false,
            _ => true,
        }
    }

    /// Goes on from a token that has just been lexed, and is not inert. It comes in parts, which stay in registers.
    #[inline(never)]
    fn next_token_from(&mut self, kind: TokenKind, flags: u16, loc: Loc, data: u32) -> Token {
        let len = (self.lexer.at as u32).wrapping_sub(data);
        let token = Token { kind, flags, loc, data, len: if kind == TokenKind::Ident { 0 } else { len } };
        if kind == TokenKind::Hash && token.has(flag::LINE_START) {
            self.directive(token);
        } else {
            self.pending.push(token);
        }
        if self.diagnostics.stopped() { Token::EOF } else { self.next_token_in_full() }
    }

    #[inline(never)]
    fn next_token_in_full(&mut self) -> Token {
        loop {
            let token = self.next_expanded();
            self.calls.tokens_given += 1;
            match token.kind {
                _ if self.diagnostics.stopped() => return Token::EOF,
                TokenKind::Other | TokenKind::Hash | TokenKind::HashHash => self.report_stray(token),
                _ => return token,
            }
        }
    }

    #[cold]
    fn report_stray(&mut self, token: Token) {
        self.diagnostics.error(token.loc, describe_stray(self.spelling(token)));
    }

    #[cold]
    pub(crate) fn report_poisoned(&mut self, name: Name, loc: Loc) {
        self.diagnostics.error(loc, format!("attempt to use poisoned \"{}\"", self.names.get(name)));
    }

    #[inline(never)]
    pub(crate) fn next_expanded(&mut self) -> Token {
        let mut space = 0;
        loop {
            let mut token = self.next_inline();
            token.flags |= space;
            let Some(id) = self.macros.callable(&mut token) else { return token };
            if !self.call(id, token) {
                return token;
            }
            space = token.flags & flag::SPACE;
        }
    }

    /// The next token after directives, but before macros.
    #[inline(never)]
    pub(crate) fn next_unexpanded(&mut self) -> Token {
        self.next_inline()
    }

    #[inline(always)]
    pub(crate) fn next_inline(&mut self) -> Token {
        loop {
            match self.pending.pop() {
                Some(token) if !token.has(flag::LEAVE_MACRO | flag::MORE_EMBED) => return token,
                Some(marker) if marker.has(flag::LEAVE_MACRO) => self.leave_macro(marker),
                Some(marker) => self.continue_embed(marker),
                None => {
                    let token = self.lex();
                    match token.kind {
                        TokenKind::Hash if token.has(flag::LINE_START) => self.directive(token),
                        TokenKind::Eof if !self.calls.collecting && self.leave_file() => {}
                        _ => return token,
                    }
                    if self.diagnostics.stopped() {
                        return Token::EOF;
                    }
                }
            }
        }
    }

    #[inline]
    pub(crate) fn leave_finished_macros(&mut self) {
        while let Some(marker) = self.pending.pop_if(|token| token.has(flag::LEAVE_MACRO)) {
            self.leave_macro(marker);
        }
    }

    #[inline(always)]
    fn leave_macro(&mut self, marker: Token) {
        self.macros[MacroId(marker.data)].active = false;
        // White space at the end of an expansion belongs to the next token, which `#` can show.
        if marker.has(flag::SPACE) {
            match self.pending.last_mut() {
                Some(next) => next.flags |= flag::SPACE,
                None => self.lexer.flags |= flag::SPACE,
            }
        }
    }

    /// Leaves the end of a directive or of an argument for whoever is waiting for it.
    pub(crate) fn put_back_end(&mut self, token: Token) {
        if token.kind == TokenKind::End {
            self.pending.push(token);
        }
    }

    /// Pushes the expansion of the macro that `name` names. False if the name is to stay as it is.
    #[inline(never)]
    fn call(&mut self, id: MacroId, name: Token) -> bool {
        if self.pending.is_empty() {
            self.calls.outermost = name.loc;
            self.calls.steps = 0;
            self.calls.tokens_given = 0;
        }
        if self.macros[id].shape == Shape::Unread {
            self.read_macro(id);
        }
        let marks = (self.calls.arguments.len(), self.calls.tokens.len());
        let mut lacks_variable_part = false;
        let called = match self.macros[id].shape {
            Shape::Object | Shape::Unread => true,
            Shape::Function { variadic } => {
                self.takes_parenthesis() && self.collect_arguments(id, name, variadic, &mut lacks_variable_part)
            }
            Shape::Builtin(builtin) => return self.call_builtin(builtin, name),
            Shape::Poisoned => {
                if !self.sources.is_from_macro(name.loc) {
                    self.report_poisoned(name.name(), name.loc);
                }
                false
            }
        };
        let called = called && self.within_limits();
        if called {
            self.expand_arguments(id, marks.0);
            self.push_expansion(id, name.loc, marks.0, lacks_variable_part);
        }
        self.calls.arguments.truncate(marks.0);
        self.calls.tokens.truncate(marks.1);
        called
    }

    /// False, after a fatal error, if the outermost call has grown beyond reason.
    #[inline(always)]
    pub(crate) fn within_limits(&mut self) -> bool {
        // This sum is small only if all its parts are.
        let effort = self.calls.steps + self.calls.tokens_given + self.calls.tokens.len() + self.pending.len();
        if effort > limits::MACRO_TOKENS
            || self.calls.depth > limits::nesting()
            || self.sources.text.len() > 2 * limits::SOURCE_BYTES
        {
            self.check_limits();
        }
        !self.diagnostics.stopped()
    }

    #[cold]
    fn check_limits(&mut self) {
        let extra = self.lexer.loc(self.lexer.at).0 as usize * limits::MACRO_TOKENS_PER_SOURCE_BYTE;
        let tokens = self.calls.tokens_given.max(self.calls.tokens.len() + self.pending.len());
        if tokens > limits::MACRO_TOKENS + extra {
            self.exceed_limit("is too large", limits::MACRO_TOKENS + extra, "tokens");
        } else if self.calls.steps > limits::MACRO_STEPS + extra {
            self.exceed_limit("takes too long", limits::MACRO_STEPS + extra, "steps");
        } else if self.calls.depth > limits::nesting() {
            self.exceed_limit("is nested too deeply", limits::nesting(), "calls");
        } else if self.sources.text.len() > 2 * limits::SOURCE_BYTES {
            self.exceed_limit("makes too much text", 2 * limits::SOURCE_BYTES, "bytes");
        }
    }

    #[cold]
    fn exceed_limit(&mut self, fault: &str, limit: usize, unit: &str) {
        self.diagnostics.fatal(self.calls.outermost, format!("macro expansion {fault} (the limit is {limit} {unit})"));
    }

    /// Expands the pending tokens above the topmost `End`, onto the stack of argument tokens. Gives that `End`.
    pub(crate) fn expand_up_to_end(&mut self) -> Token {
        self.calls.depth += 1;
        let end = loop {
            while let Some(&token) = self.pending.last()
                && self.is_inert(token)
            {
                self.pending.pop();
                self.calls.tokens.push(token);
            }
            let token = self.next_expanded();
            if token.is_end() || self.diagnostics.stopped() {
                break token;
            }
            self.calls.tokens.push(token);
        };
        self.calls.depth -= 1;
        end
    }

    /// The expansion of these tokens alone.
    pub(crate) fn expand_list(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.pending.push(Token::END);
        self.pending.extend(tokens.iter().rev());
        let start = self.calls.tokens.len();
        self.expand_up_to_end();
        self.calls.tokens.split_off(start)
    }
}
