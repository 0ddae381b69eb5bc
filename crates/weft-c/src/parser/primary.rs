//! Primary expressions, and the builtins that have syntax of their own.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_pp::{Standard, Token, TokenKind, Warning};

use super::state::{Parsed, Parser};
use crate::check::builtin_names;
use crate::keyword::Keyword;
use crate::literal::text::{self, Encoding};
use crate::tree::{ExprFlags, ExprId, StringToken};
use crate::types::{Class, Type};

impl Parser<'_> {
    /// An expression that begins with an identifier.
    #[inline]
    pub fn named(&mut self) -> Parsed<ExprId> {
        let name = self.token.name();
        let loc = self.token.loc;
        if self.check.scopes.typedef(name).is_some() {
            return self.expected("expression");
        }
        self.advance();
        if let Some(declared) = self.check.names().identifier(name, loc) {
            return Ok(declared);
        }

        if let Some(intrinsic) = self.check.names().intrinsic_function(name, loc) {
            return Ok(intrinsic);
        }
        if !self.at(TokenKind::LParen) {
            return Ok(self.check.names().undeclared(name, loc));
        }

        match builtin_names::find(self.check.core.options.target, self.check.core.text(name)) {
            Some(form) => self.with_arguments(|this, first| {
                this.check.builtins().builtin_call(form, name, &mut this.operands[first..], loc)
            }),
            None => Ok(self.check.library().implicit_function(name, loc)),
        }
    }

    /// A primary expression other than an identifier, a number or one in parentheses.
    pub fn primary(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let special: fn(&mut Self, Loc) -> Parsed<ExprId> = match (self.token.kind, self.keyword) {
            (TokenKind::String, _) => return Ok(self.string_literal()),
            (_, Some(Keyword::Generic)) => Self::generic_selection,
            (_, Some(Keyword::VaArg)) => Self::va_arg,
            (_, Some(Keyword::Offsetof)) => Self::offset_of,
            (_, Some(Keyword::TypesCompatible)) => Self::types_compatible,
            (_, Some(Keyword::ChooseExpr)) => Self::choose_expression,
            (_, Some(Keyword::ConvertVector)) => Self::convert_vector,
            _ => return self.single_token(),
        };
        self.advance();
        let result = self.parenthesized(|this| special(this, loc))?;
        self.check.core.body.expr_mut(result).flags |= ExprFlags::PARENTHESIZED;
        Ok(result)
    }

    fn single_token(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let value = match (self.token.kind, self.keyword) {
            (TokenKind::Char, _) => self.check.literals().character(self.token, &mut self.bytes),
            (_, Some(Keyword::True)) => self.check.core.body.constant(1, Type::BOOL, loc),
            (_, Some(Keyword::False)) => self.check.core.body.constant(0, Type::BOOL, loc),
            (_, Some(Keyword::Nullptr)) => self.check.core.body.constant(0, Type::NULLPTR, loc),
            (_, Some(Keyword::FunctionName)) => self.check.literals().function_name(loc),
            _ => return self.expected("expression"),
        };
        self.advance();
        Ok(value)
    }

    fn string_literal(&mut self) -> ExprId {
        let loc = self.token.loc;
        let mut later_tokens = Vec::new();
        let keeps_tokens = self.check.core.wants(Warning::Format);
        let character = self.string_bytes(|offset, token| {
            if keeps_tokens && token != loc {
                later_tokens.push((offset as u32, token));
            }
        });

        let string = self.check.literals().string(&mut self.bytes, character, loc);
        for (offset, loc) in later_tokens {
            self.check.core.body.string_tokens.push(StringToken { string, offset, loc });
        }
        string
    }

    /// Joins adjacent string literals in `bytes`, and returns the type of their characters. `each` is told where in the
    /// bytes each token begins.
    fn string_bytes(&mut self, mut each: impl FnMut(usize, Loc)) -> Type {
        let mut pieces = SmallVec::<[Token; 4]>::new();
        let mut encoding = Encoding::Plain;
        while self.at(TokenKind::String) {
            let (prefix, _) = text::split(self.check.core.pp.spelling(self.token));
            match prefix {
                Encoding::Plain => {}
                other if encoding == Encoding::Plain || encoding == other => encoding = other,
                _ => self.check.core.error(self.token.loc, "unsupported non-standard concatenation of string literals"),
            }
            pieces.push(self.token);
            self.advance();
        }

        let character = self.check.literals().character_type(encoding);
        self.bytes.clear();
        for piece in pieces {
            each(self.bytes.len(), piece.loc);
            self.check.literals().decode(piece, character, &mut self.bytes);
        }
        character
    }

    /// A string literal that is for the compiler to read.
    pub fn text_literal(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.byte_literal()?).into_owned())
    }

    /// A string literal that is passed on as it is, in whatever encoding.
    pub fn byte_literal(&mut self) -> Parsed<Vec<u8>> {
        let loc = self.token.loc;
        if !self.at(TokenKind::String) {
            return self.expected("string literal");
        }
        let character = self.string_bytes(|_, _| {});
        if self.check.core.unit.types.size(character) != Some(1) {
            return self.refuse(loc, "a wide string is invalid in this context");
        }
        Ok(self.bytes.split(|&byte| byte == 0).next().unwrap_or_default().to_vec())
    }

    fn generic_selection(&mut self, loc: Loc) -> Parsed<ExprId> {
        self.check.core.pedantic_before(Standard::C11, loc, "ISO C99 does not support '_Generic'");
        let controlling = self.unevaluated(Self::assignment, |_, _| false)?;
        let controlling = self.check.expressions().value(controlling);
        let selector = self.check.core.body.type_of(controlling);
        let mut chosen = None;
        let mut default = None;
        let mut seen = SmallVec::<[Type; 16]>::new();
        self.expect(TokenKind::Comma)?;
        loop {
            let at = self.token.loc;
            let ty = if self.eat_keyword(Keyword::Default) { None } else { Some(self.association_type(&seen)?) };
            seen.extend(ty);
            self.expect(TokenKind::Colon)?;
            let matches = ty.map_or(chosen.is_none(), |ty| self.check.core.unit.types.compatible(ty, selector));
            let arm = if matches { self.assignment()? } else { self.unevaluated(Self::assignment, |_, _| false)? };
            if ty.is_none() && default.replace(arm).is_some() {
                self.check.core.error(at, "duplicate 'default' case in '_Generic'");
            } else if ty.is_some() && matches {
                chosen = Some(arm);
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(chosen.or(default).unwrap_or_else(|| {
            let message = format!(
                "'_Generic' selector of type {} is not compatible with any association",
                self.check.core.show(selector)
            );
            self.check.core.invalid(loc, message)
        }))
    }

    fn association_type(&mut self, earlier: &[Type]) -> Parsed<Type> {
        let loc = self.token.loc;
        let ty = self.type_name()?;
        let types = &self.check.core.unit.types;
        let problem = match types.class(ty) {
            Class::Error => return Ok(ty),
            Class::Function => "'_Generic' association has function type",
            _ if !types.is_complete(ty) => "'_Generic' association has incomplete type",
            _ if types.is_variably_modified(ty) => "'_Generic' association has variable length type",
            _ if earlier.iter().any(|&other| !other.is_error() && types.compatible(other, ty)) => {
                "'_Generic' specifies two compatible types"
            }
            _ => return Ok(ty),
        };
        self.check.core.error(loc, problem);
        Ok(ty)
    }

    fn expression_and_type(&mut self) -> Parsed<(ExprId, Type)> {
        let operand = self.assignment()?;
        self.expect(TokenKind::Comma)?;
        Ok((operand, self.type_name()?))
    }

    fn va_arg(&mut self, loc: Loc) -> Parsed<ExprId> {
        let first_size = self.check.core.function.sizes.mark();
        let (list, ty) = self.expression_and_type()?;
        let argument = self.check.builtins().va_arg(list, ty, loc);
        Ok(self.check.expressions().after_pending_sizes(first_size, argument))
    }

    fn convert_vector(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (operand, ty) = self.expression_and_type()?;
        Ok(self.check.builtins().convert_vector(operand, ty, loc))
    }

    /// Builds the address of the member in an object at address zero.
    fn offset_of(&mut self, loc: Loc) -> Parsed<ExprId> {
        let first_size = self.check.core.function.sizes.mark();
        let ty = self.type_name()?;
        self.expect(TokenKind::Comma)?;
        let pointer = self.check.core.unit.types.pointer(ty);
        let null = self.check.core.body.constant(0, pointer, loc);
        let (name, at) = self.expect_identifier()?;
        let mut place = self.check.expressions().arrow(null, name, at);
        for length in 0.. {
            self.check_depth(length)?;
            place = if self.eat(TokenKind::LBracket) {
                let index = self.expression()?;
                let at = self.expect(TokenKind::RBracket)?;
                self.check.expressions().subscript(place, index, at)
            } else if self.eat(TokenKind::Dot) {
                let (name, at) = self.expect_identifier()?;
                self.check.expressions().member(place, name, at)
            } else if self.check.core.class_of(place) == Class::Array && self.eat(TokenKind::Arrow) {
                let (name, at) = self.expect_identifier()?;
                self.check.expressions().arrow(place, name, at)
            } else {
                break;
            };
        }

        let address = self.check.expressions().address_in_any_order(place, loc);
        let offset = self.check.expressions().convert(address, Type::ULONG);
        if self.check.core.unit.types.has_variable_size(ty) && self.check.core.function.sizes.any_since(first_size) {
            return Ok(self.check.expressions().after_pending_sizes(first_size, offset));
        }
        Ok(self
            .check
            .core
            .constants()
            .integer(offset)
            .map_or(offset, |bits| self.check.core.body.constant(bits, Type::ULONG, loc)))
    }

    fn types_compatible(&mut self, loc: Loc) -> Parsed<ExprId> {
        let first_size = self.check.core.function.sizes.mark();
        let first = self.type_name()?;
        self.expect(TokenKind::Comma)?;
        let pair = [first, self.type_name()?];
        self.check.core.function.sizes.discard_since(first_size);
        let types = &mut self.check.core.unit.types;
        let [a, b] = pair.map(|ty| types.without_qualifiers(ty).unqualified());
        let answer = types.compatible(a, b);
        Ok(self.check.core.body.constant(answer.into(), Type::INT, loc))
    }

    fn choose_expression(&mut self, _: Loc) -> Parsed<ExprId> {
        let condition = self.assignment()?;
        let complaint = "first argument to '__builtin_choose_expr' not a constant";
        let takes_first = self.check.expressions().small_constant(condition, |_| complaint.to_owned()) != Some(0);
        let mut arm = |is_taken: bool| {
            self.expect(TokenKind::Comma)?;
            if is_taken { self.assignment() } else { self.unevaluated(Self::assignment, |_, _| false) }
        };
        let first = arm(takes_first)?;
        let second = arm(!takes_first)?;
        Ok(if takes_first { first } else { second })
    }
}
