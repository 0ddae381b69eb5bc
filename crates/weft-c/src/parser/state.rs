//! The parser's view of the tokens, its scratch stacks, and recovery from syntax errors.

use rustc_hash::FxHashMap;
use weft_base::{Loc, limits};
use weft_pp::{Name, Token, TokenKind};

use super::attribute_names::Meaning;
use super::braces::Braces;
use crate::check::{self, Checker, Context, Derivation, Prototype};
use crate::keyword::{self, Keyword, KeywordTable};
use crate::openmp;
use crate::tree::ExprId;
use crate::types::{MemberDeclaration, Type};

/// A syntax error that has been reported.
pub struct Stop;

pub type Parsed<T> = Result<T, Stop>;

pub struct Parser<'a> {
    pub check: Checker<'a>,
    pub token: Token,
    /// What the current token is, if it is a keyword.
    pub keyword: Option<Keyword>,
    /// The tokens that come before the preprocessor's next one, last first.
    ahead: Vec<Token>,
    /// The tokens that have been read on trial, and may be put back.
    pub taken: Vec<Token>,
    keywords: KeywordTable,
    /// The place of the token before the current one.
    pub previous: Loc,
    /// The last token of the latest `if` statement, if that has an `else`.
    pub open_else: Option<Loc>,
    /// Where the latest qualifier was.
    pub last_qualifier: Loc,
    /// How many braces are open before the current token.
    braces: u32,
    pub blocks: Braces,
    nesting: usize,
    pub operands: Vec<ExprId>,
    pub derivations: Vec<Derivation>,
    pub parameter_types: Vec<Type>,
    pub members: Vec<MemberDeclaration>,
    pub bytes: Vec<u8>,
    pub attribute_meanings: FxHashMap<Name, Option<Meaning>>,
    /// The parameters of the function that the current external declarator declares.
    pub prototype: Prototype,
    /// The `#pragma GCC unroll` that stands before the loop at hand.
    pub unroll_pragma: Option<Token>,
    pub openmp: openmp::state::State,
}

/// What to restore after a syntax error.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    braces: u32,
    nesting: usize,
    checker: check::Checkpoint,
    operands: usize,
    derivations: usize,
    parameter_types: usize,
    members: usize,
}

impl<'a> Parser<'a> {
    pub fn new(check: Checker<'a>) -> Self {
        let mut dialect = check.core.pp.dialect;
        dialect.gnu = check.core.options.gnu_keywords.unwrap_or(dialect.gnu);
        let mut parser = Parser {
            keywords: keyword::table(dialect),
            check,
            token: Token::EOF,
            keyword: None,
            ahead: Vec::new(),
            taken: Vec::new(),
            previous: Loc::NONE,
            open_else: None,
            last_qualifier: Loc::NONE,
            braces: 0,
            blocks: Braces::default(),
            nesting: 0,
            operands: Vec::new(),
            derivations: Vec::new(),
            parameter_types: Vec::new(),
            members: Vec::new(),
            bytes: Vec::new(),
            attribute_meanings: FxHashMap::default(),
            prototype: Prototype::default(),
            unroll_pragma: None,
            openmp: Default::default(),
        };
        parser.advance();
        parser
    }

    #[inline(always)]
    fn fetch(&mut self) -> Token {
        let token = self.check.core.pp.next_token();
        if token.kind == TokenKind::Pragma { self.fetch_after_pragmas(token) } else { token }
    }

    #[cold]
    #[inline(never)]
    fn fetch_after_pragmas(&mut self, mut token: Token) -> Token {
        while token.kind == TokenKind::Pragma {
            if !self.is_openmp(token) {
                self.pragma(token);
            } else if self.is_obeyed(token) {
                // It is a part of the grammar.
                break;
            }
            token = self.check.core.pp.next_token();
        }

        let starts_loop = matches!(self.keyword_of(token), Some(Keyword::For | Keyword::While | Keyword::Do));
        if !starts_loop && let Some(pragma) = self.unroll_pragma.take() {
            self.check.core.error(pragma.loc, "'for', 'while' or 'do' expected after '#pragma GCC unroll'");
        }
        token
    }

    /// Moves on, and returns the place of the token that was current.
    pub fn advance(&mut self) -> Loc {
        match self.token.kind {
            TokenKind::LBrace => self.braces += 1,
            TokenKind::RBrace => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        self.previous = self.token.loc;
        if self.ahead.is_empty() {
            self.token = self.fetch();
        } else {
            self.take_peeked();
        }
        self.keyword = self.keyword_of(self.token);
        self.previous
    }

    /// Apart from [`Self::advance`], so that a fetched token is copied in one piece there.
    #[inline(never)]
    fn take_peeked(&mut self) {
        self.token = self.ahead.pop().expect("a token was peeked at");
    }

    pub fn is_within_braces(&self) -> bool {
        self.braces > 0
    }

    /// The token after the current one.
    pub fn peek(&mut self) -> Token {
        if let Some(&token) = self.ahead.last() {
            return token;
        }
        let token = self.fetch();
        self.ahead.push(token);
        token
    }

    /// The token after that.
    pub fn peek_second(&mut self) -> Token {
        let next = self.next_unseen();
        let second = self.peek();
        self.put_back(next);
        second
    }

    /// Takes the token after the current one out of the input.
    #[inline(always)]
    pub fn next_unseen(&mut self) -> Token {
        match self.ahead.pop() {
            Some(token) => token,
            None => self.fetch(),
        }
    }

    /// Makes this the token after the current one.
    pub fn put_back(&mut self, token: Token) {
        self.ahead.push(token);
    }

    /// Returns to the first of the `taken` tokens, none of which is a brace. `previous` is the place before it.
    pub fn put_back_taken(&mut self, previous: Loc) {
        while let Some(token) = self.taken.pop() {
            self.ahead.push(std::mem::replace(&mut self.token, token));
        }
        self.keyword = self.keyword_of(self.token);
        self.previous = previous;
    }

    /// The current token and those after it, as far as they have been read: in [`Self::parse_aside`], all of them.
    pub fn upcoming(&self) -> impl Iterator<Item = Token> {
        std::iter::once(self.token).chain(self.ahead.iter().rev().copied())
    }

    /// Parses `tokens` as if they were all the input, and then returns to the current token.
    pub fn parse_aside<T>(&mut self, tokens: &[Token], parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let current = self.token;
        let previous = self.previous;
        let braces = self.braces;
        let waiting = self.ahead.len();

        self.ahead.push(Token::EOF);
        self.ahead.extend(tokens.iter().rev());
        self.advance();
        let result = parse(self);

        self.ahead.truncate(waiting);
        self.token = current;
        self.keyword = self.keyword_of(current);
        self.previous = previous;
        self.braces = braces;
        result
    }

    #[inline]
    pub fn keyword_of(&self, token: Token) -> Option<Keyword> {
        *self.keywords.get(token.ident()?.index())?
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword == Some(keyword);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Parsed<Loc> {
        if self.at(kind) { Ok(self.advance()) } else { self.missing(kind) }
    }

    #[cold]
    fn missing<T>(&mut self, kind: TokenKind) -> Parsed<T> {
        // A missing terminator is reported where it belongs, which may be lines before the next token.
        let loc = if matches!(kind, TokenKind::Semi | TokenKind::RParen | TokenKind::RBracket) {
            self.previous
        } else {
            self.token.loc
        };
        self.expected_at(loc, &format!("'{}'", kind.punctuator().unwrap_or("token")))
    }

    /// The current token, if it is an identifier and no keyword.
    #[inline]
    pub fn identifier(&self) -> Option<Name> {
        self.token.ident().filter(|_| self.keyword.is_none())
    }

    pub fn expect_identifier(&mut self) -> Parsed<(Name, Loc)> {
        match self.identifier() {
            Some(name) => Ok((name, self.advance())),
            None => self.expected("identifier"),
        }
    }

    #[cold]
    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.expected_at(if self.at(TokenKind::Eof) { self.previous } else { self.token.loc }, what)
    }

    fn expected_at<T>(&mut self, loc: Loc, what: &str) -> Parsed<T> {
        let place = match self.token.kind {
            TokenKind::Eof => "at end of input".to_owned(),
            TokenKind::Ident => format!("before {}", self.check.core.quote(self.token.name())),
            TokenKind::Pragma => "before '#pragma'".to_owned(),
            TokenKind::Number => "before numeric constant".to_owned(),
            TokenKind::Char => "before character constant".to_owned(),
            TokenKind::String => "before string constant".to_owned(),
            kind => format!("before '{}' token", kind.punctuator().unwrap_or("?")),
        };
        self.refuse(loc, format!("expected {what} {place}"))
    }

    #[cold]
    pub fn refuse<T>(&mut self, loc: Loc, message: impl Into<String>) -> Parsed<T> {
        self.check.core.error(loc, message);
        Err(Stop)
    }

    /// Adds to an error the `{` that lacks its partner, and gives up on the unit: all that follows seems to be inside it.
    #[cold]
    pub fn leave_unclosed_block(&mut self) -> Stop {
        if let Some(opening) = self.blocks.unmatched(&self.check.core.pp.sources) {
            self.check.core.note(opening, "this '{' has no '}' to match it");
        }
        while !self.at(TokenKind::Eof) {
            self.advance();
        }
        Stop
    }

    /// Whether `extra` more levels of nesting are within the limit.
    #[inline]
    pub fn may_nest(&self, extra: usize) -> bool {
        self.nesting + extra <= limits::nesting()
    }

    /// Gives up on the unit unless they are.
    #[inline]
    pub fn check_depth(&mut self, extra: usize) -> Parsed<()> {
        if self.may_nest(extra) { Ok(()) } else { self.too_deep() }
    }

    #[cold]
    fn too_deep(&mut self) -> Parsed<()> {
        self.check
            .core
            .pp
            .diagnostics
            .fatal(self.token.loc, format!("nesting exceeds the limit of {} levels", limits::nesting()));
        Err(Stop)
    }

    /// Parses one level deeper.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        self.check_depth(0)?;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// Parses with the context changed.
    #[inline]
    pub fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = self.check.core.context;
        change(&mut self.check.core.context);
        let result = parse(self);
        self.check.core.context = outer;
        result
    }

    pub fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(TokenKind::LParen)?;
        let inside = parse(self)?;
        self.expect(TokenKind::RParen)?;
        Ok(inside)
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            braces: self.braces,
            nesting: self.nesting,
            checker: self.check.checkpoint(),
            operands: self.operands.len(),
            derivations: self.derivations.len(),
            parameter_types: self.parameter_types.len(),
            members: self.members.len(),
        }
    }

    /// Skips to the end of the construct that began at `point`: past a semicolon or a block, or up to the brace that
    /// closes the enclosing block. Fails at the end of the input.
    #[cold]
    pub fn recover(&mut self, point: Checkpoint) -> Parsed<()> {
        self.nesting = point.nesting;
        self.check.return_to(point.checker);
        self.operands.truncate(point.operands);
        self.derivations.truncate(point.derivations);
        self.parameter_types.truncate(point.parameter_types);
        self.members.truncate(point.members);

        loop {
            let kind = self.token.kind;
            let level = self.braces.saturating_sub(point.braces);
            if kind == TokenKind::Eof || self.check.core.pp.diagnostics.stopped() {
                return Err(Stop);
            } else if kind == TokenKind::RBrace && level == 0 && point.braces > 0 {
                return Ok(());
            }
            self.advance();
            let ends_block = kind == TokenKind::RBrace && level <= 1;
            let ends_statement = kind == TokenKind::Semi && level == 0;
            let block_is_operand = matches!(self.token.kind, TokenKind::Semi | TokenKind::Comma | TokenKind::RParen);
            if (ends_statement || ends_block && !block_is_operand) && self.keyword != Some(Keyword::Else) {
                return Ok(());
            }
        }
    }
}
