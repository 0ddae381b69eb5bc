//! The specifiers of structures, unions and enumerations.

use weft_base::Loc;
use weft_pp::{Name, Standard, TokenKind, Warning};

use super::state::{Parsed, Parser};
use crate::check::syntax::{Attributes, Declaration, SpecifierFlags, Storage};
use crate::check::{Declares, TagKind, TagUse};
use crate::keyword::Keyword;
use crate::types::{MemberDeclaration, Type};

impl Parser<'_> {
    /// If it `stands_alone` before a semicolon, the tag is declared anew in this scope.
    pub fn tag_specifier(&mut self, keyword: Keyword, stands_alone: bool) -> Parsed<Type> {
        let kind = match keyword {
            Keyword::Struct => TagKind::Struct,
            Keyword::Union => TagKind::Union,
            _ => TagKind::Enum,
        };
        let mut loc = self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.identifier();
        if tag.is_some() {
            loc = self.advance();
        }

        let has_base = kind == TagKind::Enum
            && self.at(TokenKind::Colon)
            && self.check.core.since(Standard::C23)
            && self.peek_is_type_name();
        let base = if has_base { Some(self.enum_base()?) } else { None };
        let usage = match self.token.kind {
            TokenKind::LBrace => TagUse::Definition,
            _ if tag.is_none() => return self.expected("'{'"),
            TokenKind::Semi if stands_alone => TagUse::Declaration,
            _ => TagUse::Reference,
        };

        let ty = self.check.tagged_types().tagged_type(kind, tag, usage, loc);
        let fixed = base.and_then(|base| self.check.tagged_types().fix_underlying_type(ty, base, loc));
        if usage == TagUse::Definition {
            self.advance();
            let depth = self.check.tags.depth();
            self.check.tags.open(ty);
            if kind == TagKind::Enum {
                self.enumerators(ty, fixed, attributes, loc)?
            } else {
                self.record_body(ty, attributes, loc)?
            }
            self.check.tags.close_to(depth);
        }
        Ok(ty)
    }

    fn enum_base(&mut self) -> Parsed<Type> {
        self.advance();
        Ok(self.specifiers(Attributes::default(), true)?.ty)
    }

    fn enumerators(&mut self, ty: Type, fixed: Option<Type>, mut attributes: Attributes, loc: Loc) -> Parsed<()> {
        if self.at(TokenKind::RBrace) {
            return self.refuse(self.token.loc, "empty enum is invalid");
        }
        let mut builder = self.check.tagged_types().begin_enum(ty, fixed);
        loop {
            let (name, loc): (Name, Loc) = self.expect_identifier()?;
            let mut own = Attributes::default();
            self.attributes(&mut own)?;
            let value = if self.eat(TokenKind::Eq) { Some(self.conditional()?) } else { None };
            self.check.tagged_types().enumerator(&mut builder, name, value, &own, loc);
            if !self.eat(TokenKind::Comma) {
                break;
            } else if self.at(TokenKind::RBrace) {
                self.check.core.pedantic_before(Standard::C99, self.previous, "comma at end of enumerator list");
                break;
            }
        }

        if !self.eat(TokenKind::RBrace) {
            return self.expected("',' or '}'");
        }
        self.gnu_attributes(&mut attributes)?;
        self.check.tagged_types().finish_enum(builder, &attributes, loc);
        Ok(())
    }

    fn record_body(&mut self, ty: Type, mut attributes: Attributes, loc: Loc) -> Parsed<()> {
        let first = self.members.len();
        while !self.at(TokenKind::RBrace) {
            let point = self.checkpoint();
            if self.member_declaration().is_err() {
                self.recover(point)?;
            }
        }

        let pragmas = self.check.pragmas.for_records();
        self.advance();
        self.gnu_attributes(&mut attributes)?;
        if self.members.len() == first {
            self.check.core.pedantic(loc, "struct has no members");
        }
        self.check.tagged_types().define_record(ty, &self.members[first..], &attributes, pragmas, loc, self.previous);
        self.members.truncate(first);
        Ok(())
    }

    fn member_declaration(&mut self) -> Parsed<()> {
        match (self.token.kind, self.keyword) {
            (TokenKind::Semi, _) => {
                let loc = self.advance();
                self.check.core.pedantic(loc, "extra semicolon in struct or union specified");
                return Ok(());
            }
            (_, Some(Keyword::StaticAssert)) => return self.static_assertion(),
            (_, Some(Keyword::Extension)) => {
                self.advance();
                return self.within(|context| context.extension = true, |this| this.nested(Self::member_declaration));
            }
            _ if !self.at_type_name() && self.identifier().is_none() && !self.at_standard_attributes() => {
                return self.expected("specifier-qualifier-list");
            }
            _ => {}
        }

        let specifiers = self.specifiers(Attributes::default(), true)?;
        if specifiers.storage != Storage::None
            || specifiers.has(SpecifierFlags::INLINE | SpecifierFlags::THREAD_LOCAL | SpecifierFlags::INFERRED)
        {
            self.check.core.error(specifiers.loc, "storage class specified for a member");
        }

        if self.at(TokenKind::Semi) || self.at(TokenKind::RBrace) {
            self.unnamed_member(&specifiers);
        } else {
            self.member_declarators(&specifiers)?;
        }
        if self.at(TokenKind::RBrace) {
            self.check.core.tolerate(self.token.loc, "no semicolon at end of struct or union");
        } else if !self.eat(TokenKind::Semi) {
            return self.expected("':', ',', ';', '}' or '__attribute__'");
        }
        Ok(())
    }

    fn unnamed_member(&mut self, specifiers: &Declaration) {
        let core = &mut self.check.core;
        let record = core.unit.types.record(specifiers.ty);
        let is_anonymous = record.is_some_and(|record| record.tag.is_none()) && specifiers.has(SpecifierFlags::TAGGED);
        let may_embed = core.options.ms_extensions || core.options.plan9_extensions;
        let is_embedded = may_embed && record.is_some() && !is_anonymous;
        if !is_anonymous && !is_embedded {
            return core.warn(Warning::Required, specifiers.loc, "declaration does not declare anything");
        }
        core.pedantic_before(Standard::C11, specifiers.loc, "ISO C99 doesn't support unnamed structs/unions");

        // GCC has no declarator to give attributes to. Only `_Alignas` counts.
        let mut bare = Declaration { attributes: Attributes::default(), ..specifiers.clone() };
        if is_embedded {
            self.check.declarators().derive(&mut bare, &[], Declares::Member);
        }
        let member = self.check.tagged_types().member_declaration(&bare, None);
        self.members.push(MemberDeclaration { is_embedded, ..member });
    }

    fn member_declarators(&mut self, specifiers: &Declaration) -> Parsed<()> {
        loop {
            let mut declaration = specifiers.clone();
            declaration.loc = self.token.loc;
            let first = self.derivations.len();
            if !self.at(TokenKind::Colon) {
                self.named_declarator(&mut declaration, false)?;
            }
            let width = if self.eat(TokenKind::Colon) { Some(self.conditional()?) } else { None };
            self.finish_declarator(&mut declaration, first, Declares::Member)?;
            let member = self.check.tagged_types().member_declaration(&declaration, width);
            self.members.push(member);
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }
}
