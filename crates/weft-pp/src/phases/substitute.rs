//! From a macro's body and its arguments to its expansion: `#`, `##` and `__VA_OPT__`.
//!
//! The expansion goes on top of the pending tokens, last token first. A body with operators is built forwards, and then
//! reversed. A token from the body gets a location within the call's range; one from an argument keeps its own.

use std::ops::Range;

use weft_base::{Loc, limits};

use crate::lexer::Lexer;
use crate::macros::{MacroId, Shape, Work};
use crate::options::Input;
use crate::preprocessor::Preprocessor;
use crate::token::{Token, TokenKind, flag};

#[derive(Clone, Copy)]
struct Call {
    first_argument: usize,
    /// The position of `...` among the parameters.
    variable_part: Option<u32>,
    lacks_variable_part: bool,
    base: u32,
    /// Zero if the call went unrecorded, so that all its tokens are at `base`.
    distance_mask: u32,
}

/// What lies at the two ends of a substitution, besides its tokens.
#[derive(Clone, Copy, Default)]
struct Ends {
    /// The first item gave nothing. Its *placemarker* is what a `##` before a `__VA_OPT__` joins.
    starts_empty: bool,
    ends_empty: bool,
    /// White space before items that gave nothing, which the next token takes.
    space: u16,
}

impl Call {
    #[inline(always)]
    fn place(self, token: Token) -> Token {
        Token { flags: token.flags & flag::SPACE, loc: Loc(self.base + (token.loc.0 & self.distance_mask)), ..token }
    }
}

impl Preprocessor {
    #[inline]
    pub(crate) fn push_expansion(&mut self, id: MacroId, loc: Loc, first_argument: usize, lacks_variable_part: bool) {
        let definition = self.macros[id];
        self.macros[id].awaits_use = false;
        self.calls.steps += 1 + definition.body().len();
        if definition.body().is_empty() {
            return;
        }
        let recorded = self.sources.record_expansion(definition.loc, definition.line_end - definition.name_start, loc);
        let variadic = definition.shape == Shape::Function { variadic: true };
        let call = Call {
            first_argument,
            variable_part: variadic.then(|| definition.parameters().len() as u32 - 1),
            lacks_variable_part,
            base: recorded.unwrap_or(loc.0),
            distance_mask: if recorded.is_some() { u32::MAX } else { 0 },
        };
        self.macros[id].active = true;
        self.pending.push(Token { flags: flag::LEAVE_MACRO, data: id.0, ..Token::END });
        match definition.work {
            Work::Copy => {
                self.pending.extend(self.macros.tokens[definition.body()].iter().rev().map(|&token| call.place(token)));
            }
            Work::Parameters => self.substitute_backwards(definition.body(), call),
            Work::Operators => {
                let start = self.pending.len();
                let ends = self.substitute(definition.body(), call);
                self.pending[start..].reverse();
                self.pending[start - 1].flags |= ends.space;
            }
        }
    }

    /// For a body without operators. The top of the stack is always the token that follows, or the call's marker.
    #[inline(never)]
    fn substitute_backwards(&mut self, mut items: Range<usize>, call: Call) {
        while !items.is_empty() {
            items.end = self.substitute_until_large(items.clone(), call);
            if !items.is_empty() && !self.within_limits() {
                return;
            }
        }
    }

    /// Stops early if the stack grows suspiciously. Gives the end of the items that remain.
    #[inline(always)]
    fn substitute_until_large(&mut self, items: Range<usize>, call: Call) -> usize {
        let pending = &mut self.pending;
        let arguments = &self.calls.arguments[call.first_argument..];
        for (offset, &item) in self.macros.tokens[items.clone()].iter().enumerate().rev() {
            if !item.has(flag::PARAMETER) {
                pending.push(call.place(item));
                continue;
            }

            let argument = &arguments[item.len as usize];
            let tokens = &self.calls.tokens[argument.expanded.clone().expect("arguments are expanded first")];
            let following = pending.last_mut().expect("the marker is there");
            following.flags |= argument.space_after;
            let [first, others @ ..] = tokens else {
                following.flags |= item.flags & flag::SPACE;
                continue;
            };
            if !others.is_empty() {
                pending.extend(others.iter().rev());
            }
            pending.push(Token { flags: first.flags & !flag::SPACE | item.flags & flag::SPACE, ..*first });
            self.calls.steps += tokens.len();
            if pending.len() > limits::MACRO_TOKENS {
                return items.start + offset;
            }
        }
        items.start
    }

    fn substitute(&mut self, mut items: Range<usize>, call: Call) -> Ends {
        let mut ends = Ends::default();
        let mut is_first = true;
        // Whether `##` came before this item, and whether its left operand turned out to be nothing.
        let mut pasting = false;
        let mut left_is_empty = true;
        // White space before an item that gave nothing goes to the next token.
        let mut space = 0;
        while let Some(index) = items.next() {
            let item = self.macros.tokens[index];
            let start = self.pending.len();
            if !pasting {
                space |= item.flags & flag::SPACE;
                if self.substitute_plainly(item, call, &mut space) {
                    is_first = false;
                    left_is_empty = false;
                    continue;
                }
            }
            let mut inside = Ends::default();
            if item.has(flag::VA_OPT) {
                let inner = items.start..items.start + item.len as usize;
                items.start = inner.end;
                if !self.argument(call, call.variable_part.expect("only variadic macros have options"), true).is_empty()
                {
                    inside = self.substitute(inner, call);
                }
            } else if item.has(flag::PARAMETER) {
                let tokens = self.argument(call, item.len, !item.has(flag::UNEXPANDED));
                if !item.has(flag::UNEXPANDED) {
                    inside.space = self.space_after(call, item);
                }
                self.calls.steps += tokens.len();
                self.pending.extend_from_slice(&self.calls.tokens[tokens]);
                if !self.within_limits() {
                    return ends;
                }
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the arguments were left out.
                if pasting
                    && call.variable_part == Some(item.len)
                    && !item.has(flag::STRINGIFY)
                    && self.macros.tokens[index - 1].kind == TokenKind::Comma
                    && !left_is_empty
                {
                    self.pending.truncate(self.pending.len() - usize::from(call.lacks_variable_part));
                    pasting = item.has(flag::PASTE);
                    left_is_empty = call.lacks_variable_part;
                    continue;
                }
            } else {
                self.pending.push(call.place(item));
            }
            if item.has(flag::STRINGIFY) {
                self.stringify(start, call.place(item).loc);
                inside = Ends::default();
            }
            let is_empty = self.pending.len() == start;
            if inside.starts_empty && !is_empty {
                self.pending[start].flags |= std::mem::take(&mut space);
            } else if !is_empty {
                self.pending[start].flags = self.pending[start].flags & !flag::SPACE | std::mem::take(&mut space);
                if pasting && !left_is_empty {
                    self.paste(start, call.place(item).loc);
                }
            }
            space |= inside.space;
            left_is_empty = if is_empty { left_is_empty || !pasting } else { inside.ends_empty };
            pasting = item.has(flag::PASTE);
            if is_first {
                ends.starts_empty = is_empty && !pasting;
                is_first = is_empty && pasting;
            }
        }
        Ends { ends_empty: left_is_empty, space, ..ends }
    }

    /// The short way for most items: a single token, or an argument that is one, which no operator touches.
    #[inline(always)]
    fn substitute_plainly(&mut self, item: Token, call: Call, space: &mut u16) -> bool {
        let role = item.flags & (flag::PARAMETER | flag::UNEXPANDED | flag::VA_OPT | flag::PASTE | flag::STRINGIFY);
        let (token, space_after) = match role {
            0 => (call.place(item), 0),
            flag::PARAMETER if let [only] = self.calls.tokens[self.argument(call, item.len, true)] => {
                let space_after = self.space_after(call, item);
                self.calls.steps += 1;
                (only, space_after)
            }
            _ => return false,
        };
        self.pending.push(Token { flags: token.flags & !flag::SPACE | *space, ..token });
        *space = space_after;
        true
    }

    #[inline(always)]
    fn space_after(&self, call: Call, parameter: Token) -> u16 {
        self.calls.arguments[call.first_argument + parameter.len as usize].space_after
    }

    #[inline]
    fn argument(&self, call: Call, position: u32, expanded: bool) -> Range<usize> {
        let argument = &self.calls.arguments[call.first_argument + position as usize];
        if expanded {
            argument.expanded.clone().expect("arguments are expanded first")
        } else {
            argument.written.clone()
        }
    }

    /// Replaces the pending tokens from `start` on with a string literal that spells them.
    fn stringify(&mut self, start: usize, loc: Loc) {
        let mut literal = std::mem::take(&mut self.scratch);
        literal.clear();
        literal.push(b'"');
        for (index, &token) in self.pending[start..].iter().enumerate() {
            if index > 0 && token.has(flag::SPACE) {
                literal.push(b' ');
            }
            let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Char);
            for &byte in self.spelling(token) {
                if byte == b'"' || (matches!(byte, b'\\' | b'\n') && is_literal) {
                    literal.push(b'\\');
                }
                literal.push(if byte == b'\n' { b'n' } else { byte });
            }
            if literal.len() > limits::MACRO_STEPS {
                break;
            }
        }
        // A stray backslash at the end would escape the closing quote.
        if literal.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            literal.pop();
        }
        literal.push(b'"');
        self.calls.steps += literal.len();
        self.pending.truncate(start);
        let token = self.make_token(TokenKind::String, &literal, loc);
        self.pending.push(token);
        self.scratch = literal;
        self.within_limits();
    }

    /// Joins the pending token at `index` to the one before it.
    fn paste(&mut self, index: usize, loc: Loc) {
        let left = self.pending[index - 1];
        let right = self.pending[index];
        let start = self.sources.text.len();
        for token in [left, right] {
            match token.kind {
                TokenKind::Ident => self.sources.text.extend_from_slice(self.names.get(token.name()).as_bytes()),
                _ => self.sources.text.extend_from_within(token.data as usize..(token.data + token.len) as usize),
            }
        }
        let end = self.sources.text.len();
        self.calls.steps += end - start;
        self.sources.text.extend_from_slice(b"\n\0");
        let mut lexer = Lexer::for_line(start..end, loc, self.rules);
        let joined = lexer.next_any(&self.sources.text, &mut self.names);
        self.sources.text.truncate(if joined.kind == TokenKind::Ident { start } else { end });
        let is_pragma = left.kind == TokenKind::Pragma || right.kind == TokenKind::Pragma;
        if lexer.at == end && !joined.is_end() && !joined.has(flag::SPACE) && !is_pragma {
            self.pending[index - 1] = Token { flags: left.flags & flag::SPACE, loc: left.loc, ..joined };
            self.pending.remove(index);
        } else if self.options.input != Input::Assembly {
            let left = self.show(left);
            let right = self.show(right);
            let message = format!("pasting \"{left}\" and \"{right}\" does not give a valid preprocessing token");
            self.diagnostics.error(loc, message);
        }
    }
}
