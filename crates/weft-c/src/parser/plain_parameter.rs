//! The short way for the parameters that headers are full of, such as `const char *restrict name`.
//!
//! A *plain* parameter has a basic type or a typedef name, perhaps `const`, then a few stars, and perhaps a name. None of
//! the rules for declarations can object to it, so it needs no `Declaration`. The tokens are noted as they are read; if
//! the parameter turns out to be anything else they are put back, and the general parser begins afresh.

use weft_base::{Loc, limits};
use weft_ir::Sanitizers;
use weft_pp::{Name, Standard, TokenKind};

use super::specifiers::basic_type;
use super::state::Parser;
use crate::check::{Entity, Space};
use crate::keyword::Keyword;
use crate::tree::LocalFlags;
use crate::types::{IntKind, LocalId, Qualifiers, Type, TypeKind};

const MOST_STARS: usize = 2;

/// A plain parameter that has been read.
pub enum PlainParameter {
    Declared(LocalId),
    /// The `void` that says there are none.
    Void,
}

impl Parser<'_> {
    /// Reads and declares a parameter. None, at the same token, if it is not plain.
    #[inline]
    pub fn plain_parameter(&mut self, is_first: bool) -> Option<PlainParameter> {
        // That sanitizer reads the attributes of typedefs.
        if self.check.core.options.sanitization.has(Sanitizers::NONNULL_ATTRIBUTE) || !self.may_nest(MOST_STARS) {
            return None;
        }
        let previous = self.previous;
        self.taken.clear();
        let parameter = self.read_plain_parameter(is_first);
        if parameter.is_none() {
            self.put_back_taken(previous);
        }
        parameter
    }

    #[inline]
    fn read_plain_parameter(&mut self, is_first: bool) -> Option<PlainParameter> {
        let mut loc = self.token.loc;
        let is_const = self.take_qualifier(Keyword::Const);
        let mut ty = self.plain_type()?;
        if is_const || self.take_qualifier(Keyword::Const) {
            ty = ty.with(Qualifiers::CONST);
        }
        ty = self.plain_pointers(ty);

        let name = self.identifier();
        if name.is_some() {
            loc = self.token.loc;
            self.take();
        }
        if !matches!(self.token.kind, TokenKind::Comma | TokenKind::RParen) {
            return None;
        }

        if self.check.core.unit.types.is_void(ty) {
            let is_alone = is_first && self.at(TokenKind::RParen) && name.is_none() && ty == Type::VOID;
            return if is_alone { Some(PlainParameter::Void) } else { None };
        }
        self.declare_plain_parameter(name, ty, loc).map(PlainParameter::Declared)
    }

    #[inline]
    fn declare_plain_parameter(&mut self, name: Option<Name>, ty: Type, loc: Loc) -> Option<LocalId> {
        let is_repeated = name.is_some_and(|name| self.check.scopes.find_here(name, Space::Ordinary).is_some());
        if is_repeated {
            return None;
        }
        let local = self.check.core.body.new_local(name, ty, loc, LocalFlags::PARAMETER);
        if let Some(name) = name {
            self.check.scopes.bind(name, Entity::Local(local), loc);
        }
        self.parameter_types.push(ty.unqualified());
        Some(local)
    }

    #[inline]
    fn plain_type(&mut self) -> Option<Type> {
        let Some(keyword) = self.keyword else { return self.plain_typedef() };
        if let Some(ty) = basic_type(keyword) {
            self.take();
            return Some(ty);
        }
        self.modified_type()
    }

    #[inline]
    fn plain_typedef(&mut self) -> Option<Type> {
        let binding = self.check.scopes.find(self.token.ident()?, Space::Ordinary)?;
        let Entity::Typedef(ty) = binding.entity else { return None };
        let types = &self.check.core.unit.types;
        let has_own_rules = matches!(types.kind(ty), TypeKind::Array { .. } | TypeKind::Function(_) | TypeKind::Error)
            || ty.qualifiers().intersects(Qualifiers::SEGMENTS)
            || types.depth(ty) as usize + MOST_STARS > limits::type_depth();
        if has_own_rules || binding.deprecated {
            return None;
        }
        self.check.usage.use_typedef(binding.loc);
        self.take();
        Some(ty)
    }

    /// A type that begins with `unsigned`, `short` or `long`, with its words in the customary order.
    fn modified_type(&mut self) -> Option<Type> {
        let is_unsigned = self.take_keyword(Keyword::Unsigned);
        let kind = if self.take_keyword(Keyword::Short) {
            IntKind::Short
        } else if self.take_keyword(Keyword::Long) {
            if !is_unsigned && self.take_keyword(Keyword::Double) {
                return Some(Type::LONG_DOUBLE);
            }
            let is_twice = self.check.core.since(Standard::C99) && self.take_keyword(Keyword::Long);
            if is_twice { IntKind::LongLong } else { IntKind::Long }
        } else if !is_unsigned {
            return None;
        } else if self.take_keyword(Keyword::Char) {
            return Some(Type::UCHAR);
        } else {
            IntKind::Int
        };
        self.take_keyword(Keyword::Int);
        Some(Type::int(if is_unsigned { kind.unsigned() } else { kind }))
    }

    #[inline]
    fn plain_pointers(&mut self, mut ty: Type) -> Type {
        for _ in 0..MOST_STARS {
            if !self.at(TokenKind::Star) {
                break;
            }
            self.take();
            ty = self.check.core.unit.types.pointer(ty);
            if self.take_qualifier(Keyword::Const) {
                ty = ty.with(Qualifiers::CONST);
            }
            if self.take_qualifier(Keyword::Restrict) {
                ty = ty.with(Qualifiers::RESTRICT);
            }
        }
        ty
    }

    #[inline]
    fn take_qualifier(&mut self, keyword: Keyword) -> bool {
        let found = self.take_keyword(keyword);
        if found {
            self.last_qualifier = self.previous;
        }
        found
    }

    #[inline]
    fn take_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword == Some(keyword);
        if found {
            self.take();
        }
        found
    }

    /// Moves on, and notes the token so that it can be put back.
    #[inline]
    fn take(&mut self) {
        self.taken.push(self.token);
        self.advance();
    }
}
