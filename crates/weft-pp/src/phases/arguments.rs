//! The arguments of a macro call: finding where each ends, and expanding them.

use crate::macros::MacroId;
use crate::preprocessor::{Argument, Preprocessor};
use crate::token::{Token, TokenKind, flag};

impl Preprocessor {
    /// Reads a `(` if that comes next. A directive in between is not carried out, and means that there is none.
    #[inline]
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
    #[inline]
    pub(crate) fn collect_arguments(
        &mut self,
        id: MacroId,
        name: Token,
        variadic: bool,
        lacks_variable_part: &mut bool,
    ) -> bool {
        let wanted = self.macros[id].parameters().len();
        let first = self.calls.arguments.len();
        let first_token = self.calls.tokens.len();
        let variable_part = if variadic { Some(first + wanted - 1) } else { None };
        let closer = match self.collect_pending_list(variable_part) {
            Some(closer) => closer,
            None => self.collect_list(variable_part),
        };
        self.sources.record_arguments(name.loc, closer.loc);
        self.calls.steps += self.calls.tokens.len() - first_token;

        let given = self.calls.arguments.len() - first;
        let is_blank = given == 1 && self.calls.tokens.len() == first_token;
        if !closer.is_end() {
            if given == wanted || (wanted == 0 && is_blank) {
                *lacks_variable_part = variadic && is_blank && self.dialect.gnu;
                return true;
            }
            if variadic && given + 1 == wanted {
                self.calls.arguments.push(Argument::new(0..0, false));
                *lacks_variable_part = true;
                return true;
            }
        }
        self.report_bad_list(id, name, given, closer);
        false
    }

    #[cold]
    fn report_bad_list(&mut self, id: MacroId, name: Token, given: usize, closer: Token) {
        let wanted = self.macros[id].parameters().len();
        let shown = self.names.get(name.name());
        let problem = if closer.is_end() {
            format!("unterminated argument list invoking macro \"{shown}\"")
        } else if given < wanted {
            format!("macro \"{shown}\" requires {wanted} arguments, but only {given} given")
        } else {
            format!("macro \"{shown}\" passed {given} arguments, but takes just {wanted}")
        };
        self.diagnostics.error(name.loc, problem);
        self.diagnostics.note(self.macros[id].loc, format!("macro \"{shown}\" defined here"));
        self.put_back_end(closer);
    }

    /// The short way for a call that lies wholly within another's expansion: the list is divided where it is, and then
    /// moved in one piece, commas and all. Gives the `)`. If a marker comes before that, nothing is taken.
    #[inline]
    fn collect_pending_list(&mut self, variable_part: Option<usize>) -> Option<Token> {
        let arguments = &mut self.calls.arguments;
        let first = arguments.len();
        // These two are the places that the tokens will have on the stack of argument tokens.
        let mut start = self.calls.tokens.len();
        let mut end = start;
        let mut depth = 0_usize;
        let mut names_a_macro = false;

        let mut rest = &mut self.pending[..];
        while let [below @ .., token] = rest {
            match token.kind {
                TokenKind::Ident => names_a_macro |= self.macros.callable(token).is_some(),
                TokenKind::LParen => depth += 1,
                TokenKind::RParen if depth > 0 => depth -= 1,
                TokenKind::Comma if depth == 0 && variable_part != Some(arguments.len()) => {
                    arguments.push(Argument::new(start..end, names_a_macro));
                    start = end + 1;
                    names_a_macro = false;
                }
                TokenKind::RParen => {
                    arguments.push(Argument::new(start..end, names_a_macro));
                    let closer = *token;
                    let left = below.len();
                    self.calls.tokens.extend(self.pending[left + 1..].iter().rev());
                    self.pending.truncate(left);
                    return Some(closer);
                }
                TokenKind::End | TokenKind::Eof | TokenKind::Other => break,
                _ => {}
            }
            end += 1;
            rest = below;
        }
        arguments.truncate(first);
        None
    }

    /// Gives the token that ended the list. The argument at the index `variable_part` takes commas too.
    #[inline(never)]
    fn collect_list(&mut self, variable_part: Option<usize>) -> Token {
        let was_collecting = std::mem::replace(&mut self.calls.collecting, true);
        let closer = loop {
            let closer = self.collect_argument(variable_part == Some(self.calls.arguments.len()));
            if closer.kind != TokenKind::Comma {
                break closer;
            }
        };
        self.calls.collecting = was_collecting;
        closer
    }

    /// Reads one argument from wherever it comes, and gives the token that ended it.
    #[inline]
    fn collect_argument(&mut self, takes_commas: bool) -> Token {
        let start = self.calls.tokens.len();
        let mut depth = 0_usize;
        let mut names_a_macro = false;
        let closer = loop {
            let mut token = self.next_inline();
            match token.kind {
                TokenKind::Ident => names_a_macro |= self.macros.callable(&mut token).is_some(),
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
        self.calls.arguments.push(Argument::new(start..self.calls.tokens.len(), names_a_macro));
        closer
    }

    /// Expands the arguments that the body uses in that form, in the order that it does.
    #[inline]
    pub(crate) fn expand_arguments(&mut self, id: MacroId, first: usize) {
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
}
