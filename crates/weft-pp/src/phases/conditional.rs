//! `#if` and its family, and noticing include guards.
//!
//! A false group is passed without making tokens. A file is guarded if its first token starts `#ifndef X` or
//! `#if !defined X`, that conditional has no other group, and no token follows its `#endif`.

use std::ops::Range;

use weft_base::Loc;

use crate::names::Name;
use crate::options::Standard;
use crate::preprocessor::{Conditional, Preprocessor};
use crate::token::{Token, TokenKind};
use crate::warnings::Warning;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
    Always,
}

#[derive(Clone, Copy)]
enum Kind {
    Open(Test),
    Alternative(Test),
    Close,
}

impl Preprocessor {
    #[inline(always)]
    fn conditional_kind(&self, word: Range<usize>) -> Option<(Kind, &'static str)> {
        let has_elifdef = self.dialect.gnu || self.dialect.standard >= Standard::C23;
        Some(match &self.sources.text[word] {
            b"if" => (Kind::Open(Test::Expression), "if"),
            b"ifdef" => (Kind::Open(Test::Defined), "ifdef"),
            b"ifndef" => (Kind::Open(Test::Undefined), "ifndef"),
            b"elif" => (Kind::Alternative(Test::Expression), "elif"),
            b"elifdef" if has_elifdef => (Kind::Alternative(Test::Defined), "elifdef"),
            b"elifndef" if has_elifdef => (Kind::Alternative(Test::Undefined), "elifndef"),
            b"else" => (Kind::Alternative(Test::Always), "else"),
            b"endif" => (Kind::Close, "endif"),
            _ => return None,
        })
    }

    /// Carries out the directive, and passes whatever it makes false.
    pub(crate) fn conditional_directive(&mut self, hash: Token, word: Range<usize>) {
        let loc = self.lexer.loc(word.start);
        let live = match self.conditional_kind(word) {
            Some((Kind::Open(test), name)) => {
                let guard = if hash.data as usize == self.file.first_token { self.guard_macro(test) } else { None };
                let taken = self.passes(test, name, loc);
                self.conditionals.push(Conditional { loc, taken, has_else: false, guard });
                taken
            }
            Some((kind, name)) => self.next_group(kind, name, loc),
            None => return self.diagnostics.error(loc, "#elifdef and #elifndef need C23 or a GNU dialect"),
        };
        if !live {
            self.skip_false_groups();
        }
    }

    fn skip_false_groups(&mut self) {
        let mut depth = 0_usize;
        while self.lexer.skip_to_directive(&self.sources.text) {
            let word = self.lexer.word(&self.sources.text);
            let loc = self.lexer.loc(word.start);
            match self.conditional_kind(word) {
                Some((Kind::Open(_), _)) => depth += 1,
                Some((Kind::Close, _)) if depth > 0 => depth -= 1,
                Some((kind, name)) if depth == 0 && self.next_group(kind, name, loc) => return,
                _ => {}
            }
        }
    }

    /// Ends a group at `#elif`, `#else` or `#endif`, and says whether the lines that follow count.
    fn next_group(&mut self, kind: Kind, name: &str, loc: Loc) -> bool {
        let open_in_this_file = self.conditionals.len() > self.file.outer_conditionals;
        let Some(mut conditional) = self.conditionals.pop_if(|_| open_in_this_file) else {
            self.diagnostics.error(loc, format!("#{name} without #if"));
            return true;
        };
        let Kind::Alternative(test) = kind else {
            self.expect_end(name, Warning::EndifLabels);
            if conditional.guard.is_some() && self.nothing_follows() {
                self.search.sources[self.file.found.source].guard = conditional.guard;
            }
            return true;
        };
        if conditional.has_else {
            self.diagnostics.error(loc, format!("#{name} after #else"));
            self.diagnostics.note(conditional.loc, "the conditional began here");
        }
        if test == Test::Always {
            self.expect_end(name, Warning::EndifLabels);
        }
        let live = !conditional.taken && self.passes(test, name, loc);
        conditional.taken |= live;
        conditional.has_else |= test == Test::Always;
        self.conditionals.push(Conditional { guard: None, ..conditional });
        live
    }

    fn passes(&mut self, test: Test, directive: &str, loc: Loc) -> bool {
        match test {
            Test::Always => true,
            Test::Expression => {
                let value = self.condition(directive, loc);
                self.skip_rest_of_line();
                value
            }
            Test::Defined | Test::Undefined => self.macro_name(directive).is_some_and(|(name, _)| {
                self.expect_end(directive, Warning::Required);
                self.macros.test(name) == (test == Test::Defined)
            }),
        }
    }

    /// The macro whose absence the rest of this line tests, if it tests nothing else.
    fn guard_macro(&mut self, test: Test) -> Option<Name> {
        use TokenKind::{Bang, End, Ident, LParen, RParen};
        let mut lexer = self.lexer;
        let tokens: [Token; 6] = std::array::from_fn(|_| lexer.next(&self.sources.text, &mut self.names));
        let has_defined = tokens[1].ident() == Some(self.known.defined);
        match (test, tokens.map(|token| token.kind)) {
            (Test::Undefined, [Ident, End, ..]) => tokens[0].ident(),
            (Test::Expression, [Bang, Ident, Ident, End, ..]) if has_defined => tokens[2].ident(),
            (Test::Expression, [Bang, Ident, LParen, Ident, RParen, End]) if has_defined => tokens[3].ident(),
            _ => None,
        }
    }

    fn nothing_follows(&self) -> bool {
        let mut lexer = self.lexer_on_next_line();
        lexer.skip_space(&self.sources.text) > lexer.end
    }
}
