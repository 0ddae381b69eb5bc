//! Declaration specifiers and type names.

use weft_base::Loc;
use weft_pp::{Name, Standard, Token, TokenKind, Warning};

use super::expression::Operand;
use super::state::{Parsed, Parser};
use crate::check::syntax::{Attributes, Declaration, SpecifierFlags, Storage};
use crate::check::{Entity, Space, note_header, suggest_name};
use crate::keyword::Keyword;
use crate::types::{Class, FloatKind, IntKind, Integer, Qualifiers, Type, TypeKind};

const TWO_TYPES: &str = "two or more data types in declaration specifiers";

/// The words of a type, which come in any order.
#[derive(Default)]
struct TypeWords {
    base: Option<Type>,
    /// The base is a typedef, a tag or a `typeof`, which takes no modifiers.
    is_named: bool,
    short: bool,
    longs: u8,
    signed: Option<bool>,
    complex: bool,
    qualifiers: Qualifiers,
}

impl TypeWords {
    fn has_modifier(&self) -> bool {
        self.short || self.longs > 0 || self.signed.is_some() || self.complex
    }

    fn has_type(&self) -> bool {
        self.base.is_some() || self.has_modifier()
    }
}

pub fn qualifier(keyword: Keyword) -> Option<Qualifiers> {
    match keyword {
        Keyword::Const => Some(Qualifiers::CONST),
        Keyword::Volatile => Some(Qualifiers::VOLATILE),
        Keyword::Restrict => Some(Qualifiers::RESTRICT),
        Keyword::Atomic => Some(Qualifiers::ATOMIC),
        Keyword::FirstSegment => Some(Qualifiers::FIRST_SEGMENT),
        Keyword::SecondSegment => Some(Qualifiers::SECOND_SEGMENT),
        _ => None,
    }
}

#[inline]
pub fn basic_type(keyword: Keyword) -> Option<Type> {
    Some(match keyword {
        Keyword::Void => Type::VOID,
        Keyword::Bool => Type::BOOL,
        Keyword::Char => Type::CHAR,
        Keyword::Int => Type::INT,
        Keyword::Int128 => Type::int(IntKind::Int128),
        Keyword::Float => Type::FLOAT,
        Keyword::Double => Type::DOUBLE,
        Keyword::Float16 => Type::HALF,
        Keyword::Float32 => Type::float(FloatKind::Float32),
        Keyword::Float32x => Type::float(FloatKind::Float32x),
        Keyword::Float64 => Type::float(FloatKind::Float64),
        Keyword::Float64x => Type::float(FloatKind::Float64x),
        Keyword::Float128 => Type::float(FloatKind::Float128),
        _ => return None,
    })
}

impl Parser<'_> {
    fn begins_type_name(&self, token: Token) -> bool {
        match self.keyword_of(token) {
            Some(keyword) => keyword.begins_type_name(),
            None => token.ident().is_some_and(|name| self.check.scopes.typedef(name).is_some()),
        }
    }

    pub fn at_type_name(&self) -> bool {
        self.begins_type_name(self.token)
    }

    pub fn peek_is_type_name(&mut self) -> bool {
        let token = self.peek();
        self.begins_type_name(token)
    }

    #[inline]
    pub fn at_declaration(&self) -> bool {
        match self.keyword {
            Some(keyword) => keyword.begins_declaration(),
            None => self.token.ident().is_some_and(|name| self.check.scopes.typedef(name).is_some()),
        }
    }

    /// Whether the current token is an undeclared name in a place where only a type would make sense.
    pub fn at_unknown_type(&mut self) -> bool {
        self.identifier().is_some_and(|name| self.check.scopes.find(name, Space::Ordinary).is_none()) && {
            let next = self.peek();
            next.kind == TokenKind::Star
                || next.kind == TokenKind::Ident
                    && !matches!(self.keyword_of(next), Some(Keyword::Asm | Keyword::Attribute))
        }
    }

    /// Parses specifiers, of which there may be none. Where a type is `required`, any name is taken for one.
    pub fn specifiers(&mut self, attributes: Attributes, required: bool) -> Parsed<Declaration> {
        let mut declaration = Declaration { attributes, ..Declaration::new(Type::INT, self.token.loc) };
        let mut words = TypeWords::default();
        loop {
            match (self.keyword, self.token.ident()) {
                (Some(keyword), _) if keyword.begins_type_name() => {
                    self.type_specifier(keyword, required, &mut words, &mut declaration)?
                }
                (Some(keyword), _) if keyword.begins_declaration() => {
                    if (words.has_type() || !words.qualifiers.is_empty()) && keyword != Keyword::AutoType {
                        let message =
                            format!("{} is not at beginning of declaration", self.check.core.quote(self.token.name()));
                        let loc = self.check.core.pp.sources.root(self.token.loc);
                        self.check.core.warn(Warning::OldStyleDeclaration, loc, message);
                    }
                    self.other_specifier(keyword, &mut declaration)
                }
                (None, Some(name)) if !words.has_type() && !declaration.has(SpecifierFlags::INFERRED) => {
                    let Some(ty) = self.named_type(name, required && declaration.storage != Storage::Register) else {
                        break;
                    };
                    if self.check.core.options.unsigned_bit_fields
                        && self.check.scopes.find(name, Space::Ordinary).is_some_and(|binding| binding.says_signed)
                    {
                        declaration.flags |= SpecifierFlags::SIGNED;
                    }
                    words.base = Some(ty);
                    words.is_named = true;
                    self.advance();
                }
                _ if !words.has_type() && self.at_standard_attributes() => {
                    self.standard_attributes(&mut declaration.attributes)?
                }
                _ => break,
            }
        }

        if declaration.has(SpecifierFlags::CONSTEXPR) {
            words.qualifiers |= Qualifiers::CONST;
        }
        if words.signed == Some(true) {
            declaration.flags |= SpecifierFlags::SIGNED;
        }

        self.check_storage(&mut declaration, words.has_type());
        let ty = self.combine(&words, declaration.loc);
        declaration.ty = self.check.declarators().qualify(ty, words.qualifiers, declaration.loc);
        if self.at_standard_attributes() {
            let mut attributes = Attributes::default();
            self.standard_attributes(&mut attributes)?;
            declaration.ty =
                self.check.declarators().with_standard_attributes(declaration.ty, attributes, declaration.loc);
        }
        Ok(declaration)
    }

    fn named_type(&mut self, name: Name, required: bool) -> Option<Type> {
        let loc = self.token.loc;
        match self.check.scopes.find(name, Space::Ordinary).copied() {
            Some(binding) if let Entity::Typedef(ty) = binding.entity => {
                if binding.deprecated {
                    self.check.names().warn_deprecated(name, binding.loc, loc);
                }
                self.check.usage.use_typedef(binding.loc);
                Some(ty)
            }
            None if required || self.at_unknown_type() => {
                let hint = match self.check.scopes.find(name, Space::Tag) {
                    Some(_) => "; use 'struct', 'union' or 'enum' to refer to the tag".to_owned(),
                    None => suggest_name(self.check.core.pp, &self.check.scopes, name, |entity| {
                        matches!(entity, Entity::Typedef(_))
                    }),
                };
                self.check.core.error(loc, format!("unknown type name {}{hint}", self.check.core.quote(name)));
                note_header(self.check.core.pp, name, loc);
                Some(Type::ERROR)
            }
            _ => None,
        }
    }

    fn type_specifier(
        &mut self,
        keyword: Keyword,
        required: bool,
        words: &mut TypeWords,
        declaration: &mut Declaration,
    ) -> Parsed<()> {
        let token = self.token;
        let loc = self.token.loc;
        let base = match keyword {
            Keyword::Attribute => return self.attribute_run(&mut declaration.attributes),
            Keyword::Alignas => return self.alignas(declaration),
            Keyword::Struct | Keyword::Union | Keyword::Enum => {
                declaration.flags |= SpecifierFlags::TAGGED;
                // Where a type is required, as among members, `struct tag;` means the tag that is visible.
                let stands_alone = !required && declaration.storage == Storage::None && words.qualifiers.is_empty();
                self.nested(|this| this.tag_specifier(keyword, stands_alone))?
            }
            Keyword::Typeof | Keyword::TypeofUnqual => self.nested(|this| this.type_of(keyword))?,
            Keyword::Atomic if self.peek().kind == TokenKind::LParen => self.nested(Self::atomic_specifier)?,
            Keyword::BitInt => self.nested(Self::bit_precise_type)?,
            _ => {
                self.advance();
                match (basic_type(keyword), qualifier(keyword)) {
                    (Some(ty), _) => ty,
                    (_, Some(qualifier)) => {
                        self.add_qualifier(&mut words.qualifiers, qualifier);
                        return Ok(());
                    }
                    _ if keyword == Keyword::UnsupportedType => {
                        self.check.core.error(loc, format!("{} is not supported", self.check.core.quote(token.name())));
                        Type::ERROR
                    }
                    _ => {
                        self.modifier(keyword, words, token);
                        return Ok(());
                    }
                }
            }
        };

        if words.base.replace(base).is_some_and(|earlier| !earlier.is_error()) {
            self.check.core.error(loc, TWO_TYPES);
        }
        words.is_named = basic_type(keyword).is_none() && keyword != Keyword::BitInt;
        Ok(())
    }

    /// For the qualifier that has just been read.
    pub fn add_qualifier(&mut self, list: &mut Qualifiers, qualifier: Qualifiers) {
        let sources = &self.check.core.pp.sources;
        let earlier = std::mem::replace(&mut self.last_qualifier, self.previous);
        let is_written_out = |loc| !sources.is_from_macro(loc) && !sources.is_in_arguments(loc);
        if list.contains(qualifier) && is_written_out(earlier) && is_written_out(self.previous) {
            let message = format!("duplicate '{}' declaration specifier", qualifier.spelling());
            self.check.core.warn(Warning::DuplicateDeclSpecifier, self.previous, message);
        }
        *list |= qualifier;
    }

    fn modifier(&mut self, keyword: Keyword, words: &mut TypeWords, token: Token) {
        let is_duplicate = match keyword {
            Keyword::Short => std::mem::replace(&mut words.short, true),
            Keyword::Complex => std::mem::replace(&mut words.complex, true),
            Keyword::Long if words.longs == 2 => {
                return self.check.core.error(token.loc, "'long long long' is too long");
            }
            Keyword::Long => {
                words.longs += 1;
                if words.longs == 2 && !self.check.core.since(Standard::C99) && !self.check.core.context.extension {
                    self.check.core.warn(Warning::LongLong, token.loc, "ISO C90 does not support 'long long'");
                }
                false
            }
            _ => match words.signed.replace(keyword == Keyword::Signed) {
                Some(earlier) if earlier != (keyword == Keyword::Signed) => {
                    return self.check.core.error(token.loc, "both 'signed' and 'unsigned' in declaration specifiers");
                }
                earlier => earlier.is_some(),
            },
        };
        if is_duplicate {
            self.check.core.error(token.loc, format!("duplicate {}", self.check.core.quote(token.name())));
        }
    }

    /// The type that the words make together.
    fn combine(&mut self, words: &TypeWords, loc: Loc) -> Type {
        let only_complex = !words.short && words.longs == 0 && words.signed.is_none() && words.complex;
        let base = words.base.unwrap_or(if only_complex { Type::DOUBLE } else { Type::INT });
        if !words.has_modifier() || base.is_error() {
            return base;
        }
        let types = &mut self.check.core.unit.types;
        let integer = |kind: IntKind| Some(Type::int(if words.signed == Some(false) { kind.unsigned() } else { kind }));
        let real = match (types.kind(base), words.short, words.longs, words.signed) {
            (TypeKind::Float(_), false, 0, None) => Some(base),
            _ if words.is_named => None,
            (TypeKind::Int(IntKind::Int), true, 0, _) => integer(IntKind::Short),
            (TypeKind::Int(IntKind::Int), false, 1, _) => integer(IntKind::Long),
            (TypeKind::Int(IntKind::Int), false, 2, _) => integer(IntKind::LongLong),
            (TypeKind::Int(IntKind::Char), false, 0, Some(true)) => integer(IntKind::SChar),
            (TypeKind::Int(kind), false, 0, _) => integer(kind),
            (TypeKind::BitInt(int), false, 0, Some(signed)) => {
                Some(types.intern(TypeKind::BitInt(Integer { signed, ..int })))
            }
            (TypeKind::Float(FloatKind::Double), false, 1, None) => Some(Type::LONG_DOUBLE),
            _ => None,
        };

        match real {
            Some(real) if words.complex && types.is_wide_integer(real) => {
                self.check.core.error(loc, "a complex '_BitInt' of more than 128 bits is not supported");
                Type::ERROR
            }
            Some(real) if words.complex => types.complex(real),
            Some(real) => real,
            None => {
                self.check
                    .core
                    .error(loc, if words.is_named { TWO_TYPES } else { "invalid combination of type specifiers" });
                Type::ERROR
            }
        }
    }

    fn other_specifier(&mut self, keyword: Keyword, declaration: &mut Declaration) {
        let loc = self.advance();
        let storage = match keyword {
            Keyword::Typedef => Storage::Typedef,
            Keyword::Extern => Storage::Extern,
            Keyword::Static => Storage::Static,
            Keyword::Register => Storage::Register,
            Keyword::Auto => Storage::Auto,
            Keyword::ThreadLocal => return declaration.flags |= SpecifierFlags::THREAD_LOCAL,
            Keyword::Constexpr => return declaration.flags |= SpecifierFlags::CONSTEXPR,
            Keyword::Inline => return declaration.flags |= SpecifierFlags::INLINE,
            Keyword::Noreturn => return declaration.flags |= SpecifierFlags::NORETURN,
            _ => return declaration.flags |= SpecifierFlags::INFERRED,
        };

        match (declaration.storage, storage) {
            (Storage::None, _) => declaration.storage = storage,
            (Storage::Auto, other) | (other, Storage::Auto)
                if other != Storage::Auto && self.check.core.since(Standard::C23) =>
            {
                declaration.storage = other;
                declaration.flags |= SpecifierFlags::INFERRED;
            }
            _ => self.check.core.error(loc, "multiple storage classes in declaration specifiers"),
        }
    }

    fn check_storage(&mut self, declaration: &mut Declaration, has_type: bool) {
        if !has_type && declaration.storage == Storage::Auto && self.check.core.since(Standard::C23) {
            declaration.storage = Storage::None;
            declaration.flags |= SpecifierFlags::INFERRED;
        }
        if has_type && declaration.has(SpecifierFlags::INFERRED) {
            self.check.core.error(declaration.loc, TWO_TYPES);
        } else if !has_type && !declaration.has(SpecifierFlags::INFERRED) {
            declaration.flags |= SpecifierFlags::IMPLICIT_INT;
        }

        let storage = declaration.storage;
        if declaration.has(SpecifierFlags::THREAD_LOCAL)
            && matches!(storage, Storage::Typedef | Storage::Auto | Storage::Register)
        {
            self.check.core.error(declaration.loc, "'_Thread_local' used with 'typedef', 'auto' or 'register'");
        } else if declaration.has(SpecifierFlags::CONSTEXPR) && matches!(storage, Storage::Typedef | Storage::Extern) {
            self.check.core.error(declaration.loc, "'constexpr' used with 'typedef' or 'extern'");
        }
    }

    fn type_or_expression(&mut self) -> Parsed<Operand> {
        self.advance();
        let inside = |this: &mut Self| {
            if this.at_type_name() {
                this.type_name().map(Operand::Type)
            } else {
                this.expression().map(Operand::Expression)
            }
        };
        self.unevaluated(|this| this.parenthesized(inside), Self::operand_varies)
    }

    fn type_of(&mut self, keyword: Keyword) -> Parsed<Type> {
        let operand = self.type_or_expression()?;
        let ty = match operand {
            Operand::Type(ty) => ty,
            Operand::Expression(id) => {
                if self.check.core.body[id].kind.is_place()
                    && self.check.core.body.bit_field_of(id, &self.check.core.unit.types).is_some()
                {
                    self.check.core.error(self.check.core.body.loc_of(id), "'typeof' applied to a bit-field");
                } else if self.operand_varies(&operand) {
                    self.check.expressions().evaluate_for_type(id);
                }
                self.check.core.body.type_of(id)
            }
        };
        Ok(if keyword == Keyword::TypeofUnqual {
            self.check.core.unit.types.without_qualifiers(ty).unqualified()
        } else {
            ty
        })
    }

    fn alignas(&mut self, declaration: &mut Declaration) -> Parsed<()> {
        let loc = self.token.loc;
        let requested = match self.nested(Self::type_or_expression)? {
            Operand::Type(ty) => self.check.expressions().align_of(ty, true, loc),
            Operand::Expression(id) => id,
        };
        declaration.alignas = declaration.alignas.max(self.check.declarators().alignment(requested));
        declaration.flags |= SpecifierFlags::ALIGNAS;
        Ok(())
    }

    fn atomic_specifier(&mut self) -> Parsed<Type> {
        let loc = self.advance();
        let ty = self.parenthesized(Self::type_name)?;
        if !ty.qualifiers().is_empty() && self.check.core.unit.types.class(ty) != Class::Error {
            self.check.core.error(loc, "'_Atomic' applied to a qualified type");
        }
        Ok(self.check.declarators().qualify(ty, Qualifiers::ATOMIC, loc))
    }

    fn bit_precise_type(&mut self) -> Parsed<Type> {
        let loc = self.advance();
        let width = self.parenthesized(Self::conditional)?;
        match self
            .check
            .expressions()
            .small_constant(width, |_| "'_BitInt' argument is not an integer constant expression".to_owned())
        {
            Some(bits @ 1..=65535) => {
                return Ok(self
                    .check
                    .core
                    .unit
                    .types
                    .intern(TypeKind::BitInt(Integer { bits: bits as u16, signed: true })));
            }
            Some(65536..) => self.check.core.error(loc, "'_BitInt' argument is larger than 'BITINT_MAXWIDTH' '65535'"),
            Some(_) => self.check.core.error(loc, "'_BitInt' argument is not a positive integer constant expression"),
            None => {}
        }
        Ok(Type::ERROR)
    }

    pub fn type_name(&mut self) -> Parsed<Type> {
        if !self.at_type_name() && self.identifier().is_none() {
            return self.expected("specifier-qualifier-list");
        }
        let written = self.literal_type_name()?;
        Ok(self.plain_type_name(&written))
    }

    /// The type of a type name that has turned out not to begin a compound literal.
    pub fn plain_type_name(&mut self, written: &Declaration) -> Type {
        if written.has_storage_class() {
            self.check.core.error(written.loc, "storage class specified for type name");
        }
        written.ty
    }

    /// A type name that in C23 may have the storage classes of a compound literal.
    pub fn literal_type_name(&mut self) -> Parsed<Declaration> {
        let starts_well = self.at_declaration();
        let mut declaration = self.specifiers(Attributes::default(), true)?;
        if declaration.has(SpecifierFlags::IMPLICIT_INT) && !starts_well {
            return self.expected("specifier-qualifier-list");
        }
        let may_have_storage =
            self.check.core.since(Standard::C23) && !matches!(declaration.storage, Storage::Typedef | Storage::Extern);
        let not_for_types = SpecifierFlags::INLINE | SpecifierFlags::NORETURN | SpecifierFlags::INFERRED;
        if declaration.has_storage_class() && !may_have_storage || declaration.has(not_for_types) {
            self.check.core.error(declaration.loc, "storage class specified for type name");
            declaration = Declaration::new(declaration.ty, declaration.loc);
        }

        self.abstract_declarator(&mut declaration)?;
        if declaration.alignas > 0 {
            let align = declaration.attributes.align.max(Some(declaration.alignas));
            declaration.ty = self.check.core.unit.types.aligned(declaration.ty, align);
        }
        Ok(declaration)
    }
}
