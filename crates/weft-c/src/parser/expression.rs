//! Expressions from the comma operator down to the postfix operators.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::{Standard, TokenKind, Warning};

use super::state::{Parsed, Parser};
use crate::check::Context;
use crate::keyword::Keyword;
use crate::tree::{BinaryOp, CompareOp, ExprFlags, ExprId, UnaryOp};
use crate::types::Type;

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Compare(CompareOp),
    Logical { is_and: bool },
}

const SHIFT: u8 = 8;

/// The operator that a token is, and how tightly it binds.
#[inline]
fn infix(kind: TokenKind) -> Option<(Operator, u8)> {
    use Operator::{Binary, Compare, Logical};
    Some(match kind {
        TokenKind::Star => (Binary(BinaryOp::Mul), 10),
        TokenKind::Slash => (Binary(BinaryOp::Div), 10),
        TokenKind::Percent => (Binary(BinaryOp::Rem), 10),
        TokenKind::Plus => (Binary(BinaryOp::Add), 9),
        TokenKind::Minus => (Binary(BinaryOp::Sub), 9),
        TokenKind::Shl => (Binary(BinaryOp::Shl), SHIFT),
        TokenKind::Shr => (Binary(BinaryOp::Shr), SHIFT),
        TokenKind::Lt => (Compare(CompareOp::Lt), 7),
        TokenKind::Le => (Compare(CompareOp::Le), 7),
        TokenKind::Gt => (Compare(CompareOp::Gt), 7),
        TokenKind::Ge => (Compare(CompareOp::Ge), 7),
        TokenKind::EqEq => (Compare(CompareOp::Eq), 6),
        TokenKind::Ne => (Compare(CompareOp::Ne), 6),
        TokenKind::Amp => (Binary(BinaryOp::And), 5),
        TokenKind::Caret => (Binary(BinaryOp::Xor), 4),
        TokenKind::Pipe => (Binary(BinaryOp::Or), 3),
        TokenKind::AmpAmp => (Logical { is_and: true }, 2),
        TokenKind::PipePipe => (Logical { is_and: false }, 1),
        _ => return None,
    })
}

/// The operation of an assignment operator; plain `=` has none.
#[inline]
fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        TokenKind::Eq => return Some(None),
        TokenKind::PlusEq => BinaryOp::Add,
        TokenKind::MinusEq => BinaryOp::Sub,
        TokenKind::StarEq => BinaryOp::Mul,
        TokenKind::SlashEq => BinaryOp::Div,
        TokenKind::PercentEq => BinaryOp::Rem,
        TokenKind::AmpEq => BinaryOp::And,
        TokenKind::PipeEq => BinaryOp::Or,
        TokenKind::CaretEq => BinaryOp::Xor,
        TokenKind::ShlEq => BinaryOp::Shl,
        TokenKind::ShrEq => BinaryOp::Shr,
        _ => return None,
    }))
}

/// What follows `sizeof` or `typeof`.
#[derive(Clone, Copy)]
pub enum Operand {
    Type(Type),
    Expression(ExprId),
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(TokenKind::Comma) {
            let loc = self.advance();
            let right = self.assignment()?;
            left = self.check.expressions().comma(left, right, loc);
        }
        Ok(left)
    }

    pub fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional()?;
        let Some(op) = assignment_operator(self.token.kind) else { return Ok(target) };
        let loc = self.advance();
        let source = self.nested(Self::assignment)?;
        Ok(match op {
            None => self.check.expressions().assign(target, source, loc),
            Some(op) => self.check.expressions().compound_assign(op, target, source, loc),
        })
    }

    /// A conditional expression, which is also the syntax of a constant one.
    #[inline]
    pub fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.binary(0)?;
        if self.at(TokenKind::Question) { self.conditional_chain(first) } else { Ok(first) }
    }

    /// Reads `a ? b : c ? d : e` forwards, and builds it backwards.
    fn conditional_chain(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let mut arms = SmallVec::<[_; 2]>::new();
        let was_dead = self.check.core.context.dead;
        while self.at(TokenKind::Question) {
            let loc = self.advance();
            let written = self.check.core.body.type_of(last);
            let condition = self.check.expressions().condition(last);
            let truth = self.check.core.truth_of(condition);
            let then = if self.at(TokenKind::Colon) {
                self.check.core.pedantic(loc, "ISO C forbids omitting the middle term of a '?:' expression");
                None
            } else {
                Some(self.within(|context| context.dead |= truth == Some(false), |this| this.nested(Self::expression))?)
            };
            let colon = self.expect(TokenKind::Colon)?;
            arms.push((condition, written, then, colon));
            self.check.core.context.dead |= truth == Some(true);
            last = self.binary(0)?;
        }
        self.check.core.context.dead = was_dead;

        for (condition, written, then, loc) in arms.into_iter().rev() {
            last = match then {
                Some(then) => self.check.expressions().conditional(condition, then, last, loc),
                None => self.check.expressions().first_or_else(condition, written, last, loc),
            };
        }
        Ok(last)
    }

    /// An expression of the operators that bind more tightly than `floor`, by precedence climbing.
    #[inline]
    fn binary(&mut self, floor: u8) -> Parsed<ExprId> {
        let first = self.unary()?;
        if infix(self.token.kind).is_some() { self.operator_chain(first, floor) } else { Ok(first) }
    }

    fn operator_chain(&mut self, mut left: ExprId, floor: u8) -> Parsed<ExprId> {
        while let Some((operator, precedence)) = infix(self.token.kind).filter(|&(_, precedence)| precedence > floor) {
            let loc = self.advance();
            left = match operator {
                Operator::Binary(op) => {
                    let right = self.binary(precedence)?;
                    if precedence <= SHIFT && self.check.core.wants(Warning::Parentheses) {
                        self.check.core.lint().check_bitwise_operands(op, [left, right], loc);
                    }
                    self.check.expressions().binary(op, left, right, loc)
                }
                Operator::Compare(op) => {
                    let right = self.binary(precedence)?;
                    self.check.expressions().compare(op, left, right, loc)
                }
                Operator::Logical { is_and } => {
                    let left = self.check.expressions().condition(left);
                    let is_decided = self.check.core.truth_of(left) == Some(!is_and);
                    let right = self.within(|context| context.dead |= is_decided, |this| this.binary(precedence))?;
                    self.check.expressions().logical(is_and, left, right, loc)
                }
            };
        }
        Ok(left)
    }

    /// A unary or a cast expression.
    pub fn unary(&mut self) -> Parsed<ExprId> {
        let operand = match self.token.kind {
            TokenKind::Ident if self.keyword.is_none() => self.named()?,
            TokenKind::Number => {
                let number = self.check.literals().number(self.token);
                self.advance();
                number
            }
            _ => return self.nested(Self::prefixed),
        };
        self.postfix(operand)
    }

    fn prefixed(&mut self) -> Parsed<ExprId> {
        use TokenKind::{Amp, AmpAmp, Bang, LParen, Minus, MinusMinus, Plus, PlusPlus, Star, Tilde};
        let kind = self.token.kind;
        let loc = self.token.loc;
        match (kind, self.keyword) {
            (LParen, _) => self.after_parenthesis(),
            (Amp | Star | Plus | Minus | Tilde | Bang | PlusPlus | MinusMinus, _) => {
                self.advance();
                let operand = self.unary()?;
                Ok(match kind {
                    Amp => self.check.expressions().address_of(operand, loc),
                    Star => self.check.expressions().dereference(operand, loc),
                    Plus => self.check.expressions().unary(None, operand, loc),
                    Minus => self.check.expressions().unary(Some(UnaryOp::Negate), operand, loc),
                    Tilde => self.check.expressions().unary(Some(UnaryOp::Complement), operand, loc),
                    Bang => self.check.expressions().unary(Some(UnaryOp::Not), operand, loc),
                    PlusPlus => self.check.expressions().step(BinaryOp::Add, operand, false, loc),
                    _ => self.check.expressions().step(BinaryOp::Sub, operand, false, loc),
                })
            }
            (AmpAmp, _) => {
                self.advance();
                let (name, loc) = self.expect_identifier()?;
                Ok(self.check.statements().label_address(name, loc))
            }
            (_, Some(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::GnuAlignof))) => self.measure(keyword),
            (_, Some(keyword @ (Keyword::Real | Keyword::Imag))) => {
                self.advance();
                let operand = self.unary()?;
                Ok(self.check.expressions().complex_part(operand, keyword == Keyword::Imag, loc))
            }
            (_, Some(Keyword::Extension)) => {
                self.advance();
                self.within(|context| context.extension = true, Self::unary)
            }
            _ => {
                let operand = self.primary()?;
                self.postfix(operand)
            }
        }
    }

    /// A cast, a compound literal, a statement expression or an expression in parentheses.
    fn after_parenthesis(&mut self) -> Parsed<ExprId> {
        let loc = self.advance();
        let operand = if self.at(TokenKind::LBrace) {
            self.statement_expression(loc)?
        } else if self.at_declaration() {
            let first_size = self.check.core.function.sizes.mark();
            let written = self.literal_type_name()?;
            self.expect(TokenKind::RParen)?;
            if !self.at(TokenKind::LBrace) {
                let ty = self.plain_type_name(&written);
                let operand = self.unary()?;
                let cast = self.check.expressions().cast(operand, ty, loc);
                return Ok(self.check.expressions().after_pending_sizes(first_size, cast));
            }
            let literal = self.compound_literal(&written, loc)?;
            self.check.expressions().after_pending_sizes(first_size, literal)
        } else {
            let inside = self.expression()?;
            self.expect(TokenKind::RParen)?;
            self.check.core.body.expr_mut(inside).flags |= ExprFlags::PARENTHESIZED;
            inside
        };
        self.postfix(operand)
    }

    /// Parses what is wanted only for its type. Unless that varies, the functions it names are not needed.
    pub fn unevaluated<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
        keeps: impl FnOnce(&Self, &T) -> bool,
    ) -> Parsed<T> {
        let start = self.check.core.body.mark();
        let sizes = self.check.core.function.sizes.mark();
        let parsed = self.within(|context| *context = Context { dead: true, constant: false, ..*context }, parse)?;
        if !self.check.core.function.sizes.any_since(sizes) && !keeps(self, &parsed) {
            self.check.core.body.forget_references(start);
        }
        Ok(parsed)
    }

    pub fn operand_varies(&self, operand: &Operand) -> bool {
        let Operand::Expression(id) = *operand else { return false };
        self.check.core.unit.types.is_variably_modified(self.check.core.body.type_of(id))
    }

    fn measure(&mut self, keyword: Keyword) -> Parsed<ExprId> {
        let loc = self.advance();
        let first_size = self.check.core.function.sizes.mark();
        let operand = self.unevaluated(Self::measured_operand, Self::operand_varies)?;
        if keyword == Keyword::Alignof {
            self.check.core.pedantic_before(Standard::C11, loc, "ISO C99 does not support '_Alignof'");
        }

        if keyword != Keyword::Sizeof {
            self.check.core.function.sizes.discard_since(first_size);
        }
        Ok(match (operand, keyword) {
            (Operand::Type(ty), Keyword::Sizeof) => self.check.expressions().size_of(ty, None, first_size, loc),
            (Operand::Expression(id), Keyword::Sizeof) => {
                self.check.expressions().size_of_expression(id, first_size, loc)
            }
            (Operand::Type(ty), _) => self.check.expressions().align_of(ty, keyword == Keyword::Alignof, loc),
            (Operand::Expression(id), _) => self.check.expressions().align_of_expression(id, loc),
        })
    }

    fn measured_operand(&mut self) -> Parsed<Operand> {
        if !self.at(TokenKind::LParen) || !self.peek_is_type_name() {
            return self.unary().map(Operand::Expression);
        }
        let loc = self.token.loc;
        let written = self.parenthesized(Self::literal_type_name)?;
        if !self.at(TokenKind::LBrace) {
            return Ok(Operand::Type(self.plain_type_name(&written)));
        }
        let literal = self.compound_literal(&written, loc)?;
        self.postfix(literal).map(Operand::Expression)
    }

    #[inline]
    fn postfix(&mut self, operand: ExprId) -> Parsed<ExprId> {
        use TokenKind::{Arrow, Dot, LBracket, LParen, MinusMinus, PlusPlus};
        match self.token.kind {
            LBracket | LParen | Dot | Arrow | PlusPlus | MinusMinus => self.postfix_chain(operand),
            _ => Ok(operand),
        }
    }

    fn postfix_chain(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        for length in 0.. {
            let kind = self.token.kind;
            let loc = self.token.loc;
            operand = match kind {
                TokenKind::LBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(TokenKind::RBracket)?;
                    self.check.expressions().subscript(operand, index, loc)
                }
                TokenKind::LParen => {
                    let loc = self.check.core.body.loc_of(operand);
                    self.with_arguments(|this, first| {
                        this.check.calls().call(operand, &mut this.operands[first..], loc)
                    })?
                }
                TokenKind::Dot | TokenKind::Arrow => {
                    self.advance();
                    let (name, _) = self.expect_identifier()?;
                    if kind == TokenKind::Dot {
                        self.check.expressions().member(operand, name, loc)
                    } else {
                        self.check.expressions().arrow(operand, name, loc)
                    }
                }
                TokenKind::PlusPlus => self.postfix_step(BinaryOp::Add, operand, loc),
                TokenKind::MinusMinus => self.postfix_step(BinaryOp::Sub, operand, loc),
                _ => break,
            };
            self.check_depth(length)?;
        }
        Ok(operand)
    }

    fn postfix_step(&mut self, op: BinaryOp, operand: ExprId, loc: Loc) -> ExprId {
        self.advance();
        self.check.expressions().step(op, operand, true, loc)
    }

    /// Parses a list of arguments onto `operands`, and calls `finish` with the position of the first.
    pub fn with_arguments(&mut self, finish: impl FnOnce(&mut Self, usize) -> ExprId) -> Parsed<ExprId> {
        let first = self.operands.len();
        self.expect(TokenKind::LParen)?;
        let mut more = !self.at(TokenKind::RParen);
        while more {
            let argument = self.nested(Self::assignment)?;
            self.operands.push(argument);
            more = self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::RParen)?;
        let result = finish(self, first);
        self.operands.truncate(first);
        Ok(result)
    }
}
