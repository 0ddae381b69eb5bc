//! `#pragma` and `_Pragma`. Those that the preprocessor does not carry out become one token each.

use weft_base::Loc;

use crate::escapes::{split_literal, unquote};
use crate::macros::{Macro, Shape};
use crate::preprocessor::Preprocessor;
use crate::source_map::{Reason, Segment};
use crate::token::{Token, TokenKind};
use crate::warnings::{Level, Warning};

impl Preprocessor {
    pub(crate) fn pragma_directive(&mut self, loc: Loc) {
        let tokens = self.rest_of_line();
        self.end_directive();
        self.carry_out_pragma(tokens, loc, loc);
    }

    /// False if the name is to stay as it is: in an argument, the pragma belongs wherever the body puts it.
    pub(crate) fn pragma_operator(&mut self, name: Token) -> bool {
        if self.calls.depth > 0 || self.lexer.in_directive {
            return false;
        }
        self.calls.depth += 1;
        let operand = if self.takes_parenthesis() { self.operand_tokens() } else { None };
        self.calls.depth -= 1;
        let Some(&[string @ Token { kind: TokenKind::String, .. }]) = operand.as_deref() else {
            self.diagnostics.error(name.loc, "_Pragma takes a parenthesized string literal");
            return true;
        };
        let mut line = Vec::new();
        let mut bytes = split_literal(self.spelling(string)).1.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            line.push(bytes.next_if(|next| byte == b'\\' && matches!(next, b'\\' | b'"')).unwrap_or(byte));
        }
        let tokens = self.lex_line(&line, name.loc);
        let start = if self.pending.is_empty() { name.loc } else { self.calls.outermost };
        self.carry_out_pragma(tokens, name.loc, self.sources.root(start));
        true
    }

    /// `start` is the place in a file from which the pragma has effect.
    fn carry_out_pragma(&mut self, mut tokens: Vec<Token>, loc: Loc, start: Loc) {
        let word = |index: usize| tokens.get(index).map_or("", |&token| self.word(token));
        let printing = self.printing.is_some();
        match (word(0), word(1)) {
            ("once", _) => return self.search.sources[self.file.found.source].once = true,
            ("push_macro", _) => return self.push_or_pop_macro(&tokens[1..], true, loc),
            ("pop_macro", _) => return self.push_or_pop_macro(&tokens[1..], false, loc),
            ("GCC", "system_header") => return self.become_system_header(loc),
            ("GCC", "poison") => return self.poison(&tokens[2..]),
            ("GCC", "dependency") => return,
            ("GCC", "error") => return self.diagnostics.error(loc, self.joined_strings(&tokens[2..])),
            ("GCC", "warning") => {
                return self.diagnostics.warn(Warning::Unnamed, loc, self.joined_strings(&tokens[2..]));
            }
            ("GCC", "diagnostic") => {
                self.diagnostic_pragma(&tokens[2..], loc, start);
                if !printing {
                    return;
                }
            }
            ("message" | "redefine_extname", _) => {
                let is_message = word(0) == "message";
                let operands = tokens.split_off(1);
                tokens.extend(self.expand_list(&operands));
                if is_message && !printing {
                    return self
                        .diagnostics
                        .remark(loc, format!("'#pragma message: {}'", self.joined_strings(&tokens)));
                }
            }
            ("", _) if !printing => return,
            _ => {}
        }
        self.pending.push(Token { kind: TokenKind::Pragma, loc, data: self.pragmas.len() as u32, ..Token::EOF });
        self.pragmas.push(tokens.into());
    }

    fn joined_strings(&self, tokens: &[Token]) -> String {
        let strings = tokens.iter().filter(|token| token.kind == TokenKind::String);
        let bytes: Vec<u8> = strings.flat_map(|&token| unquote(self.spelling(token))).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn push_or_pop_macro(&mut self, operand: &[Token], push: bool, loc: Loc) {
        if !operand.iter().map(|token| token.kind).eq([TokenKind::LParen, TokenKind::String, TokenKind::RParen]) {
            return self.diagnostics.error(loc, "#pragma push_macro and pop_macro take a parenthesized string literal");
        }
        let name = self.joined_strings(operand);
        let name = self.names.intern(&name);
        let stack = self.pushed_macros.entry(name).or_default();
        if push {
            stack.push(self.macros.lookup(name));
        } else if let Some(definition) = stack.pop() {
            self.macros.bind(name, definition);
        }
    }

    fn become_system_header(&mut self, loc: Loc) {
        if self.includers.is_empty() {
            return self.diagnostics.warn(Warning::Unnamed, loc, "#pragma system_header ignored outside include file");
        }
        self.switch_to(self.lexer, Segment { system: true, reason: Reason::Rename, ..self.segment() });
    }

    fn poison(&mut self, names: &[Token]) {
        for token in names {
            let Some(name) = token.ident() else {
                return self.diagnostics.error(token.loc, "invalid #pragma GCC poison directive");
            };
            let id = self.macros.add(Macro::new(Shape::Poisoned, token.loc));
            self.macros.bind(name, Some(id));
        }
    }

    /// Within a macro call, a setting covers the whole call: its tokens have no order among themselves.
    fn diagnostic_pragma(&mut self, tokens: &[Token], loc: Loc, start: Loc) {
        let level = match tokens.first().map_or("", |&token| self.word(token)) {
            "push" => return self.diagnostics.push_levels(),
            "pop" => return self.diagnostics.pop_levels(self.lexer.loc(self.lexer.at)),
            "ignored" => Level::Ignored,
            "warning" => Level::Warning,
            "error" => Level::Error,
            "ignored_attributes" => return,
            _ => {
                let message = "expected [error|warning|ignored|push|pop] after '#pragma GCC diagnostic'";
                return self.diagnostics.warn(Warning::Pragmas, loc, message);
            }
        };
        let flag = self.joined_strings(tokens);
        for warning in Warning::named(flag.strip_prefix("-W").unwrap_or_default()) {
            self.diagnostics.override_level(warning, level, start);
        }
    }
}
