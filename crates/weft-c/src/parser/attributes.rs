//! `__attribute__((...))` and `[[...]]`.

use weft_base::Loc;
use weft_ir::{Sanitizers, TlsModel};
use weft_pp::{Name, TokenKind, Warning};
use weft_target::VersionFault;

use super::attribute_names::{self, Clause, Meaning, Text, without_underscores};
use super::state::{Parsed, Parser};
use crate::check::syntax::{Attributes, Marks, TypeChange};
use crate::check::{Entity, Request, Space};
use crate::keyword::Keyword;
use crate::simd::{Masking, SimdRequest};
use crate::unit::{GlobalFlags, GlobalId};

impl Parser<'_> {
    #[inline]
    pub fn at_standard_attributes(&mut self) -> bool {
        self.at(TokenKind::LBracket) && self.peek().kind == TokenKind::LBracket
    }

    /// Any attributes here, in either syntax.
    #[inline]
    pub fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.keyword == Some(Keyword::Attribute) || self.at_standard_attributes() {
            self.gnu_attributes(into)?;
            self.standard_attributes(into)?;
        }
        Ok(())
    }

    /// A run of GNU attributes in a declaration. GCC applies each such run before those to its left.
    #[inline]
    pub fn attribute_run(&mut self, into: &mut Attributes) -> Parsed<()> {
        if self.keyword == Some(Keyword::Attribute) {
            let first = into.type_changes().len();
            self.gnu_attributes(into)?;
            into.apply_first(first);
        }
        Ok(())
    }

    pub fn gnu_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.eat_keyword(Keyword::Attribute) {
            self.parenthesized(|this| this.parenthesized(|this| this.attribute_list(into, false)))?;
        }
        Ok(())
    }

    #[inline]
    pub fn standard_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        if self.at(TokenKind::LBracket) { self.bracketed_attributes(into) } else { Ok(()) }
    }

    fn bracketed_attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.at_standard_attributes() {
            self.advance();
            self.advance();
            self.attribute_list(into, true)?;
            self.expect(TokenKind::RBracket)?;
            self.expect(TokenKind::RBracket)?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes, is_standard: bool) -> Parsed<()> {
        loop {
            if let Some(first) = self.token.ident() {
                let loc = self.advance();
                let (name, meaning) = if is_standard {
                    self.standard_attribute_name(first)?
                } else {
                    (first, self.attribute_meaning(first))
                };
                match meaning {
                    Some(Meaning::Flags(flags)) if !self.at(TokenKind::LParen) => into.flags |= flags,
                    Some(Meaning::Hint) if !self.at(TokenKind::LParen) => {}
                    _ => self.attribute(meaning, name, into, loc)?,
                }
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    /// In `[[...]]`, after the `first` word of an attribute, which may be its vendor.
    fn standard_attribute_name(&mut self, first: Name) -> Parsed<(Name, Option<Meaning>)> {
        // Before C23 the two colons are two tokens.
        let has_vendor = self.eat(TokenKind::ColonColon) || self.eat(TokenKind::Colon) && self.eat(TokenKind::Colon);
        if !has_vendor {
            let is_standard = attribute_names::is_standard(self.check.core.text(first));
            return Ok((first, if is_standard { self.attribute_meaning(first) } else { None }));
        }

        let Some(name) = self.token.ident() else { return self.expected("identifier") };
        let is_gnu = matches!(self.check.core.text(first), "gnu" | "__gnu__");
        let mut meaning = if is_gnu { self.attribute_meaning(name) } else { None };
        if meaning.is_none() && self.is_ignored_attribute(first, name) {
            meaning = Some(Meaning::Hint);
        }
        self.advance();
        Ok((name, meaning))
    }

    /// Whether a pragma has said that this vendor's attribute may go unknown.
    fn is_ignored_attribute(&self, vendor: Name, name: Name) -> bool {
        let is_same =
            |written: &str, name| without_underscores(written) == without_underscores(self.check.core.text(name));
        let mut listed = self.check.core.pp.ignored_attributes.iter().filter_map(|entry| entry.split_once("::"));
        listed.any(|(before, after)| is_same(before, vendor) && (after.is_empty() || is_same(after, name)))
    }

    /// Headers repeat a few attributes thousands of times, so each name is looked up once.
    #[inline]
    fn attribute_meaning(&mut self, name: Name) -> Option<Meaning> {
        match self.attribute_meanings.get(&name) {
            Some(&meaning) => meaning,
            None => self.look_up_attribute(name),
        }
    }

    #[cold]
    fn look_up_attribute(&mut self, name: Name) -> Option<Meaning> {
        let meaning = attribute_names::meaning(self.check.core.options.target, self.check.core.text(name));
        self.attribute_meanings.insert(name, meaning);
        meaning
    }

    fn attribute(&mut self, meaning: Option<Meaning>, name: Name, into: &mut Attributes, loc: Loc) -> Parsed<()> {
        let has_arguments = self.at(TokenKind::LParen) && self.peek().kind != TokenKind::RParen;
        match meaning {
            None => self.check.core.warn(
                Warning::Attributes,
                loc,
                format!("{} attribute directive ignored", self.check.core.quote(name)),
            ),
            Some(Meaning::Unsupported) => {
                self.check.core.error(loc, format!("attribute {} is not supported", self.check.core.quote(name)))
            }
            Some(Meaning::Hint) => {}
            Some(Meaning::Contract(clause)) if !self.needs_clause(clause) => {}
            Some(Meaning::Contract(clause)) if !has_arguments => self.bare_clause(clause, into, loc),
            // With arguments, `malloc` only names a deallocator.
            Some(Meaning::Flags(GlobalFlags::MALLOC)) if has_arguments => {
                return self.attribute(Some(Meaning::Contract(Clause::Deallocator)), name, into, loc);
            }
            Some(Meaning::Flags(flags)) => into.flags |= flags,
            Some(Meaning::Unsanitized(sanitizers)) => into.rare().details.unsanitized |= sanitizers,
            Some(Meaning::Mark(mark)) if (into.marks | mark).contains(Marks::MS_STRUCT | Marks::GCC_STRUCT) => {
                let message = format!("{} incompatible attribute ignored", self.check.core.quote(name));
                self.check.core.warn(Warning::Attributes, loc, message);
            }
            Some(Meaning::Mark(mark)) => into.marks |= mark,
            Some(Meaning::Convention(convention)) => {
                if let Some(earlier) = into.convention.replace(convention).filter(|&earlier| earlier != convention) {
                    self.check.declarators().refuse_two_conventions(earlier, convention, loc);
                }
            }
            Some(meaning) if has_arguments => {
                return self.parenthesized(|this| this.nested(|this| this.attribute_arguments(meaning, into, loc)));
            }
            Some(Meaning::Aligned) => into.ask_alignment(self.check.core.unit.types.layout.biggest_alignment),
            Some(Meaning::ExpectedAlignment) => {
                into.expect_alignment(self.check.core.unit.types.layout.biggest_alignment)
            }
            Some(Meaning::Constructor) => into.rare().details.constructor = Some(u16::MAX),
            Some(Meaning::Destructor) => into.rare().details.destructor = Some(u16::MAX),
            Some(Meaning::Text(Text::Deprecated)) => into.marks |= Marks::DEPRECATED,
            Some(Meaning::Text(Text::Simd)) => into.rare().details.simd.push(SimdRequest::default()),
            Some(Meaning::Text(Text::Weakref)) => into.marks |= Marks::WEAKREF,
            Some(_) => self.check.core.error(
                loc,
                format!("wrong number of arguments specified for {} attribute", self.check.core.quote(name)),
            ),
        }
        self.skip_arguments()
    }

    fn skip_arguments(&mut self) -> Parsed<()> {
        let mut depth = 0usize;
        while depth > 0 || self.at(TokenKind::LParen) {
            match self.token.kind {
                TokenKind::LParen => depth += 1,
                TokenKind::RParen => depth -= 1,
                TokenKind::Eof => return self.expected("')'"),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                break;
            }
        }
        Ok(())
    }

    pub fn attribute_number<T: TryFrom<i128> + Default>(&mut self) -> Parsed<T> {
        let loc = self.token.loc;
        let argument = self.conditional()?;
        let number = self
            .check
            .expressions()
            .small_constant(argument, |_| "attribute argument is not an integer constant".to_owned());
        T::try_from(number.unwrap_or(1)).or_else(|_| self.refuse(loc, "attribute argument is out of range"))
    }

    fn priority(&mut self, of: &str, loc: Loc) -> Parsed<u16> {
        let priority = self.attribute_number()?;
        if priority <= 100 {
            let message = format!("{of} priorities from 0 to 100 are reserved for the implementation");
            self.check.core.warn(Warning::PrioCtorDtor, loc, message);
        }
        Ok(priority)
    }

    fn attribute_arguments(&mut self, meaning: Meaning, into: &mut Attributes, loc: Loc) -> Parsed<()> {
        match meaning {
            Meaning::Aligned => {
                let argument = self.conditional()?;
                match self.check.declarators().alignment(argument) {
                    0 => {}
                    align => into.ask_alignment(align),
                }
            }
            Meaning::ExpectedAlignment => {
                let argument = self.conditional()?;
                match self.check.declarators().alignment(argument) {
                    0 => {}
                    align => into.expect_alignment(align),
                }
            }
            Meaning::VectorSize => into.rare().type_changes.push(TypeChange::VectorSize(self.attribute_number()?)),
            Meaning::Constructor => into.rare().details.constructor = Some(self.priority("constructor", loc)?),
            Meaning::Destructor => into.rare().details.destructor = Some(self.priority("destructor", loc)?),
            Meaning::Mode => {
                let (mode, _) = self.expect_identifier()?;
                into.rare().type_changes.push(TypeChange::Mode(mode));
            }
            Meaning::AllocSize => into.rare().details.alloc_size = self.alloc_size_arguments()?,
            Meaning::PatchableEntry => into.rare().details.patch_area = Some(self.patch_area_arguments(loc)?),
            Meaning::Contract(clause) => self.clause_arguments(clause, into)?,
            Meaning::Cleanup => {
                if let Some(function) = self.cleanup_argument()? {
                    into.rare().cleanup = Some(function);
                }
            }
            Meaning::Copy => {
                let model = self.unevaluated(Self::conditional, |_, _| false)?;
                self.check.tagged_types().copy_attributes(model, into);
            }
            Meaning::Format => into.format = self.format_arguments()?,
            Meaning::Text(kind) => {
                let text = self.attribute_text(kind)?;
                self.text_attribute(kind, text, into, loc);
            }
            _ => unreachable!("the other attributes' arguments are skipped"),
        }
        Ok(())
    }

    /// The positions, from zero, of the one or two arguments whose product is the size.
    fn alloc_size_arguments(&mut self) -> Parsed<Option<(u16, Option<u16>)>> {
        let first: u16 = self.attribute_number()?;
        let mut second = None;
        if self.eat(TokenKind::Comma) {
            second = Some(self.attribute_number::<u16>()?.saturating_sub(1));
        }
        Ok(first.checked_sub(1).map(|first| (first, second)))
    }

    fn patch_area_arguments(&mut self, loc: Loc) -> Parsed<weft_ir::PatchArea> {
        let total = self.attribute_number()?;
        let before = if self.eat(TokenKind::Comma) { self.attribute_number()? } else { 0 };
        match weft_ir::PatchArea::new(total, before) {
            Some(area) => Ok(area),
            None => self.refuse(loc, format!("patchable function entry {before} exceeds size {total}")),
        }
    }

    fn cleanup_argument(&mut self) -> Parsed<Option<GlobalId>> {
        let (name, loc) = self.expect_identifier()?;
        let global = match self.check.scopes.find(name, Space::Ordinary).map(|binding| binding.entity) {
            Some(Entity::Global(id)) => Some(id),
            Some(_) => None,
            None => self.check.library().builtin_library_function(name, loc),
        };

        let function = global.filter(|&id| self.check.core.unit.is_function(id));
        if function.is_none() {
            self.check.core.error(loc, "cleanup argument not a function");
        }
        Ok(function)
    }

    /// The argument of an attribute that takes a string. Those that choose options take several, which are joined.
    fn attribute_text(&mut self, kind: Text) -> Parsed<String> {
        let mut text = String::new();
        loop {
            if kind == Text::Optimize && self.at(TokenKind::Number) {
                text += &self.attribute_number::<u8>()?.to_string();
            } else if self.at(TokenKind::LParen) {
                text += &self.parenthesized(|this| this.nested(|this| this.attribute_text(kind)))?;
            } else {
                text += &self.text_literal()?;
            }
            let takes_list = matches!(kind, Text::NoSanitize | Text::Optimize | Text::Target | Text::TargetClones);
            if !takes_list || !self.eat(TokenKind::Comma) {
                return Ok(text);
            }
            text.push(',');
        }
    }

    fn text_attribute(&mut self, kind: Text, text: String, into: &mut Attributes, loc: Loc) {
        match kind {
            Text::Visibility => match attribute_names::visibility(&text) {
                None => self
                    .check
                    .core
                    .error(loc, "visibility argument must be one of 'default', 'hidden', 'protected' or 'internal'"),
                visibility => into.visibility = visibility,
            },
            Text::TlsModel => {
                into.rare().details.tls_model = Some(match text.as_str() {
                    "global-dynamic" => TlsModel::GlobalDynamic,
                    "local-dynamic" => TlsModel::LocalDynamic,
                    "initial-exec" => TlsModel::InitialExec,
                    "local-exec" => TlsModel::LocalExec,
                    _ => return self.check.core.error(loc, "'tls_model' argument is not the name of a model"),
                });
            }
            Text::ZeroedRegisters => match weft_ir::CodeFlags::ZEROING_CHOICES.into_iter().find(|&it| it == text) {
                None => self
                    .check
                    .core
                    .error(loc, format!("unrecognized 'zero_call_used_regs' attribute argument '{text}'")),
                choice => into.rare().details.zeroed_registers = choice,
            },
            Text::Deprecated => {
                into.marks |= Marks::DEPRECATED;
                into.rare().deprecation = Some(text);
            }
            Text::Weakref => {
                into.marks |= Marks::WEAKREF;
                into.rare().alias = Some(text);
            }
            Text::Optimize => {
                let flags = self.check.core.options.read_flags(
                    &text,
                    Request::Attribute,
                    loc,
                    &mut self.check.core.pp.diagnostics,
                );
                into.rare().details.optimize.extend(flags);
            }
            Text::StorageOrder => self.storage_order_attribute(&text, into, loc),
            Text::NoSanitize => self.no_sanitize_attribute(&text, into, loc),
            Text::Alias => into.rare().alias = Some(text),
            Text::Ifunc => into.rare().resolver = Some(text),
            Text::Error => into.rare().details.error = Some(text),
            Text::Warning => into.rare().details.warning = Some(text),
            Text::Section => into.rare().details.section = Some(text),
            Text::Simd => self.simd_attribute(&text, into, loc),
            Text::Target => self.target_attribute(text, into, loc),
            Text::TargetClones => self.target_clones_attribute(&text, into, loc),
            Text::Symver => into.rare().details.symbol_versions.push(text),
        }
    }

    fn storage_order_attribute(&mut self, text: &str, into: &mut Attributes, loc: Loc) {
        let order = match text {
            "big-endian" => Marks::BIG_ENDIAN,
            "little-endian" => Marks::LITTLE_ENDIAN,
            _ => {
                let message =
                    "attribute 'scalar_storage_order' argument must be one of 'big-endian' or 'little-endian'";
                return self.check.core.error(loc, message);
            }
        };
        into.marks = (into.marks - Marks::STORAGE_ORDER) | order;
    }

    fn no_sanitize_attribute(&mut self, text: &str, into: &mut Attributes, loc: Loc) {
        for name in text.split(',').filter(|name| !name.is_empty()) {
            match Sanitizers::named(name) {
                // Here the group also takes in the checks that are off by default.
                Some(Sanitizers::UNDEFINED) => into.rare().details.unsanitized |= Sanitizers::ANY_UNDEFINED,
                Some(sanitizers) => into.rare().details.unsanitized |= sanitizers,
                None if Sanitizers::FOREIGN.contains(&name) => {}
                None => self.check.core.warn(Warning::Attributes, loc, format!("'{name}' attribute directive ignored")),
            }
        }
    }

    fn simd_attribute(&mut self, text: &str, into: &mut Attributes, loc: Loc) {
        let masking = match text {
            "inbranch" => Masking::Masked,
            "notinbranch" => Masking::Unmasked,
            _ => return self.check.core.error(loc, "'simd' argument must be 'inbranch' or 'notinbranch'"),
        };
        into.rare().details.simd.push(SimdRequest { masking: Some(masking), ..SimdRequest::default() });
    }

    fn target_attribute(&mut self, text: String, into: &mut Attributes, loc: Loc) {
        let core = &mut self.check.core;
        if !core.options.check_target(&text, loc, &mut core.pp.diagnostics) {
            return;
        }
        match &mut into.rare().details.target {
            Some(earlier) => *earlier = format!("{earlier},{text}"),
            none => *none = Some(text),
        }
    }

    fn target_clones_attribute(&mut self, text: &str, into: &mut Attributes, loc: Loc) {
        let core = &mut self.check.core;
        match core.options.target.read_versions(text) {
            Ok(_) | Err(VersionFault::NoDefault) if !text.contains(',') => {
                core.warn(Warning::Attributes, loc, "single 'target_clones' attribute is ignored");
            }
            Ok(versions) => into.rare().details.versions = versions,
            Err(fault) => core.error(loc, fault.to_string()),
        }
    }
}
