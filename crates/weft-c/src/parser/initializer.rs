//! Initializers, with their braces and designators.

use weft_base::Loc;
use weft_pp::{Standard, TokenKind};

use super::state::{Parsed, Parser};
use crate::check::syntax::{Declaration, SpecifierFlags, Storage};
use crate::check::{Encoding, Initialization, LoneNumber};
use crate::tree::ExprId;
use crate::types::Type;

impl Parser<'_> {
    /// The initializer of an object of type `ty`, unless it has been `parsed` already.
    pub fn object_initializer(&mut self, ty: Type, is_static: bool, parsed: Option<ExprId>) -> Parsed<Initialization> {
        let is_empty = self.at(TokenKind::LBrace) && self.peek().kind == TokenKind::RBrace;
        let mut init = self.check.objects().begin_initializer(ty, is_static, is_empty, self.token.loc);
        match parsed {
            Some(value) => self.check.initializers().initialize(&mut init, value, false),
            None => self.whole_initializer(&mut init)?,
        }
        Ok(init)
    }

    /// The braces of a compound literal, after what was `written` in its parentheses.
    pub fn compound_literal(&mut self, written: &Declaration, loc: Loc) -> Parsed<ExprId> {
        self.check.core.pedantic_before(Standard::C99, loc, "ISO C90 forbids compound literals");
        let is_constant = written.storage == Storage::Static || written.has(SpecifierFlags::CONSTEXPR);
        let mut init = self.check.objects().begin_compound_literal(written.ty, is_constant, loc);
        self.whole_initializer(&mut init)?;
        Ok(if written.has_storage_class() {
            self.check.objects().finish_classified_literal(init, written)
        } else {
            self.check.objects().finish_compound_literal(init, loc)
        })
    }

    fn whole_initializer(&mut self, init: &mut Initialization) -> Parsed<()> {
        let is_static = init.is_static();
        self.within(|context| context.constant = is_static, |this| this.initializer(init, false))
    }

    fn initializer(&mut self, init: &mut Initialization, is_designated: bool) -> Parsed<()> {
        if self.at(TokenKind::LBrace) {
            return self.nested(|this| this.braced_initializer(init));
        }
        if init.is_static()
            && let Some(number) = self.lone_number()
            && let Some(encoding) = self.check.initializers().initialize_with_number(init, number)
        {
            self.skip_number(number);
            self.rest_of_table(init, encoding);
            return Ok(());
        }

        let start = self.check.core.body.mark();
        let element = self.assignment()?;
        self.check.core.lint().check_sequence_points(element);
        self.check.initializers().initialize(init, element, is_designated);
        if init.is_static() && self.check.core.function.sizes.is_empty() {
            // The element has become bytes and relocations.
            self.check.core.body.forget_expressions(start);
        }
        Ok(())
    }

    /// The number that stands here, if it is a whole element of a list.
    fn lone_number(&mut self) -> Option<LoneNumber> {
        let first = self.token;
        let (number, after) = match first.kind {
            TokenKind::Number => (LoneNumber { token: first, is_negated: false }, self.peek()),
            TokenKind::Minus if self.peek().kind == TokenKind::Number => {
                (LoneNumber { token: self.peek(), is_negated: true }, self.peek_second())
            }
            _ => return None,
        };
        if matches!(after.kind, TokenKind::Comma | TokenKind::RBrace) { Some(number) } else { None }
    }

    fn skip_number(&mut self, number: LoneNumber) {
        if number.is_negated {
            self.advance();
        }
        self.advance();
    }

    /// After a number in an array: reads on for as long as there are only commas and numbers, and stops after a number.
    fn rest_of_table(&mut self, init: &mut Initialization, encoding: Encoding) {
        let Some(mut table) = self.check.initializers().begin_table(init, encoding) else { return };
        while self.at(TokenKind::Comma) {
            // These tokens open no braces and are no keywords, so they need not pass through `advance`.
            let first = self.next_unseen();
            let is_negated = first.kind == TokenKind::Minus;
            let token = if is_negated { self.next_unseen() } else { first };
            if token.kind == TokenKind::Number {
                let after = self.next_unseen();
                if matches!(after.kind, TokenKind::Comma | TokenKind::RBrace)
                    && self.check.initializers().add_to_table(init, &mut table, LoneNumber { token, is_negated })
                {
                    self.previous = token.loc;
                    self.token = after;
                    continue;
                }
                self.put_back(after);
            }

            self.put_back(token);
            if is_negated {
                self.put_back(first);
            }
            break;
        }
        self.check.initializers().end_table(init, &table);
    }

    fn braced_initializer(&mut self, init: &mut Initialization) -> Parsed<()> {
        let loc = self.advance();
        if self.at(TokenKind::RBrace) {
            self.check.core.pedantic_before(Standard::C23, loc, "ISO C forbids empty initializer braces");
        }
        self.check.initializers().open_brace(init, loc);
        let ranges = init.range_count();
        while !self.at(TokenKind::RBrace) {
            let is_designated = self.designation(init)?;
            if !is_designated {
                self.check.initializers().check_positional(init, self.token.loc);
            }
            self.initializer(init, is_designated)?;
            init.keep_ranges(ranges);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        let end = self.expect(TokenKind::RBrace)?;
        self.check.initializers().close_brace(init, loc, end);
        Ok(())
    }

    /// Reads the designators before an initializer, and tells whether there were any.
    fn designation(&mut self, init: &mut Initialization) -> Parsed<bool> {
        if let Some(name) = self.identifier()
            && self.peek().kind == TokenKind::Colon
        {
            let loc = self.advance();
            self.advance();
            self.check.core.pedantic(loc, "obsolete use of designated initializer with ':'");
            self.check.initializers().designate_member(init, name, true, loc);
            return Ok(true);
        }

        let mut count = 0;
        let mut is_index = false;
        while matches!(self.token.kind, TokenKind::Dot | TokenKind::LBracket) {
            is_index = self.at(TokenKind::LBracket);
            let loc = self.advance();
            self.check.core.pedantic_before(Standard::C99, loc, "ISO C90 forbids specifying subobject to initialize");
            if is_index {
                let (low, high) = self.constant_range("ISO C forbids specifying range of elements to initialize")?;
                self.expect(TokenKind::RBracket)?;
                self.check.initializers().designate_elements(init, low, high, count == 0);
            } else {
                let (name, loc) = self.expect_identifier()?;
                self.check.initializers().designate_member(init, name, count == 0, loc);
            }
            count += 1;
        }

        // GCC still takes `[index] value` without the equals sign.
        if count > 0 && !self.eat(TokenKind::Eq) && !(count == 1 && is_index) {
            return self.expected("'='");
        }
        Ok(count > 0)
    }

    /// `low` or `low ... high`; the second draws `objection` under `-pedantic`.
    pub fn constant_range(&mut self, objection: &str) -> Parsed<(ExprId, Option<ExprId>)> {
        let low = self.conditional()?;
        if !self.eat(TokenKind::Ellipsis) {
            return Ok((low, None));
        }
        self.check.core.pedantic(self.previous, objection);
        Ok((low, Some(self.conditional()?)))
    }
}
