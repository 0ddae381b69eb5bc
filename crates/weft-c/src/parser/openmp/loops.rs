//! The loops that belong to a directive: first all their headers, and then the one body.

use weft_pp::TokenKind;

use crate::check::Entity;
use crate::check::parts::switches::Switches;
use crate::check::syntax::Attributes;
use crate::keyword::Keyword;
use crate::openmp::canonical::Header;
use crate::openmp::clauses::{Object, Ordering, Variable};
use crate::openmp::directive::{CanonicalLoop, Directive};
use crate::parser::state::{Parsed, Parser, Stop};
use crate::tree::{ExprId, ExprKind, StmtKind};

impl Parser<'_> {
    /// `depth` constructs of the directive are open.
    pub(super) fn loop_headers(&mut self, directive: &mut Directive, depth: usize) -> Parsed<()> {
        let count = match directive.clauses.ordering {
            Ordering::Doacross(count) => count,
            _ => directive.clauses.collapse.unwrap_or(1),
        };
        let mut loops = Vec::new();
        let mut open_braces = 0;
        while loops.len() < count {
            while !loops.is_empty() && self.eat(TokenKind::LBrace) {
                open_braces += 1;
            }
            if self.keyword != Some(Keyword::For) {
                return self.expected(if loops.is_empty() { "'for'" } else { "a perfectly nested 'for'" });
            }
            self.check_depth(loops.len())?;
            loops.push(self.loop_header(&loops)?);
        }

        let errors = self.check.core.pp.diagnostics.error_count();
        self.builder(directive.loc).begin_nest(directive, loops, open_braces, depth);
        if self.check.core.pp.diagnostics.error_count() > errors { Err(Stop) } else { Ok(()) }
    }

    fn loop_header(&mut self, outer: &[CanonicalLoop]) -> Parsed<CanonicalLoop> {
        self.requested_unrolling()?;
        let loc = self.advance();
        self.check.scopes.open();
        self.expect(TokenKind::LParen)?;
        let is_declared = self.at_declaration();
        let first = if is_declared { self.declared_counter()? } else { self.assigned_counter()? };
        let test = self.expression()?;
        self.expect(TokenKind::Semi)?;
        let step = self.expression()?;
        self.expect(TokenKind::RParen)?;

        let Some((counter, start)) = first else {
            return self.refuse(loc, "expected iteration declaration or initialization");
        };
        if [start, test, step].iter().any(|&clause| self.check.core.body.type_of(clause).is_error()) {
            return Err(Stop);
        }
        let header = Header { counter, is_declared, start, test, step };
        self.builder(loc).canonical_loop(header, outer).or_else(|problem| self.refuse(loc, problem))
    }

    /// `int i = start;`. The variable only lends its name and type to the private copy, and is never declared.
    fn declared_counter(&mut self) -> Parsed<Option<(Variable, ExprId)>> {
        let loc = self.token.loc;
        self.declaration(Attributes::default())?;
        self.check.statements().check_loop_declarations(loc);

        let &[binding] = self.check.scopes.innermost() else { return Ok(None) };
        let Entity::Local(declared) = binding.entity else { return Ok(None) };
        let body = &mut self.check.core.body;
        let Some(last) = body.stmts.keys().next_back() else { return Ok(None) };
        let StmtKind::Declare { initializer: Some(initializer), .. } = body[last].kind else { return Ok(None) };
        let [item] = body[body[initializer].items] else { return Ok(None) };
        body.stmts[last].kind = StmtKind::Empty;
        Ok(Some((Variable { name: binding.name, object: Object::Local(declared), loc: binding.loc }, item.value)))
    }

    /// `i = start;`.
    fn assigned_counter(&mut self) -> Parsed<Option<(Variable, ExprId)>> {
        let assignment = self.expression()?;
        self.expect(TokenKind::Semi)?;
        let ExprKind::Assign { target, value } = self.check.core.body[assignment].kind else { return Ok(None) };
        Ok(self.variable_of(target).map(|counter| (counter, value)))
    }

    pub(super) fn shared_body(&mut self, directive: &mut Directive) -> Parsed<()> {
        let mut builder = self.builder(directive.loc);
        builder.declare_counters(directive);
        if matches!(directive.clauses.ordering, Ordering::Doacross(_)) {
            builder.innermost().doacross = directive.nest.clone();
        }

        let body = self.structured_block(Switches::of_shared_loop(), Self::sub_statement)?;
        for _ in 0..directive.nest.as_ref().map_or(0, |nest| nest.open_braces) {
            while self.eat(TokenKind::Semi) {}
            if !self.eat(TokenKind::RBrace) {
                return self.refuse(self.token.loc, "collapsed loops not perfectly nested");
            }
        }
        self.builder(directive.loc).iterate(directive, body);
        Ok(())
    }
}
