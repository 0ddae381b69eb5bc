//! The token stream: which names are macro calls, and their arguments.
//!
//! An expansion is pushed, reversed, on one stack of pending tokens, above a marker that lets the macro be called
//! again. A name that is read while its macro is active is painted, and never expands. An argument is expanded by
//! pushing it above an `End` token and reading up to that.
//!
//! Cost: each token is copied a few times for each call that it passes through; nothing is allocated per call.

use weft_base::{Loc, limits};

use crate::macros::{MacroId, Shape};
use crate::names::Name;
use crate::preprocessor::{Argument, Preprocessor};
use crate::token::{Token, TokenKind, flag};
use crate::unicode::describe_stray;

impl Preprocessor {
    /// The next token, after directives and macros. Stray characters are reported and dropped.
    #[inline]
    pub fn next_token(&mut self) -> Token {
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
            let Some(id) = self.callable(&mut token) else { return token };
            if !self.call(id, token) {
                return token;
            }
            space = token.flags & flag::SPACE;
        }
    }

    /// The macro that this token may call. Paints the token if it may not.
    #[inline(always)]
    fn callable(&self, token: &mut Token) -> Option<MacroId> {
        let id = self.macros.lookup(token.ident()?)?;
        if self.macros[id].active {
            token.flags |= flag::PAINTED;
        }
        (!token.has(flag::PAINTED)).then_some(id)
    }

    /// The next token after directives, but before macros.
    #[inline(never)]
    pub(crate) fn next_unexpanded(&mut self) -> Token {
        self.next_inline()
    }

    #[inline(always)]
    fn next_inline(&mut self) -> Token {
        loop {
            match self.pending.pop() {
                Some(token) if token.has(flag::LEAVE_MACRO) => self.leave_macro(token),
                Some(token) if token.has(flag::MORE_EMBED) => self.continue_embed(token),
                Some(token) => return token,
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
    #[inline]
    pub(crate) fn within_limits(&mut self) -> bool {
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
        !self.diagnostics.stopped()
    }

    #[cold]
    fn exceed_limit(&mut self, fault: &str, limit: usize, unit: &str) {
        self.diagnostics.fatal(self.calls.outermost, format!("macro expansion {fault} (the limit is {limit} {unit})"));
    }

    /// Reads a `(` if that comes next. A directive in between is not carried out, and means that there is none.
    pub(crate) fn takes_parenthesis(&mut self) -> bool {
        self.leave_finished_macros();
        if !self.pending.is_empty() {
            return self.pending.pop_if(|token| token.kind == TokenKind::LParen).is_some();
        }
        let mut ahead = self.lexer;
        ahead.keep_comments = false;
        let next = ahead.skip_space(&self.sources.text);
        let found = self.sources.text[next] == b'(';
        if found {
            self.lexer.at = next + 1;
            self.lexer.flags = 0;
        }
        found
    }

    /// Reads up to the call's `)`, and leaves one argument for each parameter on the stack.
    fn collect_arguments(&mut self, id: MacroId, name: Token, variadic: bool, lacks_variable_part: &mut bool) -> bool {
        let wanted = self.macros[id].parameters().len();
        let first = self.calls.arguments.len();
        let first_token = self.calls.tokens.len();
        let was_collecting = std::mem::replace(&mut self.calls.collecting, true);
        let closer = loop {
            let takes_commas = variadic && self.calls.arguments.len() - first + 1 == wanted;
            let closer = self.collect_argument(takes_commas);
            if closer.kind != TokenKind::Comma {
                break closer;
            }
        };
        self.calls.collecting = was_collecting;
        self.sources.record_arguments(name.loc, closer.loc);
        self.calls.steps += self.calls.tokens.len() - first_token;

        let given = self.calls.arguments.len() - first;
        let is_blank = given == 1 && self.calls.tokens.len() == first_token;
        let shown = self.names.get(name.name());
        let problem = if closer.is_end() {
            format!("unterminated argument list invoking macro \"{shown}\"")
        } else if given == wanted || (wanted == 0 && is_blank) {
            *lacks_variable_part = variadic && is_blank && self.dialect.gnu;
            return true;
        } else if variadic && given + 1 == wanted {
            self.calls.arguments.push(Argument { written: 0..0, expanded: Some(0..0), space_after: 0 });
            *lacks_variable_part = true;
            return true;
        } else if given < wanted {
            format!("macro \"{shown}\" requires {wanted} arguments, but only {given} given")
        } else {
            format!("macro \"{shown}\" passed {given} arguments, but takes just {wanted}")
        };
        self.diagnostics.error(name.loc, problem);
        self.diagnostics.note(self.macros[id].loc, format!("macro \"{shown}\" defined here"));
        self.put_back_end(closer);
        false
    }

    /// Gives the token that ended the argument.
    #[inline]
    fn collect_argument(&mut self, takes_commas: bool) -> Token {
        let start = self.calls.tokens.len();
        let mut depth = 0_usize;
        let mut names_a_macro = false;
        let closer = loop {
            let mut token = self.next_inline();
            match token.kind {
                TokenKind::Ident => names_a_macro |= self.callable(&mut token).is_some(),
                TokenKind::LParen => depth += 1,
                TokenKind::RParen if depth > 0 => depth -= 1,
                TokenKind::Comma if depth > 0 || takes_commas => {}
                TokenKind::RParen | TokenKind::Comma | TokenKind::End | TokenKind::Eof => break token,
                // Under `-C`, a `//` comment would swallow the rest of the expansion.
                TokenKind::Other if self.spelling(token).starts_with(b"/") => continue,
                _ => {}
            }
            token.flags &= !flag::LINE_START;
            self.calls.tokens.push(token);
        };
        let written = start..self.calls.tokens.len();
        let expanded = (!names_a_macro).then(|| written.clone());
        self.calls.arguments.push(Argument { written, expanded, space_after: 0 });
        closer
    }

    /// Expands the arguments that the body uses in that form, in the order that it does.
    fn expand_arguments(&mut self, id: MacroId, first: usize) {
        if self.calls.arguments[first..].iter().all(|argument| argument.expanded.is_some()) {
            return;
        }
        let last = self.calls.arguments.len() - 1;
        for index in self.macros[id].body() {
            let item = self.macros.tokens[index];
            let position = match item.flags & (flag::PARAMETER | flag::UNEXPANDED) {
                flag::PARAMETER => first + item.len as usize,
                _ if item.has(flag::VA_OPT) => last,
                _ => continue,
            };
            if let Argument { written, expanded: None, .. } = self.calls.arguments[position].clone() {
                self.pending.push(Token::END);
                self.pending.extend(self.calls.tokens[written].iter().rev());
                let start = self.calls.tokens.len();
                self.calls.arguments[position].space_after = self.expand_up_to_end().flags & flag::SPACE;
                self.calls.arguments[position].expanded = Some(start..self.calls.tokens.len());
            }
        }
    }

    /// Expands the pending tokens above the topmost `End`, onto the stack of argument tokens. Gives that `End`.
    fn expand_up_to_end(&mut self) -> Token {
        self.calls.depth += 1;
        let end = loop {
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
