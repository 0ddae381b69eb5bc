//! Declarations, function definitions and the translation unit.

use weft_base::Loc;
use weft_pp::{Name, Standard, TokenKind, Warning};

use super::state::{Parsed, Parser, Stop};
use crate::check::syntax::{Attributes, Declaration, SpecifierFlags, Storage};
use crate::check::{Context, Declared, Declares, Derivation};
use crate::keyword::Keyword;
use crate::tree::ExprId;
use crate::types::{Signature, Type};
use crate::unit::Toplevel;

impl Parser<'_> {
    pub fn translation_unit(&mut self) {
        while !self.at(TokenKind::Eof) {
            let point = self.checkpoint();
            let is_lost = self.external_declaration().is_err() && self.recover(point).is_err();
            self.check.declarations().end_external_declaration();
            if is_lost {
                break;
            }
        }
    }

    fn external_declaration(&mut self) -> Parsed<()> {
        match (self.token.kind, self.keyword) {
            (TokenKind::Semi, _) => {
                let loc = self.advance();
                self.check.core.pedantic(loc, "ISO C does not allow extra ';' outside of a function");
                Ok(())
            }
            (TokenKind::Pragma, _) => self.openmp_directive(true),
            (_, Some(Keyword::Extension)) => {
                while self.eat_keyword(Keyword::Extension) {}
                self.within(|context| context.extension = true, Self::external_declaration)
            }
            (_, Some(Keyword::Asm)) => {
                self.advance();
                let text = self.parenthesized(Self::byte_literal)?;
                let unit = &mut self.check.core.unit;
                unit.order.push(Toplevel::Assembly(unit.assembly.len()));
                unit.assembly.push(text);
                self.expect(TokenKind::Semi).map(drop)
            }
            _ => self.declaration(Attributes::default()),
        }
    }

    pub fn static_assertion(&mut self) -> Parsed<()> {
        let loc = self.advance();
        self.check.core.pedantic_before(Standard::C11, loc, "ISO C99 does not support '_Static_assert'");
        self.expect(TokenKind::LParen)?;
        let condition = self.conditional()?;
        let message = if self.eat(TokenKind::Comma) { Some(self.text_literal()?) } else { None };
        self.expect(TokenKind::RParen)?;

        let value = self
            .check
            .expressions()
            .small_constant(condition, |_| "expression in static assertion is not constant".into());
        if value == Some(0) {
            let message = message.map_or(String::new(), |message| format!(": {message:?}"));
            self.check.core.error(loc, format!("static assertion failed{message}"));
        }
        self.expect(TokenKind::Semi).map(drop)
    }

    /// A declaration or a function definition, after the attributes that it began with.
    pub fn declaration(&mut self, leading: Attributes) -> Parsed<()> {
        if self.keyword == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(leading, false)?;
        let has_specifiers = self.token.loc != specifiers.start;
        if self.eat(TokenKind::Semi) {
            self.empty_declaration(&specifiers);
            return Ok(());
        }

        let at_file_scope = !self.check.core.function.is_open();
        for position in 0.. {
            let mut declaration = specifiers.for_declarator();
            let first = self.derivations.len();
            // A body needs the parameters, and so do the warnings about calls.
            let keeps_parameters = position == 0 || at_file_scope;
            if keeps_parameters {
                self.prototype.clear();
            }
            self.attribute_run(&mut declaration.attributes)?;
            self.named_declarator(&mut declaration, keeps_parameters)?;
            let is_function = matches!(self.derivations.get(first), Some(Derivation::Function(_)));
            if declaration.has(SpecifierFlags::INFERRED) && (self.derivations.len() > first || position > 0) {
                return self.refuse(
                    declaration.loc,
                    "'__auto_type' and 'auto' require a single, plain identifier as declarator",
                );
            }
            if self.eat_keyword(Keyword::Asm) {
                declaration.attributes.rare().details.link_name = Some(self.parenthesized(Self::text_literal)?);
            }
            let declares = if declaration.storage == Storage::Typedef { Declares::Type } else { Declares::Object };
            self.finish_declarator(&mut declaration, first, declares)?;
            let is_described = is_function && at_file_scope;
            if is_described {
                self.describe_parameters(&mut declaration);
            }
            self.check_bounds(&declaration, is_described);
            if !self.openmp.waiting_simd.is_empty() && position == 0 {
                self.apply_waiting_simd(&mut declaration);
            }
            if is_function
                && position == 0
                && (self.at(TokenKind::LBrace) || self.at_function_body() && self.may_be_old_style(&declaration))
            {
                return self.function_definition(declaration);
            }
            if keeps_parameters && let Some(&(_, loc)) = self.prototype.identifiers.first() {
                self.check.core.tolerate(loc, "parameter names (without types) in function declaration");
            }
            if keeps_parameters && !at_file_scope {
                self.check.core.body.disown_parameters(&self.prototype.parameters);
            } else if position == 0 && !has_specifiers {
                self.check.core.tolerate(specifiers.loc, "data definition has no type or storage class");
            }
            self.initialized_declarator(declaration)?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.end_declaration()
    }

    /// Compares the array parameters of a function with those of its first declaration. `is_kept` if they are in
    /// `prototype`.
    fn check_bounds(&mut self, declaration: &Declaration, is_kept: bool) {
        let Some(name) = declaration.name.filter(|_| self.check.core.lint().wants_bounds()) else { return };
        if is_kept {
            let earlier = self.check.scopes.linked(name);
            self.check.core.lint().check_bounds(name, &self.prototype.parameters, &self.prototype.sizes, earlier);
        } else if self.check.core.unit.types.signature(declaration.ty).is_some() {
            self.check.core.lint().skip_bounds(name);
        }
    }

    fn end_declaration(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semi) {
            return Ok(());
        }
        let stop = self.expected("',' or ';'");
        // If a declaration follows, only the semicolon was missing, and there is nothing to skip.
        if self.at_declaration() { Ok(()) } else { stop }
    }

    fn empty_declaration(&mut self, specifiers: &Declaration) {
        self.check.declarations().flush_pending_sizes();
        let is_untagged = self.check.core.unit.types.record(specifiers.ty).is_some_and(|record| record.tag.is_none());
        if specifiers.has(SpecifierFlags::INLINE | SpecifierFlags::NORETURN) {
            self.check.core.error(specifiers.loc, "function specifier in empty declaration");
        } else if specifiers.has(SpecifierFlags::TAGGED) && is_untagged {
            self.check.core.tolerate(specifiers.loc, "unnamed struct/union that defines no instances");
        } else if !specifiers.has(SpecifierFlags::TAGGED | SpecifierFlags::IMPLICIT_INT) && !specifiers.ty.is_error() {
            self.check.core.tolerate(specifiers.loc, "useless type name in empty declaration");
        } else if specifiers.storage != Storage::None {
            self.check.core.warn(
                Warning::Unnamed,
                self.previous,
                "useless storage class specifier in empty declaration",
            );
        }
    }

    pub fn at_function_body(&self) -> bool {
        self.at(TokenKind::LBrace) || self.at_declaration()
    }

    fn may_be_old_style(&self, declaration: &Declaration) -> bool {
        let is_prototyped =
            self.check.core.unit.types.signature(declaration.ty).is_none_or(|signature| signature.prototyped);
        !is_prototyped && !self.prototype.identifiers.is_empty()
    }

    fn function_definition(&mut self, mut declaration: Declaration) -> Parsed<()> {
        let name = declaration.name.expect("the declarator has a name");
        let loc = declaration.loc;
        let is_nested = self.check.core.function.is_open();
        let has_linkage = matches!(declaration.storage, Storage::Static | Storage::Extern);
        if is_nested && has_linkage && self.blocks.is_in_margin(loc, &self.check.core.pp.sources) {
            self.check
                .core
                .error(loc, format!("expected '}}' before the definition of {}", self.check.core.quote(name)));
            return Err(self.leave_unclosed_block());
        }

        if declaration.storage == Storage::Typedef {
            return self.refuse(loc, "function definition declared 'typedef'");
        }
        let signature = self.check.core.unit.types.signature(declaration.ty).ok_or(Stop)?;
        if is_nested {
            return self.nested_function(&declaration, name, signature);
        }

        self.check.declarations().begin_function(&mut declaration, name, &self.prototype);
        self.blocks.clear();
        self.function_body(signature, loc)?;
        self.check.declarations().finish_function(self.token.loc);
        self.advance();
        Ok(())
    }

    fn nested_function(&mut self, declaration: &Declaration, name: Name, signature: Signature) -> Parsed<()> {
        let open = self.check.begin_nested(declaration, name, &self.prototype);
        let as_code = |context: &mut Context| *context = Context { extension: context.extension, ..Context::default() };
        let outcome = self.within(as_code, |this| this.nested(|this| this.function_body(signature, declaration.loc)));
        self.check.finish_nested(open, self.token.loc);
        outcome?;
        self.advance();
        Ok(())
    }

    /// From the end of the declarator up to the closing brace.
    fn function_body(&mut self, signature: Signature, loc: Loc) -> Parsed<()> {
        if !signature.prototyped {
            while self.at_declaration() {
                self.old_style_declaration()?;
            }
            self.check.declarations().match_old_style_parameters(&self.prototype.identifiers, loc);
            self.note_old_style_types();
        }

        self.expect(TokenKind::LBrace)?;
        self.check.declarations().begin_body();
        self.block_items().map(drop)
    }

    fn initialized_declarator(&mut self, mut declaration: Declaration) -> Parsed<()> {
        let name = declaration.name.expect("the declarator has a name");
        let loc = declaration.loc;
        let initialized = self.eat(TokenKind::Eq);
        if !initialized && declaration.has(SpecifierFlags::INFERRED | SpecifierFlags::CONSTEXPR) {
            return self
                .refuse(loc, format!("the declaration of {} requires an initializer", self.check.core.quote(name)));
        }

        let inferred =
            if declaration.has(SpecifierFlags::INFERRED) { Some(self.infer_type(&mut declaration)?) } else { None };
        match self.check.declarations().declare(&mut declaration, name, initialized) {
            Declared::Static(id) if initialized => {
                let init = self.object_initializer(self.check.core.unit.globals[id].ty, true, inferred)?;
                let (ty, data) = self.check.objects().finish_static(init);
                self.check.core.define_static(id, ty, data);
            }
            Declared::Static(id) => self.check.core.definition_arrived(id),
            Declared::Automatic(local) if initialized => {
                let is_real = self.check.core.unit.types.class(declaration.ty).is_real();
                let has_image = declaration.has(SpecifierFlags::CONSTEXPR) && !is_real;
                let init = self.object_initializer(declaration.ty, has_image, inferred)?;
                let (ty, initializer) = if has_image {
                    self.check.objects().finish_constexpr(init, local, loc)
                } else {
                    self.check.objects().finish_automatic(init, loc)
                };
                self.check.core.body.locals[local].ty = ty;
                self.check.declarations().define_local(local, &declaration, Some(initializer));
            }
            Declared::Automatic(local) => self.check.declarations().define_local(local, &declaration, None),
            Declared::Nothing if initialized => drop(self.object_initializer(Type::ERROR, false, inferred)?),
            Declared::Nothing => {}
        }
        Ok(())
    }

    /// Parses the initializer that gives a declaration its type, and returns its value.
    fn infer_type(&mut self, declaration: &mut Declaration) -> Parsed<ExprId> {
        let initializer = self.assignment()?;
        let value = self.check.expressions().value(initializer);
        declaration.ty = self.check.core.body.type_of(value).with(declaration.ty.qualifiers());
        Ok(value)
    }
}
