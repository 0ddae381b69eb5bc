//! Statements. Each appends what it makes to the checker's innermost block.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::{Standard, Token, TokenKind, Warning};

use super::state::{Parsed, Parser, Stop};
use crate::check::parts::switches::Breakable;
use crate::check::syntax::{Attributes, Marks};
use crate::check::{Context, Guarded};
use crate::keyword::Keyword;
use crate::tree::{ExprId, StmtId, StmtKind};
use crate::unit::GlobalFlags;

/// What an item of a block turned out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Declaration,
    Expression,
    /// A semicolon alone.
    Empty,
    /// One of OpenMP that only declares something.
    Directive,
    Other,
}

impl Parser<'_> {
    /// Parses up to the closing brace of a block, and tells whether its last item, empty ones aside, is an expression.
    pub fn block_items(&mut self) -> Parsed<bool> {
        self.blocks.open(self.previous);
        while self.eat_keyword(Keyword::Label) {
            loop {
                let (name, loc) = self.expect_identifier()?;
                self.check.statements().declare_local_label(name, loc);
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect(TokenKind::Semi)?;
        }

        let point = self.checkpoint();
        let mut last = Item::Declaration;
        let mut ends_in_expression = false;
        while !self.at(TokenKind::RBrace) {
            if self.at(TokenKind::Eof) {
                return self.expected("declaration or statement").map_err(|Stop| self.leave_unclosed_block());
            }
            let loc = self.token.loc;
            let is_extension = self.keyword == Some(Keyword::Extension);
            let item = match self.item(true) {
                Ok(item) => item,
                Err(Stop) => {
                    self.recover(point)?;
                    Item::Other
                }
            };
            if item == Item::Declaration && last != Item::Declaration && !is_extension {
                self.mixed_declaration(loc);
            }
            if item != Item::Directive {
                last = item;
            }
            if item != Item::Empty {
                ends_in_expression = item == Item::Expression;
            }
        }
        self.blocks.close(self.token.loc);
        Ok(ends_in_expression)
    }

    fn mixed_declaration(&mut self, loc: Loc) {
        let message = "ISO C90 forbids mixed declarations and code";
        if self.check.core.wants(Warning::DeclarationAfterStatement) && !self.check.core.context.extension {
            self.check.core.warn(Warning::DeclarationAfterStatement, loc, message);
        } else {
            self.check.core.pedantic_before(Standard::C99, loc, message);
        }
    }

    /// `({ ... })`, after its opening parenthesis.
    pub fn statement_expression(&mut self, loc: Loc) -> Parsed<ExprId> {
        if !self.check.core.function.is_open() {
            return self.refuse(loc, "braced-group within expression allowed only inside a function");
        }
        self.check.core.pedantic(loc, "ISO C forbids braced-groups within expressions");
        self.advance();
        let block = self.check.statements().open_statement_expression();
        let as_code = |context: &mut Context| *context = Context { constant: false, prototype: false, ..*context };
        // This may be part of a declarator, whose parameters the declarations in it must not replace.
        let prototype = std::mem::take(&mut self.prototype);
        let ends_in_expression = self.within(as_code, Self::block_items);
        self.prototype = prototype;
        let value =
            self.check.statements().close_statement_expression(block, matches!(ends_in_expression, Ok(true)), loc);
        ends_in_expression?;
        self.advance();
        self.expect(TokenKind::RParen)?;
        Ok(value)
    }

    pub fn block_item(&mut self) -> Parsed<()> {
        self.item(true).map(drop)
    }

    /// Labels, and then a statement; `in_block`, also a declaration or nothing.
    fn item(&mut self, in_block: bool) -> Parsed<Item> {
        let mut attributes = Attributes::default();
        let is_labelled = self.labels(&mut attributes)?;
        if in_block && is_labelled && self.at(TokenKind::RBrace) {
            self.check.core.pedantic_before(Standard::C23, self.previous, "label at end of compound statement");
            return Ok(Item::Other);
        }

        if self.at(TokenKind::Pragma) {
            let item = if self.at_declarative_directive() { Item::Directive } else { Item::Other };
            self.openmp_directive(in_block)?;
            return Ok(item);
        }
        if self.keyword == Some(Keyword::Extension) && self.declaration_follows_extension() {
            self.within(|context| context.extension = true, |this| this.declaration(attributes))?;
            return Ok(Item::Declaration);
        }
        if self.at_declaration() || self.keyword == Some(Keyword::StaticAssert) || self.at_unknown_type() {
            if !in_block {
                return self.expected("expression");
            }
            self.declaration(attributes)?;
            return Ok(Item::Declaration);
        }

        let item = self.statement(&attributes)?;
        Ok(if is_labelled && item == Item::Empty { Item::Other } else { item })
    }

    /// Reads the labels and the attributes before an item, and tells whether there was a label.
    #[inline]
    fn labels(&mut self, attributes: &mut Attributes) -> Parsed<bool> {
        // Adjacent `case` labels share one label of the tree.
        let mut run = None;
        let mut is_labelled = false;
        loop {
            self.attributes(attributes)?;
            let loc = self.token.loc;
            let is_case = matches!(self.keyword, Some(Keyword::Case | Keyword::Default));
            if self.check.core.wants(Warning::ImplicitFallthrough)
                && run.is_none()
                && (is_case || self.identifier().is_some() && self.peek().kind == TokenKind::Colon)
                && self.check.core.lint().owns_up_to_falling(self.previous, loc)
            {
                self.check.statements().emit(StmtKind::Fallthrough, loc);
            }
            if self.eat_keyword(Keyword::Case) {
                let (low, high) = self.constant_range("range expressions in switch statements are non-standard")?;
                self.expect(TokenKind::Colon)?;
                self.check.statements().case_label(low, high, &mut run, loc);
            } else if self.eat_keyword(Keyword::Default) {
                self.expect(TokenKind::Colon)?;
                self.check.statements().default_label(&mut run, loc);
            } else if let Some(name) = self.identifier()
                && self.peek().kind == TokenKind::Colon
            {
                self.advance();
                self.advance();
                self.gnu_attributes(attributes)?;
                self.check.statements().define_label(name, attributes.flags.contains(GlobalFlags::UNUSED), loc);
            } else {
                return Ok(is_labelled);
            }
            is_labelled = true;
        }
    }

    /// At `__extension__`: if a declaration follows, moves to it.
    fn declaration_follows_extension(&mut self) -> bool {
        loop {
            let next = self.peek();
            match self.keyword_of(next) {
                Some(Keyword::Extension) => {}
                keyword
                    if keyword.is_some_and(|it| it.begins_declaration() || it == Keyword::StaticAssert)
                        || self.peek_is_type_name() =>
                {
                    self.advance();
                    return true;
                }
                _ => return false,
            }
            self.advance();
        }
    }

    fn statement(&mut self, attributes: &Attributes) -> Parsed<Item> {
        let loc = self.token.loc;
        match (self.token.kind, self.keyword) {
            (TokenKind::Semi, _) => {
                if attributes.marks.contains(Marks::FALLTHROUGH) {
                    self.check.statements().emit(StmtKind::Fallthrough, loc);
                }
                self.advance();
                return Ok(Item::Empty);
            }
            (TokenKind::LBrace, _) => {
                let block = self.block(Self::braced_items)?;
                self.check.flow.blocks.push(block);
            }
            (_, Some(Keyword::If)) => self.if_chain()?,
            (_, Some(Keyword::Switch)) => self.scoped(Self::switch_statement)?,
            (_, Some(Keyword::While)) => self.scoped(Self::while_statement)?,
            (_, Some(Keyword::Do)) => self.scoped(Self::do_statement)?,
            (_, Some(Keyword::For)) => self.scoped(Self::for_statement)?,
            (_, Some(Keyword::Asm)) => self.asm_statement()?,
            (_, Some(keyword @ (Keyword::Goto | Keyword::Break | Keyword::Continue | Keyword::Return))) => {
                self.jump(keyword)?;
                self.expect(TokenKind::Semi)?;
            }
            (_, Some(Keyword::Else)) => {
                self.advance();
                self.check.core.error(loc, "'else' without a previous 'if'");
            }
            _ => {
                let expression = self.expression()?;
                let value = self.check.expressions().value(expression);
                self.check.statements().emit(StmtKind::Expr(value), loc);
                self.check.core.lint().check_sequence_points(value);
                self.expect(TokenKind::Semi)?;
                if !self.may_end_statement_expression() {
                    self.check.statements().note_expression_statement(value, loc);
                }
                return Ok(Item::Expression);
            }
        }
        Ok(Item::Other)
    }

    fn may_end_statement_expression(&mut self) -> bool {
        match self.token.kind {
            TokenKind::RBrace => self.peek().kind == TokenKind::RParen,
            TokenKind::Semi => matches!(self.peek().kind, TokenKind::Semi | TokenKind::RBrace),
            _ => false,
        }
    }

    fn braced_items(&mut self) -> Parsed<()> {
        self.advance();
        self.block_items()?;
        self.advance();
        Ok(())
    }

    /// What `parse` makes in a scope of its own, as one statement.
    pub fn block(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<StmtId> {
        let loc = self.token.loc;
        let mark = self.check.statements().open_block();
        let outcome = self.nested(parse);
        let block = self.check.statements().close_block(mark, loc);
        outcome.map(|()| block)
    }

    /// The same for what has no braces, and is a block only since C99. Before, it declares in the enclosing scope.
    fn implicit_block(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<StmtId> {
        let depth = self.check.scopes.depth();
        self.block(|this| {
            if !this.check.core.since(Standard::C99) {
                this.check.scopes.close_to(depth);
            }
            parse(this)
        })
    }

    fn scoped(&mut self, parse: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let statement = self.implicit_block(parse)?;
        self.check.flow.blocks.push(statement);
        Ok(())
    }

    pub fn sub_statement(&mut self) -> Parsed<StmtId> {
        if self.at(TokenKind::LBrace) {
            self.block(Self::braced_items)
        } else {
            self.implicit_block(|this| this.item(false).map(drop))
        }
    }

    /// The body of the `if`, `else`, `while` or `for` that is `keyword`.
    fn guarded_statement(&mut self, keyword: Token) -> Parsed<StmtId> {
        let first = self.token;
        let body = self.sub_statement()?;
        let has_directive = first.kind == TokenKind::Pragma || self.at(TokenKind::Pragma);
        if first.kind != TokenKind::LBrace && self.keyword != Some(Keyword::Else) && !has_directive {
            self.check.core.lint().check_guarded(Guarded { keyword, body: first, next: self.token });
        }
        Ok(body)
    }

    /// For a body that began with the token `first`.
    fn check_empty_body(&mut self, first: Token, statement: &str) {
        if first.kind == TokenKind::Semi {
            let message = format!("suggest braces around empty body in {statement} statement");
            self.check.core.warn(Warning::EmptyBody, first.loc, message);
        }
    }

    fn controlling_expression(&mut self) -> Parsed<ExprId> {
        let condition = self.parenthesized(Self::expression)?;
        Ok(self.full_condition(condition))
    }

    fn full_condition(&mut self, condition: ExprId) -> ExprId {
        self.check.core.lint().check_sequence_points(condition);
        self.check.expressions().condition(condition)
    }

    /// The first or the last clause of a `for`.
    fn discarded_clause(&mut self, clause: ExprId) -> ExprId {
        let value = self.check.expressions().value(clause);
        self.check.core.lint().check_sequence_points(value);
        self.check.statements().note_expression_statement(value, self.previous);
        value
    }

    /// Reads `if ... else if ... else ...` forwards, and builds it backwards.
    fn if_chain(&mut self) -> Parsed<()> {
        let depth = self.check.scopes.depth();
        let mut arms = SmallVec::<[_; 2]>::new();
        let last = loop {
            let keyword = self.token;
            let loc = self.advance();
            if self.check.core.since(Standard::C99) {
                self.check.scopes.open();
            }
            let condition = self.controlling_expression()?;
            let earlier = arms.iter().rev().map(|&(condition, _, _)| condition);
            self.check.core.lint().check_repeated_condition(condition, earlier);

            let first = self.token;
            let then = self.guarded_statement(keyword)?;
            arms.push((condition, then, loc));
            let else_keyword = self.token;
            if !self.eat_keyword(Keyword::Else) {
                self.check_empty_body(first, "an 'if'");
                if self.open_else == Some(self.previous) && first.kind != TokenKind::LBrace {
                    self.check.core.warn(
                        Warning::DanglingElse,
                        loc,
                        "suggest explicit braces to avoid ambiguous 'else'",
                    );
                }
                break None;
            } else if self.keyword != Some(Keyword::If) {
                self.check_empty_body(self.token, "an 'else'");
                let otherwise = self.guarded_statement(else_keyword)?;
                self.check.core.lint().check_repeated_branches(then, otherwise, loc);
                break Some(otherwise);
            }
        };
        self.open_else = if last.is_some() || arms.len() > 1 { Some(self.previous) } else { None };
        self.check.scopes.close_to(depth);

        let mut rest = last;
        for (condition, then, loc) in arms.into_iter().rev() {
            rest = Some(self.check.core.body.statement(StmtKind::If { condition, then, otherwise: rest }, loc));
        }
        self.check.flow.blocks.push(rest.expect("the chain has an arm"));
        Ok(())
    }

    fn breakable_body(&mut self, of: Breakable) -> Parsed<StmtId> {
        let outside = self.check.flow.switches.enter_body(of);
        let body = self.sub_statement()?;
        self.check.flow.switches.return_to(outside);
        Ok(body)
    }

    fn loop_body(&mut self, keyword: Token) -> Parsed<StmtId> {
        let outside = self.check.flow.switches.enter_body(Breakable::Loop);
        let body = self.guarded_statement(keyword)?;
        self.check.flow.switches.return_to(outside);
        Ok(body)
    }

    fn switch_statement(&mut self) -> Parsed<()> {
        let loc = self.advance();
        let controlling = self.parenthesized(Self::expression)?;
        self.check.core.lint().check_sequence_points(controlling);
        let value = self.check.statements().begin_switch(controlling);
        let body = self.breakable_body(Breakable::Switch)?;
        self.check.statements().finish_switch(value, body, loc);
        Ok(())
    }

    fn while_statement(&mut self) -> Parsed<()> {
        let unroll = self.requested_unrolling()?;
        let keyword = self.token;
        let loc = self.advance();
        let condition = Some(self.controlling_expression()?);
        let body = self.loop_body(keyword)?;
        self.check.statements().emit(StmtKind::Loop { condition, step: None, body, unroll }, loc);
        Ok(())
    }

    fn do_statement(&mut self) -> Parsed<()> {
        let unroll = self.requested_unrolling()?;
        let loc = self.advance();
        self.check_empty_body(self.token, "a 'do'");
        let body = self.breakable_body(Breakable::Loop)?;
        if !self.eat_keyword(Keyword::While) {
            return self.expected("'while'");
        }
        let condition = self.controlling_expression()?;
        self.check.statements().emit(StmtKind::DoWhile { body, condition, unroll }, loc);
        self.expect(TokenKind::Semi).map(drop)
    }

    /// An expression or nothing, and then `end`.
    fn clause(&mut self, end: TokenKind) -> Parsed<Option<ExprId>> {
        let expression = if self.at(end) { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn for_statement(&mut self) -> Parsed<()> {
        let unroll = self.requested_unrolling()?;
        let keyword = self.token;
        let loc = self.advance();
        self.expect(TokenKind::LParen)?;
        let is_extension = self.keyword == Some(Keyword::Extension) && self.declaration_follows_extension();
        let is_assertion = self.keyword == Some(Keyword::StaticAssert);
        if is_extension
            || is_assertion
            || self.at_declaration()
            || self.at_standard_attributes()
            || self.at_unknown_type()
        {
            self.declaration(Attributes::default())?;
            self.check.statements().check_loop_declarations(loc);
        } else if let Some(first) = self.clause(TokenKind::Semi)? {
            let value = self.discarded_clause(first);
            self.check.statements().emit(StmtKind::Expr(value), loc);
        }

        let condition = self.clause(TokenKind::Semi)?.map(|condition| self.full_condition(condition));
        let step = self.clause(TokenKind::RParen)?.map(|step| self.discarded_clause(step));
        let body = self.loop_body(keyword)?;
        self.check.statements().emit(StmtKind::Loop { condition, step, body, unroll }, loc);
        Ok(())
    }

    fn jump(&mut self, keyword: Keyword) -> Parsed<()> {
        let loc = self.advance();
        let flow = &self.check.flow;
        let stays_inside = match keyword {
            Keyword::Break => flow.switches.can_break(),
            Keyword::Continue => flow.switches.can_continue(),
            _ => keyword != Keyword::Return,
        };
        if !stays_inside && flow.labels.is_in_structured_block() {
            return self.refuse(loc, "invalid exit from an OpenMP structured block");
        }

        match keyword {
            Keyword::Break => self.check.statements().break_statement(loc),
            Keyword::Continue => self.check.statements().continue_statement(loc),
            Keyword::Return => {
                let operand = if self.at(TokenKind::Semi) { None } else { Some(self.expression()?) };
                self.check.statements().return_statement(operand, loc);
            }
            _ if self.eat(TokenKind::Star) => {
                self.check.core.pedantic(loc, "ISO C forbids 'goto *expr;'");
                let target = self.expression()?;
                self.check.statements().computed_goto(target, loc);
            }
            _ => {
                let (name, _) = self.expect_identifier()?;
                self.check.statements().goto_statement(name, loc);
            }
        }
        Ok(())
    }
}
