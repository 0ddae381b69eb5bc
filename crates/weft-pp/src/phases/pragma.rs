//! `#pragma` and `_Pragma`. Those that the preprocessor does not carry out become one token each.

use weft_base::Loc;

use crate::escapes::{split_literal, unquote};
use crate::macros::{Macro, Shape};
use crate::options::OpenMp;
use crate::preprocessor::Preprocessor;
use crate::search::as_path;
use crate::source_map::{Reason, Segment};
use crate::token::{Token, TokenKind};
use crate::warnings::{Level, Warning};

#[derive(Clone, Copy)]
enum Pragma {
    Once,
    PushMacro,
    PopMacro,
    Message,
    SystemHeader,
    Poison,
    Dependency,
    Error,
    Warning,
    Diagnostic,
}

/// Those that the preprocessor carries out, by their first word or two.
const PRAGMAS: &[(&str, Pragma)] = &[
    ("once", Pragma::Once),
    ("push_macro", Pragma::PushMacro),
    ("pop_macro", Pragma::PopMacro),
    ("message", Pragma::Message),
    ("GCC system_header", Pragma::SystemHeader),
    ("GCC poison", Pragma::Poison),
    ("GCC dependency", Pragma::Dependency),
    ("GCC error", Pragma::Error),
    ("GCC warning", Pragma::Warning),
    ("GCC diagnostic", Pragma::Diagnostic),
];

pub fn pragma_names() -> impl Iterator<Item = &'static str> {
    PRAGMAS.iter().map(|row| row.0)
}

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
        let fits = |name: &str| name.split(' ').enumerate().all(|(index, part)| word(index) == part);
        match PRAGMAS.iter().find(|row| fits(row.0)).map(|row| row.1) {
            Some(Pragma::Once) => return self.search.sources[self.file.found.source].once = true,
            Some(Pragma::PushMacro) => return self.push_or_pop_macro(&tokens[1..], true, loc),
            Some(Pragma::PopMacro) => return self.push_or_pop_macro(&tokens[1..], false, loc),
            Some(Pragma::SystemHeader) => return self.become_system_header(loc),
            Some(Pragma::Poison) => return self.poison(&tokens[2..]),
            Some(Pragma::Dependency) => return self.compare_dates(&tokens[2..], loc),
            Some(Pragma::Error) => return self.diagnostics.error(loc, self.joined_strings(&tokens[2..])),
            Some(Pragma::Warning) => {
                return self.diagnostics.warn(Warning::Unnamed, loc, self.joined_strings(&tokens[2..]));
            }
            Some(Pragma::Diagnostic) => {
                self.diagnostic_pragma(&tokens[2..], loc, start);
                if !printing {
                    return;
                }
            }
            Some(Pragma::Message) => {
                let operands = tokens.split_off(1);
                tokens.extend(self.expand_list(&operands));
                if !printing {
                    let message = format!("'#pragma message: {}'", self.joined_strings(&tokens));
                    return self.diagnostics.remark(loc, message);
                }
            }
            None if word(0) == "redefine_extname" || word(0) == "omp" && self.openmp() != OpenMp::Off => {
                let operands = tokens.split_off(1);
                tokens.extend(self.expand_list(&operands));
            }
            None if fits("GCC unroll") => {
                let operands = tokens.split_off(2);
                tokens.extend(self.expand_list(&operands));
            }
            None if word(0) == "GCC" => self.follow_option_pragma(&tokens[1..], loc),
            None if word(0).is_empty() && !printing => return,
            None => {}
        }
        self.pending.push(Token { kind: TokenKind::Pragma, loc, data: self.pragmas.len() as u32, ..Token::EOF });
        self.pragmas.push(tokens.into());
    }

    pub(crate) fn joined_strings(&self, tokens: &[Token]) -> String {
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

    /// `#pragma GCC dependency "file" remark` warns if that file is newer than this one.
    fn compare_dates(&mut self, operands: &[Token], loc: Loc) {
        let closing = operands.iter().position(|token| token.kind == TokenKind::Gt);
        let mut name = Vec::new();
        let (angled, remark) = match (operands.first().map(|token| token.kind), closing) {
            (Some(TokenKind::String), _) => {
                name = unquote(self.spelling(operands[0]));
                (false, &operands[1..])
            }
            (Some(TokenKind::Lt), Some(closing)) => {
                self.spell_out(&operands[1..closing], &mut name);
                (true, &operands[closing + 1..])
            }
            _ => return self.diagnostics.error(loc, "#pragma dependency expects \"FILENAME\" or <FILENAME>"),
        };
        let found = self.find_header(&name, angled, false);
        let Some(other) = self.require_file(found, &name, loc) else { return };
        let date = |file| as_path(self.sources.file_name(file)).metadata().and_then(|it| it.modified()).ok();
        if date(self.file.found.name).is_some_and(|own| Some(own) < date(other.name)) {
            let mut message = [b"current file is older than ", &name[..], b" "].concat();
            self.spell_out(remark, &mut message);
            self.diagnostics.warn(Warning::Unnamed, loc, String::from_utf8_lossy(&message).trim_end());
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
            "ignored_attributes" => {
                let names = self.joined_strings(tokens);
                return self.ignored_attributes.extend(names.split(',').map(|name| name.trim().to_owned()));
            }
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
