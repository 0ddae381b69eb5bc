//! A directive's name, where it may stand, and which are obeyed at all.

use weft_base::Loc;
use weft_pp::{OpenMp, Token, TokenKind};

use crate::openmp::builder::Builder;
use crate::openmp::clauses::{Clauses, Roles};
use crate::openmp::directive::Directive;
use crate::openmp::vocabulary::Construct::{self, *};
use crate::parser::state::{Parsed, Parser, Stop};

impl<'a> Parser<'a> {
    pub(super) fn builder(&mut self, loc: Loc) -> Builder<'_, 'a> {
        Builder { check: &mut self.check, state: &mut self.openmp, loc }
    }

    pub(super) fn spelled(&self, token: Token) -> String {
        String::from_utf8_lossy(self.check.core.pp.spelling(token)).into_owned()
    }

    /// The spellings of the tokens after `omp`, if the pragma is one of OpenMP's.
    fn openmp_words(&self, pragma: Token) -> Option<Vec<String>> {
        let mut words = self.check.core.pp.pragma(pragma).iter().map(|&token| self.spelled(token));
        if words.next()? == "omp" { Some(words.collect()) } else { None }
    }

    /// Whether the flags make a pragma one of OpenMP's.
    pub fn is_openmp(&self, pragma: Token) -> bool {
        self.check.core.pp.openmp() != OpenMp::Off && self.openmp_words(pragma).is_some()
    }

    /// Whether such a pragma is a part of the program. `-fopenmp-simd` asks to pass over those that need threads.
    pub fn is_obeyed(&self, pragma: Token) -> bool {
        let words = self.openmp_words(pragma).unwrap_or_default();
        if words == ["nothing"] {
            return false;
        }
        self.check.core.pp.openmp() == OpenMp::All
            || match Construct::all_at_start_of(&words).0.last() {
                Some(Simd | Loop | DeclareSimd | DeclareReduction) => true,
                Some(Ordered) => words.iter().any(|word| word == "simd"),
                Some(_) => false,
                None => words.first().is_some_and(|word| word == "scan"),
            }
    }

    /// The first construct of the directive that is the current token, if it is one.
    pub(super) fn construct_here(&self) -> Option<Construct> {
        if !self.at(TokenKind::Pragma) {
            return None;
        }
        let (construct, _) = Construct::at_start_of(&self.openmp_words(self.token)?)?;
        Some(construct)
    }

    pub fn at_declarative_directive(&self) -> bool {
        self.construct_here().is_some_and(Construct::is_declarative)
    }

    /// A directive, with its statement if it has one. `in_block` unless it is the body of another statement.
    #[cold]
    pub fn openmp_directive(&mut self, in_block: bool) -> Parsed<()> {
        if in_block && self.construct_here() == Some(DeclareSimd) {
            return self.declare_simd();
        }

        let pragma = self.token;
        let loc = self.advance();
        let words = self.openmp_words(pragma).expect("only OpenMP's pragmas come to the grammar");
        let (constructs, length) = Construct::all_at_start_of(&words);
        let name = words[..length].join(" ");
        let is_cut_short =
            constructs.windows(2).any(|pair| pair == [Distribute, Parallel]) && !constructs.contains(&For);
        let Some(&first) = constructs.first().filter(|_| !is_cut_short) else {
            let has_two_words = words.first().is_some_and(|word| matches!(&word[..], "declare" | "begin" | "end"));
            let shown = if has_two_words { 2 } else { length.max(1) };
            let name = words[..shown.min(words.len())].join(" ");
            self.check.core.error(loc, format!("'#pragma omp {name}' is not supported"));
            return Ok(());
        };

        let rest = self.check.core.pp.pragma(pragma)[1 + length..].to_vec();
        if first.is_declarative() && in_block {
            // The error is in the pragma, so there is nothing to skip.
            let _ = self.parse_line(&rest, |this| this.declarative_directive(first, loc));
            return Ok(());
        }

        let is_alone = matches!(first, Barrier | Flush | Taskwait | Taskyield | Cancel | CancellationPoint)
            || matches!(first, TargetEnterData | TargetExitData | TargetUpdate)
            || first == Ordered && words.iter().any(|word| word == "depend");
        let problem = if !self.check.core.function.is_open() {
            "may only be used inside a function"
        } else if first == Section {
            "may only be used in '#pragma omp sections'"
        } else if (is_alone || first.is_declarative()) && !in_block {
            "may only be used in compound statements"
        } else {
            let directive = Directive { constructs, clauses: Clauses::default(), loc, nest: None };
            let block = self.block(|this| this.executable_directive(directive, &name, &rest))?;
            self.check.flow.blocks.push(block);
            return Ok(());
        };
        self.check.core.error(loc, format!("'#pragma omp {name}' {problem}"));
        Ok(())
    }

    /// Parses all of the rest of a pragma.
    pub(super) fn parse_line<T>(&mut self, tokens: &[Token], parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.parse_aside(tokens, |this| {
            let parsed = parse(this)?;
            if this.at(TokenKind::Eof) { Ok(parsed) } else { this.expected("end of line") }
        })
    }

    fn executable_directive(&mut self, mut directive: Directive, name: &str, clauses: &[Token]) -> Parsed<()> {
        let errors = self.check.core.pp.diagnostics.error_count();
        let outcome = self.parse_line(clauses, |this| this.clauses(&mut directive, name));
        if matches!(outcome, Err(Stop)) || self.check.core.pp.diagnostics.error_count() > errors {
            // What follows is read as if the directive were not there.
            return Ok(());
        }

        if self.check.core.pp.openmp() == OpenMp::SimdOnly {
            keep_only_simd(&mut directive);
        }
        self.builder(directive.loc).check_restrictions(&directive);
        self.builder(directive.loc).bind_loop(&mut directive);
        self.construct(&mut directive, 0)
    }
}

fn keep_only_simd(directive: &mut Directive) {
    let clauses = &mut directive.clauses;
    if directive.constructs == [Ordered] {
        return clauses.names.retain(|name| name != "threads");
    }
    directive.constructs = vec![Simd];
    clauses.ordering = Default::default();
    for item in &mut clauses.items {
        item.roles &= Roles::WITH_COPY - Roles::FIRST_PRIVATE;
    }
}
