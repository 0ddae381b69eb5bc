//! Declarators and lists of parameters.
//!
//! A declarator pushes its derivations on a stack, from the name outwards. They are applied once the attributes that
//! follow the declarator have been read. Attributes inside the declarator wait with their place among the derivations.

use smallvec::SmallVec;
use weft_pp::{Standard, TokenKind, Warning};

use super::plain_parameter::PlainParameter;
use super::specifiers::qualifier;
use super::state::{Parsed, Parser};
use crate::check::syntax::{Attributes, Declaration, EmbeddedAttributes, SpecifierFlags, Storage};
use crate::check::{Declares, Derivation, Space};
use crate::keyword::Keyword;
use crate::types::{ArrayLength, LocalId, Qualifiers, Signature};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    Required,
    /// Required, and a function's body may follow.
    Definable,
    Optional,
    Forbidden,
}

impl Naming {
    fn needs_name(self) -> bool {
        matches!(self, Naming::Required | Naming::Definable)
    }
}

impl Parser<'_> {
    /// A declarator with a name. With `keep`, a function's parameters are saved in `prototype`.
    pub fn named_declarator(&mut self, declaration: &mut Declaration, keep: bool) -> Parsed<()> {
        let naming = if keep { Naming::Definable } else { Naming::Required };
        self.declarator(declaration, naming, self.derivations.len())
    }

    pub fn abstract_declarator(&mut self, declaration: &mut Declaration) -> Parsed<()> {
        let first = self.derivations.len();
        self.declarator(declaration, Naming::Forbidden, first)?;
        self.finish_declarator(declaration, first, Declares::Type)
    }

    /// Reads the attributes after a declarator, whose derivations begin at `first`, and works out the type.
    pub fn finish_declarator(&mut self, declaration: &mut Declaration, first: usize, declares: Declares) -> Parsed<()> {
        self.attribute_run(&mut declaration.attributes)?;
        self.standard_attributes(&mut declaration.attributes)?;
        if declaration.has(SpecifierFlags::IMPLICIT_INT) {
            let is_function = matches!(self.derivations.get(first), Some(Derivation::Function(_)));
            let message = match declaration.name {
                _ if is_function && self.at_function_body() => "return type defaults to 'int'".to_owned(),
                Some(name) => format!("type defaults to 'int' in declaration of {}", self.check.core.quote(name)),
                None => "type defaults to 'int' in type name".to_owned(),
            };
            self.check.core.warn_implicit_int(declaration.loc, message);
        }
        if self.check.core.wants(Warning::StrictPrototypes) {
            self.check_prototypes(first);
        }
        self.check.declarators().derive(declaration, &self.derivations[first..], declares);
        self.derivations.truncate(first);
        Ok(())
    }

    /// For the derivations from `first` on. The function of a definition is checked with its earlier declarations.
    fn check_prototypes(&mut self, first: usize) {
        let is_old = |derivation: &Derivation| matches!(derivation, Derivation::Function(it) if !it.prototyped);
        let skipped = usize::from(self.at_function_body());
        if self.derivations[first..].iter().skip(skipped).any(is_old) {
            let loc = self.check.core.pp.sources.root(self.token.loc);
            self.check.core.warn(Warning::StrictPrototypes, loc, "function declaration isn't a prototype");
        }
    }

    /// The derivations of the whole declarator begin at `first`.
    fn declarator(&mut self, declaration: &mut Declaration, naming: Naming, first: usize) -> Parsed<()> {
        if self.eat(TokenKind::Star) {
            return self.pointer_declarator(declaration, naming, first);
        }

        if naming != Naming::Forbidden
            && let Some(name) = self.identifier()
        {
            declaration.name = Some(name);
            declaration.loc = self.advance();
            if self.at_standard_attributes() {
                self.attributes_on_name(&mut declaration.attributes)?;
            }
        } else if self.eat(TokenKind::LParen) {
            self.parenthesized_declarator(declaration, naming, first)?;
        } else if naming.needs_name() {
            return self.expected("identifier or '('");
        }
        self.declarator_suffixes(declaration, naming, first)
    }

    /// `[[...]]` just after the declared name, which applies before all other attributes.
    fn attributes_on_name(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let earlier = attributes.type_changes().len();
        self.standard_attributes(attributes)?;
        attributes.apply_first(earlier);
        if let Some(rare) = &mut attributes.rare {
            rare.changes_on_name = rare.type_changes.len() - earlier;
        }
        Ok(())
    }

    /// What follows a `(` where the name could stand. Where there need be none, it may be a list of parameters.
    fn parenthesized_declarator(&mut self, declaration: &mut Declaration, naming: Naming, first: usize) -> Parsed<()> {
        let mut leading = None;
        if self.keyword == Some(Keyword::Attribute) {
            self.gnu_attributes(leading.insert(Attributes::default()))?;
        }
        if !naming.needs_name() && (self.at(TokenKind::RParen) || self.at(TokenKind::Ellipsis) || self.at_declaration())
        {
            return self.parameter_list(false);
        }

        self.nested(|this| this.declarator(declaration, naming, first))?;
        self.expect(TokenKind::RParen)?;
        if let Some(attributes) = leading {
            let position = self.derivations.len() - first;
            declaration.embedded.push(EmbeddedAttributes { attributes, position, is_standard: false });
        }
        Ok(())
    }

    /// The brackets and the lists of parameters after the name, each with any `[[...]]` behind it.
    #[inline]
    fn declarator_suffixes(&mut self, declaration: &mut Declaration, naming: Naming, first: usize) -> Parsed<()> {
        for length in 0.. {
            self.check_depth(length)?;
            if self.at_standard_attributes() {
                if length == 0 {
                    return self.expected("'[', '(' or the end of the declarator");
                }
                let mut attributes = Attributes::default();
                self.standard_attributes(&mut attributes)?;
                let position = self.derivations.len() - first - 1;
                declaration.embedded.push(EmbeddedAttributes { attributes, position, is_standard: true });
            } else if self.eat(TokenKind::LBracket) {
                self.nested(|this| this.array_suffix(declaration))?;
            } else if self.eat(TokenKind::LParen) {
                self.parameter_list(naming == Naming::Definable && self.derivations.len() == first)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// What follows the `*` of a declarator.
    fn pointer_declarator(&mut self, declaration: &mut Declaration, naming: Naming, first: usize) -> Parsed<()> {
        let mut standard = None;
        if self.at_standard_attributes() {
            self.standard_attributes(standard.insert(Attributes::default()))?;
        }
        let mut gnu = None;
        let qualifiers = self.qualifier_list(&mut gnu)?;
        self.nested(|this| this.declarator(declaration, naming, first))?;
        let position = self.derivations.len() - first;
        if let Some(attributes) = standard {
            declaration.embedded.push(EmbeddedAttributes { attributes, position, is_standard: true });
        }

        if let Some(attributes) = gnu {
            declaration.embedded.push(EmbeddedAttributes { attributes, position, is_standard: false });
        }
        self.derivations.push(Derivation::Pointer(qualifiers));
        Ok(())
    }

    fn qualifier_list(&mut self, attributes: &mut Option<Attributes>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        loop {
            if self.keyword == Some(Keyword::Attribute) {
                self.attribute_run(attributes.get_or_insert_default())?;
            }
            let Some(next) = self.keyword.and_then(qualifier) else { return Ok(qualifiers) };
            self.advance();
            self.add_qualifier(&mut qualifiers, next);
        }
    }

    /// What follows the `[` of an array declarator.
    fn array_suffix(&mut self, declaration: &Declaration) -> Parsed<()> {
        let mut is_static = self.eat_keyword(Keyword::Static);
        let qualifiers = self.qualifier_list(&mut None)?;
        is_static = is_static || self.eat_keyword(Keyword::Static);
        let length = if self.at(TokenKind::RBracket) && !is_static {
            ArrayLength::Unknown
        } else if self.at(TokenKind::Star) && self.peek().kind == TokenKind::RBracket {
            let loc = self.advance();
            if !self.check.core.context.prototype {
                return self.refuse(loc, "'[*]' not allowed in other than function prototype scope");
            }
            self.prototype.unspecified_length = Some(loc);
            ArrayLength::Unspecified
        } else {
            let length = self.assignment()?;
            self.check.declarators().array_length(length, declaration)
        };
        self.expect(TokenKind::RBracket)?;
        self.derivations.push(Derivation::Array { length, qualifiers, is_static });
        Ok(())
    }

    /// What follows the `(` of a function declarator. With `keep`, what it declares is saved in `prototype`.
    fn parameter_list(&mut self, keep: bool) -> Parsed<()> {
        let is_name_list = self.identifier().is_some()
            && !self.at_declaration()
            && matches!(self.peek().kind, TokenKind::Comma | TokenKind::RParen);
        let signature = if is_name_list {
            self.identifier_list(keep)?
        } else if self.at(TokenKind::RParen) {
            self.check.core.unit.types.signature_of(&[], false, self.check.core.since(Standard::C23))
        } else {
            self.within(|context| context.prototype = true, |this| this.nested(|this| this.parameters(keep)))?
        };

        if !self.eat(TokenKind::RParen) {
            return self.expected("';', ',' or ')'");
        }
        self.derivations.push(Derivation::Function(signature));
        Ok(())
    }

    fn identifier_list(&mut self, keep: bool) -> Parsed<Signature> {
        if !keep {
            self.check.core.tolerate(self.token.loc, "parameter names (without types) in function declaration");
        }
        loop {
            if self.at_declaration() {
                return self.expected("identifier");
            }
            let identifier = self.expect_identifier()?;
            if keep {
                self.prototype.identifiers.push(identifier);
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(self.check.core.unit.types.signature_of(&[], false, false));
            }
        }
    }

    fn parameters(&mut self, keep: bool) -> Parsed<Signature> {
        let depth = self.check.scopes.depth();
        let first_size = self.check.core.function.sizes.mark();
        let first = self.parameter_types.len();
        let first_local = self.check.core.body.locals.next_key();
        let outer_unspecified = self.prototype.unspecified_length;
        self.check.scopes.open();
        let mut locals = SmallVec::<[LocalId; 8]>::new();
        let variadic = loop {
            if self.at(TokenKind::Ellipsis) {
                let loc = self.advance();
                if locals.is_empty()
                    && !self.check.core.since(Standard::C23)
                    && !self.check.core.options.parameterless_variadic
                {
                    self.check.core.error(loc, "ISO C requires a named argument before '...'");
                }
                break true;
            }
            if let Some(local) = self.parameter(locals.is_empty())? {
                locals.push(local);
            }
            if self.at(TokenKind::Semi) && self.peek_is_type_name() {
                return self
                    .refuse(self.token.loc, "expected ')'; a forward declaration of a parameter is not supported");
            } else if !self.eat(TokenKind::Comma) {
                break false;
            }
        };

        if keep {
            self.prototype.parameters.extend_from_slice(&locals);
            self.prototype.bindings.extend_from_slice(self.check.scopes.innermost());
            if self.check.core.function.sizes.any_since(first_size) {
                self.prototype.sizes.extend(self.check.core.function.sizes.take_since(first_size));
            }
            self.prototype.locals = Some(first_local..self.check.core.body.locals.next_key());
        } else {
            self.prototype.unspecified_length = outer_unspecified;
            self.check.core.function.sizes.discard_since(first_size);
            self.check.core.body.disown_parameters(&locals);
        }
        self.check.scopes.close_to(depth);
        let signature = self.check.core.unit.types.signature_of(&self.parameter_types[first..], variadic, true);
        self.parameter_types.truncate(first);
        Ok(signature)
    }

    /// One parameter; None for the `void` that says there are none.
    fn parameter(&mut self, is_first: bool) -> Parsed<Option<LocalId>> {
        match self.plain_parameter(is_first) {
            Some(PlainParameter::Declared(local)) => Ok(Some(local)),
            Some(PlainParameter::Void) => Ok(None),
            None => self.general_parameter(is_first),
        }
    }

    #[inline(never)]
    fn general_parameter(&mut self, is_first: bool) -> Parsed<Option<LocalId>> {
        let is_unknown = self.identifier().is_some_and(|name| self.check.scopes.find(name, Space::Ordinary).is_none());
        if !self.at_declaration() && !is_unknown && !self.at_standard_attributes() {
            return self.expected("declaration specifiers or '...'");
        }
        let mut declaration = self.specifiers(Attributes::default(), is_unknown)?;
        let first = self.derivations.len();
        self.declarator(&mut declaration, Naming::Optional, first)?;
        self.finish_declarator(&mut declaration, first, Declares::Parameter)?;
        if self.check.core.unit.types.is_void(declaration.ty) && declaration.name.is_none() {
            if !is_first || !self.at(TokenKind::RParen) {
                self.check.core.error(declaration.loc, "'void' must be the only parameter");
            } else if !declaration.ty.qualifiers().is_empty() || declaration.storage != Storage::None {
                self.check.core.error(declaration.loc, "'void' as only parameter may not be qualified");
            }
            return Ok(None);
        }
        let local = self.check.declarations().declare_parameter(&mut declaration);
        self.parameter_types.push(declaration.ty.unqualified());
        Ok(Some(local))
    }

    /// One declaration between the names and the body of an old-style definition.
    pub fn old_style_declaration(&mut self) -> Parsed<()> {
        let specifiers = self.specifiers(Attributes::default(), false)?;
        while !self.at(TokenKind::Semi) {
            let mut declaration = specifiers.clone();
            let first = self.derivations.len();
            self.named_declarator(&mut declaration, false)?;
            self.finish_declarator(&mut declaration, first, Declares::Parameter)?;
            self.check.declarations().declare_parameter(&mut declaration);
            if self.at(TokenKind::Eq) {
                return self.refuse(
                    declaration.loc,
                    format!("parameter {} is initialized", self.check.core.quote(declaration.name)),
                );
            } else if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::Semi).map(drop)
    }
}
